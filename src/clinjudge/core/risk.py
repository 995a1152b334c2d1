"""A note's risk follows from the severity of its findings."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from clinjudge.core.questions import CATEGORIES
from clinjudge.core.shares import EMPTY, Counts, Share, summed

Risk = Literal["major", "minor", "none"]
MAJOR, MINOR_ERROR, UNGRADED = "major", "minor error", "ungraded"
"""These mark failed items. The last has no severity, and so may be major."""
CAUTION = "Severity is a model's estimate for triage, and not a clinical assessment."
_MOST_UNDECIDED = 0.1


@dataclass(frozen=True)
class MajorShare(Share):
    """This is the share of notes with a major finding, among those of which that is known."""

    figure: str = "notes_major"
    label: str = "notes at major risk"
    part: str = MAJOR
    per_note: bool = True
    lower_is_better: bool = True

    def of(self, note: Counts) -> tuple[float, float]:
        return min(note[MAJOR], 1), int(bool(note["judged"]) and not is_undecided(note))

    def has_a_value(self, notes: Sequence[Counts]) -> bool:
        """Undecided notes are no random sample, so the share of the rest would mislead if they were many."""
        undecided = sum(is_undecided(note) or not (note["total"] or note[EMPTY]) for note in notes)
        return not has_no_grades(summed(notes)) and undecided <= _MOST_UNDECIDED * len(notes)

    def at_worst(self, notes: Sequence[Counts], empty: Sequence[bool], *, lowest: bool) -> float | None:
        return fmean(
            bool(note[MAJOR]) or (not lowest and (is_empty or is_undecided(note)))
            for note, is_empty in zip(notes, empty, strict=True)
            if note["total"] or is_empty
        )


def has_no_grades(counts: Counts) -> bool:
    """Tell whether there are findings, and none has a severity."""
    return 0 < counts[UNGRADED] == counts["failed"]


def is_undecided(note: Counts) -> bool:
    """Tell whether a note has no major finding, but an item that might be one."""
    return not note[MAJOR] and bool(note[UNGRADED] or note["skipped"] or note["judged"] < note["total"])


def note_risk(note: Counts) -> Risk | None:
    """A major finding settles it. A minor omission raises no risk, since nearly every note has one."""
    if note[MAJOR]:
        return "major"
    return None if is_undecided(note) or not note["judged"] else "minor" if note[MINOR_ERROR] else "none"


def major_by_category(counts: Counts) -> dict[str, int]:
    return {category: found for category in CATEGORIES if (found := counts[f"{MAJOR} {category}"])}
