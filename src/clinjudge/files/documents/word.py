"""Reads a Word document (.docx) as it stands once its tracked changes are accepted."""

import io
import re
import zipfile

import mammoth
from defusedxml import ElementTree

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.documents.html_pages import page_text
from clinjudge.files.documents.symbol_fonts import in_font
from clinjudge.files.limits import DOCUMENT_BYTES, DOCUMENT_TAGS

_MARGINS = re.compile(r"word/(header|footer)\d*\.xml")
_RUN = re.compile(r"<w:r[ >](?:[^<]++|<(?!/?w:r[ >]))*+</w:r>")
_TEXT = re.compile(r"(<w:t(?: [^<>]*+)?>)([^<]*+)</w:t>")
_PICTURES = re.compile(r"(?i)\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|odttf|bin)$")
# Word's own list styles need not carry any numbering.
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Bullet 2'] => ul|ol > li > ul > li:fresh
p[style-name='List Bullet 3'] => ul|ol > li > ul|ol > li > ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
p[style-name='List Number 2'] => ul|ol > li > ol > li:fresh
"""


def word_text(raw: bytes, place: str) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            _check_archive(archive, place)
            margins = {kind: _header_or_footer(archive, kind) for kind in ("header", "footer")}
            shown = _as_shown(archive)
            has_pictures = any(name.startswith("word/media/") for name in archive.namelist())
        page = mammoth.convert_to_html(
            shown, style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda _: []
        ).value
    except (ClinjudgeError, MemoryError):
        raise
    except Exception as error:  # mammoth lets through whatever its zip and XML parsers raise
        raise ClinjudgeError(
            f"{place}: not a readable Word document ({type(error).__name__}). Open it and save it again as .docx."
        ) from None
    body = page_text(re.sub(r'<a href="#(?:foot|end)note-[^<>]*+>[^<>]*+</a>', "", page), place, keep_tabs=True)
    if has_pictures and not body.strip():
        raise ClinjudgeError(f"{place}: the document holds only pictures. Run OCR on them, or export the text.")
    return "\n\n".join(filter(None, (margins["header"], body, margins["footer"])))


def _check_archive(archive: zipfile.ZipFile, place: str) -> None:
    """Refuse a document that is too large or has text in an embedded file.

    No more than its stated size is ever read of a member, and pictures are never unpacked.
    """
    members = [member for member in archive.infolist() if not _PICTURES.search(member.filename)]
    is_too_large = sum(member.file_size for member in members) > DOCUMENT_BYTES
    parts = [] if is_too_large else list(map(archive.read, members))
    if is_too_large or sum(part.count(b"<") for part in parts) > DOCUMENT_TAGS:
        raise ClinjudgeError(
            f"{place}: the document unpacks to over {DOCUMENT_BYTES >> 20} MiB or {DOCUMENT_TAGS:,} tags. "
            "Split it by visit."
        )
    if any(b"<w:altChunk" in part for part in parts):
        raise ClinjudgeError(f"{place}: a part of its text is in an embedded file. Open it in Word and save it again.")


def _as_shown(archive: zipfile.ZipFile) -> io.BytesIO:
    """Return a copy in which what mammoth does not know is put into plain text."""
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as changed:
        for name in (name for name in archive.namelist() if not _PICTURES.search(name)):
            part = archive.read(name)
            if re.fullmatch(r"word/document\d*\.xml", name):
                part = _RUN.sub(_shown_run, part.decode()).encode()
            changed.writestr(name, part)
    return copy


def _shown_run(run: re.Match[str]) -> str:
    xml = run[0]
    if re.search(r'<w:vanish(?: w:val="(?:1|true)")?/>|w:val="PlaceholderText"', xml):
        return _TEXT.sub("", xml)
    if options := re.findall(r'<w:listEntry w:val="([^"]*+)"', xml):  # a form's drop-down list
        chosen = re.search(r'<w:result w:val="(\d+)"', xml)
        return f"<w:r><w:t>{options[int(chosen[1]) if chosen else 0]}</w:t></w:r>{xml}"
    font = re.search(r'<w:rFonts [^<>]*?w:ascii="([^"]*+)"', xml)
    return _TEXT.sub(lambda text: f"{text[1]}{in_font(text[2], font[1])}</w:t>", xml) if font else xml


def _header_or_footer(archive: zipfile.ZipFile, kind: str) -> str:
    """Return the page's header or footer, which mammoth leaves out. It often has a patient's name and allergies."""
    names = [name for name in sorted(archive.namelist()) if (found := _MARGINS.fullmatch(name)) and found[1] == kind]
    lines = (
        "".join(
            "  " if own.tag.endswith("}tab") else own.text or ""
            for own in paragraph.iterfind(".//{*}r/*")
            if own.tag.endswith(("}t", "}tab"))
        )
        for name in names
        for paragraph in ElementTree.fromstring(archive.read(name)).iterfind(".//{*}p")
    )
    return "\n".join(dict.fromkeys(line.strip() for line in lines if re.search(r"[^\W\d_]", line)))
