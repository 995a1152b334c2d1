"""Record what a run has left with a batch service, so that a restart collects it and does not pay again."""

from collections import Counter
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.decoding import read_bytes
from clinjudge.files.writing import make_private_folder, write_atomically

_FOLDER = "batches"
_FORMAT = 1
_RETRIES_FILE = "setbacks.json"


class _Record(BaseModel):
    format: int = _FORMAT


_R = TypeVar("_R", bound=_Record)


class OpenBatch(_Record):
    name: str
    """This is our own name. It is stored before the service is asked, in case its answer never arrives."""
    id: str | None = None
    input_file: str | None = None
    model: str
    """This is a digest of the model, its endpoint and its parameters."""
    submitted_at: float
    is_guessed: bool = False
    """Its id was found by its size and time, so it may be another run's."""
    prompt_tokens: int
    highest_usd: float = 0
    keys: list[str]


class RetryState(_Record):
    """Records what has failed. It is kept until the run has nothing pending, however many commands that takes."""

    tries: dict[str, int] = {}
    lost: dict[str, str] = {}
    """This says, by key, why a request is not submitted again."""
    queue_tokens: dict[str, int] = {}
    """The account seems to allow this many prompt tokens in each model's queue."""


class BatchRecords:
    def __init__(self, run_folder: Path) -> None:
        self._folder = run_folder / _FOLDER
        self.open = [_read(path, OpenBatch) for path in sorted(self._folder.glob("batch-*.json"))]
        stored = self._folder / _RETRIES_FILE
        self.retries = _read(stored, RetryState) if stored.exists() else RetryState()

    def path(self, batch: OpenBatch) -> Path:
        return self._folder / f"batch-{batch.name}.json"

    def queued_tokens(self) -> Counter[str]:
        """Return the prompt tokens in each model's open batches."""
        queued = Counter[str]()
        for batch in self.open:
            queued[batch.model] += batch.prompt_tokens
        return queued

    def store(self, batch: OpenBatch) -> None:
        self._write(self.path(batch), batch)
        self.open = [*(other for other in self.open if other is not batch), batch]

    def close(self, batch: OpenBatch) -> None:
        self._write(self._folder / _RETRIES_FILE, self.retries)
        self.path(batch).unlink(missing_ok=True)
        self.open = [other for other in self.open if other is not batch]

    def forget_retries(self) -> None:
        (self._folder / _RETRIES_FILE).unlink(missing_ok=True)

    def _write(self, path: Path, record: _Record) -> None:
        make_private_folder(self._folder)
        write_atomically(path, record.model_dump_json())


def _read(path: Path, kind: type[_R]) -> _R:
    try:
        if (record := kind.model_validate_json(read_bytes(path))).format <= _FORMAT:
            return record
    except ValidationError:
        pass
    raise ClinjudgeError(
        f"{path} is damaged, or from a newer clinjudge. Upgrade, or delete it to have its requests submitted anew."
    )
