"""What a measure finds in one note, and its stored form."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from clinjudge.hashing import digest
from clinjudge.judge.questions import Answer, Unjudged, Verdict
from clinjudge.notes.encounters import Note
from clinjudge.runs.records import Evidence, VerdictRecord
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
    verdict = item.answer if isinstance(item.answer, Verdict) else None
    missing = item.answer if isinstance(item.answer, Unjudged) else None
    refuted = verdict is not None and measure == VERACITY and verdict.value == "no"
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
        verdict=verdict.value if verdict else None,
        passed=verdict.value == item.expected if verdict else None,
        # A judge that names no fault has shown no contradiction.
        fault=(verdict.fault or "unsupported") if verdict and refuted else None,
        support=verdict.support if verdict else None,
        explanation=verdict.explanation if verdict else None,
        evidence=[
            Evidence(source=s.source, start=s.start, end=s.end, text=s.text, speaker=s.speaker, time=s.time)
            for s in (verdict.evidence if verdict else ())
        ],
        judge=item.judge,
        members=None,
        error=missing.reason if missing else None,
        skipped=missing is not None and missing.kind == "skipped",
        repeat=item.repeat,
    )
