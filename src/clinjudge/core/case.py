"""A case is one text to be judged, with all that it is judged against."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from clinjudge.core.hashing import digest
from clinjudge.core.questions import Unjudged
from clinjudge.text.empty import is_empty_note
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.note.structure import ParsedNote
from clinjudge.text.segment import Segment


@dataclass(frozen=True, slots=True)
class Case:
    """A case holds one system's note for one encounter, or its answer to one question."""

    id: str
    system: str
    text: str
    source: str = ""
    """The text was written from this: a visit's transcript, or a question."""
    reference: str = ""
    context: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    """These are the input's other columns."""
    place: str = ""
    """Messages name the case by this file and row."""
    anonymous_place: str = ""
    """This stands for a place that holds the encounter's id."""
    images: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    """If any measures are named here, no other is applied to the case."""
    earlier_text: str | None = None
    """This is the same text as it was read when it was rated. Its items keep the ids that they had then."""
    is_stand_in: bool = False
    """A dry run made the text up, in place of one that a model is yet to write."""

    @property
    def sentences(self) -> Sequence[Segment]:
        """Return the text's sentences. A text with no clinical content, such as a refusal, has none."""
        return _parsed(self.text, self.source, self.reference).sentences

    @property
    def claims(self) -> Sequence[Segment]:
        """Return the sentences that say something about the visit."""
        return _parsed(self.text, self.source, self.reference).claims

    def compared(self) -> tuple[str, Sequence[str]] | Unjudged:
        """Return what a text metric compares, and the references that it is compared with."""
        return self.text, [self.reference]


@lru_cache(maxsize=256)  # each measure of a case asks
def _parsed(text: str, source: str, reference: str) -> ParsedNote:
    return parse_note("" if is_empty_note(text, f"{source} {reference}") else text)


class Notice(NamedTuple):
    """A notice is a warning. One about some cases opens with how many they are, and with the place of the first."""

    text: str
    cases: Sequence[Case] = ()

    def words(self, *, with_ids: bool) -> str:
        if not self.cases:
            return self.text
        first, count = self.cases[0], len(self.cases)
        place = first.place if with_ids else first.anonymous_place or first.place
        if count > 1:
            return f"{count} notes, from {place}, are {self.text}"
        return f"The note at {place} is {self.text}" if place else f"The note is {self.text}"


def references_digest(cases: Iterable[Case]) -> str | None:
    return digest(sorted(found)) if (found := {(case.id, digest(case.reference)) for case in cases}) else None
