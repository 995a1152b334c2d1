"""These models define summary.json, which holds a run's scores and no patient text."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

FORMAT = 1
Interval = tuple[float, float]
Kind = Literal["notes", "answers"]
Status = Literal["complete", "incomplete", "stopped"]


class Stored(BaseModel):
    # Fields that a later release adds are kept, so that its runs still open here.
    model_config = ConfigDict(frozen=True, extra="allow")


class Figure(Stored):
    value: float | None
    interval: Interval | None


class Score(Stored):
    """Fields that do not apply to a measure are left unset, and are not written."""

    score: float | None
    interval: Interval | None
    judged: int
    total: int
    skipped: int

    strict: float | None = None
    strict_interval: Interval | None = None
    contradicted: int | None = None
    unsupported: int | None = None
    review: int | None = None

    critical: float | None = None
    critical_interval: Interval | None = None
    critical_judged: int | None = None
    critical_total: int | None = None

    not_applicable: int | None = None
    mean: float | None = None
    """This is the mean of one criterion's answers, on its own scale."""


class ChoiceFigures(Stored):
    """These figures stand beside a multiple-choice accuracy, which is the micro average."""

    macro: float | None = None
    macro_interval: Interval | None = None
    pass_mark: float | None = None
    passes: bool | None = None
    subjects: int | None = None
    subjects_passed: int | None = None
    unanswered: float | None = None
    unanswered_interval: Interval | None = None
    baseline: float | None = None
    baseline_letter: str | None = None
    calibration_error: float | None = None
    drop: float | None = None
    drop_interval: Interval | None = None
    letters: dict[str, int] | None = None
    rules: dict[str, int] | None = None


class SystemScore(ChoiceFigures, Score):
    notes_judged: int
    notes_total: int
    notes_skipped: int
    partial: bool
    """This judge skipped some of the questions or notes."""
    notes_contradicted: float | None = None
    notes_contradicted_interval: Interval | None = None
    notes_empty: float | None = None
    notes_empty_interval: Interval | None = None
    notes_major: float | None = None
    notes_major_interval: Interval | None = None
    major: int | None = None
    categories: dict[str, int] | None = None
    """This counts the major findings."""
    facts_per_note: float | None = None
    sources: dict[str, int] | None = None
    """This counts the notes that took their recall items from a checklist, a reference or a draft."""
    sections: dict[str, Score]
    tags: dict[str, Score] = {}
    criteria: dict[str, Score] = {}
    """The keys are questions, and each `score` is the share of notes that pass."""


Systems = dict[str, dict[str, SystemScore]]
"""Scores are keyed by system, and then by measure."""


class SystemRisk(Stored):
    """This takes a system's errors and omissions together."""

    notes_major: float | None
    notes_major_interval: Interval | None
    notes_at_risk: int
    notes_judged: int
    """The risk of so many notes is known."""
    notes_total: int
    categories: dict[str, int]
    ungraded: int
    """So many findings have no severity."""
    measures: list[str]


class GateResult(Stored):
    gate: str
    system: str | None
    passed: bool
    value: float | None
    """Unjudged items count against the system here."""
    reason: str


class Spend(Stored):
    requests: int
    prompt_tokens: int
    completion_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    cost_usd: float | None
    """This is None if a price is unknown."""


class Usage(Spend):
    """Usage covers all the replies that the results rest on."""

    new: Spend
    """This covers only the replies that the latest command asked for."""


class Gap(Stored):
    """A gap counts the items or whole notes that have no verdict for one reason."""

    measure: str
    kind: Literal["failed", "skipped", "pending"]
    reason: str
    items: int
    notes: int
    leaves_work: bool = Field(True, exclude=True)
    """A judge may skip some questions for good. Any other gap leaves the run unfinished."""
    is_too_long: bool = Field(False, exclude=True)


class Agreement(Stored):
    """This says how far a panel's members, or one judge's repeats, agree on the items that at least two answered."""

    items: int
    unanimous: float
    pairwise: float
    kappa: float | None
    """This is Fleiss's kappa."""
    ties: int


class BrokenRule(Stored):
    rule: str
    broken: int
    judged: int


class AnswerInsights(Stored):
    by_judge: dict[str, Figure]
    length_correlation: dict[str, Figure]
    broken_rules: list[BrokenRule]


class Outcome(Stored):
    """This says how any command that asks a model ended."""

    format: int
    status: Status
    stopped: str | None
    """This says why the run ended early, and what to do next."""
    gaps: list[Gap]
    warnings: list[str] = []
    usage: Usage


class ShareRecord(Stored):
    """This describes a further figure of a measure that is not built in."""

    figure: str = Field(pattern=r"^[a-z][a-z0-9_]*$")
    label: str
    meaning: str
    part: Literal["passed", "failed", "critical passed", "critical failed"]
    per_note: bool
    lower_is_better: bool

    @field_validator("figure")
    @classmethod
    def _free_name(cls, figure: str) -> str:
        if figure in SystemScore.model_fields or figure.endswith("interval") or hasattr(Stored, figure):
            raise ValueError("a built-in figure has this name. Choose another")
        return figure


class OutsideRecord(Stored):
    """This is all that a finished run needs of a measure that is not built in."""

    title: str
    meaning: str
    failure: str
    priority: float = Field(ge=1, le=100)
    further: tuple[ShareRecord, ...]


class Summary(Outcome):
    signature: str
    kind: Kind = "notes"
    judge: str
    judge_identity: dict[str, Any]
    rubrics: dict[str, str]
    """Each measure that has a rubric, a model or code of its own has its hash or name here."""
    measures: dict[str, OutsideRecord] = {}
    facts_from: str | None = None
    """This judge extracted the facts, if they come from another run."""
    setup: dict[str, Any] = {}
    """A benchmark records here its task, its prompt, and how each system answered."""
    risk: dict[str, SystemRisk] = {}
    """The keys are systems."""
    systems: Systems
    slices: dict[str, dict[str, Systems]] = {}
    """The keys are a column, and then its value."""
    conclusions: list[str] = []
    answers: dict[str, AnswerInsights] = {}
    """The keys are systems."""
    gates: list[GateResult] = []
    agreement: dict[str, Agreement]
    """The keys are measures. A single judge has none."""


def json_line(record: Stored) -> str:
    line = record.model_dump_json(exclude_unset=True)
    if not line.isascii():
        # Python's `splitlines`, among other readers, would end the line at these.
        for character in "\x85\u2028\u2029":
            line = line.replace(character, f"\\u{ord(character):04x}")
    return line + "\n"


def as_dict(record: Stored) -> Any:
    """Return a record as its file holds it."""
    return record.model_dump(mode="json", exclude_unset=True)
