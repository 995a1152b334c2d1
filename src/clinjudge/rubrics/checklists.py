"""Checklists: what the note of an encounter must record."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from clinjudge.errors import ClinjudgeError, raise_problems
from clinjudge.files.columns import Columns, Row, rows_from_records
from clinjudge.files.tables import Table, read_table
from clinjudge.judge.questions import Importance
from clinjudge.rubrics.answers import Expected, read_expected, read_importance
from clinjudge.text.headings import known_section

log = logging.getLogger(__name__)

EVERY_NOTE = ""

_COLUMNS = Columns(
    {
        "question": ("question", "fact", "item", "statement"),
        "fact": ("fact",),
        "id": ("id", "encounter_id", "visit_id", "note_id", "encounter", "visit"),
        "expected": ("expected", "expected_answer", "answer"),
        "importance": ("importance", "priority"),
        "section": ("section",),
    },
    required=("question",),
)


@dataclass(frozen=True, slots=True)
class ChecklistItem:
    text: str
    expected: Expected = "yes"
    importance: Importance | None = "important"
    section: str | None = None


Checklist = dict[str, list[ChecklistItem]]
"""Items by encounter id, or under `EVERY_NOTE`."""


def read_checklist(table: Table, ids: Collection[str]) -> Checklist:
    checklist: Checklist = {}
    problems = []
    unmatched: set[str] = set()
    seen: dict[tuple[str, str], tuple[Expected, str]] = {}
    rows = read_table(table, _COLUMNS)
    _warn_of_unread_columns(rows)
    for row in rows:
        try:
            encounter, item = row.name("id"), _item(row)
        except ClinjudgeError as error:
            problems.append(str(error))
            continue
        if encounter != EVERY_NOTE and encounter not in ids and encounter not in unmatched:
            unmatched.add(encounter)
            problems.append(f"{row.place}: no note has the id '{encounter[:60]}'. {_id_hint(encounter, ids)}")
        expected, place = seen.setdefault((encounter, item.text.casefold()), (item.expected, row.place))
        if expected != item.expected:
            problems.append(f"{row.place}: the same item expects the opposite answer at {place}. Keep one.")
        checklist.setdefault(encounter, []).append(item)
    raise_problems(problems)
    return checklist


def items_in_cell(entries: Sequence[object], place: str) -> list[ChecklistItem]:
    """A note's own `checklist` column: texts, or objects with a checklist's columns."""
    records = (
        (f"{place}, checklist item {number}", {"question": entry} if isinstance(entry, str) else entry)
        for number, entry in enumerate(entries, start=1)
    )
    return [_item(row) for row in rows_from_records(records, _COLUMNS)]


def _warn_of_unread_columns(rows: Sequence[Row]) -> None:
    """Under a header that we do not know, ids or expected answers would be lost, and the score wrong."""
    unread = list(dict.fromkeys(header[:40] for row in rows for header in row.others))
    lacking = [name for name in ("id", "expected", "importance") if not any(name in row.cells for row in rows)]
    if unread and lacking:
        log.warning(
            "%s: these columns are not read: %s. If one of them is meant as %s, rename it.",
            *(rows[0].place.rpartition(", ")[0], ", ".join(unread), " or ".join(f"'{name}'" for name in lacking)),
        )


def _item(row: Row) -> ChecklistItem:
    text = row.text("question").strip() or row.text("fact").strip()
    if not text:
        raise ClinjudgeError(f"{row.place}: the question or fact is blank. Write one, or delete the row.")
    try:
        expected, importance = read_expected(row.name("expected")), read_importance(row.name("importance"))
    except ValueError as error:
        raise ClinjudgeError(f"{row.place}: {error}.") from None
    section = row.name("section")
    return ChecklistItem(text, expected, importance, known_section(section) or section or None)


def _id_hint(encounter: str, ids: Collection[str]) -> str:
    # Spreadsheets drop leading zeros.
    alike = next((known for known in ids if known.casefold().lstrip("0") == encounter.casefold().lstrip("0")), None)
    return f"Did you mean '{alike}'?" if alike else "Correct it, delete its rows, or leave it blank for every note."
