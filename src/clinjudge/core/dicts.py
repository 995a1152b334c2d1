"""The public functions return plain dicts, as the commands print them with `--json`. These types name their keys."""

from typing import Any, Literal, NotRequired, TypedDict

from clinjudge.core.summary import Kind, Status

_Record = dict[str, Any]


class SpendDict(TypedDict):
    requests: int
    prompt_tokens: int
    completion_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    cost_usd: float | None


class UsageDict(SpendDict):
    new: SpendDict


class GapDict(TypedDict):
    measure: str
    kind: Literal["failed", "skipped", "pending"]
    reason: str
    items: int
    notes: int


class GateDict(TypedDict):
    gate: str
    system: str | None
    passed: bool
    value: float | None
    reason: str


class OutcomeDict(TypedDict):
    format: int
    status: Status
    stopped: str | None
    gaps: list[GapDict]
    warnings: list[str]
    usage: UsageDict


class CheckDict(OutcomeDict):
    passed: bool
    reasons: list[str]
    risk: Literal["major", "minor", "none"] | None
    findings: list[_Record]
    scores: dict[str, _Record]
    verdicts: list[_Record]
    gates: list[GateDict]
    judge: str
    signature: str
    note: str
    transcript: str
    reference: str
    context: str


class SummaryDict(OutcomeDict):
    signature: str
    kind: NotRequired[Kind]
    judge: str
    judge_identity: _Record
    rubrics: dict[str, str]
    measures: NotRequired[dict[str, _Record]]
    facts_from: NotRequired[str | None]
    setup: NotRequired[_Record]
    risk: NotRequired[dict[str, _Record]]
    systems: dict[str, dict[str, _Record]]
    slices: dict[str, dict[str, dict[str, dict[str, _Record]]]]
    conclusions: list[str]
    answers: NotRequired[dict[str, _Record]]
    gates: list[GateDict]
    agreement: dict[str, _Record]
