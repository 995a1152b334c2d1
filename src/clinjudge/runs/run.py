"""A run's results, read from its folder."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError

from clinjudge.errors import ClinjudgeError
from clinjudge.files.decoding import read_text
from clinjudge.files.tables import PathLike
from clinjudge.runs.records import NoteRecord, VerdictRecord
from clinjudge.runs.summary import FORMAT, Score, Stored, Summary

if TYPE_CHECKING:
    import pandas as pd

SUMMARY_FILE = "summary.json"
VERDICTS_FILE = "verdicts.jsonl"
NOTES_FILE = "notes.jsonl"
REPORT_FILE = "report.html"

_Record = TypeVar("_Record", bound=Stored)
_REBUILD = "Run the same command again, with --overwrite, to rebuild it from the stored replies."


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

    def to_dict(self) -> dict[str, Any]:
        """The content of summary.json."""
        return dict(json.loads(self._stored.to_json()))

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """A row for each system and measure."""
        return _frame(
            [
                _row({"system": system, "measure": measure}, score)
                for system, scores in self._stored.systems.items()
                for measure, score in scores.items()
            ],
            ["system", "measure"],
        )

    @cached_property
    def sections(self) -> "pd.DataFrame":
        """A row for each system, measure and section."""
        return _frame(
            [
                _row({"system": system, "measure": measure, "section": section}, score)
                for system, scores in self._stored.systems.items()
                for measure, whole in scores.items()
                for section, score in whole.sections.items()
            ],
            ["system", "measure", "section"],
        )

    @cached_property
    def notes(self) -> "pd.DataFrame":
        """A row for each note and measure, with the input's other columns."""
        rows = []
        for note in read_notes(self.folder):
            for measure, score in note.scores.items():
                row = _row({"id": note.id, "system": note.system, "measure": measure}, score)
                row["error"] = note.errors.get(measure)
                taken = {*row, *Score.model_fields}
                rows.append(row | {f"input_{k}" if k in taken else k: value for k, value in note.columns.items()})
        return _frame(rows, ["id", "system", "measure"])

    @cached_property
    def verdicts(self) -> "pd.DataFrame":
        """A row for each line of verdicts.jsonl."""
        import pandas as pd

        rows = [record.model_dump() for record in read_verdicts(self.folder)]
        return pd.DataFrame(rows, columns=None if rows else list(VerdictRecord.model_fields)).drop(columns="format")


def load_run(folder: PathLike) -> Run:
    """Open the results that `score` wrote to this folder."""
    return Run(Path(folder).expanduser())


def read_summary(folder: Path) -> Summary:
    path = folder / SUMMARY_FILE
    if not path.is_file():
        raise ClinjudgeError(f"{folder}: no finished run is there ({SUMMARY_FILE} is missing). Name a run folder.")
    try:
        stored = json.loads(read_text(path))
        if stored["format"] > FORMAT:
            raise ClinjudgeError(f"{path} was written by a newer clinjudge. Upgrade to open it.")
        return Summary.model_validate(stored)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ClinjudgeError(f"{path} is damaged, or is not clinjudge's. {_REBUILD}") from None


def read_verdicts(folder: Path) -> Iterator[VerdictRecord]:
    return _read_lines(folder / VERDICTS_FILE, VerdictRecord)


def read_findings(folder: Path) -> Iterator[VerdictRecord]:
    """Most lines pass beyond dispute, and those are not worth parsing."""
    return _read_lines(folder / VERDICTS_FILE, VerdictRecord, unless=(b'"passed":true', b'"review":false'))


def read_notes(folder: Path) -> Iterator[NoteRecord]:
    return _read_lines(folder / NOTES_FILE, NoteRecord)


def _read_lines(path: Path, model: type[_Record], unless: tuple[bytes, ...] = ()) -> Iterator[_Record]:
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                try:
                    if line.strip() and not (unless and all(mark in line for mark in unless)):
                        yield model.model_validate_json(line.removeprefix(b"\xef\xbb\xbf"))
                except ValidationError:
                    raise ClinjudgeError(f"{path}, line {number}: the line is damaged. {_REBUILD}") from None
    except OSError as error:
        raise ClinjudgeError(f"{path}: cannot be read ({error.strerror}). {_REBUILD}") from None


def _row(keys: Mapping[str, object], score: Score) -> dict[str, object]:
    return {**keys, **score.model_dump(exclude_unset=True, exclude={"sections"})}


def _frame(rows: list[dict[str, object]], keys: list[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=None if rows else [*keys, "score", "interval", "judged", "total", "skipped"])
