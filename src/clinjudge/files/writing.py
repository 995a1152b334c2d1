"""Files that appear whole or not at all, and that only their owner can read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from clinjudge.errors import ClinjudgeError, StorageError

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700


def make_private_folder(folder: Path) -> None:
    """A folder that exists keeps its permissions: it may be the user's own, and its files are private anyway."""
    try:
        folder.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
    except OSError as error:
        raise ClinjudgeError(f"{folder}: the folder cannot be made ({error.strerror}). Name another.") from None


def write_failure(path: Path, cause: object) -> StorageError:
    return StorageError(
        f"{path} cannot be written ({cause}). Free some disk space or check the folder's permissions, "
        "then run the same command again: the replies stored so far are kept."
    )


@contextmanager
def atomic_writer(path: Path) -> Iterator[TextIO]:
    # A fixed name lets the next run reuse what a killed one left behind.
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.unlink(missing_ok=True)
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, PRIVATE_FILE)
        with os.fdopen(descriptor, "w", encoding="utf-8", errors="replace", newline="\n") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise write_failure(path, error.strerror) from None
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    with atomic_writer(path) as file:
        file.write(text)
