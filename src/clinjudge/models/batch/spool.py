"""Keep pending requests, on disk and in parts that keep to a batch service's limits."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

from clinjudge.files.writing import close_quietly, write_failure
from clinjudge.models.requests import Pending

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


def openai_entry(body: dict[str, object]) -> dict[str, object]:
    return {"method": "POST", "url": "/v1/chat/completions", "body": body}
