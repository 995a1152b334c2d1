"""Limits the size of inputs. Each limit lies well above real use, and is checked before memory is spent."""

from typing import NamedTuple

from clinjudge.core.errors import ClinjudgeError


class TooLongError(ClinjudgeError):
    """One text is over its limit."""


class FileLimit(NamedTuple):
    size: int
    words: str


ANY_FILE = FileLimit(2 * 2**30, "2 GiB. Split it into several files")
SOURCE_FILE = FileLimit(50 * 2**20, "50 MiB for one transcript or note. Split the visit")
SETTINGS_FILE = FileLimit(5 * 2**20, "5 MiB for a rubric, a template or settings. Check that it is the right file")
CELL_CHARACTERS = 2_000_000
TABLE_CELLS = 50_000_000
WORKBOOK_BYTES, WORKBOOK_CELLS = 256 * 2**20, 2_000_000
DOCUMENT_BYTES = 32 * 2**20
"""This bounds what a Word or PDF file unpacks to, without its pictures, and the size of an HTML or RTF text."""
DOCUMENT_TAGS = 500_000
PDF_PAGES, PDF_PAGE_CHARACTERS, PDF_PAGE_BYTES = 500, 100_000, 2 * 2**20
YAML_CHARACTERS, YAML_VALUES, YAML_DEPTH = 5_000_000, 200_000, 20


def check_cell(text: str, column: str, place: str) -> str:
    if len(text) > CELL_CHARACTERS:
        raise TooLongError(f"{place}: '{column}' is over {CELL_CHARACTERS:,} characters. Split or shorten it.")
    return text


def check_table(rows: int, columns: int, source: str) -> None:
    if rows * columns > TABLE_CELLS:
        raise ClinjudgeError(
            f"{source}: {rows:,} rows of {columns:,} columns are over the limit of {TABLE_CELLS:,} cells. "
            "Delete any stray cell far to the right, or split the table."
        )
