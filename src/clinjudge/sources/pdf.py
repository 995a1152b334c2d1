"""Reads a PDF's text layer: its lines joined into paragraphs again, and its ruled tables as tables."""

import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import pdfplumber
import pypdf
from pdfplumber.page import Page
from pdfplumber.utils.clustering import cluster_objects

from clinjudge.errors import ClinjudgeError
from clinjudge.files.limits import DOCUMENT_BYTES, PDF_PAGE_BYTES, PDF_PAGE_CHARACTERS, PDF_PAGES
from clinjudge.sources.grid_text import table_text

_SHOWN_TEXT = re.compile(rb"\((?:[^()\\]|\\.)*+\)|<[0-9A-Fa-f\s]*+>", re.S)
_OPENS_A_LINE = re.compile(r"[^\w\s(]\s|\(?(?:\d{1,2}|[a-z])[.)]\s|o\s|[A-Z][\w /]{0,30}:")
_PAGE_NUMBER = re.compile(r"(?i)[-\s]*(?:page )?\d{1,3}(?: ?(?:of|/) ?\d{1,3})?[-\s]*")
_POINTS_FOR_A_SPACE = 4
_MARGIN_SHARE, _SCAN_SHARE, _WORDS_ON_A_SCAN = 0.08, 0.5, 20

for _library in ("pdfminer", "pypdf"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)  # their warnings quote the file's content


@dataclass(frozen=True)
class _Line:
    text: str
    top: float
    bottom: float
    room: float = float("inf")
    """What is left of the line's width."""
    first_word: float = 0
    """The width of that word."""
    font: str = ""


def pdf_text(raw: bytes, place: str) -> str:
    try:
        _check_size(reader := pypdf.PdfReader(io.BytesIO(raw)), place)
        fields = _filled_in(reader)
        with pdfplumber.open(io.BytesIO(raw)) as pdf:
            in_margins: set[str] = set()
            lines = [line for page in pdf.pages for line in _page_lines(page, in_margins, place)]
    except (ClinjudgeError, MemoryError):
        raise
    except pypdf.errors.LimitReachedError:
        raise _too_large(place) from None
    except pypdf.errors.FileNotDecryptedError:
        raise ClinjudgeError(f"{place}: the PDF needs a password. Save a copy without one.") from None
    except Exception as error:  # both libraries let through whatever a damaged file makes their parsers raise
        raise ClinjudgeError(f"{place}: not a readable PDF ({type(error).__name__}). Export it again.") from None
    text = "\n".join([*_paragraphs(lines), *fields]).strip()
    if not text or re.search(r"(?:\(cid:\d+\) ?){3}", text):
        raise ClinjudgeError(f"{place}: the PDF has no text that can be read. Run OCR on it, or export the text.")
    return re.sub(r"(?m)^( *)\(cid:\d+\) ", r"\1- ", text)


def _too_large(place: str) -> ClinjudgeError:
    return ClinjudgeError(
        f"{place}: the PDF has over {PDF_PAGES} pages, over {PDF_PAGE_CHARACTERS:,} characters on one or "
        f"{PDF_PAGE_BYTES >> 20} MiB drawn on one, or unpacks to over {DOCUMENT_BYTES >> 20} MiB. Split it by visit."
    )


def _check_size(reader: pypdf.PdfReader, place: str) -> None:
    """Measures the file before pdfplumber, which has no limits, unpacks it."""
    if len(reader.pages) > PDF_PAGES:
        raise _too_large(place)
    size, forms = 0, []
    for generation, numbers in reader.xref.items():
        for number in list(numbers):
            stream = pypdf.generic.IndirectObject(number, generation, reader).get_object()
            if isinstance(stream, pypdf.generic.StreamObject) and stream.get("/Subtype") != "/Image":
                if (size := size + len(stream.get_data())) > DOCUMENT_BYTES:
                    raise _too_large(place)
                forms += [stream] if stream.get("/Subtype") == "/Form" else []
    for content in chain(forms, (page.get_contents() for page in reader.pages)):
        drawn = b"" if content is None else content.get_data()
        # In hexadecimal, a character takes up to four digits.
        shown = ((len(own) - 2) // (4 if own[:1] == b"<" else 1) for own in _SHOWN_TEXT.findall(drawn[:PDF_PAGE_BYTES]))
        if len(drawn) > PDF_PAGE_BYTES or sum(shown) > PDF_PAGE_CHARACTERS:
            raise _too_large(place)


def _filled_in(reader: pypdf.PdfReader) -> list[str]:
    """A form's answers, and what was typed over a page, are in no page's text."""
    fields = [(own.get("/TU") or name, own.get("/V")) for name, own in (reader.get_fields() or {}).items()]
    typed = [own.get_object() for page in reader.pages for own in page.annotations or ()]
    return [
        *(
            f"{name}: {str(value).removeprefix('/')}"
            for name, value in fields
            if isinstance(value, str) and value not in ("", "/Off")
        ),
        *(str(own.get("/Contents", "")) for own in typed if own and own.get("/Subtype") == "/FreeText"),
    ]


def _page_lines(page: Page, in_margins: set[str], place: str) -> Iterator[_Line]:
    """`in_margins` has the running headers and footers of earlier pages, which are read once."""
    tables, cells = [], []
    for table in page.find_tables():
        rows = [[_in_cell(cell or "") for cell in row] for row in table.extract()]
        if max(map(len, rows)) > 1 and len(rows) > 1:
            tables.append(_Line(f"\n{table_text(rows)}\n", table.bbox[1], table.bbox[3]))
            cells += table.cells
    rest = page.filter(lambda own: own["object_type"] == "char" and not any(_is_within(own, cell) for cell in cells))
    words = rest.extract_words(x_tolerance_ratio=0.15, return_chars=True)
    pictured = sum(image["width"] * image["height"] for image in page.images) / (page.width * page.height)
    if not tables and pictured > (_SCAN_SHARE if words else _SCAN_SHARE / 5) and len(words) < _WORDS_ON_A_SCAN:
        raise ClinjudgeError(
            f"{place}, page {page.page_number}: this is a scan, with no text. Run OCR on it, or export the text."
        )
    left = min((word["x0"] for word in words), default=0)
    right = max([page.width - left, *(word["x1"] for word in words)])
    lines = [_line(sorted(own, key=lambda w: w["x0"]), left, right) for own in cluster_objects(words, _middle, 4)]
    for line in sorted([*lines, *tables], key=lambda own: own.top):
        if not _MARGIN_SHARE < (line.top + line.bottom) / 2 / page.height < 1 - _MARGIN_SHARE:
            key = " ".join(re.sub(r"(?i)page \d+", "", line.text).split())
            if key in in_margins or _PAGE_NUMBER.fullmatch(line.text):
                continue
            in_margins.add(key)
        yield line
    page.close()


def _middle(word: dict[str, Any]) -> float:
    return float(word["top"] + word["bottom"]) / 2


def _is_within(own: dict[str, Any], box: tuple[float, float, float, float]) -> bool:
    return bool(box[0] <= (own["x0"] + own["x1"]) / 2 < box[2] and box[1] <= _middle(own) < box[3])


def _in_cell(text: str) -> str:
    """A cell is narrow, so most of its line breaks are in mid-sentence."""
    return re.sub(r"\n(?![•\-–] |[A-Z][\w /]{0,30}:)", " ", text)


def _line(words: list[dict[str, Any]], left: float, right: float) -> _Line:
    """A wide gap is filled with spaces up to the word's place, so that columns stay lined up."""
    text, end = "", float("-inf")
    for word in words:
        is_apart = (word["x0"] - end > word["bottom"] - word["top"] and len(text.strip()) not in (1, 2)) or not text
        text = (
            (text + "  " * bool(text)).ljust(int((word["x0"] - left) / _POINTS_FOR_A_SPACE)) if is_apart else f"{text} "
        )
        text, end = text + word["text"], word["x1"]
    fonts = {"bold" in word["chars"][0]["fontname"].lower() for word in words}
    font = f"{fonts == {True}} {round(words[-1]['chars'][0]['size'])}"
    top, bottom = min(word["top"] for word in words), max(word["bottom"] for word in words)
    return _Line(text, top, bottom, right - end, words[0]["x1"] - words[0]["x0"], font)


def _paragraphs(lines: list[_Line]) -> Iterator[str]:
    held: _Line | None = None
    for line in lines:
        gap = 0 if held is None else (line.top - held.bottom) / (line.bottom - line.top or 1)
        # A line was wrapped if the next word would not have fitted on it.
        is_full = held is not None and held.room < line.first_word + _POINTS_FOR_A_SPACE and held.font == line.font
        if (
            held
            and is_full
            and gap < 0.8
            and not _OPENS_A_LINE.match(line.text.lstrip())
            and "   " not in held.text.strip()
        ):
            held = replace(line, text=held.text + " " * (not re.search(r"\w-$", held.text)) + line.text.lstrip())
            continue
        if held:
            yield _written(held) + "\n" * (gap > 0.8 and "   " not in held.text.strip())
        held = line
    if held:
        yield _written(held)


def _written(line: _Line) -> str:
    is_a_title = line.font.startswith("True") and "  " not in line.text.strip() and not _OPENS_A_LINE.match(line.text)
    return f"**{line.text.strip()}**" if is_a_title else line.text
