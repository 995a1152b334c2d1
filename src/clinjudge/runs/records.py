"""The lines of verdicts.jsonl and notes.jsonl."""

from clinjudge.runs.summary import Score, Stored


class Evidence(Stored):
    source: str
    start: int
    end: int
    text: str
    """Exactly that slice of the source, counted in Unicode code points."""
    speaker: str | None
    time: float | None


class Member(Stored):
    """One panel member's answer."""

    judge: str
    verdict: str | float | None
    fault: str | None
    support: float | None
    explanation: str | None
    evidence: list[Evidence]
    error: str | None


class VerdictRecord(Stored):
    format: int
    id: str
    system: str
    measure: str
    section: str | None
    importance: str | None
    item: str
    item_id: str
    origin: str
    """Where the item comes from: `checklist`, `reference`, `drafted`, `rubric`, `extracted` or `given`."""
    note_span: tuple[int, int] | None
    expected: str
    verdict: str | float | None
    passed: bool | None
    fault: str | None
    support: float | None
    explanation: str | None
    evidence: list[Evidence]
    judge: str
    members: list[Member] | None
    tie: bool
    review: bool
    """The second opinion disagrees, so a person should look."""
    error: str | None
    skipped: bool
    repeat: bool
    """The same fact stands on an earlier line, and only that one is counted."""


class NoteRecord(Stored):
    format: int
    id: str
    system: str
    note: str
    transcript: str
    reference: str
    context: str
    columns: dict[str, str]
    """The input's other columns."""
    scores: dict[str, Score]
    errors: dict[str, str]
    """By measure, why the note has no items at all."""
