"""Writes pending requests in OpenAI's batch format."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from clinjudge.errors import ClinjudgeError
from clinjudge.files.writing import (
    close_quietly,
    make_private_folder,
    replace_together,
    write_atomically,
    write_failure,
)
from clinjudge.models.requests import ChatModel, Pending, Request

ID_PREFIX = "cj-"
# OpenAI's limits for one file, which may also name one model only.
MAX_REQUESTS, MAX_BYTES = 50_000, 200_000_000
PENDING = Pending("its request awaits a batch result")


@dataclass
class _Part:
    spool: IO[str]
    requests: int = 0
    size: int = 0


class BatchWriter:
    def __init__(self, path: Path, cleanup: ExitStack) -> None:
        _check_replaceable(path)
        make_private_folder(path.parent)
        self._path, self._cleanup = path, cleanup
        self._parts: list[_Part] = []
        self._open_parts: dict[object, _Part] = {}
        self._keys: set[str] = set()

    def take(self, judge: str, model: ChatModel, key: str, request: Request) -> Pending:
        if key in self._keys:
            return PENDING
        self._keys.add(key)
        entry = {"custom_id": ID_PREFIX + key, "method": "POST", "url": "/v1/chat/completions"}
        line = json.dumps({**entry, "body": model.batch_body(request)}) + "\n"
        part = self._open_parts.get(model.identity["model"])
        try:
            if part is None or part.requests >= MAX_REQUESTS or part.size + len(line) > MAX_BYTES:
                spool = tempfile.TemporaryFile("w+", encoding="ascii", dir=self._path.parent)  # noqa: SIM115
                part = self._open_parts[model.identity["model"]] = _Part(spool)
                self._cleanup.callback(close_quietly, spool)
                self._parts.append(part)
            part.spool.write(line)
        except OSError as error:
            raise write_failure(self._path, error.strerror) from None
        part.requests, part.size = part.requests + 1, part.size + len(line)
        return PENDING

    def finish(self) -> dict[Path, int]:
        """How many requests each file holds. Earlier requests are cleared, or they might be paid for twice."""
        written = {}
        for number, part in enumerate(self._parts, start=1):
            _check_replaceable(path := self._numbered(number))
            replace_together({path: _from_start(part.spool)})
            written[path] = part.requests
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
    """For --batch-in alone: what is still pending stays so."""

    has_pending = False

    def take(self, judge: str, model: ChatModel, key: str, request: Request) -> Pending:
        self.has_pending = True
        return PENDING


def _from_start(spool: IO[str]) -> Iterator[str]:
    spool.seek(0)
    yield from spool


def _holds_requests(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(100)
    except OSError:
        return False
    return start.startswith(f'{{"custom_id": "{ID_PREFIX}'.encode()) and b'"method"' in start


def _check_replaceable(path: Path) -> None:
    """A slip of the hand must not replace notes, or results that were paid for."""
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _holds_requests(path))):
        raise ClinjudgeError(f"--batch-out: {path} exists, and is not a file of requests. Name another.")
