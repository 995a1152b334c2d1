"""The parts that a note is parsed into. Every offset points into the note as it is stored."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from clinjudge.text.segment import Segment
from clinjudge.text.sentences import Span

Kind = Literal[
    "claim",
    "table header",
    "heading",
    "markup",
    "title",
    "letterhead",
    "greeting",
    "signature",
    "record keeping",
    "stock phrase",
    "chat remark",
    "thinking",
    "struck out",
    "empty box",
]
"""A `table header` names a row or a column, and is judged as a part of each cell that it names."""


class Part(NamedTuple):
    start: int
    end: int
    kind: Kind


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, a list's item, a Markdown heading or a table."""

    start: int
    """Where its words begin, after any list mark."""
    end: int
    mark: str = ""
    mark_start: int = 0
    """Where the list mark begins."""
    depth: int = 0
    """How many lists it is in."""
    level: int = 0
    """The depth of a Markdown heading."""
    after_gap: bool = False
    rows: tuple[tuple[Span, ...], ...] = ()
    """A table's cells."""
    has_rule: bool = False
    """A rule stands below the table's first row."""

    @property
    def is_numbered(self) -> bool:
        return self.mark.startswith("#") or self.mark[-1:] in (*".)0123456789",)


@dataclass(frozen=True, slots=True)
class Section:
    name: str
    heading_start: int
    start: int
    """Where the heading ends and the body begins."""
    end: int
    level: int = 0
    """The depth of a Markdown heading."""
    blocks: tuple[Block, ...] = ()


@dataclass(frozen=True, slots=True)
class ParsedNote:
    sections: tuple[Section, ...]
    claims: tuple[Segment, ...]
    """What the facts are made of."""
    sentences: tuple[Segment, ...]
    """What a question about the note is answered from: the claims, and a letter's greeting and signature."""
    parts: tuple[Part, ...]
    """Every character is in exactly one, in order."""
