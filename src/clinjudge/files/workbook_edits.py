"""Changes cells of a workbook, and leaves the rest as it is.

It edits the sheet's XML, since openpyxl would drop charts, pictures and the saved values of formulas.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Collection, Mapping
from copy import deepcopy
from typing import Any

from lxml import etree
from openpyxl.formula.translate import Translator
from openpyxl.utils import coordinate_to_tuple, get_column_letter, range_boundaries

from clinjudge.files.sheets import escaped_for_excel

Cells = Mapping[tuple[int, int], str | float]
"""The keys are a row and a column, counted from 1."""

_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_TIED_TO_ROWS = ("mergeCells", "hyperlinks", "drawing", "legacyDrawing", "tableParts", "conditionalFormatting")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")


def edited_workbook(raw: bytes, title: str, cells: Cells, deleted_rows: Collection[int] = ()) -> bytes:
    """Set cells of one sheet, and delete rows. A row is only emptied if a formula or the like may refer to others."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    book, name = _book_and_sheet(parts, title)
    sheet = _Sheet(parts[name])
    formulas = sheet.formulas
    sheet.unmerge(cells, deleted_rows)
    for (row, column), value in cells.items():
        sheet.set(row, column, value)
    has_formulas = any(_FORMULA.search(content) for part, content in parts.items() if "worksheets/" in part)
    sheet.delete(deleted_rows, closes_gaps=not has_formulas)
    if sheet.formulas < formulas:
        _drop_calculation_order(parts)
    if has_formulas:
        parts[book] = _recalculating(parts[book])
    parts[name] = sheet.xml()
    with zipfile.ZipFile(edited := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for part, content in parts.items():
            archive.writestr(part, content)
    return edited.getvalue()


def _book_and_sheet(parts: Mapping[str, bytes], title: str) -> tuple[str, str]:
    def links(part: str) -> list[tuple[Any, str]]:
        folder, name = posixpath.split(part)
        found = etree.fromstring(parts[posixpath.join(folder, "_rels", f"{name}.rels")], _PARSER)
        return [(own, posixpath.normpath(posixpath.join(folder, own.get("Target", ""))).lstrip("/")) for own in found]

    book = next(target for link, target in links("") if link.get("Type").endswith("/officeDocument"))
    [sheet] = (own for own in etree.fromstring(parts[book], _PARSER).iter("{*}sheet") if own.get("name") == title)
    [id] = (value for key, value in sheet.items() if key.endswith("}id"))
    return book, next(target for link, target in links(book) if link.get("Id") == id)


def _recalculating(book: bytes) -> bytes:
    """Have formulas worked out anew when the workbook is opened, since their saved values may be outdated."""
    root = etree.fromstring(book, _PARSER)
    for settings in root.iter("{*}calcPr"):
        settings.set("fullCalcOnLoad", "1")
    return _written(root)


def _written(root: Any) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))


def _drop_calculation_order(parts: dict[str, bytes]) -> None:
    """Excel calls a workbook damaged if this list names a formula that is gone, and rebuilds a missing list."""
    for name in list(parts):
        if name.endswith("calcChain.xml"):
            del parts[name]
        elif name.endswith((".rels", "[Content_Types].xml")):
            parts[name] = re.sub(rb"<[^<>]*calcChain\.xml[^<>]*/>", b"", parts[name])


class _Sheet:
    def __init__(self, xml: bytes) -> None:
        self._root: Any = etree.fromstring(xml, _PARSER)
        self._data, self._prefix = self._root.find("{*}sheetData"), self._root.tag.removesuffix("worksheet")
        self._attributes: dict[int, dict[str, str]] = {}
        self._rows: dict[int, dict[int, Any]] = {}
        number = 0
        for row in self._data.iterfind("{*}row"):
            number, column = int(row.get("r", number + 1)), 0
            self._attributes[number] = {name: value for name, value in row.items() if name != "spans"}
            self._rows[number] = {}
            for cell in row.iterfind("{*}c"):
                column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
                self._rows[number][column] = cell
        self._spell_out_formulas()

    def _spell_out_formulas(self) -> None:
        """A formula that was filled down is stored once, in a cell that may be about to go."""
        originals: dict[str, Translator] = {}
        for formula in (own for own in self._data.iter("{*}f") if own.get("t") == "shared"):
            group, place = formula.get("si"), formula.getparent().get("r")
            if formula.text:
                originals[group] = Translator(f"={formula.text}", place)
            formula.text = originals[group].translate_formula(place)[1:]
            formula.attrib.clear()

    @property
    def formulas(self) -> int:
        return sum(cell.find("{*}f") is not None for row in self._rows.values() for cell in row.values())

    def set(self, row: int, column: int, value: str | float) -> None:
        """A new cell looks like the one above it, unless that is in the first row."""
        alike = self._rows.get(row, {}).get(column, self._rows.get(row - 1, {}).get(column) if row > 2 else None)
        cell = etree.Element(f"{self._prefix}c", {"s": alike.get("s", "0")} if alike is not None else {})
        if not isinstance(value, str):
            etree.SubElement(cell, f"{self._prefix}v").text = f"{value:.15g}"
        elif value:
            cell.set("t", "inlineStr")
            holder = etree.SubElement(cell, f"{self._prefix}is")
            etree.SubElement(holder, f"{self._prefix}t", {_SPACE: "preserve"}).text = escaped_for_excel(value)
        self._rows.setdefault(row, {})[column] = cell

    def unmerge(self, cells: Cells, deleted_rows: Collection[int]) -> None:
        """Split the merged cells that an edit touches. Each of their rows keeps the value, as it was read."""
        for merged in list(self._root.iter("{*}mergeCell")):
            left, top, right, bottom = (int(end or 0) for end in range_boundaries(merged.get("ref")))
            touched = [*deleted_rows, *(row for row, column in cells if left <= column <= right)]
            if any(top <= row <= bottom for row in touched):
                for row in range(top + 1, bottom + 1) if left in self._rows.get(top, {}) else ():
                    self._rows.setdefault(row, {})[left] = deepcopy(self._rows[top][left])
                (merges := merged.getparent()).remove(merged)
                merges.set("count", str(len(merges)))
                if not len(merges):
                    self._root.remove(merges)

    def delete(self, rows: Collection[int], *, closes_gaps: bool) -> None:
        closes_gaps &= all(self._root.find(f"{{*}}{tag}") is None for tag in _TIED_TO_ROWS)
        for ranges in (own.get("sqref", "").split() for own in self._root.iter("{*}dataValidation") if rows):
            ends = map(range_boundaries, ranges)  # a list of choices may stay only if it is for all rows alike
            closes_gaps &= all(
                (top or 1) <= min(rows) and (bottom or 2**20) >= max(self._rows) for _, top, _, bottom in ends
            )
        moved = {at: at - closes_gaps * sum(gone < at for gone in rows) for at in self._rows if at not in rows}
        self._attributes = {new: self._attributes.get(old, {}) for old, new in moved.items()}
        self._rows = {new: self._rows[old] for old, new in moved.items()}

    def xml(self) -> bytes:
        self._data.clear()
        for number, cells in sorted(self._rows.items()):
            row = etree.SubElement(self._data, f"{self._prefix}row", self._attributes[number] | {"r": str(number)})
            for column, cell in sorted(cells.items()):
                cell.set("r", f"{get_column_letter(column)}{number}")
                row.append(cell)
        for size in self._root.iterfind("{*}dimension"):
            last = max((column for cells in self._rows.values() for column in cells), default=1)
            size.set("ref", f"A1:{get_column_letter(last)}{max(self._rows, default=1)}")
        return _written(self._root)
