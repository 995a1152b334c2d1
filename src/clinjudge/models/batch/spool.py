"""Keep pending requests on disk, in parts that keep to a service's limits, and write them as batch files."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.writing import (
    close_quietly,
    make_private_folder,
    replace_together,
    write_atomically,
    write_failure,
)
from clinjudge.models.requests import ChatModel, Pending, Request

ID_PREFIX = "cj-"
PENDING = Pending("its request awaits a batch result")


class PartLimits(NamedTuple):
    requests: int
    size: int


OPENAI_LIMITS = PartLimits(50_000, 200_000_000)


@dataclass
class Part:
    """Holds one model's requests for one batch, as JSON Lines."""

    group: str
    file: IO[bytes]
    keys: list[str] = field(default_factory=list)
    size: int = 0
    prompt_tokens: int = 0
    highest_usd: float = 0

    def lines(self) -> Iterator[bytes]:
        self.file.seek(0)
        yield from self.file


class Spool:
    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self._folder, self._cleanup = folder, cleanup
        self.parts: list[Part] = []

    def add(self, group: str, limits: PartLimits, key: str, entry: dict[str, object]) -> Part:
        """Write a request to its group's last part, or to a new one if that is full. Return that part."""
        line = f"{json.dumps({'custom_id': ID_PREFIX + key, **entry})}\n".encode()
        part = next((part for part in reversed(self.parts) if part.group == group), None)
        try:
            if part is None or len(part.keys) >= limits.requests or part.size + len(line) > limits.size:
                part = Part(group, tempfile.TemporaryFile(dir=self._folder))  # noqa: SIM115
                self._cleanup.callback(close_quietly, part.file)
                self.parts.append(part)
            part.file.write(line)
            part.file.flush()
        except OSError as error:
            raise write_failure(self._folder, error.strerror) from None
        part.keys.append(key)
        part.size += len(line)
        return part


def openai_entry(model: ChatModel, request: Request) -> dict[str, object]:
    entry = model.batch_entry(request)
    return {"method": "POST", "url": entry.url, "body": entry.body}


class BatchWriter:
    def __init__(self, path: Path, cleanup: ExitStack) -> None:
        _check_replaceable(path)
        make_private_folder(path.parent)
        self._path, self._spool = path, Spool(path.parent, cleanup)
        self._keys: set[str] = set()

    def take(self, judge: str, model: ChatModel, key: str, request: Request) -> Pending:
        if key not in self._keys:
            self._keys.add(key)
            self._spool.add(str(model.identity["model"]), OPENAI_LIMITS, key, openai_entry(model, request))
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
