"""A rubric is edited within its author's workbook, so that all which is not edited stays as it is."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import cast

from pydantic import BaseModel

from clinjudge.app.drafts import Draft
from clinjudge.app.storage import Upload, put_uploads, scratch_folder, without_folder
from clinjudge.core.errors import raise_problems
from clinjudge.files.columns import Row, RowPlace, cell_text, rows_from_grid
from clinjudge.files.sheets import Form, write_forms
from clinjudge.files.tables import is_workbook, read_table
from clinjudge.files.workbook_edits import edited_workbook
from clinjudge.files.workbooks import best_sheet, has_rows, labelled_cells
from clinjudge.rubrics.answers import read_number, tidy
from clinjudge.rubrics.instructions import COLUMN_HELP, RUBRIC_INSTRUCTIONS
from clinjudge.rubrics.reading import read_rubric_file
from clinjudge.rubrics.rubric import Rubric
from clinjudge.rubrics.sheets import ABOUT_HEADERS, ABOUT_SHEET, COLUMNS, CRITERIA_SHEET, HEADERS, note_id
from clinjudge.rubrics.writing import CHOICES, NOTES_SHEET, write_rubric
from clinjudge.text.phrases import listed

_IN_LINES = ("answers", "options", "scale", "examples", "tags", "sees")
_SOURCE = "The workbook"


class DraftRow(BaseModel):
    number: int | None = None
    """This is its row in the workbook, unless it is new."""
    is_deleted: bool = False
    cells: dict[str, str] = {}
    """The keys are a criterion's fields, and the headers of the author's own answers."""


class RubricDraft(Draft):
    name: str
    rows: list[DraftRow]
    base: str = ""
    """This is the title of the saved version that it was opened from, or last saved as."""


class RubricWorkbook:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self._title, self._grid = best_sheet(content, COLUMNS, _SOURCE)
        rows, (top, headers) = rows_from_grid(self._grid, COLUMNS, _SOURCE), COLUMNS.header(self._grid)
        self._top, self._headers = top + 1, headers
        self.answer_headers = {header: id for header in rows[0].others if (id := note_id(header))}
        """These columns hold the author's own answers, each for one note."""
        self._rows = {cast("RowPlace", row.place).number: row for row in rows}
        self._labelled = labelled_cells(content, _SOURCE, ABOUT_SHEET)
        self._in_columns = {name: _first(self._rows, name) for name in ("name", "description")}
        self.about = {
            name: tidy(self._labelled[name].text if name in self._labelled else text)
            for name, text in self._in_columns.items()
        }
        self.has_notes = has_rows(content, _SOURCE, NOTES_SHEET)

    def draft(self, file_name: str) -> RubricDraft:
        rows = (DraftRow(number=number, cells=self._cells(row)) for number, row in self._rows.items())
        return RubricDraft(name=self.about["name"] or file_name, rows=[row for row in rows if any(row.cells.values())])

    @property
    def notices(self) -> Iterator[str]:
        if self.has_notes:
            yield "This workbook holds notes. They stay in it when you save or download it, so share it with care."
        if unread := [h for h in next(iter(self._rows.values())).others if h not in self.answer_headers]:
            yield f"These columns are kept, and the judge does not see them: {listed(unread)}."

    def edited(self, draft: RubricDraft, file_name: str) -> bytes:
        """Return the workbook with the draft's changes. A rubric that is not named within it has the file's name."""
        changes, kept, last = dict[tuple[int, str], str](), list[int](), len(self._grid)
        for row in draft.rows:
            if row.is_deleted or not (row.number or any(cell.strip() for cell in row.cells.values())):
                continue
            kept.append(number := row.number or (last := last + 1))
            before = self._cells(self._rows[number]) if number in self._rows else {}
            changes |= {(number, n): c for n, c in row.cells.items() if _differs(n, before.get(n, ""), c)}
        content, wanted = self.content, self.about | {"name": tidy(draft.name)}
        if (cell := self._labelled.get("name")) and wanted["name"] != self.about["name"]:
            content = edited_workbook(content, cell.sheet, {(cell.row, cell.column): wanted["name"]})
        deleted = [row.number for row in draft.rows if row.is_deleted and row.number]
        remaining = {number: row for number, row in self._rows.items() if number not in deleted}
        for name in wanted.keys() - self._labelled.keys() if kept else ():
            if wanted[name] != (tidy(_first(remaining, name)) or (file_name if name == "name" else "")):
                changes[min([*remaining, *kept]), name] = wanted[name]
        return edited_workbook(content, self._title, self._placed(changes), deleted) if changes or deleted else content

    def _cells(self, row: Row) -> dict[str, str]:
        return {name: row.text(name) for name in HEADERS} | {h: cell_text(row.others[h]) for h in self.answer_headers}

    def _placed(self, changes: Mapping[tuple[int, str], str]) -> dict[tuple[int, int], str | float]:
        """Give each change its column, and add the columns that the sheet lacks."""
        positions = {header.strip(): at for at, header in enumerate(self._headers) if note_id(header)}
        positions |= COLUMNS.match(self._headers)
        cells, width = dict[tuple[int, int], str | float](), len(self._headers)
        for (number, name), text in changes.items():
            if name not in positions:
                positions[name], width = width, width + 1
                cells[self._top, width] = (HEADERS | ABOUT_HEADERS)[name][0]
            cells[number, positions[name] + 1] = text
            if name == "points":
                with suppress(ValueError):
                    cells[number, positions[name] + 1] = read_number(text)
        return cells


def workbook_of(rubric: Rubric) -> bytes:
    with scratch_folder() as folder:
        write_rubric(rubric, path := folder / "rubric.xlsx", inputs=[], overwrite=False)
        return path.read_bytes()


def uploaded_workbook(upload: Upload) -> bytes:
    """Return an uploaded rubric as a workbook. A table's rows with errors come along, to be mended."""
    with scratch_folder() as folder:
        [path] = put_uploads(folder, [upload])
        found = read_rubric_file(path)
        if not (is_workbook(path) or path.suffix.lower() in (".csv", ".tsv")):
            return workbook_of(found.rubric())
        unmendable = [error for error in found.errors if not error.in_criterion and error.place != found.source]
        raise_problems([without_folder(str(error), folder) for error in unmendable])
        return upload.content if is_workbook(path) else _from_csv(path)


def _from_csv(path: Path) -> bytes:
    rows = read_table(path, COLUMNS)
    header = [*((HEADERS | ABOUT_HEADERS)[name][0] for name in rows[0].cells), *rows[0].others]
    cells = [[*map(cell_text, (*row.cells.values(), *row.others.values()))] for row in rows]
    target = path.with_name("converted.xlsx")
    write_forms(target, [Form(CRITERIA_SHEET, header, cells, CHOICES, COLUMN_HELP)], RUBRIC_INSTRUCTIONS)
    return target.read_bytes()


def _first(rows: Mapping[int, Row], name: str) -> str:
    return next(filter(None, (row.text(name).strip() for row in rows.values())), "")


def _differs(name: str, before: str, after: str) -> bool:
    """A browser changes spacing by itself, and that matters only where each line is an entry."""

    def entries(text: str) -> list[str]:
        return list(filter(None, map(tidy, text.split("\n") if name in _IN_LINES else [text])))

    return entries(before) != entries(after)
