"""Turns a Word, PDF, RTF or HTML document into Markdown. Its content decides which it is."""

import re

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.decoding import decode, unify_line_endings
from clinjudge.files.documents.symbol_fonts import SYMBOLS

_OLD_OR_LOCKED_WORD = b"\xd0\xcf\x11\xe0"
_PICTURE = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")
_HTML = re.compile(
    r"</(?:html|body|p|div|h[1-6]|ul|ol|li|table|dl|pre)\s*>|\A\s*+<(?:!doctype html|html|body|p|ul|ol)\b", re.I
)
_MARKDOWN_BLOCK = re.compile(r"^(?:#{1,6} |\|.*\| *$)", re.M)


def file_text(raw: bytes, place: str) -> str:
    """Return a file's text. RTF and HTML are left to `without_formatting`, and libraries load only when needed."""
    if raw.startswith(b"PK\x03\x04"):
        from clinjudge.files.documents.word import word_text

        return word_text(raw, place).translate(SYMBOLS)
    if re.match(rb"[^<{]{0,1000}?%PDF-\d", raw):
        from clinjudge.files.documents.pdf import pdf_text

        return pdf_text(raw, place).translate(SYMBOLS)
    if raw.startswith(_OLD_OR_LOCKED_WORD):
        raise ClinjudgeError(f"{place}: this is an old or password-protected Word file. Save it as plain .docx.")
    if raw.startswith(_PICTURE):
        raise ClinjudgeError(f"{place}: this is a picture, and holds no text. Run OCR on it, or export the text.")
    # RTF names its own encoding, and may hold a picture's bytes.
    text = raw.decode("latin-1") if raw.startswith(b"{\\rtf") else decode(raw, place)
    return unify_line_endings(text.lstrip("\ufeff").rstrip("\x1a"))


def without_formatting(text: str, place: str) -> str:
    if re.match(r"[\s\ufeff]*+\{\\rtf", text):
        from clinjudge.files.documents.rich_text import rtf_text

        return rtf_text(text, place).translate(SYMBOLS)
    # Markdown may hold a few tags, and keeps its own layout.
    has_tags = "<" in text and _HTML.search(text)
    if has_tags and (text.lstrip().startswith("<") or not _MARKDOWN_BLOCK.search(text)):
        from clinjudge.files.documents.html_pages import page_text

        return page_text(text, place).translate(SYMBOLS)
    return text
