"""Shares are the figures that can be given an interval, ranked, compared and gated."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from clinjudge.core.summary import Interval

Counts = Counter[str]
"""This counts one note's items by their marks, such as "judged", "passed" and "failed"."""
POINT = 1_000_000
"""Points are counted in millionths, so that their sums do not depend on the order of the notes."""
EMPTY = "empty"
"""This marks a whole note that has no clinical content."""


@dataclass(frozen=True, slots=True)
class Tally:
    """A tally counts one note under one measure. It is all that stays in memory of the note's verdicts."""

    counts: Counts
    sections: Mapping[str, Counts]
    tags: Mapping[str, Counts]
    criteria: Mapping[str, Counts]
    origin: str | None
    judged: bool
    skipped: bool


@dataclass(frozen=True)
class Share:
    """A share counts the judged items that have some mark, or the judged notes that have such an item."""

    figure: str
    """Gates and summary.json use this name."""
    label: str
    meaning: str = ""
    part: str = "passed"
    """The items with this mark are counted, such as "passed", "failed" or "critical failed"."""
    per_note: bool = False
    lower_is_better: bool = False
    span: tuple[int, int] = (0, 1)
    """A share of 0 and a share of 1 are shown as these."""
    short_label: str = ""
    """This stands for the label directly below the measure's score."""

    @property
    def interval_field(self) -> str:
        return "interval" if self.figure == "score" else f"{self.figure}_interval"

    @property
    def width(self) -> int:
        return self.span[1] - self.span[0]

    @property
    def is_of_critical_items(self) -> bool:
        return self.part.startswith("critical ") and not self.per_note

    def shown(self, share: float) -> float:
        return round(self.span[0] + share * self.width, 5) if self.span[0] else share

    def shown_interval(self, interval: Interval | None) -> Interval | None:
        return interval and (self.shown(interval[0]), self.shown(interval[1]))

    def counts_points(self, note: Counts) -> bool:
        return self.figure == "score" and bool(note["weighted"])

    def of(self, note: Counts) -> tuple[float, float]:
        """Return the note's part of the numerator and of the denominator."""
        if self.part == EMPTY:
            return note[EMPTY], 1
        if self.per_note:  # a note with no verdict has no fault either, and would flatter the share
            return min(note[self.part], 1), min(note["judged"], 1)
        if self.counts_points(note):
            return note["earned"] / POINT, note["possible"] / POINT
        return note[self.part], note["critical judged" if self.is_of_critical_items else "judged"]

    def has_a_value(self, notes: Sequence[Counts]) -> bool:
        """Tell whether enough is known of these notes to give the share."""
        return True

    def at_worst(self, notes: Sequence[Counts], empty: Sequence[bool], *, lowest: bool) -> float | None:
        """Return the share if every unjudged item and empty note went the wrong way, or None if it cannot move.

        An empty note weighs as much as an average one.
        """
        total = summed(notes)
        if self.per_note and self.part != EMPTY:
            return fmean(
                bool(note[self.part])
                or (not lowest and bool(is_empty or note["fault unnamed"] or note["judged"] < note["total"]))
                for note, is_empty in zip(notes, empty, strict=True)
                if note["total"] or is_empty
            )
        if self.part == EMPTY or (total["judged"] == total["total"] and not any(empty)):
            return None
        if self.counts_points(total):
            earned = total["earned"] + total["at risk" if lowest else "at stake"]
            return max(earned, 0) / (total["possible"] + total["at stake"])
        (part, judged), asked = self.of(total), total["critical total" if self.is_of_critical_items else "total"]
        return (part + (asked - judged) * (not lowest)) / asked * (1 - fmean(empty) * lowest)


EMPTY_NOTES = Share(
    "notes_empty", "empty notes", "Notes with no clinical content, such as refusals", EMPTY, True, lower_is_better=True
)
"""This share is shown and compared only where some note is empty."""


def summed(notes: Iterable[Counts]) -> Counts:
    """Add counts up. `Counter`'s own addition would drop the negative ones."""
    total = Counts()
    for counts in notes:
        total.update(counts)
    return total


def pooled(clusters: Iterable[tuple[float, float]]) -> float | None:
    parts, wholes = (math.fsum(column) for column in zip((0, 0), *clusters, strict=True))
    return parts / wholes if wholes else None
