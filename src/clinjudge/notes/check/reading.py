"""One note's texts and its checklist are read here, by the readers that `score` uses."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.columns import Row
from clinjudge.files.documents.cells import text_from_cell
from clinjudge.files.documents.folders import TEXTS, text_from_named_files
from clinjudge.files.tables import IN_MEMORY
from clinjudge.measures.cases import Note
from clinjudge.notes.reading import note_from_row
from clinjudge.rubrics.checklists import EVERY_NOTE, Checklist, items_in_cell, read_for_one_visit

_PLACE = "check"
_FILE_NAME = re.compile(r"[^\n]*[^\s.]\.[a-z]{2,7}", re.I)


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


def read_given_checklist(entries: Sequence[Any], given_id: object) -> Checklist:
    """Read tables, as `score` takes them, and items that are given as texts."""
    id = Row(_PLACE, {"id": given_id}).name("id") or None
    if entries and all(isinstance(entry, Mapping) for entry in entries):
        return read_for_one_visit([entries], id)
    checklist = read_for_one_visit([entry for entry in entries if not _is_an_item(entry)], id)
    given = [entry for entry in entries if _is_an_item(entry)]
    # One text holds an item on each line, as a cell does.
    items = Row(_PLACE, {"checklist": given[0] if len(entries) == len(given) == 1 else given}).items("checklist")
    checklist.setdefault(id or EVERY_NOTE, []).extend(items_in_cell(items or [], _PLACE))
    return checklist


def _is_an_item(entry: object) -> bool:
    if isinstance(entry, str):
        return not (_FILE_NAME.fullmatch(entry) or os.path.exists(entry))  # noqa: PTH110 (pathlib raises for a long text)
    return isinstance(entry, Mapping)
