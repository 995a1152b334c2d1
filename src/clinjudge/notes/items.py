"""What a measure finds in one note, and its stored form."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from clinjudge.hashing import digest
from clinjudge.judge.questions import Answer, Unjudged, Verdict
from clinjudge.notes.encounters import Note
from clinjudge.runs.records import Evidence, Member, VerdictRecord
from clinjudge.runs.summary import FORMAT
from clinjudge.text.sentences import Span

RECALL, VERACITY = "recall", "veracity"
CODE = "code"
"""Stands for the judge where plain code gave the verdict."""


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    answer: Answer
    origin: str
    judge: str
    expected: str = "yes"
    section: str | None = None
    importance: str | None = None
    span: Span | None = None
    repeat: bool = False


Measured = Sequence[Item] | Unjudged
"""A note's items under one measure, or why there are none."""


def empty_note_verdict(expected: str) -> Verdict:
    """Never a pass, even where "no" is expected: saying nothing must not earn a score."""
    return Verdict("no" if expected == "yes" else "unclear", "The note is empty.")


def verdict_records(note: Note, measure: str, items: Sequence[Item]) -> list[VerdictRecord]:
    note_digest = digest(note.text)
    seen: Counter[str] = Counter()
    records = []
    for item in items:
        item_id = digest(note.id, note.system, measure, note_digest, item.text, seen[item.text])
        seen[item.text] += 1
        records.append(_record(note, measure, item, item_id))
    return records


def _record(note: Note, measure: str, item: Item, item_id: str) -> VerdictRecord:
    answer = item.answer
    return VerdictRecord(
        format=FORMAT,
        id=note.id,
        system=note.system,
        measure=measure,
        section=item.section,
        importance=item.importance,
        item=item.text,
        item_id=item_id,
        origin=item.origin,
        note_span=item.span,
        expected=item.expected,
        passed=answer.value == item.expected if isinstance(answer, Verdict) else None,
        **_answer_fields(measure, answer),
        judge=item.judge,
        members=[Member(judge=vote.judge, **_answer_fields(measure, vote.answer)) for vote in answer.votes] or None,
        tie=isinstance(answer, Verdict) and answer.tie,
        review=isinstance(answer, Verdict) and answer.review,
        skipped=isinstance(answer, Unjudged) and answer.kind == "skipped",
        repeat=item.repeat,
    )


def _answer_fields(measure: str, answer: Answer) -> dict[str, Any]:
    if isinstance(answer, Unjudged):
        return dict.fromkeys(("verdict", "fault", "support", "explanation")) | {"evidence": [], "error": answer.reason}
    return {
        "verdict": answer.value,
        # A judge that names no fault has shown no contradiction.
        "fault": (answer.fault or "unsupported") if measure == VERACITY and answer.value == "no" else None,
        "support": answer.support,
        "explanation": answer.explanation,
        "evidence": [
            Evidence(source=s.source, start=s.start, end=s.end, text=s.text, speaker=s.speaker, time=s.time)
            for s in answer.evidence
        ],
        "error": None,
    }
