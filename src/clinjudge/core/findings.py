"""A finding says what a verdict means for the text, and how near the top of a report it belongs."""

from typing import Literal, NamedTuple


class Group(NamedTuple):
    """Findings of one kind stand together, and the groups stand in the order of their ranks."""

    rank: int
    title: str


EMPTY_GROUP = Group(0, "Notes with no clinical content")
"""This stands for all the findings of such a note."""
EMPTY_SEVERITY = 85
CRITICAL_FAULTS, LESSER_FINDINGS = Group(40, "Critical faults"), Group(90, "Lesser findings")


class Finding(NamedTuple):
    kind: str
    """This is a word or two, such as "Supported" or "Missed"."""
    tone: Literal["good", "bad", "doubt", "even", "open"]
    severity: float = 0
    """This runs up to about 100. It is 0 for an item that has no verdict, or passed beyond dispute."""
    group: Group = LESSER_FINDINGS
    is_critical: bool = False

    @property
    def label(self) -> str:
        return f"{self.kind}, critical" if self.is_critical else self.kind
