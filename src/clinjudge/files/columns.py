"""Describes the columns that a reader expects of a table, and builds the rows that it gets."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.limits import check_cell, check_table

_HEADER_SEARCH_ROWS = 50
_LONGEST_HEADER = 80

Records = Iterable[tuple[str, object]]
"""Each record comes with its place, as an error message names it."""


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """Return the form in which headers match, whatever their case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold())


def _is_named(key: str, name: str) -> bool:
    return bool(key) and (key.startswith(header_key(name)) if name.endswith("*") else key == header_key(name))


@dataclass(frozen=True)
class Columns:
    names: Mapping[str, Sequence[str]]
    """Each column accepts these headers, the preferred one first. One that ends in `*` matches all that start so."""
    required: Sequence[str]
    fixes: Mapping[str, str] = field(default_factory=dict)
    """These say what else a user can do about a missing column."""
    sheets: Sequence[str] = ()
    """In a workbook that has several sheets, one with such a title is preferred."""
    indents: bool = False
    """A cell that is indented in a workbook reads with spaces before it."""
    numbers_as_shown: bool = False
    """A number in a workbook reads with the decimals and the unit of its format, as an answer key needs."""
    implied: Callable[[Sequence[str]], Sequence[str] | None] = lambda _: None
    """It maps the first row of a published table that has no header to the header that the table would have."""
    adapt: Callable[[Records], Records] = lambda records: records
    """It turns JSON objects that are not yet rows into rows."""

    def match(self, headers: Sequence[str]) -> dict[str, int]:
        """Return the position of each known column among these headers."""
        keys = [header_key(header) if len(header) <= _LONGEST_HEADER else "" for header in headers]
        found: dict[str, int] = {}
        for column, accepted in self.names.items():
            position = next((at for name in accepted for at, key in enumerate(keys) if _is_named(key, name)), None)
            if position is not None:
                found[column] = position
        return found

    def fit(self, headers: Sequence[str]) -> tuple[int, int]:
        """Rank a candidate for the header row: the more required, then known, columns the better."""
        found = self.match(headers)
        return sum(column in found for column in self.required), len(found)

    def header(self, rows: Sequence[Sequence[str]]) -> tuple[int, Sequence[str]]:
        """Return the header's index and cells. It may stand below title rows, or be implied just above the data."""
        head = rows[:_HEADER_SEARCH_ROWS]
        first = next((at for at, cells in enumerate(head) if sum(map(bool, cells)) > 2), None)
        if first is not None and (implied := self.implied(rows[first])):
            return first - 1, implied
        fits, filled = list(map(self.fit, head)), [sum(map(bool, cells)) for cells in head]
        # Where no header is known, it is the first row that is about as full as any. An index column has none.
        enough = 2 if max(fits) > (0, 0) else max(2, max(filled) - 1)
        top = max(range(len(head)), key=lambda at: (fits[at], min(filled[at], enough), -at))
        return top, rows[top]

    def locate(self, headers: Sequence[str], place: str) -> dict[str, int]:
        """Return what `match` does, but refuse a missing or doubled column."""
        found = self.match(headers)
        keys = [header_key(header) for header in headers]
        for position in found.values():
            if keys.count(keys[position]) > 1:
                raise ClinjudgeError(f"{place}: two columns are named '{headers[position].strip()}'. Rename one.")
        for column in self.required:
            if column not in found:
                # A row without any known header may be data, and so patient text: it is not quoted.
                shown = ", ".join(h.strip() for h in headers if 0 < len(h.strip()) <= 40) if found else ""
                close = get_close_matches(column, shown.lower().split(", "), 1, 0.75)
                raise ClinjudgeError(
                    f"{place}: there is no '{column}' column"
                    + (f" (the columns are: {shown})" if shown else "")
                    + (". The header row" if found else f". One of the first {_HEADER_SEARCH_ROWS} rows")
                    + f" must name one of: {', '.join(self.names[column])}. "
                    + (f"Did you mean that for '{close[0]}'? " if close else "")
                    + self.fixes.get(column, "")
                )
        return found


class Number(str):
    """This text is a workbook's number, with its format's decimals and unit but never rounded."""

    other_forms: tuple[str, ...] = ()
    """These are the number as the cell shows it, and as it is stored."""


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    """It names the file and the row in error messages."""
    cells: Mapping[str, object]
    """The known columns stand here under their own names."""
    others: Mapping[str, object] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    """It names each known column as the table's author knows it: "C (Points)"."""

    def cell_place(self, column: str) -> str:
        return f"{self.place}, column {self.headers[column]}" if column in self.headers else self.place

    def text(self, column: str) -> str:
        value = self.cells.get(column)
        if isinstance(value, list | dict):
            raise ClinjudgeError(f"{self.place}: '{column}' holds a list or an object. Give it as plain text.")
        return check_cell(cell_text(value), column, self.place)

    def name(self, column: str) -> str:
        """Return a cell that identifies something, without the invisible padding that spreadsheets pick up."""
        return unicodedata.normalize("NFC", self.text(column)).strip().strip("\ufeff\u200b").strip()

    def items(self, column: str) -> list[object] | None:
        """Read a real list, a JSON or Python list in text, or an item per line. Return None for a blank cell."""
        value = self.cells.get(column)
        if isinstance(value, list):
            return value
        text = self.text(column).strip()
        if not text:
            return None
        if not re.match(r"\[\s*[\"'{\]]", text):
            return [re.sub(r"^[-•]\s+", "", line.strip()) for line in text.split("\n") if line.strip()]
        for parse in (json.loads, _python_list):
            try:
                parsed = parse(text)
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            if isinstance(parsed, list):
                return parsed
        raise ClinjudgeError(
            f"{self.place}: '{column}' starts like a list but cannot be read as one. "
            'Write it as ["first", "second"], or put one item on each line.'
        )


def _python_list(text: str) -> object:
    # NumPy prints a list without commas, and Python would read its items as one text.
    item = r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s++(?=['"]))?"""
    return python_value(re.sub(item, lambda match: match[1] + ("," if match[2] else ""), text))


def python_value(text: str) -> object:
    with warnings.catch_warnings(action="ignore"):  # of a stray backslash, which would quote the text
        return ast.literal_eval(text)


def cell_text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    text = str(value)
    # JSON can hold half of a surrogate pair, which no file or tokenizer accepts.
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


class RowPlace(str):
    """This names a row in messages, and keeps its parts as values."""

    source: str
    number: int


def row_place(source: str, number: int, unit: str = "row") -> RowPlace:
    place = RowPlace(f"{source}, {unit} {number}")
    place.source, place.number = source, number
    return place


def rows_from_grid(grid: Sequence[Sequence[str]], columns: Columns, source: str) -> list[Row]:
    """Return the rows below the header, numbered as a spreadsheet shows them."""
    if not any(cell.strip() for cells in grid for cell in cells):
        raise ClinjudgeError(f"{source}: the file is empty. It needs a header row and at least one row below it.")
    top, headers = columns.header(grid)
    check_table(sum(map(bool, grid)), len(headers), source)
    found = columns.locate(headers, f"{source}, row {top + 1}")
    others = {h.strip(): at for at, h in enumerate(headers) if h.strip() and at not in found.values()}
    named = {column: f"{_letters(at)} ({' '.join(headers[at].split())})" for column, at in found.items()}
    rows = []
    for number, cells in enumerate(grid[top + 1 :], start=top + 2):
        if not any(cell.strip() for cell in cells) or list(cells) == list(headers):
            continue
        place = row_place(source, number)
        if any(cell.strip() for cell in cells[len(headers) :]) or any(found[c] >= len(cells) for c in columns.required):
            raise ClinjudgeError(
                f"{place}: the row has {len(cells)} cells and the header {len(headers)}. Put double quotes "
                "around a cell that holds a separator or a line break, and delete rows that are not data."
            )
        padded = [*cells, *[""] * (len(headers) - len(cells))]
        known, rest = ({name: padded[at] for name, at in group.items()} for group in (found, others))
        rows.append(Row(place, known, rest, named))
    return rows


def _letters(position: int) -> str:
    return (_letters(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)


def rows_from_records(records: Records, columns: Columns) -> list[Row]:
    """Return a row for each record that is not blank. The keys may differ from one record to the next."""
    rows = []
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    for place, record in columns.adapt(records):
        if not isinstance(record, Mapping):
            raise ClinjudgeError(
                f'{place}: expected an object such as {{"{[*columns.required, *columns.names][0]}": "..."}}.'
            )
        headers, values = tuple(map(str, record)), list(record.values())
        if not any(cell_text(value).strip() for value in values):
            continue
        if headers not in layouts:
            layouts[headers] = columns.locate(headers, place)
        found = layouts[headers]
        others = {h.strip(): values[at] for at, h in enumerate(headers) if at not in found.values()}
        rows.append(Row(place, {column: values[at] for column, at in found.items()}, others))
    return rows
