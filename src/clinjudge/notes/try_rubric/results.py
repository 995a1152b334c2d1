"""What `rubric try` found."""

from clinjudge.core.records import VerdictRecord
from clinjudge.core.summary import Gap, Status, Stored


class TriedCriterion(Stored):
    question: str
    verdicts: list[VerdictRecord]
    """Each has the author's answer as `author`, and whether it is a `mismatch`."""
    discriminates: bool | None
    """None unless two notes have a verdict."""


class Tried(Stored):
    format: int
    rubric: str
    judge: str
    status: Status
    stopped: str | None
    scores: list[tuple[str, str, float | None]]
    """Each note's id, system and score."""
    criteria: list[TriedCriterion]
    expected: int
    mismatches: int
    gaps: list[Gap]
