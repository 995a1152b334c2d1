"""Every table is read here, whatever its format."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.columns import Columns, Row, cell_text, rows_from_records
from clinjudge.files.decoding import check_readable, read_bytes, read_document
from clinjudge.files.delimited import read_delimited
from clinjudge.files.records import json_records, memory_records, parquet_records
from clinjudge.files.workbooks import read_workbook

if TYPE_CHECKING:
    import pandas as pd

PathLike: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = "PathLike | pd.DataFrame | Iterable[Mapping[str, object]]"

IN_MEMORY = "data"
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED_EXCEL = b"\xd0\xcf\x11\xe0"


def table_path(table: Table) -> Path | None:
    return Path(table).expanduser() if isinstance(table, str | os.PathLike) else None


def is_workbook(path: Path) -> bool:
    return _first_bytes(path) == _ZIP


def read_table(table: Table, columns: Columns) -> list[Row]:
    if isinstance(table, str | os.PathLike):
        source = str(table)
        try:
            rows = _read_file(Path(table).expanduser(), columns)
        except MemoryError:
            raise ClinjudgeError(f"{source}: the table does not fit in memory. Split it into several files.") from None
    else:
        source = IN_MEMORY
        rows = rows_from_records(memory_records(table, source), columns)
    if not rows:
        raise ClinjudgeError(f"{source}: there are no rows to read. Add at least one below the header.")
    return rows


def _read_file(path: Path, columns: Columns) -> list[Row]:
    # The content decides the format, since files get renamed.
    source, start = str(path), _first_bytes(path)
    if start == _ZIP:
        return read_workbook(read_bytes(path), columns, source)
    if start == b"PAR1":
        return rows_from_records(parquet_records(read_bytes(path), source), columns)
    if start == _OLD_OR_LOCKED_EXCEL:
        raise ClinjudgeError(f"{path}: this is an old or password-protected workbook. Save it as plain XLSX.")
    text = read_document(path)
    if path.suffix.lower() in _JSON_SUFFIXES or _JSON_START.match(text):
        return rows_from_records(json_records(text, source, columns), columns)
    return read_delimited(text, columns, source)


def _first_bytes(path: Path) -> bytes:
    check_readable(path)
    if not path.is_file() or not os.access(path, os.R_OK):
        return b""  # a pipe can be read only once, and `read_document` explains the other cases
    with path.open("rb") as file:
        return file.read(4)


def data_name(table: Table) -> str:
    path = table_path(table)
    if path is None:
        return IN_MEMORY
    return cell_text(path.resolve().name if path.is_dir() else path.stem)


def system_names(tables: Sequence[Table]) -> list[str]:
    """Return each table's name, with its folder's where that alone would not tell two apart."""
    names = [data_name(table) for table in tables]
    paths = [table_path(table) for table in tables]
    return [
        f"{cell_text(path.resolve().parent.name)}/{name}" if path and names.count(name) > 1 else name
        for name, path in zip(names, paths, strict=True)
    ]


def renamed_columns(headers: Mapping[str, Sequence[str]], renamed: Mapping[str, str], needed: Sequence[str]) -> Columns:
    for column in renamed:
        if column not in headers:
            raise ClinjudgeError(f"--column {column}=...: no such column. Use one of: {', '.join(headers)}.")
    # A header that the user gave to one column no longer stands for another. A blank one leaves its column unread.
    claimed = Columns({column: (header,) for column, header in renamed.items()}, ())
    names = {column: tuple(h for h in accepted if not claimed.match([h])) for column, accepted in headers.items()}
    fixes = {column: f"Or name yours with --column {column}=NAME." for column in needed}
    return Columns(
        {**names, **claimed.names},
        required=tuple(dict.fromkeys([*needed, *filter(renamed.get, renamed)])),
        fixes=fixes | dict.fromkeys(renamed, "Check the name given to --column."),
        sheets=("Notes",),
    )


def table_paths(*tables: Table) -> list[Path]:
    """Return the paths of those that are files or folders."""
    return list(filter(None, map(table_path, tables)))


def joined_names(tables: Iterable[Table]) -> str:
    return "+".join(map(data_name, tables))
