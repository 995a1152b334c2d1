"""These models define comparison.json."""

from typing import Literal

from clinjudge.core.records import Evidence
from clinjudge.core.summary import Figure, GateResult, Interval, Kind, Status, Stored
from clinjudge.text.phrases import NOUNS, Nouns

COMPARISON_FILE = "comparison.json"
Outcome = Literal["better", "worse", "same", "too few"]


class Difference(Stored):
    """A difference is the candidate's figure less the baseline's, on the encounters that can be paired."""

    measure: str
    figure: str
    encounters: int
    baseline: float
    candidate: float
    difference: float
    interval: Interval
    p_value: float
    p_corrected: float
    wins: int
    ties: int
    losses: int
    outcome: Outcome
    notes_needed: int | None
    label: str

    @property
    def is_clear(self) -> bool:
        return self.outcome in ("better", "worse")


class Part(Stored):
    """A part is a section of the notes, or a slice of the encounters."""

    column: str | None
    """This is None for a section."""
    value: str
    differences: list[Difference]


class Length(Stored):
    words_per_note: float
    facts_per_note: float | None


class Change(Stored):
    """A change is an item that one note of an encounter passes and the other does not."""

    id: str
    measure: str
    item: str
    item_id: str
    """This is the id of the candidate's item."""
    importance: str | None
    explanation: str | None
    """This explains the verdict that fails."""
    evidence: list[Evidence]


class Pair(Stored):
    baseline: str
    candidate: str
    kind: Kind = "notes"
    encounters: int
    conclusion: str
    differences: list[Difference]
    lengths: tuple[Length, Length] | None
    """The baseline's comes first, and then the candidate's."""
    parts: list[Part]
    not_compared: dict[str, str]
    """Each measure that was not compared has its reason here."""
    notices: list[str]
    items_gained: int | None
    items_lost: int | None
    """Both counts are None where the items were not compared."""
    gained: list[Change]
    lost: list[Change]

    @property
    def nouns(self) -> Nouns:
        return NOUNS[self.kind]


class Flip(Stored):
    id: str
    system: str
    measure: str
    item: str
    item_id: str
    importance: str | None
    verdicts: tuple[str | float, str | float]
    explanations: tuple[str | None, str | None]
    evidence: list[Evidence]


class JudgeMatch(Stored):
    """This says how far two judges agree on the items of one measure that both answered."""

    items: int
    unshared: int
    flips: int
    agreement: Figure
    kappa: Figure


class Ranking(Stored):
    measure: str
    figure: str
    encounters: int
    scores: tuple[dict[str, float], dict[str, float]]
    """Each judge has its own scores, with the best system first."""
    holds: bool | None
    """This is None with one system."""
    label: str


class JudgePair(Stored):
    runs: tuple[str, str]
    judges: tuple[str, str]
    notes: int
    conclusion: str
    measures: dict[str, JudgeMatch]
    rankings: list[Ranking]
    notices: list[str]
    flips: list[Flip]


class ComparedRun(Stored):
    name: str
    judge: str
    signature: str
    status: Status


class Comparison(Stored):
    format: int
    runs: list[ComparedRun]
    pairs: list[Pair]
    judges: list[JudgePair]
    gates: list[GateResult]
    warnings: list[str]

    @property
    def conclusions(self) -> list[str]:
        return [*(pair.conclusion for pair in self.pairs), *(pair.conclusion for pair in self.judges)]

    def without_text(self) -> "Comparison":
        pairs = [pair.model_copy(update={"gained": [], "lost": []}) for pair in self.pairs]
        judges = [pair.model_copy(update={"flips": []}) for pair in self.judges]
        return self.model_copy(update={"pairs": pairs, "judges": judges})
