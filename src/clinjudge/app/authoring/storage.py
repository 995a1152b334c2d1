"""Uploads are handed to the readers as paths, and files are saved as v1, v2 and so on, so that none is lost."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.writing import PRIVATE_FILE, make_private_folder, write_failure

MAX_UPLOAD_MB = 20
_WAIT_SECONDS = 60


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a private folder that is gone afterwards. Errors do not name it."""
    with tempfile.TemporaryDirectory(prefix="clinjudge-") as folder:
        try:
            yield Path(folder)
        except ClinjudgeError as error:
            raise ClinjudgeError(re.sub(rf"{re.escape(folder)}[/\\]?", "", str(error))) from None


def put_upload(folder: Path, name: str, content: bytes) -> Path:
    if len(content) > MAX_UPLOAD_MB * 2**20:
        raise ClinjudgeError(f"The file is over {MAX_UPLOAD_MB} MB. Upload a smaller one.")
    path = folder / (file_name(name) or "upload")
    path.write_bytes(content)
    return path


def file_name(text: str) -> str:
    """Make a file name with nothing in it that could lead out of a folder."""
    return re.sub(r"[^\w .()+-]+", "-", text)[-60:].strip(" .-")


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
