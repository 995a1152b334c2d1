"""One note's texts and its checklist are read here, by the readers that `score` uses."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from clinjudge.core.case import Notice
from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.columns import Row
from clinjudge.files.documents.cells import text_from_cell
from clinjudge.files.documents.folders import TEXTS, text_from_named_files
from clinjudge.files.tables import IN_MEMORY
from clinjudge.measures.cases import Note
from clinjudge.notes.reading import note_from_row
from clinjudge.rubrics.checklists import Checklist, read_for_one_visit

_PLACE = "input"
_FILE_NAME = re.compile(
    r"(?i)(?:~|\.{0,2})[/\\].*|\S*(?:[/\\]|\w\.[a-z]{2,7})|.*\.(?:xlsx?|[ct]sv|jsonl?|txt|md|parquet)"
)
"""This matches a path from some root, one word that ends in a slash or an extension, and any name of a table."""


def read_note(given: Mapping[str, object], id: object = None, items: Sequence[object] = ()) -> Note:
    """Read the texts in `given`. `items` is a checklist of this note's own."""
    row = Row(_PLACE, {"id": id, "checklist": list(items)})
    return note_from_row(row, [_text(name, given.get(name)) for name in TEXTS], IN_MEMORY, "")


def _text(name: str, given: object) -> str:
    parts: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    if parts and all(isinstance(part, os.PathLike) for part in parts):
        return text_from_named_files(name, [Path(part).expanduser() for part in parts])
    if not isinstance(given, str | bytes | Mapping | list | tuple | None):
        # Its printed form would be judged as if it were the text.
        raise ClinjudgeError(
            f"'{name}' is of the type {type(given).__name__}. Give a text, a dict, a list or a pathlib.Path."
        )
    return text_from_cell(name, list(given) if isinstance(given, tuple) else given, _PLACE, None)


def read_given_checklist(entries: Sequence[Any], given_id: object) -> tuple[Checklist, list[Notice]]:
    """Read tables, as `score` takes them, and items that are given as texts. Return any warnings too."""
    tables, rows = list[Any](), list[Mapping[str, object]]()
    for entry in entries:
        if isinstance(entry, str) and not _names_a_file(entry):
            rows += [{"question": line} for line in entry.splitlines() if line.strip()]
        else:
            (rows if isinstance(entry, Mapping) else tables).append(entry)
    return read_for_one_visit([*tables, *filter(None, [rows])], Row(_PLACE, {"id": given_id}).name("id") or None)


def _names_a_file(text: str) -> bool:
    """A misspelt name must be an error, since as an item it could let the note pass."""
    return bool(_FILE_NAME.fullmatch(text)) or os.path.exists(text)  # noqa: PTH110 (pathlib raises for a long text)
