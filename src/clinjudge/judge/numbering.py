"""Whether each answer of a reply belongs to the question whose number it bears."""

from collections.abc import Mapping, Sequence
from itertools import count, takewhile

from clinjudge.judge.questions import Question, Verdict
from clinjudge.text.stems import content_stems

_FEWEST_WORDS_THAT_TELL = 2
_SHARE_THAT_FITS = 2 / 3


def question_indexes(numbers: Sequence[int], asked: int, *, cut_off: bool) -> dict[int, int] | None:
    """From the numbers of a reply's answers to the questions' indexes. None where a verdict may have shifted.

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
    """Whether a verdict's reason and evidence have most words of another question, and none that tell its own from it.

    That is how a loop shows, or a skip that a repeat makes up for, when the numbers are all in order.
    """
    asked = [content_stems(question.text) for question in questions]
    telling = [words for words in asked if len(words) >= _FEWEST_WORDS_THAT_TELL]
    for index, verdict in verdicts.items():
        said = content_stems(" ".join([verdict.explanation, *(segment.text for segment in verdict.evidence)]))
        if any(_fits_better(said, other, asked[index]) for other in telling):
            return True
    return False


def _fits_better(said: set[str], other: set[str], own: set[str]) -> bool:
    """The lines of a medication list share most of their words, so only those that differ can tell."""
    sets_apart = {word for word in own - other if not word.isdigit()}
    fits_other = len(other & said) >= _SHARE_THAT_FITS * len(other) and bool((other - own) & said)
    return fits_other and bool(sets_apart) and sets_apart.isdisjoint(said)
