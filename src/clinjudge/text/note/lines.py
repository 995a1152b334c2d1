"""Reads a note's lines as Markdown, with the list marks and the tables that clinicians and record systems add to it."""

import re
from collections.abc import Sequence
from itertools import accumulate

from markdown_it import MarkdownIt

from clinjudge.text.note.grids import Grid, find_grids
from clinjudge.text.note.structure import Block
from clinjudge.text.sentences import trim

# Only the block structure is used. Notes hold no code or link definitions, and "[Codeine]: rash" is a claim.
_MARKDOWN = MarkdownIt("zero", {"maxNesting": 40}).enable(["list", "heading", "hr", "table"]).disable("inline")
_MARK = re.compile(
    r"[ \t]*+(?P<mark>(?:[-–—−·*+‣⁃→➢►▸\uf0b7\uf0a7]|--?>)(?=\s)|[-–−+](?=[^\W\d_])(?!ve\b)|[•▪◦■●](?!.*[□○])|"
    r"o(?=\t)|(?<=[ \t])o(?= )|#\d{1,2}[.)]?(?=\s)|(?P<problem>#)(?=[A-Za-z])|"
    r"(?P<outline>\d{1,2}(?:\.\d{1,2}){1,3})\.?(?=\s++[A-Z])|"
    r"\(?(?P<count>\d{1,3}|[A-Za-z]|[ivx]{2,4}|[IVX]{2,4})(?:[.)](?=\s|[A-Z][a-z]{2})))\s*+"
)
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii".split()


def read_lines(text: str) -> list[Block]:
    """Return a block for each table, and for each other line that is not blank."""
    lines = text.split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    marks = _list_marks(lines)
    depths, levels, ruled = _markdown_structure(lines, marks)
    grids = {grid.lines.start: grid for grid in find_grids(lines, ruled, [mark.end() if mark else 0 for mark in marks])}
    blocks, after_gap, number = [], False, 0
    while number < len(lines):
        line, mark, at = lines[number], marks[number], starts[number]
        if grid := grids.get(number):
            blocks.append(_table(grid, starts))
        elif line.strip():
            start, end = trim(text, at + (mark.end() if mark else 0), at + len(line))
            own = (mark["mark"], at + mark.start("mark")) if mark else ("", start)
            blocks.append(Block(start, end, *own, depths[number], levels.get(number, 0), after_gap))
        after_gap, number = not line.strip(), grid.lines.stop if grid else number + 1
    return blocks


def _table(grid: Grid, starts: Sequence[int]) -> Block:
    rows = tuple(tuple((starts[line] + a, starts[line] + b) for a, b in cells) for line, cells in grid.rows.items())
    return Block(starts[grid.lines.start], starts[grid.lines.stop] - 1, rows=rows, has_rule=grid.has_rule)


def _list_marks(lines: Sequence[str]) -> list[re.Match[str] | None]:
    """Return each line's list mark, if it has one.

    A number or a letter marks an item only in a series. Alone, "7." may be a score, and "#NOF" is a fracture.
    """
    marks = [_MARK.match(line) for line in lines]
    counted = {place for mark in marks if mark for place in _series_positions(mark["count"] or mark["outline"] or "")}
    problems = sum(bool(mark and mark["problem"]) for mark in marks)

    def is_a_mark(mark: re.Match[str]) -> bool:
        if not (count := mark["count"] or mark["outline"]):
            return problems > 1 or not mark["problem"]
        if count in ("S", "O", "P") and ("upper", ord("N")) not in counted:
            return False  # it opens a section
        is_first = count in ("1", "i") or (count.endswith(".1") and _series_positions(count[:-2])[0] in counted)
        return is_first or any((kind, n + step) in counted for kind, n in _series_positions(count) for step in (-1, 1))

    return [mark if mark and is_a_mark(mark) else None for mark in marks]


def _series_positions(count: str) -> list[tuple[str, int]]:
    """Return each series that an item's number or letter can belong to, with its position there."""
    above, _, last = count.rpartition(".")
    if last.isdigit():
        return [(above, int(last))]
    letter = [("upper" if count.isupper() else "lower", ord(count))] if len(count) == 1 else []
    return letter + ([("roman", _ROMAN.index(count.lower()))] if count.lower() in _ROMAN else [])


def _markdown_structure(
    lines: Sequence[str], marks: Sequence[re.Match[str] | None]
) -> tuple[list[int], dict[int, int], list[range]]:
    """Return each line's depth in lists, each heading's level, and each table's lines."""
    # With one mark for all items, an indent of two nests under "10." and "•" as it does under "-".
    source = (f"{line[: mark.start('mark')]}- item" if mark else line for line, mark in zip(lines, marks, strict=True))
    depths, levels, tables = [0] * len(lines), {}, []
    for token in _MARKDOWN.parse("\n".join(source)):
        own = range(*token.map) if token.map else range(0)
        if token.type == "list_item_open":
            for number in own:
                # Markdown would take any line below an item for a part of it, even a heading.
                depths[number] += number == own.start or lines[number][:1].isspace()
        elif token.type == "heading_open":
            levels[own.start] = len(token.markup)
        elif token.type == "table_open":
            tables.append(own)
    return depths, levels, tables
