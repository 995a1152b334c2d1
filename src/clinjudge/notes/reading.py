"""Reads the notes to be scored, and checks them before any model is called."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.hashing import digest
from clinjudge.core.messages import quoted_id
from clinjudge.core.questions import Fact
from clinjudge.files.columns import Columns, Row, cell_text
from clinjudge.files.documents.cells import text_from_cell
from clinjudge.files.documents.fhir import fhir_rows
from clinjudge.files.documents.folders import TEXTS, folder_texts
from clinjudge.files.tables import IN_MEMORY, Table, read_table, table_path
from clinjudge.rubrics.checklists import ChecklistItem, items_in_cell

_HEADERS = {
    "id": ("id", "encounter_id"),
    "transcript": ("transcript", "dialogue", "dialogues", "conversation"),
    "note": ("note", "summary", "generated_note"),
    "system": ("system", "model"),
    "reference": ("reference", "reference_note", "reference summaries"),
    "context": ("context",),
    "facts": ("facts",),
    "checklist": ("checklist",),
}


@dataclass(frozen=True, slots=True)
class Carried:
    """What another run's judge wrote for a note."""

    facts: tuple[Fact, ...] | None = None
    recall: tuple[ChecklistItem, ...] = ()


@dataclass(frozen=True, slots=True)
class Note:
    id: str
    system: str
    text: str
    transcript: str = ""
    reference: str = ""
    context: str = ""
    facts: tuple[str, ...] | None = None
    checklist: tuple[ChecklistItem, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    place: str = ""
    measures: tuple[str, ...] = ()
    """If given, these are judged in place of the plan's."""
    carried: Carried = field(default_factory=Carried)
    images: tuple[str, ...] = ()
    """The paths of a question's images."""
    rated: tuple[tuple[str, str], ...] = ()
    """The measure and the text of each item that a rater has answered."""
    earlier_text: str | None = None
    """The same note as it was read when it was rated. Its items keep the ids that they had then."""


def read_notes(tables: Sequence[Table], renamed: Mapping[str, str], needed: str | None = "note") -> list[Note]:
    """`needed`: the column that must be there."""
    columns = renamed_columns(_HEADERS, renamed, [needed] if needed else [])
    notes: dict[tuple[str, str], Note] = {}
    problems = []
    for table, system in zip(tables, system_names(tables), strict=True):
        for row, texts in _rows(table, replace(columns, adapt=fhir_rows), needed):
            try:
                note = _note(row, texts, system)
            except ClinjudgeError as error:
                problems.append(str(error))
                continue
            if (first := notes.setdefault((note.id, note.system), note)) is not note:
                same = f"id {quoted_id(note.id)}" if row.name("id") else "transcript, and no id"
                problems.append(
                    f"{note.place}: the same system and the same {same} as {first.place}. "
                    "Give each note its own id, or name its generator in a 'system' column."
                )
    raise_problems(problems)
    return _shared_by_encounter(list(notes.values()))


def data_name(table: Table) -> str:
    path = table_path(table)
    if path is None:
        return IN_MEMORY
    return cell_text(path.resolve().name if path.is_dir() else path.stem)


def renamed_columns(headers: Mapping[str, Sequence[str]], renamed: Mapping[str, str], needed: Sequence[str]) -> Columns:
    for column in renamed:
        if column not in headers:
            raise ClinjudgeError(f"--column {column}=...: no such column. Use one of: {', '.join(headers)}.")
    # A header that the user gave to one column no longer stands for another.
    claimed = Columns({column: (header,) for column, header in renamed.items()}, ())
    names = {column: tuple(h for h in accepted if not claimed.match([h])) for column, accepted in headers.items()}
    fixes = {column: f"Or name yours with --column {column}=NAME." for column in needed}
    return Columns(
        {**names, **claimed.names},
        required=tuple(dict.fromkeys([*needed, *renamed])),
        fixes=fixes | dict.fromkeys(renamed, "Check the name given to --column."),
        sheets=("Notes",),
    )


def system_names(tables: Sequence[Table]) -> list[str]:
    """Each table's name, with its folder's where that alone would not tell two apart."""
    names = [data_name(table) for table in tables]
    paths = [table_path(table) for table in tables]
    return [
        f"{cell_text(path.resolve().parent.name)}/{name}" if path and names.count(name) > 1 else name
        for name, path in zip(names, paths, strict=True)
    ]


def _rows(table: Table, columns: Columns, needed: str | None) -> Iterator[tuple[Row, Iterable[str]]]:
    """With their texts. A table's are converted as they are taken, so that each row's faults are its own."""
    if (path := table_path(table)) and path.is_dir():
        for id, place, texts in folder_texts(path, needed):
            yield Row(place, {"id": id}), [texts.get(column, "") for column in TEXTS]
        return
    for row in read_table(table, columns):
        yield row, (text_from_cell(column, row.cells.get(column), row.place, path and path.parent) for column in TEXTS)


def _note(row: Row, texts: Iterable[str], default_system: str) -> Note:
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
        None if facts is None else tuple(map(cell_text, facts)),
        tuple(items_in_cell(row.items("checklist") or [], row.place)),
        {cell_text(header): cell_text(value) for header, value in row.others.items()},
        row.place,
    )


def _shared_by_encounter(notes: list[Note]) -> list[Note]:
    """What one system's row gives for an encounter holds for the rows that leave it blank, so all are judged alike."""
    shared = ("transcript", "reference", "checklist")
    given: dict[tuple[str, str], object] = {}
    for note in notes:
        for name in shared:
            if value := getattr(note, name):
                given.setdefault((note.id, name), value)
    return [
        replace(note, **{n: getattr(note, n) or given.get((note.id, n), getattr(note, n)) for n in shared})  # type: ignore[arg-type]
        for note in notes
    ]
