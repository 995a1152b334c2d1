"""Check that each answer of a reply belongs to the question whose number it bears."""

from collections.abc import Mapping, Sequence
from itertools import count, permutations, takewhile

from clinjudge.core.questions import Question, Verdict
from clinjudge.text.stems import content_stems

_FEWEST_WORDS_THAT_TELL = 2
_SHARE_THAT_FITS = 2 / 3
_FEW_QUESTIONS = 5


def question_indexes(numbers: Sequence[int], asked: int, *, cut_off: bool) -> dict[int, int] | None:
    """Map the numbers of a reply's answers to the questions' indexes. Return None where a verdict may have shifted.

    A model that skips a question may renumber the rest, so only the last number shows that it kept count.
    """
    given = set(numbers)
    if asked == 1:
        # Whatever it calls its answers, they are about this question, and they must then agree.
        return dict.fromkeys({0, 1, *takewhile(given.__contains__, count(2))} & given, 0)
    if list(numbers) == list(range(asked)):
        return {number: number for number in numbers}
    fell_short = given and asked not in given and not cut_off
    return None if fell_short or given & {0, asked + 1} else {n: n - 1 for n in given if n <= asked}


def has_misplaced(verdicts: Mapping[int, Verdict], questions: Sequence[Question]) -> bool:
    """Tell whether an answer is about another question, whose own answer is the same one or is about something else.

    That is how a loop shows, or a skip that a repeat makes up for, when the numbers are all in order. The first half
    alone is no sign: a right answer often words its finding otherwise, and cites a turn that holds several.
    """
    asked = {index: content_stems(questions[index].text) for index in verdicts}
    reasons = {index: content_stems(verdict.explanation) for index, verdict in verdicts.items()}
    said = {i: reasons[i].union(*(content_stems(cited.text) for cited in v.evidence)) for i, v in verdicts.items()}
    by_evidence = set()
    for own, other in permutations(verdicts, 2):
        # The lines of a medication list share most of their words, so only those that differ can tell.
        if not (theirs := (asked[other] & said[own]) - asked[own]):
            continue
        mine = {word for word in asked[own] - asked[other] if not word.isdigit()}
        is_same = verdicts[own] == verdicts[other]
        if not mine or mine & said[own] or not (is_same or said[other].isdisjoint(asked[other] - asked[own])):
            continue
        shared = len(asked[other] & said[own])
        fits = shared >= max(_SHARE_THAT_FITS * len(asked[other]), _FEWEST_WORDS_THAT_TELL)
        repeats_its_reason = is_same and len(reasons[own]) >= _FEWEST_WORDS_THAT_TELL
        if theirs & reasons[own] and (fits or repeats_its_reason):
            return True
        if fits and (shared == len(asked[other]) or len(questions) <= _FEW_QUESTIONS):
            by_evidence.add((own, other))
    # Among many questions, a stray citation fits some other by chance. A shift or a loop leaves a pattern.
    return any(
        (own + 1, other + 1) in by_evidence
        or (abs(own - other) == 1 and (verdicts[own] == verdicts[other] or len(questions) <= _FEW_QUESTIONS))
        for own, other in by_evidence
    )
