"""Checklists: what the note of an encounter must record."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from clinjudge.errors import ClinjudgeError, raise_problems
from clinjudge.files.columns import Columns, Row, rows_from_records
from clinjudge.files.tables import Table, read_table
from clinjudge.judge.questions import Importance
from clinjudge.rubrics.answers import Expected, read_expected, read_importance
from clinjudge.text.headings import known_section

EVERY_NOTE = ""

_COLUMNS = Columns(
    {
        "question": ("question", "fact", "item", "statement"),
        "fact": ("fact",),
        "id": ("id", "encounter_id"),
        "expected": ("expected", "expected_answer"),
        "importance": ("importance",),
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
    for row in read_table(table, _COLUMNS):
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
