"""probe.json, which holds no patient text, and the lines of trials.jsonl."""

from typing import Any

from clinjudge.core.dicts import OutcomeDict
from clinjudge.core.records import VerdictRecord
from clinjudge.core.summary import Figure, Outcome, Stored

TRIALS_FILE = "trials.jsonl"


class VariantRecord(Stored):
    format: int
    id: str
    system: str
    kind: str
    judged: bool
    sentence: str | None
    changed_sentence: str | None
    verdict: str | None
    """The worst on the facts that hold the error. None where the judge made no fact of it."""
    untouched_verdict: str | None
    sentences: int
    """For a harmless change, how many were compared."""
    newly_refused: int
    newly_passed: int
    drift: float | None
    """The change in the note's strict veracity."""
    facts: list[VerdictRecord]
    """The verdicts on the error, or those that a harmless change turned."""
    untouched_facts: list[VerdictRecord]


class ErrorFigures(Stored):
    planted: int
    judged: int
    caught: Figure
    """The share that got `no`."""
    unclear: int
    false_alarms: Figure
    """The share of the same facts that got `no` untouched."""
    drift: Figure


class HarmlessFigures(Stored):
    planted: int
    judged: int
    sentences: int
    false_alarms: Figure
    """The share of sentences that got `no` only after the change."""
    let_through: Figure
    """The share that got `no` only before it."""
    drift: Figure


class ProbeSummary(Outcome):
    signature: str
    judge: str
    judge_identity: dict[str, Any]
    notes: int
    errors: dict[str, ErrorFigures]
    harmless: dict[str, HarmlessFigures]


class ProbeDict(OutcomeDict):
    signature: str
    judge: str
    judge_identity: dict[str, Any]
    notes: int
    errors: dict[str, dict[str, Any]]
    harmless: dict[str, dict[str, Any]]
