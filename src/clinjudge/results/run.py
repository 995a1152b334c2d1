"""A run's results are read here, as tables and as records."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from pydantic import BaseModel, ValidationError

from clinjudge.core.dicts import SummaryDict
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.records import NoteRecord, VerdictRecord
from clinjudge.core.summary import FORMAT, Score, Stored, Summary, SystemRisk, Systems, as_dict
from clinjudge.files.tables import PathLike
from clinjudge.results.files import (
    ITEMS_FILE,
    NOTES_FILE,
    PROBE_FILE,
    REBUILD,
    REPORT_FILE,
    RUN_FILES,
    SUMMARY_FILE,
    VERDICTS_FILE,
    RunFiles,
)

Row = dict[str, object]
if TYPE_CHECKING:
    import pandas as pd

_Record = TypeVar("_Record", bound=BaseModel)


def score_rows(systems: Systems) -> Iterator[Row]:
    for system, scores in systems.items():
        yield from (_row(score, system=system, measure=measure) for measure, score in scores.items())


def risk_rows(summary: Summary) -> Iterator[Row]:
    for system, risk in summary.risk.items():
        yield {"system": system, **risk.model_dump(), "measures": ", ".join(risk.measures)}


def part_rows(systems: Systems, parts: str, name: str) -> Iterator[Row]:
    """Yield a row for each of the `sections`, `tags` or `criteria`, with its key in the column `name`."""
    for system, scores in systems.items():
        for measure, whole in scores.items():
            for key, part in getattr(whole, parts).items():
                yield _row(part, system=system, measure=measure, **{name: key})


def slice_rows(slices: Mapping[str, Mapping[str, Systems]]) -> Iterator[Row]:
    for column, values in slices.items():
        for value, systems in values.items():
            yield from ({"column": column, "value": value, **row} for row in score_rows(systems))


def note_rows(notes: Iterable[NoteRecord]) -> Iterator[Row]:
    for note in notes:
        for measure, score in note.scores.items():
            row = _row(score, id=note.id, system=note.system, measure=measure) | {"error": note.errors.get(measure)}
            row |= {"no_content": note.no_content, "risk": note.risk}
            taken = {*row, *Score.model_fields}
            yield row | {f"input_{name}" if name in taken else name: value for name, value in note.columns.items()}


def _row(score: Score, **keys: str) -> Row:
    return {**keys, **score.model_dump(exclude_unset=True, exclude={"sections", "tags", "criteria"})}


class Run:
    """Get one from `clinjudge.score` or `clinjudge.load_run`. It keeps its results, whatever becomes of its folder."""

    def __init__(self, files: RunFiles) -> None:
        self.folder, self._packed = files.folder, files.packed()
        self._stored = read_summary(run_files(self))

    def __repr__(self) -> str:
        return f"<Run {str(self.folder)!r}: {self.status}>"

    @property
    def status(self) -> str:
        """It is `complete`, `incomplete` (some items could not be judged) or `stopped` (run it again to resume)."""
        return self._stored.status

    @property
    def passed(self) -> bool:
        """This is True if every gate passed, or if there are no gates."""
        return all(gate.passed for gate in self._stored.gates)

    def to_dict(self) -> SummaryDict:
        """Return the content of summary.json."""
        return cast("SummaryDict", as_dict(self._stored))

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """This table has a row for each system and measure."""
        return _frame(score_rows(self._stored.systems), ["system", "measure"])

    @cached_property
    def risk(self) -> "pd.DataFrame":
        """This table has a row for each system, with its share of notes that have a major error or omission."""
        import pandas as pd

        return pd.DataFrame(risk_rows(self._stored), columns=["system", *SystemRisk.model_fields])

    @cached_property
    def sections(self) -> "pd.DataFrame":
        """This table has a row for each system, measure and section."""
        return _frame(part_rows(self._stored.systems, "sections", "section"), ["system", "measure", "section"])

    @cached_property
    def slices(self) -> "pd.DataFrame":
        """This table has a row for each value of the columns given as `by`, and each system and measure."""
        return _frame(slice_rows(self._stored.slices), ["column", "value", "system", "measure"])

    @cached_property
    def notes(self) -> "pd.DataFrame":
        """This table has a row for each note and measure, with the input's other columns."""
        return _frame(note_rows(read_note_records(run_files(self))), ["id", "system", "measure"])

    @cached_property
    def verdicts(self) -> "pd.DataFrame":
        """This table has a row for each line of verdicts.jsonl."""
        import pandas as pd

        rows = [record.model_dump() for record in read_verdicts(run_files(self))]
        return pd.DataFrame(rows, columns=None if rows else list(VerdictRecord.model_fields)).drop(columns="format")

    @cached_property
    def items(self) -> "pd.DataFrame":
        """This table has a row for each line of items.jsonl, which the `qa` commands write."""
        import pandas as pd

        if self._stored.kind == "notes":
            raise ClinjudgeError(f"{self.folder} holds scores of notes, which have no 'items'. Use 'verdicts'.")
        rows = [record.model_dump() for record in _read_lines(run_files(self), ITEMS_FILE, Stored)]
        return pd.DataFrame(rows).drop(columns="format")


def load_run(folder: PathLike) -> Run:
    """Open the results that `score` wrote to this folder."""
    return Run(run_files(folder))


def run_files(run: "Run | PathLike") -> RunFiles:
    """Return a run's files. A path may also name one of them, such as its summary.json."""
    if isinstance(run, Run):
        return RunFiles(run.folder, run._packed)
    path = Path(run).expanduser()
    return RunFiles(path.parent if path.name in RUN_FILES and path.is_file() else path)


def read_summary(files: RunFiles) -> Summary:
    folder, path = files.folder, files.folder / SUMMARY_FILE
    if not files.has(SUMMARY_FILE) and (folder / PROBE_FILE).is_file():
        raise ClinjudgeError(f"{folder} holds the results of 'probe', and no scores. Name the folder of a 'score' run.")
    if not files.has(SUMMARY_FILE):
        raise ClinjudgeError(f"{folder}: no finished run is there ({SUMMARY_FILE} is missing). Name a run folder.")
    try:
        with files.open(SUMMARY_FILE) as file:
            stored = json.load(file)
        if stored["format"] > FORMAT:
            raise ClinjudgeError(f"{path} was written by a newer clinjudge. Upgrade to open it.")
        if (kind := stored.get("kind")) in ("fuzz", "audit"):
            raise ClinjudgeError(f"{folder} holds the results of 'qa {kind}', and no scores. Open its {REPORT_FILE}.")
        return Summary.model_validate(stored)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ClinjudgeError(f"{path} is damaged, or is not clinjudge's. {REBUILD}") from None


def read_verdicts(files: RunFiles) -> Iterator[VerdictRecord]:
    return _read_lines(files, VERDICTS_FILE, VerdictRecord)


def read_findings(files: RunFiles) -> Iterator[VerdictRecord]:
    """Read the verdicts, but for those that pass beyond dispute. Most do, and they are not worth parsing."""
    return _read_lines(files, VERDICTS_FILE, VerdictRecord, unless=(b'"passed":true', b'"review":false'))


def read_note_records(files: RunFiles) -> Iterator[NoteRecord]:
    return _read_lines(files, NOTES_FILE, NoteRecord)


def _read_lines(files: RunFiles, name: str, model: type[_Record], unless: tuple[bytes, ...] = ()) -> Iterator[_Record]:
    path = files.folder / name
    with files.open(name) as file:
        for number, line in enumerate(file, start=1):
            if line.strip() and not (unless and all(mark in line for mark in unless)):
                yield parsed(line, model, path, number)


def parsed(line: bytes, model: type[_Record], path: Path, number: int) -> _Record:
    try:
        return model.model_validate_json(line.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError:
        raise ClinjudgeError(f"{path}, line {number}: the line is damaged. {REBUILD}") from None


def _frame(found: Iterable[Row], keys: list[str]) -> "pd.DataFrame":
    import pandas as pd

    rows = list(found)
    return pd.DataFrame(rows, columns=None if rows else [*keys, "score", "interval", "judged", "total", "skipped"])
