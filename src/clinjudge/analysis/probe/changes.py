"""Apply a change to a note, and tell where its sentences stand afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass

from clinjudge.text.segment import Segment
from clinjudge.text.sentences import Span


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Change:
    edits: Sequence[Edit]
    sentence: Segment | None = None
    """This sentence is made wrong, or deleted."""
    was: str = ""
    """This word tells the facts concerned from the sentence's others."""
    becomes: str = ""

    def applied(self, note: str) -> str:
        """Return the changed note. Edits at one place keep their order."""
        for edit in reversed(sorted(self.edits, key=lambda edit: edit.start)):  # noqa: C413
            note = note[: edit.start] + edit.text + note[edit.end :]
        return note

    def moved(self, span: Span) -> Span:
        """Return where a span stands after the change. Text that is inserted at either end stays outside."""
        start, end = span
        growth = [(edit, len(edit.text) - (edit.end - edit.start)) for edit in self.edits]
        return (
            start + sum(by for edit, by in growth if edit.end <= start),
            end + sum(by for edit, by in growth if edit.start < end),
        )

    def faulty_span(self) -> Span:
        """Return where the error stands in the changed note."""
        if self.sentence:
            return self.moved((self.sentence.start, self.sentence.end))
        added = self.edits[0]
        return added.start, added.start + len(added.text)
