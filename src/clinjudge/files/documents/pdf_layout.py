"""Puts a PDF's words back into columns, lines and paragraphs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, NamedTuple

from pdfplumber.utils.clustering import cluster_objects

from clinjudge.files.documents.grid_text import Row, table_text
from clinjudge.text.headings import known_section

Box = dict[str, Any]
"""A box is a word or a shape with its position, as pdfplumber gives it."""

_OPENS_A_LINE = re.compile(r"[^\w\s(]\s|\(?(?:\d{1,2}|[a-z])[.)]\s|o\s|[A-Z][\w /]{0,30}:")
_PAGE_NUMBER_OR_ADDRESS = re.compile(
    r"(?i)[-\s]*+(?:(?:file|https?)://\S++\s++)?(?:page )?\d{1,3}(?: ?(?:of|/) ?\d{1,3})?[-\s]*+"
)
_POINTS_FOR_A_SPACE, _MARGIN_SHARE, _PARAGRAPH_GAP = 4, 0.08, 0.8
_FEWEST_LINES_OF_A_COLUMN, _WORDS_IN_A_LINE_OF_PROSE = 2, 4.5


class PageContent(NamedTuple):
    width: float
    height: float
    words: list[Box]
    tables: list[tuple[float, float, list[Row]]]
    """Each table comes with its top and its bottom."""


@dataclass(frozen=True)
class _Line:
    text: str
    top: float
    bottom: float
    room: float = float("inf")
    """This much of the line's width is left."""
    first_word_width: float = 0
    is_bold: bool = False
    rows: tuple[Row, ...] = ()


def layout_text(pages: Iterable[PageContent]) -> str:
    lines: list[_Line] = []
    in_margins: set[str] = set()
    for page in pages:
        for at, line in enumerate(_page_lines(page, in_margins)):
            if not at and line.rows and lines and lines[-1].rows and len(line.rows[0]) == len(lines[-1].rows[0]):
                rows = lines.pop().rows  # the table goes on, with or without its header
                line = replace(line, rows=rows + line.rows[line.rows[0] == rows[0] :])
            lines.append(line)
    return "\n".join(_paragraphs(lines)).strip()


def text_lines(words: Sequence[Box]) -> list[str]:
    return [" ".join(word["text"] for word in line) for line in _by_line(words)]


def _by_line(words: Sequence[Box]) -> list[list[Box]]:
    lines = cluster_objects(list(words), lambda word: (word["top"] + word["bottom"]) / 2, 4)
    return [sorted(line, key=lambda word: word["x0"]) for line in lines]


def _page_lines(page: PageContent, in_margins: set[str]) -> Iterator[_Line]:
    """Yield a page's lines, but for the running headers and footers that `in_margins` has from earlier pages."""
    left = min((word["x0"] for word in page.words if word["x1"]), default=0)
    right = max([page.width - left, *(word["x1"] for word in page.words)])
    tables = [_Line("", top, bottom, rows=tuple(rows)) for top, bottom, rows in page.tables]
    for line in (
        _in_reading_order(_by_line(page.words), left, right)
        if not tables
        else sorted([*(_line(own, left, right) for own in _by_line(page.words)), *tables], key=lambda own: own.top)
    ):
        if not line.rows and not _MARGIN_SHARE < (line.top + line.bottom) / 2 / page.height < 1 - _MARGIN_SHARE:
            key = " ".join(re.sub(r"(?i)page \d+", "", line.text).split())
            if key in in_margins or _PAGE_NUMBER_OR_ADDRESS.fullmatch(line.text):
                continue
            in_margins.add(key)
        yield line


def _in_reading_order(lines: Sequence[list[Box]], left: float, right: float) -> Iterator[_Line]:
    """Yield the lines. Where a gutter runs down the middle between two texts, the left one comes first."""
    middle, run = (left + right) / 2, []
    for line in [*lines, None]:
        if line and not any(word["x0"] < middle + 3 and word["x1"] > middle - 3 for word in line):
            run.append(line)
            continue
        sides = [
            [own for row in run if (own := [w for w in row if (w["x0"] > middle) == side])] for side in (False, True)
        ]
        if all(map(_is_a_column, sides)):
            yield from (_line(own, left, middle) for own in sides[0])
            yield from (_line(own, min(row[0]["x0"] for row in sides[1]), right) for own in sides[1])
        else:
            yield from (_line(own, left, right) for own in run)
        yield from [_line(line, left, right)] if line else []
        run = []


def _is_a_column(lines: Sequence[list[Box]]) -> bool:
    if len(lines) < _FEWEST_LINES_OF_A_COLUMN:
        return False
    has_heading = any(known_section(" ".join(word["text"] for word in line).rstrip(":")) for line in lines)
    return has_heading or fmean(map(len, lines)) > _WORDS_IN_A_LINE_OF_PROSE


def _line(words: list[Box], left: float, right: float) -> _Line:
    """Join words, and pad a wide gap up to the next word's position so that a table without rules stays lined up."""
    text, end = "", float("-inf")
    for word in words:
        is_after_a_mark = bool(_OPENS_A_LINE.fullmatch(f"{text.strip()} "))
        if word["x0"] - end > 0.75 * (word["bottom"] - word["top"]) and not is_after_a_mark:
            text = (text + "  " * bool(text)).ljust(int((word["x0"] - left) / _POINTS_FOR_A_SPACE))
        else:
            text += " "
        text, end = text + word["text"], word["x1"]
    top, bottom = min(word["top"] for word in words), max(word["bottom"] for word in words)
    is_bold = all("bold" in word["fontname"].lower() for word in words)
    return _Line(text, top, bottom, right - end, words[0]["x1"] - words[0]["x0"], is_bold)


def _paragraphs(lines: Sequence[_Line]) -> Iterator[str]:
    held: _Line | None = None
    for line in lines:
        if held:
            is_spaced = (line.top - held.bottom) / (line.bottom - line.top or 1) > _PARAGRAPH_GAP
            is_a_row = "  " in held.text.strip() and (is_spaced or "    " in held.text.strip())
            # A line was wrapped if the next word would not have fitted on it.
            is_full = held.room < line.first_word_width + _POINTS_FOR_A_SPACE and held.is_bold == line.is_bold
            if is_full and not (is_spaced or is_a_row or line.rows or _OPENS_A_LINE.match(line.text.lstrip())):
                space = "" if re.search(r"\w-$", held.text[-2:]) else " "
                held = replace(line, text=held.text + space + " ".join(line.text.split()))
                continue
            yield _line_text(held) + "\n" * (is_spaced and not is_a_row)
        held = line
    if held:
        yield _line_text(held)


def _line_text(line: _Line) -> str:
    if line.rows:
        return f"\n{table_text(line.rows)}\n"
    is_a_title = line.is_bold and "  " not in line.text.strip() and not _OPENS_A_LINE.match(line.text)
    return f"**{line.text.strip()}**" if is_a_title else line.text
