"""Reads the formats that hold objects rather than cells: JSON, JSON Lines, Parquet and data in memory."""

import io
import json
import re
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import TYPE_CHECKING

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.columns import Columns, Records, row_place
from clinjudge.files.limits import ANY_FILE, check_table

if TYPE_CHECKING:
    import pandas as pd

_PARQUET_ROWS_AT_ONCE = 64
_NEXT_VALUE = re.compile(r"\S")


def json_values(text: str, source: str) -> Records:
    """Yield each top-level value with its place, so that JSON and JSON Lines read alike whatever the extension."""
    decoder = json.JSONDecoder(strict=False)
    position, counted, line = 0, 0, 1
    while start := _NEXT_VALUE.search(text, position):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, position = decoder.raw_decode(text, counted)
        except (ValueError, RecursionError) as error:
            found_at = error.lineno if isinstance(error, json.JSONDecodeError) else line
            cause = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else "too large a value"
            where = f"line {line}" if found_at == line else f"line {line} to line {found_at}"
            raise ClinjudgeError(
                f"{source}, {where}: not valid JSON ({cause}). Correct it, or export the file again."
            ) from None
        yield row_place(source, line, "line"), value


def json_records(text: str, source: str, columns: Columns) -> Records:
    values = list(json_values(text, source))
    whole = values[0][1] if len(values) == 1 else None
    if isinstance(whole, dict):
        # {"notes": [...]}: one list of objects, beside nothing that is text of its own.
        lists = [v for v in whole.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        is_a_row = {"note", "summary", "question", "prompt", "resourcetype"} & {key.casefold() for key in whole}
        if len(lists) == 1 and not is_a_row and columns.fit(list(lists[0][0]))[0] >= columns.fit(list(whole))[0]:
            whole = lists[0]
    return _numbered(whole, source) if isinstance(whole, list) else iter(values)


def parquet_records(raw: bytes, source: str) -> Records:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(raw))
        check_table(file.metadata.num_rows, file.metadata.num_columns, source)
        # A small file can repeat one long text a million times, so it is measured before it is kept.
        stated = sum(file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups))
        sizes = accumulate(batch.nbytes for batch in file.iter_batches(_PARQUET_ROWS_AT_ONCE))
        if stated > ANY_FILE.size or any(size > ANY_FILE.size for size in sizes):
            raise ClinjudgeError(f"{source}: the file unpacks to over the limit of {ANY_FILE.words}.")
        table = file.read()
    except (pyarrow.ArrowException, OSError):
        raise ClinjudgeError(f"{source}: not a readable Parquet file. Export it again.") from None
    return _numbered(table.to_pylist(), source)


def memory_records(data: "pd.DataFrame | Iterable[Mapping[str, object]]", source: str) -> Records:
    import numpy as np
    import pandas as pd

    def plain(value: object) -> object:
        if isinstance(value, np.ndarray | tuple | list):
            return list(map(plain, value))
        if isinstance(value, Mapping):
            return {key: plain(part) for key, part in value.items()}
        return None if value is pd.NA or value is pd.NaT else value

    if isinstance(data, pd.DataFrame):
        frame = data if data.index.names == [None] else data.reset_index()
        data = [{str(key): value for key, value in record.items()} for record in frame.to_dict("records")]
    return _numbered(map(plain, data), source)


def _numbered(records: Iterable[object], source: str) -> Records:
    return ((row_place(source, number), record) for number, record in enumerate(records, start=1))
