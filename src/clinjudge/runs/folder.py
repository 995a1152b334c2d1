"""Writes a run folder: one process at a time, and each file whole or not at all."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar, get_args

from filelock import FileLock, Timeout

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.records import NoteRecord, VerdictRecord
from clinjudge.core.signature import judge_differences
from clinjudge.core.summary import FORMAT, Kind, Stored, Summary
from clinjudge.files.decoding import read_text
from clinjudge.files.writing import PRIVATE_FILE, close_quietly, make_private_folder, write_failure
from clinjudge.results.earlier import Finished, finished_lines, replace_results
from clinjudge.results.files import ITEMS_FILE, NOTES_FILE, REPORT_FILE, SUMMARY_FILE, VERDICTS_FILE
from clinjudge.results.index import JudgedNote

_Summary = TypeVar("_Summary", bound=Stored)
_LOCK_FILE = ".lock"
_FIX = "Give --out DIR to keep them, or --overwrite to replace them."


class RunFolder:
    """Notes finish in any order. Their lines wait on disk, so that memory does not grow with the run."""

    def __init__(self, path: Path, spool: IO[bytes], overwrite: bool) -> None:
        self.path, self._overwrite = path, overwrite
        self._spool = spool
        self._places: dict[int, tuple[int, int, int]] = {}

    def check_replaceable(
        self,
        judge_identity: Mapping[str, Any],
        rubrics: Mapping[str, str],
        kind: Kind = "notes",
        setup: Mapping[str, Any] | None = None,
    ) -> None:
        if (earlier := self.earlier(kind, Summary)) is None or earlier.status == "stopped":
            return
        require_same_judge(self.path, earlier.judge, earlier.judge_identity, judge_identity)
        if earlier.setup:
            self.require_same_setup(earlier.setup, setup or {})
        if other := [name for name, content in earlier.rubrics.items() if rubrics.get(name) != content]:
            raise ClinjudgeError(f"{self.path} holds finished results of another rubric ({', '.join(other)}). {_FIX}")

    def earlier(self, kind: str, model: type[_Summary]) -> _Summary | None:
        """The summary that is there. One of another kind is an error, since it would be replaced."""
        if not (self.path / SUMMARY_FILE).exists():
            return None
        try:
            stored = json.loads(read_text(self.path / SUMMARY_FILE))
            if stored["format"] <= FORMAT and (other := stored.get("kind", "notes")) != kind:
                held = f"the scores of {other}" if other in get_args(Kind) else "another command's results"
                raise ClinjudgeError(f"{self.path} holds {held}. {_FIX}")
            if stored["format"] <= FORMAT:
                return model.model_validate(stored)
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        raise ClinjudgeError(f"{self.path} holds results that this version cannot read. {_FIX}")

    def require_same_setup(self, earlier: Mapping[str, Any], now: Mapping[str, Any]) -> None:
        if changed := judge_differences(earlier, json.loads(json.dumps(now))):
            raise ClinjudgeError(
                f"{self.path} holds finished results of another setup (what differs: {changed}). {_FIX}"
            )

    def add(self, position: int, judged: JudgedNote) -> None:
        note_line, verdict_lines = json_line(judged.note).encode(), "".join(map(json_line, judged.verdicts)).encode()
        try:
            self._places[position] = (self._spool.seek(0, 2), len(note_line), len(verdict_lines))
            self._spool.write(note_line + verdict_lines)
            self._spool.flush()
        except OSError as error:
            raise write_failure(self.path, error.strerror) from None

    def load(self, position: int) -> JudgedNote:
        start, *sizes = self._places[position]
        note, *verdicts = self._read(start, sum(sizes)).splitlines()
        return JudgedNote(NoteRecord.model_validate_json(note), list(map(VerdictRecord.model_validate_json, verdicts)))

    def finish(self, summary_json: str, report: Iterator[str], others: Mapping[str, Iterator[str]]) -> None:
        contents = {
            VERDICTS_FILE: self._verdict_blocks(),
            NOTES_FILE: self._note_lines(),
            **others,
            REPORT_FILE: report,
        }
        finished = {VERDICTS_FILE: finished_lines(_verdict), NOTES_FILE: finished_lines(_judged_texts)}
        self.write({**contents, SUMMARY_FILE: [summary_json]}, finished)

    def write(self, contents: Mapping[str, Iterable[str]], finished: Mapping[str, Finished]) -> None:
        """Every command's results are written here. `finished` reads what only `--overwrite` may lose."""
        replace_results(self.path, contents, {} if self._overwrite else finished)

    def _note_lines(self) -> Iterator[str]:
        return (self._read(start, size) for _, (start, size, _) in sorted(self._places.items()))

    def _verdict_blocks(self) -> Iterator[str]:
        return (self._read(start + skip, size) for _, (start, skip, size) in sorted(self._places.items()))

    def _read(self, start: int, size: int) -> str:
        self._spool.seek(start)
        return self._spool.read(size).decode()


@contextmanager
def open_run_folder(path: Path, *, overwrite: bool = False) -> Iterator[RunFolder]:
    make_private_folder(path)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path / _LOCK_FILE, timeout=0, mode=PRIVATE_FILE))
            spool = tempfile.TemporaryFile(dir=path)  # noqa: SIM115
        except Timeout:
            raise ClinjudgeError(f"{path} is in use by another run. Wait for it to end, or give --out DIR.") from None
        except OSError as error:
            raise ClinjudgeError(f"{path} cannot be written ({error.strerror}). Give --out DIR.") from None
        stack.callback(close_quietly, spool)
        yield RunFolder(path, spool, overwrite)


def check_inputs_stay(folder: Path, inputs: Iterable[Path]) -> None:
    """A run's own notes.jsonl may be scored again in its place. A user's file of that name may not."""
    written = {(folder / name).resolve() for name in (NOTES_FILE, VERDICTS_FILE, ITEMS_FILE)}
    if not (folder / SUMMARY_FILE).exists() and (own := next((p for p in inputs if p.resolve() in written), None)):
        raise ClinjudgeError(f"--out: {own} is an input, and the results would replace it. Name another folder.")


def require_same_judge(path: Path, name: str, earlier: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    if changed := judge_differences(earlier, json.loads(json.dumps(now))):
        raise ClinjudgeError(
            f"{path} holds finished results of another judge ({name}; what differs: {changed}). {_FIX}"
        )


def json_line(record: Stored) -> str:
    line = record.model_dump_json(exclude_unset=True)
    if not line.isascii():
        # Python's `splitlines`, among other readers, would end the line at these.
        for character in "\x85\u2028\u2029":
            line = line.replace(character, f"\\u{ord(character):04x}")
    return line + "\n"


def _verdict(line: Mapping[str, Any]) -> object:
    return line["verdict"] is not None and (line["item_id"], line["verdict"], line["fault"], line["judge"])


def _judged_texts(line: Mapping[str, Any]) -> object:
    """An item's id does not change with the transcript, and its verdict means nothing without that."""
    texts = [line[name] for name in ("id", "system", "note", "transcript", "reference", "context", "columns")]
    return any(score["judged"] for score in line["scores"].values()) and texts
