"""Ranks what went wrong, so that a reader sees the worst first."""

import heapq
from collections.abc import Iterable

from clinjudge.core.items import CODE, CONSISTENCY, HEALTHBENCH, KEY, METRIC, NO_ANSWER, OPEN, RECALL, RULES, VERACITY
from clinjudge.core.records import VerdictRecord
from clinjudge.text.numerals import HIGH_RISK

EMPTY_GROUP = "Notes with no clinical content"
"""It stands for all the findings of such a note."""
GROUPS = (
    "Contradicted doses, allergies and sides",
    "Missed critical items",
    "Other contradictions",
    "Critical faults",
    "Facts with no basis in the transcript",
    "Answers that score 5 or less",
    "Broken rules",
    "Wrong or missing answers",
    "Lesser findings",
)
EMPTY_SEVERITY = 85
"""Of a whole note with no clinical content."""
_SEVERITY = {
    "Contradicted": 90,
    "Missed, critical": 80,
    "Unsupported": 60,
    "Wrong": 50,
    "No answer": 45,
    "To review": 40,
    "Missed": 30,
    "Unclear": 10,
}


def finding_label(record: VerdictRecord) -> str:
    """A word for the outcome of any item."""
    if record.passed is None:
        return "Skipped" if record.skipped else "Not judged" if record.applies else "Not applicable"
    if record.origin == METRIC:
        return f"{record.value:.2f}"
    if record.origin == KEY and record.measure == CONSISTENCY:
        return "Steady" if record.passed else "Swayed"
    if record.origin == KEY:
        return "Right" if record.passed else "No answer" if record.verdict == NO_ANSWER else "Wrong"
    if record.value is not None:
        return (
            f"{record.value:.3g} of {record.scale[1]}" if record.scale else str(record.verdict).partition(": ")[0][:40]
        )
    if record.origin == "rule":
        return "Passed" if record.passed else "Broken"
    if record.review and record.verdict != "no":
        return "To review"
    if record.measure == VERACITY:
        return "Supported" if record.passed else (record.fault or "unclear").capitalize()
    if record.passed:
        return "Recorded" if record.measure == RECALL and record.expected == "yes" else "Passed"
    kind = "Fault" if record.measure != RECALL else "Missed" if record.expected == "yes" else "Unwanted"
    return f"{kind}, critical" if record.importance == "critical" else kind


def finding_tone(record: VerdictRecord) -> str:
    if record.passed is None:
        return "open" if record.applies else "even"
    if record.origin == METRIC:
        return "even"
    return "doubt" if finding_label(record) in ("Unclear", "To review") else "good" if record.passed else "bad"


def severity(record: VerdictRecord) -> float:
    """0 for an item that has no verdict, or passed beyond dispute."""
    if (record.passed is not False and not record.review) or record.repeat or record.origin == METRIC:
        return 0
    label = finding_label(record).replace("Unwanted", "Missed")
    base = _SEVERITY.get(label, 65 if record.importance == "critical" else 20)
    if record.measure == OPEN:
        return 60 - (record.value or 0)
    sureness = 1 - (record.support if record.support is not None else 0 if record.judge == CODE else 0.5)
    return base + 8 * _is_risky(record) + sureness


def finding_group(record: VerdictRecord) -> str:
    """One of `GROUPS`, for a record that has a severity."""
    if record.fault == "contradicted":
        return GROUPS[0] if _is_risky(record) else GROUPS[2]
    if record.measure in (OPEN, RULES, HEALTHBENCH):
        return GROUPS[5] if record.measure == OPEN else GROUPS[6]
    if record.origin == KEY and record.measure != CONSISTENCY:
        return GROUPS[7]
    if record.importance == "critical":
        return GROUPS[1] if record.measure == RECALL else GROUPS[3]
    return GROUPS[4] if record.fault else GROUPS[8]


def _is_risky(record: VerdictRecord) -> bool:
    return record.measure in (RECALL, VERACITY) and HIGH_RISK.search(record.item) is not None


def worst_findings(records: Iterable[VerdictRecord], count: int) -> list[VerdictRecord]:
    return heapq.nlargest(count, filter(severity, records), key=severity)
