"""Uploads are handed to the readers as paths, and files are saved as v1, v2 and so on, so that none is lost."""

import re
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.writing import PRIVATE_FILE, make_private_folder, replace_together, write_failure

MAX_UPLOAD_MB, MAX_FILES = 200, 2000
_WAIT_SECONDS = 60
_LONGEST_NAME_BYTES = 180


class Upload(NamedTuple):
    name: str
    content: bytes


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a private folder that is gone afterwards. Errors do not name it."""
    with tempfile.TemporaryDirectory(prefix="clinjudge-") as folder, unnamed(Path(folder)):
        yield Path(folder)


@contextmanager
def unnamed(folder: Path) -> Iterator[None]:
    """Have errors name this folder's files as the person who uploaded them knows them."""
    try:
        yield
    except ClinjudgeError as error:
        raise type(error)(without_folder(str(error), folder)) from None


def without_folder(message: str, folder: Path) -> str:
    return re.sub(rf"{re.escape(str(folder))}[/\\]", "", message)


def put_uploads(folder: Path, uploads: Iterable[Upload]) -> list[Path]:
    make_private_folder(folder)
    files: dict[str, tuple[Path, bytes]] = {}
    for name, content in uploads:
        path = folder / (file_name(name) or "upload")
        if path.name.casefold() in files:
            raise ClinjudgeError(f"Two of the files are named {path.name}. Rename one.")
        files[path.name.casefold()] = path, content
    for path, content in files.values():
        replace_together({path: [content]})
    return [path for path, _ in files.values()]


def file_name(text: str) -> str:
    """Make a file name with nothing in it that could lead out of a folder."""
    kept = (
        c if unicodedata.category(c)[0] in "LMN" or c in " _.()+" else "-" for c in unicodedata.normalize("NFC", text)
    )
    plain = re.sub("-+", "-", "".join(kept)).encode()
    return plain[-_LONGEST_NAME_BYTES:].decode(errors="ignore").strip(" .-")


def versions_in(folder: Path, suffix: str) -> list[Path]:
    """List the saved versions, the oldest first."""
    return sorted((path for path in folder.glob(f"v*{suffix}") if re.fullmatch(r"v\d+", path.stem)), key=_number)


@contextmanager
def next_version(folder: Path, suffix: str) -> Iterator[Path]:
    """Yield the next version's path, and lock the folder so that nobody else saves there meanwhile."""
    make_private_folder(folder)
    try:
        with FileLock(folder / ".lock", timeout=_WAIT_SECONDS, mode=PRIVATE_FILE):
            yield folder / f"v{max(map(_number, versions_in(folder, suffix)), default=0) + 1}{suffix}"
    except OSError as error:
        raise write_failure(folder, error.strerror) from None


def _number(path: Path) -> int:
    return int(path.stem[1:])
