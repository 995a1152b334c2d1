"""The file of generated notes is written here, with the record of how it was made."""

import hashlib
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from clinjudge.core.dicts import OutcomeDict
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.signature import judge_differences
from clinjudge.core.summary import Outcome
from clinjudge.files.columns import cell_text
from clinjudge.files.decoding import read_bytes
from clinjudge.files.sheets import fits_a_cell, write_csv, write_workbook
from clinjudge.files.writing import check_new_file, replace_together, write_atomically
from clinjudge.measures.cases import Note
from clinjudge.notes.reading import read_notes
from clinjudge.results.earlier import keep_earlier
from clinjudge.results.files import replies_folder

_RECORD_FILE = "generation.json"
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".parquet")
_FIX = "Name another file with --out, or give --overwrite to replace it."


class Generation(Outcome):
    """generation.json holds no patient text. A gap's `measure` names the system."""

    file: str
    file_hash: str | None
    systems: dict[str, dict[str, Any]]
    """Each system has its model, endpoint, parameters and prompt hash here."""
    notes_written: int
    notes_total: int


class GenerationDict(OutcomeDict):
    file: str
    file_hash: str | None
    systems: dict[str, dict[str, Any]]
    notes_written: int
    notes_total: int


def check_name(out: Path, inputs: Sequence[Path], visits: Sequence[Note]) -> None:
    check_new_file(out, "--out", _SUFFIXES, inputs, overwrite=True)  # `check_notes_replaceable` knows what may stay
    for visit in visits:
        _require_room(out, visit.place, note_row(visit, "", ""))


def check_notes_replaceable(out: Path, systems: Mapping[str, Mapping[str, Any]], visits: Sequence[Note]) -> None:
    """A rerun may add to the file that it wrote, and take nothing from it."""
    if not out.exists():
        return
    try:
        earlier = Generation.model_validate_json((replies_folder(out) / _RECORD_FILE).read_bytes())
    except (ValueError, OSError):
        raise ClinjudgeError(f"{out} exists, and 'generate' has no record of writing it. {_FIX}") from None
    if earlier.file_hash not in (None, _file_hash(out)):
        raise ClinjudgeError(f"{out} has been edited since it was generated. {_FIX}")
    planned = {(v.id, *v.transcript.split()) for v in visits}
    for note in read_notes([out], {}):
        if note.system not in systems or judge_differences(earlier.systems.get(note.system, {}), systems[note.system]):
            raise ClinjudgeError(f"{out} holds notes of another model or prompt ({note.system}). {_FIX}")
        if (note.id, *note.transcript.split()) not in planned:
            raise ClinjudgeError(f"{note.place} is of a transcript that this run does not have. {_FIX}")


def keep_lost_notes(out: Path, rows: Sequence[Mapping[str, str]]) -> None:
    """A run with another context, or one that stops early, may not have the notes that the file holds."""
    if not out.exists():
        return
    coming = {(row["id"], row["system"], *row["note"].split()) for row in rows}
    if any((note.id, note.system, *note.text.split()) not in coming for note in read_notes([out], {})):
        keep_earlier(replies_folder(out), [out, replies_folder(out) / _RECORD_FILE])


def note_row(visit: Note, system: str, note: str) -> dict[str, str]:
    items = [item.as_row() for item in visit.checklist]
    own = {"id": visit.id, "system": system, "note": note, "transcript": visit.transcript}
    passed_on = {"reference": visit.reference, "context": visit.context, "checklist": cell_text(items or None)}
    return own | passed_on | {header: cell for header, cell in visit.columns.items() if header not in own | passed_on}


def write_notes(out: Path, rows: Sequence[Mapping[str, str]], generation: Generation) -> Generation:
    """Write the notes and their record, and return the record with the file's hash."""
    _write_record(out, generation)  # first without a hash, in case the next step is the last
    _write_table(out, rows)
    generation = generation.model_copy(update={"file_hash": _file_hash(out)})
    _write_record(out, generation)
    return generation


def _write_table(out: Path, rows: Sequence[Mapping[str, str]]) -> None:
    header = [column for column in rows[0] if any(row[column] for row in rows)]
    records = [{column: row[column] for column in header} for row in rows]
    grid = [header, *(list(record.values()) for record in records)]
    match out.suffix.lower():
        case ".csv" | ".tsv":
            write_csv(out, grid)
        case ".xlsx":
            for record in records:
                _require_room(out, f"The note of {record['system']}", record)
            write_workbook(out, {"Notes": grid})
        case ".jsonl":
            replace_together({out: (json.dumps(record) + "\n" for record in records)})
        case ".json":
            write_atomically(out, json.dumps(records, indent=2, ensure_ascii=False) + "\n")
        case _:
            replace_together({out: [_parquet(records)]})


def _write_record(out: Path, generation: Generation) -> None:
    write_atomically(replies_folder(out) / _RECORD_FILE, generation.model_dump_json(indent=2) + "\n")


def _file_hash(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()


def _require_room(out: Path, place: str, row: Mapping[str, str]) -> None:
    if out.suffix.lower() == ".xlsx" and not all(map(fits_a_cell, row.values())):
        raise ClinjudgeError(f"{place}: a text is too long for a cell of Excel. Give --out a .csv or .jsonl file.")


def _parquet(records: Sequence[Mapping[str, str]]) -> bytes:
    import pyarrow
    import pyarrow.parquet

    saved = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), saved)
    return saved.getvalue()
