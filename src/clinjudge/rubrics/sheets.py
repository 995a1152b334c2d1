"""Read a rubric from a workbook or a CSV file."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import cast

from clinjudge.files.columns import Columns, Row, RowPlace, cell_text
from clinjudge.files.decoding import read_bytes
from clinjudge.files.tables import is_workbook, read_table
from clinjudge.files.workbooks import labelled_values
from clinjudge.rubrics.answers import closest, tidy
from clinjudge.rubrics.fields import Mistake, RubricFile, add_criterion, read_about
from clinjudge.text.headings import known_section

CRITERIA_SHEET, ABOUT_SHEET = "Rubric", "About"
EXPECTED_FOR = "expected for"
HEADERS = {
    "question": ("question", "criterion", "criteria", "item", "statement"),
    "type": ("type", "answer type", "kind"),
    "answers": ("answers", "options or scale", "choices"),
    "options": ("options",),
    "scale": ("scale", "anchors"),
    "expected": ("expected", "expected answer", "good answer", "answer"),
    "points": ("points", "weight"),
    "importance": ("importance", "priority"),
    "section": ("section",),
    "tags": ("tags", "tag"),
    "applies_when": ("applies when", "applies if", "only if", "condition"),
    "sees": ("judge sees", "sees", "what the judge sees"),
    "examples": ("examples", "example"),
    "check": ("check",),
    "id": ("id", "number", "no"),
    "comment": ("comment", "comments", "remarks"),
}
ABOUT_HEADERS = {"name": ("rubric name",), "description": ("rubric description",), "format": ("format",)}
COLUMNS = Columns(HEADERS | ABOUT_HEADERS, required=("question",), sheets=(CRITERIA_SHEET, "Criteria"))
_TOTAL = re.compile(r"(?:(?:sub|grand )?total|sum|max(?:imum)?)(?: score| points| possible)*:?", re.I)


def read_sheet(path: Path, found: RubricFile) -> None:
    rows = read_table(path, COLUMNS)
    about = labelled_values(read_bytes(path), found.source, ABOUT_SHEET) if is_workbook(path) else {}
    given = {
        name: about.get(name) or next(filter(None, (row.text(name).strip() for row in rows)), "")
        for name in ABOUT_HEADERS
    }
    if "format" not in about and not given["format"].isdecimal():
        given["format"] = ""  # the author's own column, and not our version
    read_about(given, lambda name: f"{found.source}, '{name}'", found)
    _check_headers(rows, found)
    read_criteria(rows, found)


def read_criteria(rows: Iterable[Row], found: RubricFile) -> None:
    section = ""
    for row in rows:
        if is_no_question(row):
            section = "" if _TOTAL.fullmatch(row.name("question")) else row.name("question").rstrip(":： ")
            found.warnings.append(f"{row.place}: this is taken for a heading or a total. If it is a question, add '?'.")
            continue
        fields: dict[str, object] = {name: row.text(name) for name in HEADERS}
        fields["section"] = row.name("section") or section
        own = {id: cell for header, cell in row.others.items() if (id := note_id(header)) and cell_text(cell).strip()}
        if own or any(str(cell).strip() for name, cell in fields.items() if name not in ("id", "comment")):
            add_criterion(fields | {"expected_for": own}, partial(_cell_place, row), found)


def is_no_question(row: Row) -> bool:
    text, filled = row.name("question"), {name for name in HEADERS if row.name(name)} - {"question", "id", "comment"}
    if _TOTAL.fullmatch(text):
        return filled <= {"points"}
    is_title = text.endswith((":", "：")) or (text.isupper() and known_section(text) is not None)
    return is_title and not filled


def note_id(header: str) -> str | None:
    return found[1] if (found := re.fullmatch(r"(?i)expected[ _]for[ _:]+(.+)", tidy(header))) else None


def _cell_place(row: Row, name: str) -> str:
    if name == "expected_for":
        return f"{row.place}, the columns '{EXPECTED_FOR} ...'"
    return row.cell_place("answers" if name in ("options", "scale") and not row.text(name).strip() else name)


def _check_headers(rows: list[Row], found: RubricFile) -> None:
    """A misspelt header would leave its column unread, and the scores wrong."""
    where = cast("RowPlace", rows[0].place).source
    absent = [h for name, headers in HEADERS.items() if name not in rows[0].cells for h in headers if len(h) > 3]
    for header in dict.fromkeys(h for row in rows for h, cell in row.others.items() if cell_text(cell).strip()):
        if note_id(header):
            continue
        if meant := closest(header, absent, 0.75) or next((h for h in absent if re.match(rf"(?i){h}\b", header)), None):
            cause = f"no column has this name. Did you mean '{meant}'?"
            found.errors.append(Mistake(f"{where}, column '{header[:60]}'", cause))
        else:
            found.warnings.append(f"{where}: the column '{header[:60]}' is not read.")
