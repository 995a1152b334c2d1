"""Tell whether a reply's answers belong to their questions, and whether the judge shows that it looked."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, count, groupby, takewhile

from clinjudge.core.questions import Answer, Question, Verdict
from clinjudge.text.segment import Segment
from clinjudge.text.words import content_stems

_FEWEST_WORDS_THAT_TELL = 2
_SHARE_THAT_FITS = 2 / 3
_FEW_QUESTIONS = 5
_FEWEST_STRAYS = 3
_SHIFT_THAT_TELLS = 1.5
"""A run of answers holds this many questions' worth of their neighbours' words, beyond those of their own."""
_Stems = Mapping[int, frozenset[str]]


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
    """Tell whether answers are about other questions than their own.

    That is how a loop shows, or a skip that a repeat makes up for, when the numbers are all in order.
    """
    asked = {index: _stems(questions[index].text) for index in verdicts}
    said = {i: _stems(v.explanation).union(*(_stems(cited.text) for cited in v.evidence)) for i, v in verdicts.items()}
    is_few = len(questions) <= _FEW_QUESTIONS
    # Among many questions, a stray citation fits some other by chance. Only a reason tells, or a run of them.
    foreign = {i: (said[i] if is_few else _stems(v.explanation)) - asked[i] for i, v in verdicts.items()}
    pairs = ((own, other) for own in verdicts if foreign[own] for other in verdicts if foreign[own] & asked[other])
    return (
        any(_is_about_another(own, other, verdicts, asked, said, is_few) for own, other in pairs)
        or any(_longest_shift(asked, said, step) >= _SHIFT_THAT_TELLS for step in (-1, 1))
        or _loops(verdicts, asked, said)
    )


def _is_about_another(
    own: int, other: int, verdicts: Mapping[int, Verdict], asked: _Stems, said: _Stems, is_few: bool
) -> bool:
    """Tell whether an answer fits another question, whose own answer is the same one or is about something else.

    The first half alone is no sign: a right answer often words its finding otherwise, and cites a turn that holds
    several.
    """
    # The lines of a medication list share most of their words, so only those that differ can tell.
    theirs = (asked[other] & said[own]) - asked[own]
    mine = {word for word in asked[own] - asked[other] if not word.isdigit()}
    if not mine or mine & said[own]:
        return False
    is_same, reason = verdicts[own] == verdicts[other], _stems(verdicts[own].explanation)
    if not (is_same or said[other].isdisjoint(asked[other] - asked[own])):
        return False
    fits = len(asked[other] & said[own]) >= max(_SHARE_THAT_FITS * len(asked[other]), _FEWEST_WORDS_THAT_TELL)
    repeats_its_reason = is_same and len(reason) >= _FEWEST_WORDS_THAT_TELL
    return bool(theirs & reason and (fits or repeats_its_reason)) or (fits and is_few and abs(own - other) == 1)


def _longest_shift(asked: _Stems, said: _Stems, step: int) -> float:
    """Return by how much a run of answers fits the questions `step` further on better than their own."""

    def fit(answer: int, question: int, rival: int) -> float:
        telling = asked[question] - asked[rival]
        return len(telling & said[answer]) / max(len(asked[question]), 1)

    gains = (fit(own, own + step, own) - fit(own, own, own + step) for own in asked if own + step in asked)
    return max(accumulate(gains, lambda run, gain: max(run + gain, 0), initial=0.0))


def _loops(verdicts: Mapping[int, Verdict], asked: _Stems, said: _Stems) -> bool:
    """Tell whether one answer with evidence stands for question after question that it has no word of.

    A normal examination can be said in three words and written as five facts. But a loop seldom ends before the reply.
    """
    for verdict, run in groupby(verdicts, verdicts.__getitem__):
        first, *rest = run
        fewest = _FEWEST_STRAYS * (1 if rest and rest[-1] == max(verdicts) else 2)
        strays = sum(asked[index].isdisjoint(said[index]) for index in rest)
        fits_the_first = asked[first] <= said[first] if verdict.explanation else asked[first] & said[first]
        if verdict.evidence and fits_the_first and strays >= max(fewest, len(rest) / 2):
            return True
    return False


def unexplained(answers: Sequence[Answer], questions: Sequence[Question]) -> list[int]:
    """Return the indexes of the verdicts that have no reason, and need one.

    Only a pass may rest on its evidence alone. A true paraphrase can share no word with the lines that it cites, but
    where that holds for most passed statements, the judge is citing at random. A question names only a topic.
    """
    bare = {i: own for i, own in enumerate(answers) if isinstance(own, Verdict) and not own.explanation}
    cited = {i: own.evidence for i, own in bare.items() if own.evidence and own.value == questions[i].expected == "yes"}
    stated = {index: _stems(questions[index].text) for index in cited if "?" not in questions[index].text}
    strays = sum(all(words.isdisjoint(_stems(line.text)) for line in cited[index]) for index, words in stated.items())
    is_at_random = strays >= max(_FEWEST_STRAYS, _SHARE_THAT_FITS * len(stated))
    trusted = set() if is_at_random else cited.keys() - _repeated_to_the_end(cited, questions)
    return [index for index in bare if index not in trusted]


def _repeated_to_the_end(cited: Mapping[int, Sequence[Segment]], questions: Sequence[Question]) -> list[int]:
    """Return the last passes if all cite the same lines, unless those have most of their words, as a list's would."""
    last = cited.get(len(questions) - 1, ())
    run = list(takewhile(lambda index: cited.get(index) == last, reversed(range(len(questions)))))
    said = frozenset[str]().union(*(_stems(line.text) for line in last))
    misfits = sum(2 * len(asked & said) < len(asked) for asked in (_stems(questions[index].text) for index in run))
    return run if len(run) > _FEWEST_STRAYS and misfits >= _FEWEST_STRAYS else []


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(content_stems(text))
