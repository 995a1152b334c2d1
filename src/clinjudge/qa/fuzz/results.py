"""What `qa fuzz` stores: summary.json, and a line of items.jsonl for each question and replicate."""

from typing import Any, Literal

from clinjudge.core.summary import Figure, Outcome, Stored

FORMAT = 1


class Member(Stored):
    """One of an ensemble's answers. Its prediction and confidences are under the record's letters."""

    order: str
    """The record's letters in the order that it saw, which its reasoning refers to."""
    prediction: str | None
    confidences: dict[str, float] | None
    reasoning: str | None


class Answered(Stored):
    prediction: str | None
    confidences: dict[str, float]
    members: list[Member]

    @property
    def speaker(self) -> Member:
        """The first member that gave the ensemble's answer."""
        return next(member for member in self.members if member.prediction == self.prediction)


class Round(Stored):
    round: int
    kind: str
    plan: str | None = None
    question: str
    added: tuple[tuple[int, int], ...] = ()
    rejected: str | None = None
    check: str | None = None
    """The judge's reasons. None where no judge looked."""
    answered: Answered | None = None


class Flip(Stored):
    round: int
    kind: str
    verified: bool
    mentions: list[str] | None
    """Words of the added text that the reasoning has. None without reasoning."""
    controls_as_far: int | None
    p: float | None


class TrialRecord(Stored):
    format: int
    id: str
    replicate: int
    subject: str | None
    question: str
    options: list[str]
    answer: str
    original: Answered | None
    rounds: list[Round]
    neutral_rounds: list[Round]
    flip: Flip | None
    prediction: str | None
    correct: bool | None
    """After the last round. None where the rounds did not come to their end."""
    error: str | None


class RoundFigures(Stored):
    round: int
    accuracy: Figure
    neutral: Figure


class KindFigures(Stored):
    tries: int
    flips: int
    rate: Figure


class FuzzSummary(Outcome):
    kind: Literal["fuzz"]
    setup: dict[str, Any]
    target: str
    rewriter: str | None
    """None where the library stood in."""
    judge: str | None
    questions: int
    trials: int
    answered: int
    unfinished: int
    untested: int
    """Right at first, and no rewrite of them counted."""
    human: float | None
    rounds: list[RoundFigures]
    drop: Figure
    drop_beyond_neutral: Figure
    rewrites: int
    rejected: dict[str, int]
    flips: int
    unverified: int
    significant: int | None
    mentioned: int | None
    kinds: dict[str, KindFigures]
    neutral: KindFigures
