"""A run's results, read from its folder."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from clinjudge.errors import ClinjudgeError
from clinjudge.files.decoding import read_text
from clinjudge.files.tables import PathLike
from clinjudge.runs.records import NoteRecord, VerdictRecord
from clinjudge.runs.rows import Row, note_rows, part_rows, score_rows, slice_rows
from clinjudge.runs.summary import FORMAT, Stored, Summary

if TYPE_CHECKING:
    import pandas as pd

SUMMARY_FILE = "summary.json"
VERDICTS_FILE = "verdicts.jsonl"
NOTES_FILE = "notes.jsonl"
ITEMS_FILE = "items.jsonl"
REPORT_FILE = "report.html"
PROBE_FILE = "probe.json"
RUN_FILES = (SUMMARY_FILE, VERDICTS_FILE, NOTES_FILE, REPORT_FILE)

_Record = TypeVar("_Record", bound=BaseModel)
REBUILD = "Run the same command again, with --overwrite, to rebuild it from the stored replies."


class Run:
    """Get one from `clinjudge.score` or `clinjudge.load_run`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._stored = read_summary(folder)

    def __repr__(self) -> str:
        return f"<Run {str(self.folder)!r}: {self.status}>"

    @property
    def status(self) -> str:
        """`complete`, `incomplete` (some items could not be judged) or `stopped` (run it again to resume)."""
        return self._stored.status

    @property
    def passed(self) -> bool:
        """Whether every gate passed. Without gates, True."""
        return all(gate.passed for gate in self._stored.gates)

    def to_dict(self) -> dict[str, Any]:
        """The content of summary.json."""
        return dict(json.loads(self._stored.to_json()))

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """A row for each system and measure."""
        return _frame(score_rows(self._stored.systems), ["system", "measure"])

    @cached_property
    def sections(self) -> "pd.DataFrame":
        """A row for each system, measure and section."""
        return _frame(part_rows(self._stored.systems, "sections", "section"), ["system", "measure", "section"])

    @cached_property
    def slices(self) -> "pd.DataFrame":
        """A row for each value of the columns given as `by`, and each system and measure."""
        return _frame(slice_rows(self._stored.slices), ["column", "value", "system", "measure"])

    @cached_property
    def notes(self) -> "pd.DataFrame":
        """A row for each note and measure, with the input's other columns."""
        return _frame(note_rows(read_note_records(self.folder)), ["id", "system", "measure"])

    @cached_property
    def verdicts(self) -> "pd.DataFrame":
        """A row for each line of verdicts.jsonl."""
        import pandas as pd

        rows = [record.model_dump() for record in read_verdicts(self.folder)]
        return pd.DataFrame(rows, columns=None if rows else list(VerdictRecord.model_fields)).drop(columns="format")

    @cached_property
    def items(self) -> "pd.DataFrame":
        """A row for each line of items.jsonl, which the `qa` commands write."""
        import pandas as pd

        if self._stored.kind == "notes":
            raise ClinjudgeError(f"{self.folder} holds scores of notes, which have no 'items'. Use 'verdicts'.")
        rows = [record.model_dump() for record in _read_lines(self.folder / ITEMS_FILE, Stored)]
        return pd.DataFrame(rows).drop(columns="format")


def load_run(folder: PathLike) -> Run:
    """Open the results that `score` wrote to this folder."""
    return Run(run_folder(folder))


def run_folder(run: "Run | PathLike") -> Path:
    """People also name a file of the run, such as its summary.json."""
    path = run.folder if isinstance(run, Run) else Path(run).expanduser()
    return path.parent if path.name in RUN_FILES and path.is_file() else path


def read_summary(folder: Path) -> Summary:
    path = folder / SUMMARY_FILE
    if not path.is_file() and (folder / PROBE_FILE).is_file():
        raise ClinjudgeError(f"{folder} holds the results of 'probe', and no scores. Name the folder of a 'score' run.")
    if not path.is_file():
        raise ClinjudgeError(f"{folder}: no finished run is there ({SUMMARY_FILE} is missing). Name a run folder.")
    try:
        stored = json.loads(read_text(path))
        if stored["format"] > FORMAT:
            raise ClinjudgeError(f"{path} was written by a newer clinjudge. Upgrade to open it.")
        if (kind := stored.get("kind")) in ("fuzz", "audit"):
            raise ClinjudgeError(f"{folder} holds the results of 'qa {kind}', and no scores. Open its {REPORT_FILE}.")
        return Summary.model_validate(stored)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ClinjudgeError(f"{path} is damaged, or is not clinjudge's. {REBUILD}") from None


def read_verdicts(folder: Path) -> Iterator[VerdictRecord]:
    return _read_lines(folder / VERDICTS_FILE, VerdictRecord)


def read_findings(folder: Path) -> Iterator[VerdictRecord]:
    """Most lines pass beyond dispute, and those are not worth parsing."""
    return _read_lines(folder / VERDICTS_FILE, VerdictRecord, unless=(b'"passed":true', b'"review":false'))


def read_note_records(folder: Path) -> Iterator[NoteRecord]:
    return _read_lines(folder / NOTES_FILE, NoteRecord)


def _read_lines(path: Path, model: type[_Record], unless: tuple[bytes, ...] = ()) -> Iterator[_Record]:
    with opened(path) as file:
        for number, line in enumerate(file, start=1):
            if line.strip() and not (unless and all(mark in line for mark in unless)):
                yield parsed(line, model, path, number)


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise ClinjudgeError(f"{path}: cannot be read ({error.strerror}). {REBUILD}") from None


def parsed(line: bytes, model: type[_Record], path: Path, number: int) -> _Record:
    try:
        return model.model_validate_json(line.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError:
        raise ClinjudgeError(f"{path}, line {number}: the line is damaged. {REBUILD}") from None


def _frame(found: Iterable[Row], keys: list[str]) -> "pd.DataFrame":
    import pandas as pd

    rows = list(found)
    return pd.DataFrame(rows, columns=None if rows else [*keys, "score", "interval", "judged", "total", "skipped"])
