"""Tables are written here as CSV or as workbooks, plain or as forms for people to fill in."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from clinjudge.core.messages import log
from clinjudge.files.delimited import FORMULA_START
from clinjudge.files.workbooks import EXCEL_CELL_LIMIT
from clinjudge.files.writing import replace_together

Grid = Iterable[Sequence[object]]
"""The first row is the header."""

_ROWS_ON_A_SHEET = 1_048_575
_CUT = " [cut: too long for a cell]"
# XML cannot hold these characters, so Excel writes them as _x001B_. Text that looks like that is escaped in turn.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WIDE_COLUMNS = ("item", "explanation", "evidence", "text", "note", "transcript", "reference")
_WIDTHS = {
    **dict.fromkeys(("question", "note", "transcript", "value"), 55),
    **dict.fromkeys(("answers", "examples", "applies when", "comment", "reference"), 36),
    **dict.fromkeys(("type", "expected", "points"), 10),
}
_USUAL_WIDTH, _LINE_HEIGHT, _TALLEST = 16, 15, 400
_SPARE_ROWS = 500


def write_csv(path: Path, rows: Grid) -> None:
    separator = "\t" if path.suffix.lower() == ".tsv" else ","

    def line(row: Sequence[object]) -> str:
        text = io.StringIO()
        # With every text in quotes, a spreadsheet that splits at semicolons cannot open a formula in the middle of one.
        csv.writer(text, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_without_formula, row))
        return text.getvalue()

    replace_together({path: chain("\ufeff", map(line, rows))})  # without the mark, Excel does not read UTF-8


def _without_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA_START.match(cell) else cell


def write_workbook(path: Path, sheets: Mapping[str, Grid]) -> None:
    from openpyxl import Workbook

    workbook, cut = Workbook(write_only=True), 0
    for title, grid in sheets.items():
        rows = iter(grid)
        header = next(rows)
        for number, part in _in_parts(rows):
            sheet = _new_sheet(workbook, title if number == 1 else f"{title} {number}", header)
            for row in part:
                cut += sum(isinstance(value, str) and not fits_a_cell(value) for value in row)
                sheet.append([_text_cell(sheet, value) if isinstance(value, str) else value for value in row])
    save_workbook(path, workbook)
    if cut:
        log.warning("%s: texts too long for Excel were cut (%d). A CSV export keeps them whole.", path, cut)


def save_workbook(path: Path, workbook: Any) -> None:
    saved = io.BytesIO()
    workbook.save(saved)
    replace_together({path: [saved.getvalue()]})


def fits_a_cell(text: str) -> bool:
    return (
        len(text) < EXCEL_CELL_LIMIT // 7
        or len(escaped_for_excel(text).encode("utf-16-le", "replace")) < 2 * EXCEL_CELL_LIMIT
    )


def _in_parts(rows: Iterator[Sequence[object]]) -> Iterator[tuple[int, Iterator[Sequence[object]]]]:
    for number in count(1):
        first = list(islice(rows, 1))
        if not first and number > 1:
            return
        yield number, chain(first, islice(rows, _ROWS_ON_A_SHEET - 1))


def _new_sheet(workbook: Any, title: str, header: Sequence[object]) -> Any:
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    sheet = workbook.create_sheet(title)
    sheet.freeze_panes = "A2"
    cells = [_text_cell(sheet, str(name)) for name in header]
    for column, (name, cell) in enumerate(zip(map(str, header), cells, strict=True), start=1):
        cell.font = Font(bold=True)
        width = 60 if name.endswith(_WIDE_COLUMNS) else min(max(len(name) + 3, 13), 40)
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.append(cells)
    return sheet


def _text_cell(sheet: Any, text: str) -> Any:
    from openpyxl.cell import WriteOnlyCell

    return set_text(WriteOnlyCell(sheet), text)


def set_text(cell: Any, text: str) -> Any:
    if not fits_a_cell(text):
        text = text[: EXCEL_CELL_LIMIT - 2 * len(_CUT)]
        while not fits_a_cell(text + _CUT):
            text = text[: len(text) * 9 // 10]
        text += _CUT
    if text:
        cell.value = escaped_for_excel(text)
        cell.data_type = "s"
    if FORMULA_START.match(text):
        cell.quotePrefix = True  # so that it stays text when someone edits the cell
    return cell


def escaped_for_excel(text: str) -> str:
    return _NOT_XML.sub(lambda match: f"_x{ord(match.group()):04X}_", text)


@dataclass(frozen=True)
class Form:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    hints: Mapping[str, str] = field(default_factory=dict)


def write_forms(path: Path, forms: Sequence[Form], instructions: Sequence[str]) -> None:
    from openpyxl import Workbook

    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    for form in forms:
        _write_form(workbook.create_sheet(form.title), form)
    _write_instructions(workbook.create_sheet("Instructions", 1), instructions)
    save_workbook(path, workbook)


def _write_form(sheet: Any, form: Form) -> None:
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    wrapped = Alignment(wrap_text=True, vertical="top", horizontal="left")
    widths = [_WIDTHS.get(name, _USUAL_WIDTH) for name in form.header]
    for number, row in enumerate([form.header, *form.rows], start=1):
        for column, value in enumerate(row, start=1):
            cell = sheet.cell(number, column, None if isinstance(value, str) else value)
            cell.alignment = wrapped
            if isinstance(value, str):
                cell.number_format = "@"
                set_text(cell, value)
        sheet.row_dimensions[number].height = _height(row, widths)
    for column, (name, width) in enumerate(zip(form.header, widths, strict=True), start=1):
        letter = get_column_letter(column)
        sheet.cell(1, column).font = Font("Calibri", 11, bold=True, color="FFFFFF")
        sheet.cell(1, column).fill = PatternFill("solid", fgColor="1F5FA8")
        # As text, so that "1-5" does not become a date, nor "007" a number.
        layout = sheet.column_dimensions[letter]
        layout.width, layout.alignment, layout.number_format = width, wrapped, "General" if name == "points" else "@"
        if name in form.choices or name in form.hints:
            listed = f'"{",".join(form.choices[name])}"' if name in form.choices else None
            rule = DataValidation(type="list" if listed else None, formula1=listed, allow_blank=True)
            rule.prompt, rule.showInputMessage = form.hints.get(name), name in form.hints
            rule.add(f"{letter}2:{letter}{len(form.rows) + _SPARE_ROWS}")
            sheet.add_data_validation(rule)
    sheet.freeze_panes = "B2"


def _write_instructions(sheet: Any, paragraphs: Sequence[str]) -> None:
    from openpyxl.styles import Alignment, Font

    width = sheet.column_dimensions["A"].width = 110
    sheet.sheet_view.showGridLines = False
    for number, paragraph in enumerate(paragraphs, start=1):
        cell = sheet.cell(number, 1, paragraph)
        cell.alignment = Alignment(wrap_text=True, vertical="center")
        if not any(mark in paragraph for mark in ".:"):
            cell.font = Font("Calibri", 13, bold=True)
        sheet.row_dimensions[number].height = _height([paragraph], [width]) + 6


def _height(row: Sequence[object], widths: Sequence[int]) -> float:
    lines = (
        sum(math.ceil(len(line) * 1.1 / width) or 1 for line in str(value).split("\n"))
        for value, width in zip(row, widths, strict=True)
    )
    return min(max(lines) * _LINE_HEIGHT + 3, _TALLEST)
