"""What `rubric try` found."""

from clinjudge.core.records import VerdictRecord
from clinjudge.core.summary import Outcome, Stored


class TriedVerdict(VerdictRecord):
    author: str | None
    """The rubric's author expected this answer."""
    mismatch: bool | None


class TriedCriterion(Stored):
    question: str
    verdicts: list[TriedVerdict]
    discriminates: bool | None
    """This is None unless two notes have a verdict."""


class Tried(Outcome):
    rubric: str
    judge: str
    scores: list[tuple[str, str, float | None]]
    """Each note has its id, system and score here."""
    criteria: list[TriedCriterion]
    expected: int
    mismatches: int
