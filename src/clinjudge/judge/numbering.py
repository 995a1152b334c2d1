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
    """Whether a verdict's reason and evidence have no word of its own question, and most words of another.

    That is how a loop shows, or a skip that a repeat makes up for, when the numbers are all in order.
    """
    asked = [content_stems(question.text) for question in questions]
    telling = [words for words in asked if len(words) >= _FEWEST_WORDS_THAT_TELL]
    for index, verdict in verdicts.items():
        said = content_stems(" ".join([verdict.explanation, *(segment.text for segment in verdict.evidence)]))
        if (
            asked[index]
            and not asked[index] & said
            and any(len(w & said) >= _SHARE_THAT_FITS * len(w) for w in telling)
        ):
            return True
    return False
