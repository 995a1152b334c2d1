"""The unit that prompts number and evidence points at."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Segment:
    """About a sentence. `text` is exactly `source_text[start:end]`."""

    source: str
    """`transcript`, `context`, `note` or `reference`."""
    start: int
    end: int
    text: str
    speaker: str | None = None
    time: float | None = None
    """Seconds into the recording."""
    section: str | None = None
    parents: tuple[str, ...] = ()
    """The subheadings, list items and labels that it stands under, the outermost first."""
    row: str | None = None
    column: str | None = None
    plain: str | None = None
    """Its words without tags or table bars, if it has any."""
    meaning: str | None = None
    """What its tick boxes or its plus and minus signs say, in words."""

    @property
    def topic(self) -> str | None:
        """What it is directly about, such as "Hypertension" or "Left knee"."""
        return self.parents[-1] if self.parents else None

    @property
    def words(self) -> str:
        """Its own words as a reader takes them."""
        return self.meaning or self.plain or self.text

    @property
    def place(self) -> str | None:
        """A cell's row and column."""
        return f"{self.row} ({self.column})" if self.row and self.column else self.row or self.column

    @property
    def statement(self) -> str:
        """A cell says its words of its place: "Potassium (12 March): 4.1"."""
        return f"{self.place}: {self.words}" if self.place else self.words
