"""Reads Excel workbooks as their cells are displayed."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any, NamedTuple

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.files.columns import Columns, Number, Row, cell_text, header_key, rows_from_grid
from clinjudge.files.decoding import unify_line_endings
from clinjudge.files.limits import WORKBOOK_BYTES, WORKBOOK_CELLS, check_table

EXCEL_CELL_LIMIT, _LAST_ROW = 32_767, 2**20
_NUMBER_FORMAT = re.compile(r'[#,]*0(?:\.(0*)(#*))?(%?)((?:"[^"]*"|\\.| )*)(?:_.)?')
_TAGS_FOR_A_CELL = 12
_CHUNK_BYTES = 2**22
_CELL_OPENINGS = (b"<c ", b"<c>", b"<c/", b":c r=")
_RANGE = re.compile(rb"""(?:mergeCell|hyperlink)\s[^<>]{0,500}?\bref\s?=\s?["']([\w$:]{3,30})""")


class PlacedCell(NamedTuple):
    sheet: str
    row: int
    column: int
    text: str


def read_workbook(raw: bytes, columns: Columns, source: str) -> list[Row]:
    title, grid = best_sheet(raw, columns, source)
    return rows_from_grid(grid, columns, f"{source}, sheet '{title}'" if grid else source)


def best_sheet(raw: bytes, columns: Columns, source: str) -> tuple[str, list[list[str]]]:
    """Return the title and the cells of the sheet whose header fits best."""
    values = _open(raw, source, formulas=False)
    grids = {sheet.title: grid for sheet in values.worksheets if (grid := _grid(sheet, source, columns))}
    if not grids:
        return "", []

    fits = {title: columns.fit(columns.header(grid)[1]) for title, grid in grids.items()}
    meant = {name for name in grids if header_key(name) in map(header_key, columns.sheets)}
    title = max(grids, key=lambda n: (fits[n][0], n in meant, values[n].sheet_state == "visible", fits[n][1]))
    place = f"{source}, sheet '{title}'"
    for other in () if title in meant else grids:
        if other != title and fits[other][0] == len(columns.required):
            log.warning("%s was read, and sheet '%s' was not. To use it, save it as a file of its own.", place, other)
    read = columns.match(columns.header(grids[title])[1]).values()
    _check_cells(values[title], _open(raw, source, formulas=True)[title], {at + 1 for at in read}, place)
    return title, grids[title]


def labelled_values(raw: bytes, source: str, title: str) -> dict[str, str]:
    """Read a sheet with labels in one column and their values in the next. Without such a sheet there are none."""
    return {label: cell.text for label, cell in labelled_cells(raw, source, title).items()}


def labelled_cells(raw: bytes, source: str, title: str) -> dict[str, PlacedCell]:
    sheet, grid = _titled_grid(raw, source, title)
    rows = (
        [PlacedCell(sheet, row, column, text) for column, text in enumerate(cells, start=1) if text.strip()]
        for row, cells in enumerate(grid, start=1)
    )
    return {header_key(cells[0].text): cells[1] for cells in rows if len(cells) > 1}


def has_rows(raw: bytes, source: str, title: str) -> bool:
    """Tell whether there is a sheet of this title, with more than a header."""
    return sum(any(cells) for cells in _titled_grid(raw, source, title)[1]) > 1


def _titled_grid(raw: bytes, source: str, title: str) -> tuple[str, list[list[str]]]:
    sheets = _open(raw, source, formulas=False).worksheets
    titled = (sheet for sheet in sheets if header_key(sheet.title) == header_key(title))
    return next(((sheet.title, _grid(sheet, source)) for sheet in titled), ("", []))


def _open(raw: bytes, source: str, *, formulas: bool) -> Any:
    import openpyxl

    try:
        _check_unpacked(raw, source)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            return openpyxl.load_workbook(io.BytesIO(raw), data_only=not formulas, keep_links=False)
    except (ClinjudgeError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise ClinjudgeError(
            f"{source}: not a readable XLSX workbook ({type(error).__name__}). Open it and save it again as XLSX."
        ) from None


def _check_unpacked(raw: bytes, source: str) -> None:
    """Measure a workbook before openpyxl, which makes an object for every cell, unpacks it."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        # No more than its stated size is ever read of a member.
        if sum(member.file_size for member in archive.infolist()) > WORKBOOK_BYTES:
            raise ClinjudgeError(
                f"{source}: the workbook unpacks to over {WORKBOOK_BYTES >> 20} MiB. Save it as CSV, or split it."
            )
        cells = tags = 0
        for chunk in _chunks(archive):
            cells += sum(map(chunk.count, _CELL_OPENINGS)) + sum(map(_area, _RANGE.findall(chunk)))
            if cells > WORKBOOK_CELLS or (tags := tags + chunk.count(b"<")) > _TAGS_FOR_A_CELL * WORKBOOK_CELLS:
                raise ClinjudgeError(
                    f"{source}: the workbook has over {WORKBOOK_CELLS:,} cells, with the merged and formatted ones. "
                    "Save it as CSV, or split it."
                )


def _chunks(archive: zipfile.ZipFile) -> Iterator[bytes]:
    """Yield the archive's content in chunks, each of which ends before a tag."""
    for member in archive.infolist():
        with archive.open(member) as part:
            rest = b""
            while chunk := part.read(_CHUNK_BYTES):
                whole, mark, after = (rest + chunk).rpartition(b"<")
                rest = (mark + after)[:1000]
                yield whole
            yield rest


def _area(reference: bytes) -> int:
    from openpyxl.utils import range_boundaries

    left, top, right, bottom = range_boundaries(reference.decode())
    return ((right or 2**14) - (left or 1) + 1) * ((bottom or 2**20) - (top or 1) + 1)


def _filled_cells(sheet: Any) -> list[Any]:
    # `iter_rows` would create every cell up to the last formatted one, which can be row 1,048,576.
    return [cell for cell in sheet._cells.values() if cell.value is not None]


def _grid(sheet: Any, source: str, columns: Columns | None = None) -> list[list[str]]:
    indents, as_shown = (columns.indents, columns.numbers_as_shown) if columns else (False, False)
    texts = {
        (cell.row, cell.column): (as_shown and _formatted(cell))
        or "  " * int(indents and cell.alignment.indent) + _displayed(cell)
        for cell in _filled_cells(sheet)
    }
    if not texts:
        return []
    height, width = max(row for row, _ in texts), max(column for _, column in texts)
    # A cell merged downwards, such as one id beside several items, holds for each of its rows.
    for merged in sheet.merged_cells.ranges:
        for row in range(merged.min_row + 1, min(merged.max_row, height) + 1):
            texts[row, merged.min_col] = texts.get((merged.min_row, merged.min_col), "")
    filled = {row for row, _ in texts}
    check_table(len(filled), width, f"{source}, sheet '{sheet.title}'")
    if height > _LAST_ROW:
        raise ClinjudgeError(f"{source}: a cell lies below a sheet's last row. Open it and save it again as XLSX.")
    return [
        [texts.get((row, column), "") for column in range(1, width + 1)] if row in filled else []
        for row in range(1, height + 1)
    ]


def _displayed(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, str):
        return unify_line_endings(cell_text(unescape(value)))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, int | float) and cell.number_format.endswith("%"):
        return f"{value * 100:.10g}%"  # typed as 5%, and stored as 0.05
    text = cell_text(value)
    return text.zfill(len(cell.number_format)) if text.isdigit() and re.fullmatch("0+", cell.number_format) else text


def _formatted(cell: Any) -> Number | None:
    """Return a number whose format is such as 0.0, 0.00% or 0" mg", and None for any other cell."""
    shape = _NUMBER_FORMAT.fullmatch(cell.number_format.partition(";")[0])
    if type(cell.value) not in (int, float) or not shape:
        return None
    fixed, optional, unit = len(shape[1] or ""), len(shape[2] or ""), shape[3] + re.sub(r'["\\]', "", shape[4]).rstrip()
    value = Decimal(f"{cell.value:.15g}").scaleb(2 if shape[3] else 0)

    def written(number: Decimal) -> str:
        return f"{number:.{max(fixed, -int(number.normalize().as_tuple().exponent))}f}{unit}"

    with localcontext(rounding=ROUND_HALF_UP):  # as spreadsheets round
        shown = Decimal(f"{value:.{fixed + optional}f}")
    number = Number(written(value))
    number.other_forms = (written(shown), _displayed(cell))
    return number


def _check_cells(values: Any, formulas: Any, read: set[int], place: str) -> None:
    for cell in _filled_cells(formulas):
        stored = values[cell.coordinate]
        if cell.data_type == "f" and stored.value is None and stored.data_type == "n":
            raise ClinjudgeError(
                f"{place}, row {cell.row}: cell {cell.coordinate} is a formula without a saved value. "
                "Open and save the workbook in a spreadsheet program, or store the cell as text."
            )
        if cell.column in read and isinstance(stored.value, str) and len(stored.value) == EXCEL_CELL_LIMIT:
            raise ClinjudgeError(
                f"{place}, row {cell.row}: cell {cell.coordinate} has 32,767 characters, which is all that Excel "
                "keeps, so its text was cut. Use CSV or JSON Lines for long texts."
            )
