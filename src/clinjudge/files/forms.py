"""Writes a workbook for people to fill in: wrapped text, drop-downs, hints and instructions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clinjudge.files.sheets import save_workbook, set_text

_WIDTHS = {
    **dict.fromkeys(("question", "note", "transcript", "value"), 55),
    **dict.fromkeys(("answers", "examples", "applies when", "comment", "reference"), 36),
    **dict.fromkeys(("type", "expected", "points"), 10),
}
_USUAL_WIDTH, _LINE_HEIGHT, _TALLEST = 16, 15, 400
_SPARE_ROWS = 500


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
