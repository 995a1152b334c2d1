"""Reads CSV and its relatives, whichever separator the spreadsheet chose."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.columns import Columns, Row, rows_from_grid

FORMULA_START = re.compile(r"'*+\s*+[=+\-@＝＋－＠]")
"""An apostrophe before such a cell keeps a spreadsheet from running it. Writing adds one, and reading takes it off."""
_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 50
_LARGEST_C_LONG = 2**31 - 1


def read_delimited(text: str, columns: Columns, source: str) -> list[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), _LARGEST_C_LONG))
    separator, padded = _find_separator(text, columns)
    grid: list[list[str]] = []
    try:
        for cells in csv.reader(_lines(text), delimiter=separator, skipinitialspace=padded, strict=True):
            grid.append([cell[1:] if cell[:1] == "'" and FORMULA_START.match(cell) else cell for cell in cells])
    except csv.Error:
        # Tab-separated exports often quote nothing, so a quotation mark there is only text.
        unquoted = [line.split("\t") for line in text.split("\n")]
        widths = {len(cells) for cells in unquoted if any(cells)}
        if separator != "\t" or len(widths) != 1:
            raise ClinjudgeError(
                f"{source}, row {len(grid) + 1}: a quoted cell is not closed properly, or the file is cut off. "
                'Inside a quoted cell, write a quotation mark twice ("").'
            ) from None
        grid = unquoted
    return rows_from_grid(grid, columns, source)


def _lines(text: str) -> Iterator[str]:
    # Unlike `splitlines`, this leaves form feeds and Unicode line separators inside their cells.
    return (line.group() for line in re.finditer(r"[^\n]*\n|[^\n]+", text))


def _find_separator(text: str, columns: Columns) -> tuple[str, bool]:
    """Return the separator under which a row looks most like the header, and whether spaces follow it."""

    headers, ranks = {}, {}
    for separator in _SEPARATORS:
        sample: list[list[str]] = []
        with suppress(csv.Error):
            sample.extend(islice(csv.reader(_lines(text), delimiter=separator), _SAMPLE_ROWS))
        header = headers[separator] = list(columns.header(sample)[1]) if sample else []
        # Where no header is known, most rows should be as wide as the header, and have several cells if they can.
        filled = [len(row) for row in sample if "".join(row).strip()]
        even = filled.count(len(header)) / (len(filled) or 1)
        shape = even >= 0.5 and len(header) > 1, even
        fit = columns.fit(header)
        ranks[separator] = fit, shape if fit == (0, 0) else (False, 0.0)
    best = max(ranks, key=ranks.__getitem__)
    return best, len(headers[best]) > 1 and headers[best][1].startswith(" ")
