"""Defines the segment, the unit that prompts number and evidence points at."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Segment:
    """A segment is about one sentence of a text. `text` is exactly `source_text[start:end]`."""

    source: str
    """It is `transcript`, `context`, `note` or `reference`."""
    start: int
    end: int
    text: str
    speaker: str | None = None
    time: float | None = None
    """It was said this many seconds into the recording."""
    section: str | None = None
    parents: tuple[str, ...] = ()
    """It stands under these subheadings, list items and labels, the outermost first."""
    row: str | None = None
    column: str | None = None
    plain: str | None = None
    """These are its words without tags or table bars, if it has any of those."""
    meaning: str | None = None
    """This puts its tick boxes or its plus and minus signs into words."""

    @property
    def topic(self) -> str | None:
        """Return what it is directly about, such as "Hypertension" or "Left knee"."""
        return self.parents[-1] if self.parents else None

    @property
    def words(self) -> str:
        """Return its own words as a reader takes them."""
        return self.meaning or self.plain or self.text

    @property
    def place(self) -> str | None:
        """Return a table cell's row and column."""
        return f"{self.row} ({self.column})" if self.row and self.column else self.row or self.column

    @property
    def statement(self) -> str:
        """Return its words, after its row and column if it is a cell: "Potassium (12 March): 4.1"."""
        return f"{self.place}: {self.words}" if self.place else self.words
