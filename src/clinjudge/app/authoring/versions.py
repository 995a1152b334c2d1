"""Save files as v1, v2 and so on, so that saving never destroys an earlier one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from clinjudge.files.writing import PRIVATE_FILE, make_private_folder, write_failure

_WAIT_SECONDS = 60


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
