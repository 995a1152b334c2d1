"""Style, and any other rubric: the same questions for every note."""

from collections.abc import Sequence

from clinjudge.judge.questions import Brief, Judge, Question, Verdict
from clinjudge.notes.checks import CHECKS
from clinjudge.notes.encounters import Note
from clinjudge.notes.items import CODE, Item, Measured, empty_note_verdict
from clinjudge.rubrics.rubric import Criterion, Rubric
from clinjudge.text.segment import Segment

_MOST_PLACES_SHOWN = 20


async def measure_rubric(note: Note, sentences: Sequence[Segment], judge: Judge, rubric: Rubric) -> Measured:
    if not sentences:
        return [
            Item(c.question, empty_note_verdict(c.expected), "rubric", CODE, c.expected, None, c.importance)
            for c in rubric.criteria
        ]
    for_judge = [Question(c.question, expected=c.expected) for c in rubric.criteria if c.check is None]
    answers = iter(await judge.answer(Brief("rubric", sentences, for_judge)) if for_judge else ())
    return [
        _checked(note, criterion)
        if criterion.check
        else Item(
            criterion.question, next(answers), "rubric", judge.name, criterion.expected, None, criterion.importance
        )
        for criterion in rubric.criteria
    ]


def _checked(note: Note, criterion: Criterion) -> Item:
    assert criterion.check is not None
    found = list(CHECKS[criterion.check](note.text))
    evidence = tuple(Segment("note", *span, note.text[slice(*span)]) for span, _ in found[:_MOST_PLACES_SHOWN])
    reasons = " ".join(dict.fromkeys(reason for _, reason in found))
    verdict = Verdict("yes" if found else "no", reasons or "None was found.", evidence)
    first = found[0][0] if found else None
    return Item(criterion.question, verdict, "rubric", CODE, criterion.expected, None, criterion.importance, first)
