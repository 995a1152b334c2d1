"""Read checklists, which say what the note of an encounter must record."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from clinjudge.core.case import Notice
from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.messages import log, named_by_id, quoted_id
from clinjudge.core.questions import Category, Importance
from clinjudge.files.columns import Columns, Row, RowPlace, header_key, row_place, rows_from_records
from clinjudge.files.decoding import read_document
from clinjudge.files.limits import SETTINGS_FILE
from clinjudge.files.tables import Table, read_table, table_path
from clinjudge.rubrics.answers import Expected, full_stop, read_expected, read_importance
from clinjudge.rubrics.outlines import Line, read_outline
from clinjudge.text.headings import known_section
from clinjudge.text.segment import Segment

EVERY_NOTE = ""
MODEL_DRAFTED = "model-drafted"
SHEET = "Checklist"

COLUMNS = Columns(
    {
        "question": ("question", "fact", "item", "statement", "checklist", "checklist item", "items", "facts"),
        "fact": ("fact",),
        "id": ("id", "encounter_id", "visit_id", "note_id", "encounter", "visit", "consultation"),
        "expected": ("expected", "expected_answer", "answer"),
        "importance": ("importance", "priority", "critical*", "importance*", "c/nc*"),
        "section": ("section", "heading"),
        "parent": ("parent", "detail of"),
        "origin": ("origin",),
    },
    required=("question",),
    sheets=(SHEET,),
    indents=True,
)
_SAYS_NOTHING_ALONE = re.compile(
    r"(?:nil|none|no|nad|normal|unremarkable)(?: else| of note| known| relevant)?\.?", re.I
)
_FILE_SUFFIXES = (".xlsx", ".csv", ".tsv", ".json", ".jsonl", ".txt", ".md")


@dataclass(frozen=True, slots=True)
class ChecklistItem:
    detail: str
    expected: Expected = "yes"
    importance: Importance | None = None
    """Without one, the judge says whether a miss is major."""
    section: str | None = None
    parent: str = ""
    """The item is a detail of this."""
    drafted: bool = False
    category: Category | None = None
    evidence: tuple[Segment, ...] = ()
    """A drafted item was said in these segments of the transcript."""

    @property
    def text(self) -> str:
        return f"{self.parent}: {self.detail}" if self.parent else self.detail

    def as_row(self) -> dict[str, str]:
        named = {name: getattr(self, name) for name in ("expected", "importance", "section", "parent")}
        cells = {"question": self.detail, **named, "origin": MODEL_DRAFTED if self.drafted else None}
        return {name: cell for name, cell in cells.items() if cell}


Checklist = dict[str, list[ChecklistItem]]
"""A checklist holds its items by encounter id, or under `EVERY_NOTE`."""


def read_checklists(tables: Sequence[Table], ids: Collection[str]) -> Checklist:
    """A file without ids is for every note, unless it is surely named after one: "v1.xlsx" may be a version."""
    owners: dict[tuple[str, ...], str | None] = {}
    for id in ids:
        owners[_name_key(id)] = None if _name_key(id) in owners else id
    checklist: Checklist = {}
    for table in tables:
        given = table_path(table)
        in_folder = bool(given and given.is_dir())
        for source in _files_in(given, owners) if given and in_folder else [table]:
            path = table_path(source)
            namesake = owners.get(_name_key(path.stem)) if path else None
            owner = namesake if path and (in_folder or "checklist" in path.stem.casefold()) else None
            if path and namesake:
                named_by_id(path, below=given if in_folder else None)
            own = read_checklist(source, ids)
            if namesake and not owner and EVERY_NOTE in own and len(ids) > 1:
                log.warning(
                    "%s is used for every note, though it is named like one visit. If it is for that visit alone, "
                    "add 'checklist' to its name, or name its folder.",
                    path,
                )
            for encounter, items in own.items():
                checklist.setdefault(encounter or owner or EVERY_NOTE, []).extend(items)
    return checklist


def read_for_one_visit(tables: Sequence[Table], id: str | None) -> tuple[Checklist, list[Notice]]:
    """Read the items for every note and for this visit, from checklists that may have other visits' too."""
    checklist: Checklist = {}
    warnings = []
    for table in tables:
        path, key = table_path(table), _name_key(id or "")
        in_folder = bool(path and path.is_dir())
        sources = [own for own in _files_below(path) if _name_key(own.stem) == key] if path and in_folder else [table]
        found = [read_checklist(source, None) for source in sources]
        for own in found:
            for encounter in (EVERY_NOTE, *filter(None, [id])):
                checklist.setdefault(id if id and in_folder else encounter, []).extend(own.get(encounter, ()))
        visits, place = {encounter for own in found for encounter in own if encounter}, path or "checklist"
        if id is None and (visits or in_folder):
            raise ClinjudgeError(f"{place}: it has the items of single visits. Say which visit this is with --id.")
        if id is None or id in visits:
            continue
        alike = next((known for known in sorted(visits) if _name_key(known) == key), None)
        if alike or not any(own.get(EVERY_NOTE) for own in found):
            fix = f"Did you mean {quoted_id(alike)}?" if alike else "Correct --id, or add some."
            raise ClinjudgeError(f"{place}: it has no items for the id {quoted_id(id)}. {fix}")
        if visits:
            warnings.append(Notice("The checklist has no items for this visit's id, so only those for all are used."))
    return checklist, warnings


def read_checklist(table: Table, ids: Collection[str] | None) -> Checklist:
    """Read one table. Without `ids`, any id is taken."""
    rows = _rows(table)
    _warn_of_unread_columns(rows)
    by_encounter: dict[str, list[Row]] = {}
    problems: list[str] = []
    previous = EVERY_NOTE
    for row in rows:
        # An id is often written once, and not beside each detail.
        encounter = previous = row.name("id") or (previous if re.match(r"\s\s|\s?[*↳]", _text(row)) else EVERY_NOTE)
        if ids is not None and encounter and encounter not in by_encounter and encounter not in ids:
            problems.append(f"{row.place}: no note has the id {quoted_id(encounter)}. {_id_hint(encounter, ids)}")
        by_encounter.setdefault(encounter, []).append(row)
    _warn_of_ids_written_once(rows, by_encounter)
    shorthand = _uses_shorthand(rows)
    checklist = {id: list(items_by_row(own, shorthand, problems).values()) for id, own in by_encounter.items()}
    raise_problems(problems)
    if not any(checklist.values()):
        raise ClinjudgeError(f"{rows[0].place}: the checklist has headings, and no items. Write some below them.")
    return checklist


def items_in_cell(entries: Sequence[object], place: str) -> list[ChecklistItem]:
    """Read a note's own `checklist` column, which holds texts, or objects with a checklist's columns."""
    records = (
        (f"{place}, checklist item {number}", {"question": entry} if isinstance(entry, str) else entry)
        for number, entry in enumerate(entries, start=1)
    )
    rows, problems = rows_from_records(records, COLUMNS), list[str]()
    items = list(items_by_row(rows, _uses_shorthand(rows), problems).values())
    raise_problems(problems)
    return items


def _rows(table: Table) -> list[Row]:
    path = table_path(table)
    if path and path.suffix.lower() in (".txt", ".md"):
        text = read_document(path, SETTINGS_FILE)
        lines = [(number, line) for number, line in enumerate(text.split("\n"), start=1) if line.strip()]
        if lines and "question" not in COLUMNS.match(re.split(r"[,;\t|]", lines[0][1])):
            return [Row(row_place(str(path), number, "line"), {"question": line}) for number, line in lines]
    return read_table(table, COLUMNS)


def _files_below(folder: Path) -> list[Path]:
    return sorted(p for p in folder.rglob("[!.~]*") if p.suffix.lower() in _FILE_SUFFIXES and p.is_file())


def _files_in(folder: Path, owners: dict[tuple[str, ...], str | None]) -> list[Path]:
    files = _files_below(folder)
    matched = [path for path in files if owners.get(_name_key(path.stem))]
    if not matched:
        raise ClinjudgeError(
            f"{folder}: no checklist there is named after a note's id, as in 'visit-1.xlsx'. Rename them."
        )
    if unmatched := len(files) - len(matched):
        log.warning("%s: %d of the files are named after no note's id, and are not read.", folder, unmatched)
    return matched


def _name_key(name: str) -> tuple[str, ...]:
    """Return a key that is the same for "Day 1 Consultation 1 - Checklist" and "day1_consultation01"."""
    words = [word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", name.casefold())]
    return tuple(word for word in words if word != "checklist") or ("checklist", name)


def _text(row: Row) -> str:
    return row.text("question") if row.text("question").strip() else row.text("fact")


def _uses_shorthand(rows: Sequence[Row]) -> bool:
    """Among "c" and "nc", an "i" means irrelevant, and a row without a mark is a heading."""
    marks = {row.name("importance").casefold() for row in rows}
    header = rows[0].headers.get("importance", "") if rows else ""
    return "nc" in marks or ("c" in marks and re.search(r"(?i)irrelevant|\bnc\b", header) is not None)


def items_by_row(rows: Sequence[Row], shorthand: bool, problems: list[str]) -> dict[int, ChecklistItem]:
    """Read one encounter's rows, and add what is wrong with them to `problems`. A heading's index has no item."""
    items = {}
    problems += [
        f"{r.place}: the question or fact is blank. Write one, or delete the row." for r in rows if not _text(r).strip()
    ]
    lines = [Line(_text(row), bool(row.name("importance") or row.name("expected"))) for row in rows]
    seen: dict[str, tuple[Expected, str]] = {}
    for entry in read_outline(lines, unmarked_are_headings=shorthand):
        row = rows[entry.index]
        if entry.left_out:
            log.warning(
                "%s has no c or nc, so it is taken for a heading and not scored. If it is an item, mark it.", row.place
            )
            continue
        marked = next(
            (r for r in (row, *(rows[p.index] for p in reversed(entry.parents))) if r.name("importance")), row
        )
        try:
            expected = read_expected(row.name("expected") or "no" * entry.forbidden)
            importance = _importance(marked, shorthand) if marked.name("importance") else None
        except ValueError as error:
            problems.append(f"{row.place}: {full_stop(str(error))}")
            continue
        section = known_section(row.name("section")) or row.name("section") or entry.section
        parent = ": ".join(filter(None, (row.name("parent"), *(above.text for above in entry.parents))))
        parent = parent or ((section or "") if _SAYS_NOTHING_ALONE.fullmatch(entry.text) else "")
        drafted = "draft" in row.name("origin").casefold()
        item = ChecklistItem(entry.text, expected, importance, section, parent, drafted)
        earlier, place = seen.setdefault(item.text.casefold(), (expected, row.place))
        if earlier != expected:
            problems.append(f"{row.place}: the same item expects the opposite answer at {place}. Keep one.")
        items[entry.index] = item
    return items


def _importance(row: Row, shorthand: bool) -> Importance:
    word = row.name("importance").casefold()
    if word == "i":
        return "optional" if shorthand else "important"
    asks_if_critical = "critical" in header_key(row.headers.get("importance", ""))
    if word in ("y", "yes", "n", "no") or (asks_if_critical and word in ("x", "true", "false", "1", "0", "✓")):
        return "critical" if word == "x" or read_expected(word) == "yes" else "important"
    return read_importance(word)


def _warn_of_ids_written_once(rows: Sequence[Row], by_encounter: dict[str, list[Row]]) -> None:
    ids = [row.name("id") for row in rows if row.name("id")]
    if EVERY_NOTE in by_encounter and len(set(ids)) == len(ids) > 0 and rows[0].name("id"):
        log.warning(
            "%s has no id, so it is asked of every note, as are all such rows. If it belongs to the visit above it, "
            "fill the ids down.",
            by_encounter[EVERY_NOTE][0].place,
        )


def _warn_of_unread_columns(rows: Sequence[Row]) -> None:
    """Under a header that we do not know, ids or expected answers would be lost, and the score wrong."""
    unread = list(dict.fromkeys(header[:40] for row in rows for header in row.others))
    lacking = [name for name in ("id", "expected", "importance") if not any(name in row.cells for row in rows)]
    if unread and lacking:
        log.warning(
            "%s: these columns are not read: %s. If one of them is meant as %s, rename it.",
            *(cast("RowPlace", rows[0].place).source, ", ".join(unread), " or ".join(f"'{name}'" for name in lacking)),
        )


def _id_hint(encounter: str, ids: Collection[str]) -> str:
    # Spreadsheets drop leading zeros.
    alike = next((known for known in ids if known.casefold().lstrip("0") == encounter.casefold().lstrip("0")), None)
    if alike:
        return f"Did you mean {quoted_id(alike)}?"
    return "Correct it, delete its rows, or leave it blank for every note."
