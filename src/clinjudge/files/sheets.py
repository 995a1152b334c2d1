"""Writes a table that a spreadsheet opens as text."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from clinjudge.files.writing import write_atomically

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    write_atomically(path, "\ufeff" + text.getvalue())  # without the mark, Excel does not read UTF-8


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
