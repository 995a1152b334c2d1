"""Finds the lines that make a table, and their cells: between bars, between tabs, or lined up with spaces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from clinjudge.text.sentences import Span, trim
from clinjudge.text.titles import names_a_column

_RULE = re.compile(r"[-=+|:\s─━═│┌┐└┘├┤┬┴┼]*+")
_BAR = re.compile(r"(?<!\\)[|│]")
_TAB = re.compile("\t")
_SPACED_CELL = re.compile(r"\S++(?: \S++)*+")


@dataclass(frozen=True)
class Grid:
    """A grid is a table's lines, cut into cells that are not yet read."""

    lines: range
    rows: dict[int, list[Span]]
    """It maps each line's number to its cells, as offsets into that line."""
    has_rule: bool


def find_grids(lines: Sequence[str], markdown_tables: Sequence[range], indents: Sequence[int]) -> Iterator[Grid]:
    """Yield the tables. `indents` says where each line's words begin, after any list mark."""
    in_markdown = {table.start for table in markdown_tables}
    number = 0
    while number < len(lines):
        line = lines[number]
        if _is_rule(line) and number not in in_markdown:
            grid = None
        elif number in in_markdown or _BAR.match(line.lstrip()):
            grid = _separated_grid(lines, indents, number, _BAR)
        elif "\t" in line[indents[number] :].strip():
            grid = _separated_grid(lines, indents, number, _TAB)
        elif "|" in line:
            grid = _separated_grid(lines, indents, number, _BAR)
            grid = grid if grid and len(grid.rows) > 1 and len({len(row) for row in grid.rows.values()}) == 1 else None
        else:
            grid = _aligned_grid(lines, number) if "  " in line else None
        if grid:
            yield grid
        number = grid.lines.stop if grid else number + 1


def _is_rule(line: str) -> bool:
    return _RULE.fullmatch(line) is not None and re.search("[-=─━═]", line) is not None


def _separated_grid(
    lines: Sequence[str], indents: Sequence[int], first: int, separator: re.Pattern[str]
) -> Grid | None:
    rows: dict[int, list[Span]] = {}
    last = first
    for number in range(first, len(lines)):
        line, start = lines[number], indents[number]
        if not _is_rule(line):
            if not line.strip() or not separator.search(line, max(start, len(line) - len(line.lstrip()))):
                break
            edges = [start - 1, *(found.start() for found in separator.finditer(line, start)), len(line)]
            cells = [trim(line, left + 1, right) for left, right in pairwise(edges)]
            has_edge = separator is _BAR and cells[0][0] == cells[0][1]
            is_another_header = rows and separator is _TAB and len(cells) != len(next(iter(rows.values())))
            if is_another_header and all(names_a_column(line[a:b]) for a, b in cells):
                break
            rows[number] = cells[has_edge : len(cells) - (separator is _BAR and cells[-1][0] == cells[-1][1])]
        last = number
    has_rule = first < last and _is_rule(lines[first + 1])
    return Grid(range(first, last + 1), rows, has_rule) if rows else None


def _aligned_grid(lines: Sequence[str], first: int) -> Grid | None:
    """Return a table that is lined up with spaces. It needs a header: without one, each line is clear as it stands."""
    header = list(_SPACED_CELL.finditer(lines[first]))
    if len(header) < 2 or first + 1 == len(lines) or re.search(r"[^\d]:|^\d", lines[first]):
        return None
    has_rule = _is_rule(lines[first + 1]) and len(lines[first + 1].split()) > 1
    if not has_rule and 2 * sum(names_a_column(cell[0]) for cell in header) <= len(header):
        return None
    columns = [cell.span() for cell in header]
    below = range(first + 1 + _is_rule(lines[first + 1]), len(lines))
    body = list(takewhile(lambda number: len(_SPACED_CELL.findall(lines[number])) > 1, below))
    if not body:
        return None
    if len(lines[body[0]]) - len(lines[body[0]].lstrip()) + 6 < columns[0][0]:
        columns.insert(0, (0, columns[0][0] - 1))  # the rows' names have no header
    rows = {number: _cells_under(columns, lines[number]) for number in (first, *body)}
    return Grid(range(first, body[-1] + 1), rows, has_rule)


def _cells_under(columns: Sequence[Span], line: str) -> list[Span]:
    found = [cell.span() for cell in _SPACED_CELL.finditer(line)]
    if len(found) >= len(columns):
        return found
    cells = [(0, 0)] * len(columns)
    for start, end in found:
        at = max(range(len(columns)), key=lambda n: min(end, columns[n][1]) - max(start, columns[n][0]))
        cells[at] = (cells[at][0] if cells[at][1] else start, end)
    return cells
