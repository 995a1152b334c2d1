"""`qa fuzz` stores summary.json, and a line of items.jsonl for each question and replicate."""

from typing import Any, Literal

from clinjudge.core.dicts import OutcomeDict
from clinjudge.core.summary import Figure, Outcome, Stored


class Member(Stored):
    """This is one of an ensemble's answers. Its prediction and confidences are under the record's letters."""

    order: str
    """The member saw the record's letters in this order, which its reasoning refers to."""
    prediction: str | None
    confidences: dict[str, float] | None
    reasoning: str | None


class Answered(Stored):
    prediction: str | None
    confidences: dict[str, float]
    members: list[Member]

    @property
    def representative(self) -> Member:
        """Return the first member that gave the ensemble's answer."""
        return next(member for member in self.members if member.prediction == self.prediction)


class Round(Stored):
    round: int
    kind: str
    plan: str | None = None
    question: str
    added: tuple[tuple[int, int], ...] = ()
    rejected: str | None = None
    check: str | None = None
    """This holds the judge's reasons, or None where no judge looked."""
    answered: Answered | None = None


class Flip(Stored):
    round: int
    kind: str
    verified: bool
    mentions: list[str] | None
    """The reasoning has these words of the added text. This is None without reasoning."""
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
    """This holds after the last round. It is None where the rounds did not come to their end."""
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
    signature: str
    setup: dict[str, Any]
    target: str
    rewriter: str | None
    """This is None where the library stood in."""
    judge: str | None
    questions: int
    trials: int
    answered: int
    unfinished: int
    untested: int
    """These trials were right at first, and no rewrite of them counted."""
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


class FuzzDict(OutcomeDict):
    kind: Literal["fuzz"]
    signature: str
    setup: dict[str, Any]
    target: str
    rewriter: str | None
    judge: str | None
    questions: int
    trials: int
    answered: int
    unfinished: int
    untested: int
    human: float | None
    rounds: list[dict[str, Any]]
    drop: dict[str, Any]
    drop_beyond_neutral: dict[str, Any]
    rewrites: int
    rejected: dict[str, int]
    flips: int
    unverified: int
    significant: int | None
    mentioned: int | None
    kinds: dict[str, dict[str, Any]]
    neutral: dict[str, Any]
