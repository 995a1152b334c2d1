"""A text file is read here, whatever encoding it was saved in."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import chardet

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.files.limits import ANY_FILE, FileLimit

_CHUNK_BYTES = 2**24
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Offered every encoding that it knows, the detector misreads about a third of short files.
_LEGACY = ("cp1252", "cp1250", "cp1251", "cp1254", "mac-roman", "gb18030")
_NAMED = ContextVar[str | None]("the encoding of files that are not Unicode", default=None)


@contextmanager
def reading_as(encoding: str | None) -> Iterator[None]:
    """Within it, a file that is not Unicode is taken to be in this encoding. None changes nothing."""
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise ClinjudgeError("--encoding: no such encoding. Give a name such as cp1252, cp850 or mac_roman.") from None
    token = _NAMED.set(encoding or _NAMED.get())
    try:
        yield
    finally:
        _NAMED.reset(token)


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
    """Return the file's text, without a byte-order mark and with `\\n` for every line ending."""
    return unify_line_endings(decode(read_bytes(path, limit), str(path)).lstrip("\ufeff").rstrip("\x1a"))


def read_document(path: Path, limit: FileLimit = ANY_FILE) -> str:
    """Read a text without the code fence around a file that was copied from a chat. Line numbers stay."""
    return unfenced(read_text(path, limit))


def unfenced(text: str) -> str:
    opening = re.match(r"```\w*[ \t]*(?=\r?\n)|```json", text)
    return text.rstrip()[opening.end() : -3] if opening and text.rstrip().endswith("```") else text


def unify_line_endings(text: str) -> str:
    return re.sub(r"\r{1,2}\n|\r", "\n", text) if "\r" in text else text


def decode(raw: bytes, name: str) -> str:
    detected = chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_UNICODE + _LEGACY, compat_names=False)
    found = detected["encoding"] or "utf-8"
    encoding = found if found in _UNICODE else _NAMED.get() or found
    try:
        text = raw.decode(encoding)
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise ClinjudgeError(
            f"{name}, line {line}: the file is damaged, or is not all in {encoding}. Save it again as UTF-8."
        ) from None
    # Fixed-width exports leave a NUL after a text. A binary file has them throughout.
    if len(re.findall(r"\0+", text[:4096])) > 8 or re.search(r"\0[\x01-\x08]", text[:4096]):
        raise ClinjudgeError(f"{name}: this is not a text file. Save it as CSV (UTF-8) or XLSX.")
    if found not in _UNICODE and not _NAMED.get():
        log.warning(
            "%s is not Unicode, and was read as %s. If accents or signs such as µ and ≥ come out wrong, "
            "name its encoding with --encoding.",
            *(name, encoding),
        )
    return text.replace("\0", "")


def _check_size(path: Path, size: int, limit: FileLimit) -> None:
    if size > limit.size:
        raise ClinjudgeError(f"{path}: the file is over the limit of {limit.words}.")


def _unreadable(path: Path, error: OSError) -> ClinjudgeError:
    return ClinjudgeError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.")
