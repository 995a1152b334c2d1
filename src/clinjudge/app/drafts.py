"""Work that is not saved yet is stored here as it is typed, for each person, so that it outlives a restart."""

import threading
import time
from datetime import datetime
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, ValidationError

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.files.decoding import read_bytes
from clinjudge.files.writing import make_private_folder, write_atomically

FORMAT = 1
_WRITING = threading.RLock()


class Record(BaseModel):
    """The app stores each of these as a JSON file."""

    format: int = FORMAT

    @classmethod
    def read(cls, path: Path) -> Self | None:
        if not path.is_file():
            return None
        try:
            if Record.model_validate_json(raw := read_bytes(path)).format > FORMAT:
                raise ClinjudgeError(f"{path} was written by a newer clinjudge. Upgrade to use it.")
            return cls.model_validate_json(raw)
        except ValidationError:
            raise ClinjudgeError(f"{path} is damaged. Restore a copy, or move it away.") from None

    def write(self, path: Path) -> None:
        with _WRITING:
            make_private_folder(path.parent)
            write_atomically(path, self.model_dump_json(indent=1))


class Draft(Record):
    opened: int = 0
    """The window that wrote it was opened at this time, in nanoseconds."""
    changed: int = 0

    @property
    def changed_at(self) -> datetime:
        return datetime.fromtimestamp(self.changed / 1e9)


_Draft = TypeVar("_Draft", bound=Draft)


class Drafts:
    def __init__(self, folder: Path, person: str) -> None:
        self._folder = folder / digest(person.casefold())

    def path(self, name: str, suffix: str = ".json") -> Path:
        return self._folder / f"{name}{suffix}"

    def get(self, name: str, kind: type[_Draft]) -> _Draft | None:
        return kind.read(self.path(name))

    def all(self, prefix: str, kind: type[_Draft]) -> dict[str, _Draft]:
        """Return the drafts whose names open so, the latest first."""
        found = {path.stem: own for path in self._folder.glob(f"{prefix}*.json") if (own := kind.read(path))}
        return dict(sorted(found.items(), key=lambda named: -named[1].changed))

    def keep(self, name: str, draft: Draft) -> None:
        """A window that was left open may not undo what was typed in another since."""
        with _WRITING:
            stored = self.get(name, Draft)
            if stored and stored.opened != draft.opened and stored.changed > draft.opened:
                raise ClinjudgeError(
                    "You have changed this draft in another window, so these changes are not kept. "
                    "Save or download them, or reload the page to go on from the other window's."
                )
            draft.model_copy(update={"changed": time.time_ns()}).write(self.path(name))

    def discard(self, name: str) -> None:
        with _WRITING:
            for path in self._folder.glob(f"{name}.*"):
                path.unlink()
