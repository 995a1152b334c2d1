"""Reads a PDF's text layer: the words that a reader sees, with its ruled tables and its filled-in fields."""

import io
import logging
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import pdfplumber
import pypdf
from pdfminer.utils import decode_text
from pdfplumber.page import Page
from pdfplumber.table import Table
from pdfplumber.utils.text import extract_words

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.documents.grid_text import Row
from clinjudge.files.documents.pdf_layout import Box, PageContent, layout_text, text_lines
from clinjudge.files.documents.symbol_fonts import in_font
from clinjudge.files.limits import DOCUMENT_BYTES, PDF_PAGE_BYTES, PDF_PAGE_CHARACTERS, PDF_PAGES

_SHOWN_TEXT = re.compile(rb"\((?:[^()\\]|\\.)*+\)|<[0-9A-Fa-f\s]*+>", re.S)
_SCAN_SHARE, _WORDS_ON_A_SCAN = 0.5, 20

for _library in ("pdfminer", "pypdf"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)  # their warnings quote the file's content


def pdf_text(raw: bytes, place: str) -> str:
    try:
        _check_size(pypdf.PdfReader(io.BytesIO(raw)), place)
        with pdfplumber.open(io.BytesIO(raw)) as pdf:
            text = layout_text(_page(page, place) for page in pdf.pages)
    except (ClinjudgeError, MemoryError):
        raise
    except pypdf.errors.LimitReachedError:
        raise _too_large(place) from None
    except pypdf.errors.FileNotDecryptedError:
        raise ClinjudgeError(f"{place}: the PDF needs a password. Save a copy without one.") from None
    except Exception as error:  # both libraries let through whatever a damaged file makes their parsers raise
        raise ClinjudgeError(f"{place}: not a readable PDF ({type(error).__name__}). Export it again.") from None
    if not text or re.search(r"(?:\(cid:\d+\) ?){3}", text):
        raise ClinjudgeError(f"{place}: the PDF has no text that can be read. Run OCR on it, or export the text.")
    return re.sub(r"(?m)^( *)\(cid:\d+\) ", r"\1- ", text)


def _too_large(place: str) -> ClinjudgeError:
    return ClinjudgeError(
        f"{place}: the PDF has over {PDF_PAGES} pages, over {PDF_PAGE_CHARACTERS:,} characters on one or "
        f"{PDF_PAGE_BYTES >> 20} MiB drawn on one, or unpacks to over {DOCUMENT_BYTES >> 20} MiB. Split it by visit."
    )


def _check_size(reader: pypdf.PdfReader, place: str) -> None:
    """Measure the file before pdfplumber, which has no limits, unpacks it."""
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


def _page(page: Page, place: str) -> PageContent:
    strokes = [own for own in (*page.lines, *page.rects) if own["height"] < 1.6]
    # A watermark is set at a slant.
    chars = [own for own in page.chars if min(map(abs, own["matrix"][:2])) < 0.1 * max(map(abs, own["matrix"][:2]))]
    is_lying = 2 * sum(not own["upright"] for own in chars) > len(chars)
    struck = {id(own) for stroke in strokes[:2000] for own in _struck_by(stroke, chars)}
    words = [*_words(own for own in chars if id(own) not in struck), *_bullets(page), *_filled_in(page)]
    tables = []
    for table in page.find_tables():
        if len(table.rows) > 1 and len(table.columns) > 1 and not is_lying:
            tables.append((table.bbox[1], table.bbox[3], _rows(table, words)))
            words = [word for word in words if not any(_is_within(word, cell) for cell in table.cells)]
    pictured = sum(image["width"] * image["height"] for image in page.images) / (page.width * page.height)
    if not tables and pictured > (_SCAN_SHARE if words else _SCAN_SHARE / 5) and len(words) < _WORDS_ON_A_SCAN:
        raise ClinjudgeError(
            f"{place}, page {page.page_number}: this is a scan, with no text. Run OCR on it, or export the text."
        )
    page.close()
    return PageContent(page.width, page.height, words, tables)


def _words(chars: Iterable[Box]) -> list[Box]:
    upright, turned = list[Box](), list[Box]()
    for own in chars:
        before = upright[-1] if upright else own
        is_raised = own["size"] < 0.85 * before["size"] and 1 < before["bottom"] - own["bottom"] < before["size"]
        if own["text"].isdigit() and is_raised and abs(own["x0"] - before["x1"]) < 2:
            with_power = before["text"] + "^" * ("^" not in before["text"]) + own["text"]
            upright[-1] = {**before, "text": with_power, "x1": own["x1"]}
        elif own["upright"]:
            upright.append({**own, "text": in_font(own["text"], own["fontname"].rpartition("+")[2])})
        else:
            turned.append(own)
    words = extract_words(upright, x_tolerance_ratio=0.15, return_chars=True)
    words = [{**own, "fontname": own["chars"][0]["fontname"], "size": own["chars"][0]["size"]} for own in words]
    # Text on its side is taken in the order in which it was drawn, and set below the rest.
    text = "".join(
        own["text"] + "\n" * (abs(own["x0"] - after["x0"]) > 2) for own, after in pairwise([*turned, *turned[-1:]])
    )
    return words + [
        _word(line, 0, 1e4 + 30 * at, 0, 1e4 + 30 * at + 10) for at, line in enumerate(text.split("\n")) if line
    ]


def _word(text: str, left: float, top: float, right: float, bottom: float) -> Box:
    return {"text": text, "x0": left, "top": top, "x1": right, "bottom": bottom, "fontname": "", "size": 0}


def _struck_by(stroke: Box, chars: Sequence[Box]) -> list[Box]:
    """Return the characters that a stroke strikes out: none if it runs on past them, or across a whole page."""
    crossed = [
        own
        for own in chars
        if 0.35 < (stroke["top"] - own["top"]) / (own["height"] or 1) < 0.8
        and stroke["x0"] < (own["x0"] + own["x1"]) / 2 < stroke["x1"]
    ]
    return crossed if crossed and sum(own["width"] for own in crossed) > 0.8 * stroke["width"] else []


def _bullets(page: Page) -> Iterator[Box]:
    """Yield the bullets that are drawn as shapes, as a browser draws them."""
    for own in (*page.curves, *page.rects):
        if 2 < own["width"] < 6 and abs(own["width"] - own["height"]) < 0.5:
            yield _word("•", own["x0"], own["top"] - 4, own["x1"], own["bottom"] + 3)


def _filled_in(page: Page) -> Iterator[Box]:
    """Yield a form's answers and what was typed over the page, neither of which is in its text."""
    for own in page.annots:
        data = own["data"]
        field = {**(data.get("Parent") or {}), **data} if isinstance(data.get("Parent"), dict) else data
        value = field.get("V") if _name(data.get("Subtype")) == "Widget" else None
        if _name(field.get("FT")) == "Btn":
            value = "☐" if _name(data.get("AS") or value) in ("Off", "") else "☒"
        elif _name(data.get("Subtype")) == "FreeText":
            value = own["contents"]
        if text := " ".join((decode_text(value) if isinstance(value, bytes) else _name(value)).split()):
            yield _word(text, own["x0"], own["top"], own["x1"], min(own["bottom"], own["top"] + 20))


def _name(value: object) -> str:
    return str(getattr(value, "name", value or ""))


def _is_within(word: Box, cell: Sequence[float]) -> bool:
    across, down = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
    return bool(cell[0] <= across < cell[2] and cell[1] <= down < cell[3])


def _rows(table: Table, words: Sequence[Box]) -> list[Row]:
    lefts, tops = (sorted({cell[side] for cell in table.cells}) for side in (0, 1))
    rows: list[list[str | None]] = [[""] * len(lefts) for _ in tops]
    for cell in table.cells:
        text = "\n".join(text_lines([word for word in words if _is_within(word, cell)]))
        text = re.sub(r"\n(?![•\-–] |[A-Z][\w /]{0,30}:)", " ", text)  # a cell is narrow, so its sentences wrap
        for down in range(tops.index(cell[1]), bisect_left(tops, cell[3])):
            for across in range(first := lefts.index(cell[0]), bisect_left(lefts, cell[2])):
                rows[down][across] = text if across == first else None
    return list(rows)
