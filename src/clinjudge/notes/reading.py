"""The notes to be scored are read here, and checked before any model is called."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError, each_read
from clinjudge.core.hashing import digest
from clinjudge.core.messages import quoted_id
from clinjudge.files.columns import Columns, Row, cell_text
from clinjudge.files.documents.cells import text_from_cell
from clinjudge.files.documents.fhir import fhir_rows
from clinjudge.files.documents.folders import TEXTS, folder_texts
from clinjudge.files.tables import Table, read_table, renamed_columns, system_names, table_path
from clinjudge.measures.cases import Note
from clinjudge.rubrics.checklists import EVERY_NOTE, Checklist, ChecklistItem, items_in_cell

HEADERS = {
    "id": ("id", "encounter_id"),
    "transcript": ("transcript", "dialogue", "dialogues", "conversation"),
    "note": ("note", "summary", "generated_note"),
    "system": ("system", "model"),
    "reference": ("reference", "reference_note", "reference summaries"),
    "context": ("context",),
    "facts": ("facts",),
    "checklist": ("checklist",),
}


def read_notes(tables: Sequence[Table], renamed: Mapping[str, str], needed: str | None = "note") -> list[Note]:
    """Read every table and folder, each of which must have the `needed` column."""
    columns = renamed_columns(HEADERS, renamed, [needed] if needed else [])
    notes: dict[tuple[str, str], Note] = {}

    def read(row: Row, texts: Iterable[str], system: str, anonymous_place: str) -> Note:
        note = note_from_row(row, texts, system, anonymous_place)
        if (first := notes.setdefault((note.id, note.system), note)) is not note:
            same = f"id {quoted_id(note.id)}" if row.name("id") else "transcript, and no id"
            raise ClinjudgeError(
                f"{note.place}: the same system and the same {same} as {first.place}. "
                "Give each note its own id, or name its generator in a 'system' column."
            )
        return note

    rows = (
        (row, texts, system, anonymous_place)
        for table, system in zip(tables, system_names(tables), strict=True)
        for row, texts, anonymous_place in _rows(table, replace(columns, adapt=fhir_rows), needed)
    )
    return _shared_by_encounter(each_read(rows, lambda own: read(*own)))


def _rows(table: Table, columns: Columns, needed: str | None) -> Iterator[tuple[Row, Iterable[str], str]]:
    """Give each row with its texts and any anonymous place. Texts are converted late, so a row's faults are its own."""
    if (path := table_path(table)) and path.is_dir():
        for id, place, files in folder_texts(path, needed):
            texts: Iterable[str] = [files.get(column, "") for column in TEXTS]
            yield Row(place, {"id": id}), texts, f"ID.{needed}{Path(place).suffix}"
        return
    named_by_id = path and re.search(r"\.note\.\w+$", path.name, re.I)
    for row in read_table(table, columns):
        texts = (text_from_cell(name, row.cells.get(name), row.place, path and path.parent) for name in TEXTS)
        yield row, texts, f"ID{named_by_id[0]}" if named_by_id else ""


def note_from_row(row: Row, texts: Iterable[str], default_system: str, anonymous_place: str) -> Note:
    note, transcript, reference, context = (text if text.strip() else "" for text in texts)
    facts = row.items("facts")
    if facts and not all(isinstance(fact, str) and fact.strip() for fact in facts):
        raise ClinjudgeError(f"{row.place}: 'facts' must be a list of texts, and none of them blank.")
    return Note(
        row.name("id") or digest((transcript or reference or note).split(), length=12),
        row.name("system") or default_system,
        note,
        transcript,
        reference,
        context,
        {cell_text(header): cell_text(value) for header, value in row.others.items()},
        row.place,
        anonymous_place,
        facts=None if facts is None else tuple(map(cell_text, facts)),
        checklist=tuple(items_in_cell(row.items("checklist") or [], row.place)),
    )


def whole_checklist(note: Note, listed: Checklist) -> tuple[ChecklistItem, ...]:
    """An item counts once, as its most specific source gives it."""
    items = (*listed.get(EVERY_NOTE, ()), *listed.get(note.id, ()), *note.checklist)
    return tuple({item.text.casefold(): item for item in items}.values())


def _shared_by_encounter(notes: list[Note]) -> list[Note]:
    """What one system's row gives for an encounter holds for the rows that leave it blank, so all are judged alike."""
    given: dict[str, dict[str, Any]] = defaultdict(dict)
    for note in notes:
        for name in ("source", "reference", "checklist"):
            if value := getattr(note, name):
                given[note.id].setdefault(name, value)
    return [replace(note, **{n: own for n, own in given[note.id].items() if not getattr(note, n)}) for note in notes]
