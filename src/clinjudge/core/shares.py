"""The figures that are shares, and so can be ranked, compared and given an interval."""

from collections import Counter
from dataclasses import dataclass

from clinjudge.core.items import AVERAGE, CONSISTENCY, EXACT_MATCH, HEALTHBENCH, METRICS, OPEN, RECALL, RULES, VERACITY
from clinjudge.core.summary import Interval
from clinjudge.rubrics.rubric import STYLE

Counts = Counter[str]
POINT = 1_000_000
"""Points are counted in millionths, so that their sums do not depend on the order of the notes."""

NOTES_CONTRADICTED, NOTES_EMPTY = "notes_contradicted", "notes_empty"
OWN_MEASURES = (RECALL, STYLE, VERACITY, OPEN, RULES, HEALTHBENCH, CONSISTENCY, EXACT_MATCH, AVERAGE, *METRICS)
"""Any other can be a user's rubric, even "accuracy"."""
_LABELS = {"strict": "strict veracity", NOTES_CONTRADICTED: "notes with a contradiction", NOTES_EMPTY: "empty notes"}
_NAMES = {
    OPEN: "score (1 to 10)",
    RULES: "rules met",
    HEALTHBENCH: "HealthBench score",
    CONSISTENCY: "same choice when shuffled",
    EXACT_MATCH: "exact match",
    AVERAGE: "AVG",
    **dict(zip(METRICS, ("BLEU", "ROUGE-1", "ROUGE-2", "ROUGE-L", "METEOR", "BERTScore"), strict=True)),
}


@dataclass(frozen=True, slots=True)
class Share:
    measure: str
    figure: str = "score"

    @property
    def label(self) -> str:
        if self.figure == "critical":
            return f"critical {self.measure}"
        return _LABELS.get(self.figure) or _NAMES.get(self.measure, self.measure)

    @property
    def lower_is_better(self) -> bool:
        return self.figure in (NOTES_CONTRADICTED, NOTES_EMPTY)

    @property
    def interval_field(self) -> str:
        return "interval" if self.figure == "score" else f"{self.figure}_interval"

    @property
    def span(self) -> tuple[int, int]:
        """What a share of 0 and of 1 are shown as."""
        return (1, 10) if self.measure == OPEN else (0, 1)

    def shown(self, share: float) -> float:
        low, high = self.span
        return round(low + share * (high - low), 5) if low else share

    def shown_interval(self, interval: Interval | None) -> Interval | None:
        return interval and (self.shown(interval[0]), self.shown(interval[1]))

    def counts_points(self, note: Counts) -> bool:
        return self.figure == "score" and bool(note["weighted"])

    def of(self, note: Counts) -> tuple[float, float]:
        """The note's part of the numerator and of the denominator."""
        if self.figure == NOTES_CONTRADICTED:
            # An empty note contradicts nothing, and would flatter the share.
            return min(note["contradicted"], 1), min(note["judged"], 1)
        if self.figure == NOTES_EMPTY:
            return note["empty"], 1
        if self.figure == "critical":
            return note["critical passed"], note["critical judged"]
        if self.measure == HEALTHBENCH:
            # Each answer counts once, and only with all its rules judged, since one of them may be a penalty.
            return (
                (note["earned"] / note["possible"], 1)
                if note["possible"] and note["judged"] == note["total"]
                else (0, 0)
            )
        if self.counts_points(note):
            return note["earned"] / POINT, note["possible"] / POINT
        return note["not refuted" if self == Share(VERACITY) else "passed"], note["judged"]


EMPTY_NOTES = Share(VERACITY, NOTES_EMPTY)
"""It stands apart from `shares_of`, since it is shown and compared only where a note is empty."""


def is_reserved(name: str) -> bool:
    """A rubric named "style" takes the built-in one's place, and so may have that name."""
    return name.casefold() in {*map(str.casefold, OWN_MEASURES)} - {STYLE}


def shares_of(measure: str) -> list[Share]:
    further = {RECALL: ["critical"], VERACITY: ["strict", NOTES_CONTRADICTED]}
    others = further.get(measure, [] if measure in OWN_MEASURES else ["critical"])
    return [Share(measure, figure) for figure in ("score", *others)]
