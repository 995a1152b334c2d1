"""Writes files that appear whole or not at all, and that only their owner can read."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from clinjudge.core.errors import ClinjudgeError, ResumableError
from clinjudge.files.decoding import read_bytes

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700


def make_private_folder(folder: Path) -> None:
    """Make a folder. One that exists keeps its permissions: it may be the user's, and its files are private anyway."""
    try:
        folder.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
    except OSError as error:
        raise ClinjudgeError(f"{folder}: the folder cannot be made ({error.strerror}). Name another.") from None


def check_target(path: Path, flag: str, inputs: Iterable[Path] = ()) -> None:
    """Check at the start that a command will be able to write this file in the end."""
    try:
        is_link = path.is_symlink() or str(path) == "-"
        parent = next(folder for folder in path.resolve().parents if folder.exists())
        usable = parent.is_dir() and os.access(parent, os.W_OK) and (path.is_file() or not path.exists())
        is_input = path.exists() and any(given.exists() and path.samefile(given) for given in inputs)
    except (OSError, RuntimeError, StopIteration):
        usable = is_input = is_link = False
    if is_input:
        raise ClinjudgeError(f"{flag}: {path} is an input, and would be replaced. Name another file.")
    if is_link:  # files are replaced whole, which would replace the link, be it /dev/stdout
        raise ClinjudgeError(f"{flag}: {path} is a link or a stream. Name a plain file.")
    if not usable:
        raise ClinjudgeError(f"{flag}: {path} cannot be written. Name a file in a folder that you can write to.")


def check_new_file(path: Path, flag: str, suffixes: Sequence[str], inputs: Iterable[Path], *, overwrite: bool) -> None:
    if path.suffix.lower() not in suffixes:
        raise ClinjudgeError(f"{flag}: {path} must end in one of: {', '.join(suffixes)}.")
    check_target(path, flag, inputs)
    if path.exists() and not overwrite:
        raise ClinjudgeError(f"{path} exists. Name another file, or give --overwrite to replace it.")


def check_replaceable(path: Path, flag: str, is_ours: Callable[[Path], bool]) -> None:
    if path.exists() and path.stat().st_size and not is_ours(path):
        raise ClinjudgeError(
            f"{flag}: {path} exists, and this flag did not write it. Move it away, or name another file."
        )


def write_failure(path: Path, cause: object) -> ResumableError:
    return ResumableError(
        f"{path} cannot be written ({cause}). Free some disk space or check the folder's permissions, "
        "then run the same command again: the replies stored so far are kept."
    )


def replace_together(
    contents: Mapping[Path, Iterable[str | bytes]],
    before_replacing: Callable[[Mapping[Path, Path]], None] | None = None,
) -> None:
    """Write files, and replace none until all are written.

    The last one vouches for the rest, so its old copy is removed first and its new one is put in place last.
    `before_replacing` gets each file's finished draft.
    """
    # Fixed names let the next run clear what a killed one left behind.
    drafts = {path: path.with_name(f".{path.name}.part") for path in contents}
    path = next(iter(contents))
    try:
        for path, pieces in contents.items():
            _write_private(drafts[path], pieces)
        if before_replacing:
            before_replacing(drafts)
        if len(drafts) > 1:
            path.unlink(missing_ok=True)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise write_failure(path, error.strerror) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink(missing_ok=True)


def close_quietly(scratch: IO[Any]) -> None:
    """Close a file. On a full disk that tries the failed write once more, and its error would hide the clear one."""
    with suppress(OSError):
        scratch.close()


def write_atomically(path: Path, text: str) -> None:
    replace_together({path: [text]})


def _write_private(path: Path, pieces: Iterable[str | bytes]) -> None:
    path.unlink(missing_ok=True)
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, PRIVATE_FILE)
    with os.fdopen(descriptor, "wb") as file:
        file.writelines(piece.encode(errors="replace") if isinstance(piece, str) else piece for piece in pieces)
        file.flush()
        os.fsync(file.fileno())


def write_unless_edited(folder: Path, texts: Mapping[str, str]) -> None:
    """Write files for a user to edit, by name, and never over one that differs."""
    make_private_folder(folder)
    for name, text in texts.items():
        if (folder / name).exists() and read_bytes(folder / name) != text.encode():
            raise ClinjudgeError(
                f"{folder / name} exists, and its content differs. Move it away, or name another folder."
            )
    for name, text in texts.items():
        write_atomically(folder / name, text)
