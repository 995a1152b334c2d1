"""Defines the parts that a note is parsed into. Every offset points into the note as it is stored."""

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
    """A part is a span of a note, with what kind of text it is."""

    start: int
    end: int
    kind: Kind


@dataclass(frozen=True, slots=True)
class Block:
    """A block is a paragraph, a list's item, a Markdown heading or a table."""

    start: int
    """Its words begin here, after any list mark."""
    end: int
    mark: str = ""
    mark_start: int = 0
    depth: int = 0
    """It stands within this many lists."""
    level: int = 0
    """A Markdown heading has a level from 1 to 6, and any other block has 0."""
    after_gap: bool = False
    rows: tuple[tuple[Span, ...], ...] = ()
    """Only a table has rows, which hold its cells."""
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
    """The heading ends and the body begins here."""
    end: int
    level: int = 0
    """This is the level of its Markdown heading, or 0."""
    blocks: tuple[Block, ...] = ()


@dataclass(frozen=True, slots=True)
class ParsedNote:
    sections: tuple[Section, ...]
    claims: tuple[Segment, ...]
    """The facts are made of these."""
    sentences: tuple[Segment, ...]
    """A question about the note is answered from these: the claims, and a letter's greeting and signature."""
    parts: tuple[Part, ...]
    """Every character is in exactly one part, and the parts are in order."""
