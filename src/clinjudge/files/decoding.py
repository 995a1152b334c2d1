"""Reads a text file whatever encoding it was saved in."""

import codecs
import io
import re
from pathlib import Path

from clinjudge.errors import ClinjudgeError
from clinjudge.files.limits import ANY_FILE, FileLimit
from clinjudge.messages import log

_CHUNK_BYTES = 2**24

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WESTERN_ENCODINGS = ("cp1252", "mac_roman", "cp850")
_PLAUSIBLE_WESTERN = re.compile(
    r"[àáâãäåæçèéêëìíîïñòóôõöøùúûüßœ°µ±½×£€•…\xa0]"
    r"|(?<![a-z])[ÀÁÂÃÄÅÇÈÉÊÍÑÓÖØÚÜ‘“¿¡«]|(?<=\S)[’”»²³®](?![a-z]{3})|(?<![a-z])[–—]|[–—](?![a-z])"
)


def check_readable(path: Path, limit: FileLimit = ANY_FILE) -> None:
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        raise ClinjudgeError(f"{path}: no such file. Check the path.") from None
    except OSError as error:
        raise _unreadable(path, error) from None
    _check_size(path, size, limit)


def read_bytes(path: Path, limit: FileLimit = ANY_FILE) -> bytes:
    check_readable(path, limit)
    try:
        if path.is_file():
            return path.read_bytes()
        with path.open("rb") as stream, io.BytesIO() as read:  # a pipe has no size, and may have no end
            while chunk := stream.read(_CHUNK_BYTES):
                _check_size(path, read.tell() + len(chunk), limit)
                read.write(chunk)
            return read.getvalue()
    except OSError as error:
        raise _unreadable(path, error) from None


def read_text(path: Path, limit: FileLimit = ANY_FILE) -> str:
    """The file's text, without a byte-order mark and with `\\n` for every line ending."""
    return unify_line_endings(decode(read_bytes(path, limit), str(path)).lstrip("\ufeff").rstrip("\x1a"))


def read_document(path: Path, limit: FileLimit = ANY_FILE) -> str:
    """As `read_text`, without the code fence around a file that was copied from a chat. Line numbers stay."""
    text = read_text(path, limit)
    opening = re.match(r"```\w*[ \t]*(?=\n)", text)
    return text.rstrip()[opening.end() : -3] if opening and text.rstrip().endswith("\n```") else text


def unify_line_endings(text: str) -> str:
    return re.sub(r"\r{1,2}\n|\r", "\n", text) if "\r" in text else text


def decode(raw: bytes, name: str) -> str:
    declared = next((encoding for mark, encoding in _BYTE_ORDER_MARKS if raw.startswith(mark)), None)
    encoding = declared or _unmarked_utf16(raw) or "utf-8"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8" or _is_damaged_utf8(raw):
            line = raw.count(b"\n", 0, error.start) + 1
            raise ClinjudgeError(
                f"{name}, line {line}: the file is damaged or mixes encodings. Save it again as UTF-8."
            ) from None
        text = _decode_legacy(raw, name)
    # Fixed-width exports leave a NUL after a text. A binary file has them throughout.
    if len(re.findall(r"\0+", text[:4096])) > 8 or re.search(r"\0[\x01-\x08]", text[:4096]):
        raise ClinjudgeError(f"{name}: this is not a text file. Save it as CSV (UTF-8) or XLSX.")
    return text.replace("\0", "")


def _check_size(path: Path, size: int, limit: FileLimit) -> None:
    if size > limit.size:
        raise ClinjudgeError(f"{path}: the file is over the limit of {limit.words}.")


def _unreadable(path: Path, error: OSError) -> ClinjudgeError:
    return ClinjudgeError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.")


def _unmarked_utf16(raw: bytes) -> str | None:
    head = raw[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) < len(head) / 16 or min(even, odd) * 4 >= max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _is_damaged_utf8(raw: bytes) -> bool:
    text = raw.decode("utf-8", errors="replace")
    broken = text.count("\ufffd")
    intact = len(text) - len(text.encode("ascii", errors="ignore")) - broken
    return intact >= broken and not _is_gbk(raw)


def _is_gbk(raw: bytes) -> bool:
    # Western text often decodes as GBK too ("’s" is a rare character there), but not into the everyday GB2312 set.
    try:
        wide = re.sub(r"[\x00-\x7f]+", "", raw.decode("gb18030"))
    except UnicodeDecodeError:
        return False
    everyday = len(wide.encode("gb2312", errors="ignore")) // 2
    return everyday >= 0.9 * len(wide)


def _decode_legacy(raw: bytes, name: str) -> str:
    # Statistical detectors misread short files, so the common cases are settled by rule first.
    if _is_gbk(raw):
        return raw.decode("gb18030")
    runs = re.findall(rb"[\x80-\xff]+", raw)
    if sum(len(run) for run in runs if len(run) > 2) * 2 < sum(map(len, runs)):
        readings = (raw.decode(encoding, errors="replace") for encoding in _WESTERN_ENCODINGS)
        return max(readings, key=lambda text: len(_PLAUSIBLE_WESTERN.findall(text)) - text.count("\ufffd"))

    import charset_normalizer

    guess = charset_normalizer.from_bytes(raw).best()
    if guess is None:
        raise ClinjudgeError(f"{name}: the text encoding is not recognised. Save the file as UTF-8.")
    log.warning("%s was read as %s, which is a guess. To be sure, save it as UTF-8.", name, guess.encoding)
    return str(guess)
