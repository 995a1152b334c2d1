"""Write pending requests to files in OpenAI's batch format."""

from contextlib import ExitStack
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.writing import make_private_folder, replace_together, write_atomically
from clinjudge.models.batch.spool import ID_PREFIX, OPENAI_LIMITS, PENDING, Spool, openai_entry
from clinjudge.models.requests import ChatModel, Pending, Request


class BatchWriter:
    def __init__(self, path: Path, cleanup: ExitStack) -> None:
        _check_replaceable(path)
        make_private_folder(path.parent)
        self._path, self._spool = path, Spool(path.parent, cleanup)
        self._keys: set[str] = set()

    def take(self, judge: str, model: ChatModel, key: str, request: Request) -> Pending:
        if key not in self._keys:
            self._keys.add(key)
            self._spool.add(str(model.identity["model"]), OPENAI_LIMITS, key, openai_entry(model.batch_body(request)))
        return PENDING

    def finish(self) -> dict[Path, int]:
        """Write the files, and count each one's requests. Earlier ones are cleared, or they might be paid for twice."""
        written = {}
        for number, part in enumerate(self._spool.parts, start=1):
            _check_replaceable(path := self._numbered(number))
            replace_together({path: part.lines()})
            written[path] = len(part.keys)
        if not written:
            write_atomically(self._path, "")
        number = max(len(written), 1) + 1
        while _holds_requests(stale := self._numbered(number)):
            stale.unlink()
            number += 1
        return written

    def _numbered(self, number: int) -> Path:
        return self._path if number == 1 else self._path.with_suffix(f".{number}{self._path.suffix}")


class NoCalls:
    """Leaves every request pending, for a run with --batch-in alone."""

    has_pending = False

    def take(self, judge: str, model: ChatModel, key: str, request: Request) -> Pending:
        self.has_pending = True
        return PENDING


def _holds_requests(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(100)
    except OSError:
        return False
    return start.startswith(f'{{"custom_id": "{ID_PREFIX}'.encode()) and b'"method"' in start


def _check_replaceable(path: Path) -> None:
    """Refuse to replace any other file, since a slip must not destroy notes, or results that were paid for."""
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _holds_requests(path))):
        raise ClinjudgeError(f"--batch-out: {path} exists, and is not a file of requests. Name another.")
