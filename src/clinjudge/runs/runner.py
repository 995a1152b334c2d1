"""Every command that may call a model is a job, and runs through here."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, get_args

from filelock import FileLock, Timeout

from clinjudge.core.case import Notice
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.core.signature import judge_differences
from clinjudge.core.summary import FORMAT, Gap, Kind, Stored
from clinjudge.files.decoding import read_text
from clinjudge.files.writing import PRIVATE_FILE, make_private_folder
from clinjudge.models.batch.results import Imported
from clinjudge.models.calls import AnotherRound, Calls, Rounds
from clinjudge.models.forecast import Estimate
from clinjudge.models.options import ModelOptions
from clinjudge.report.console import progress_bar
from clinjudge.report.options import TextOptions
from clinjudge.results.earlier import Finished, replace_results
from clinjudge.results.files import ITEMS_FILE, NOTES_FILE, SUMMARY_FILE, VERDICTS_FILE
from clinjudge.runs.calls import next_step, open_calls, open_dry_calls, outcome_fields
from clinjudge.runs.options import JobOptions

R = TypeVar("R")
T = TypeVar("T")
_LONGEST_NAME_BYTES = 100
_FIX = "Give --out DIR to keep them, or --overwrite to replace them."


class Job(ABC, Generic[R]):
    """A job reads and checks its input when it is made, before any model is called.

    `run` is its one pipeline, for a live run, a round of batches and a dry run alike.
    """

    kind: str
    """summary.json names the command with this, so that one command does not replace another's results."""
    record: type[Stored]
    record_file = SUMMARY_FILE
    unit = "note"

    def __init__(self, options: JobOptions, folder: Path, size: int, warnings: Iterable[Notice] = ()) -> None:
        self.folder, self.size, self.overwrite, self.shows_progress = folder, size, options.overwrite, options.progress
        self.models = options if isinstance(options, ModelOptions) else ModelOptions()
        self.warnings = list(warnings)
        for warning in self.warnings:
            log.warning("%s", warning.words(with_ids=not (isinstance(options, TextOptions) and options.no_text)))

    @abstractmethod
    def run(self, session: "Session") -> R:
        """Build the models, pass `session.guard`, ask, call `session.finish`, and write."""

    def check_replaceable(self, now: Mapping[str, Any]) -> None:
        """Refuse to replace another command's results, or finished ones of another judge, setup or rubric.

        `now` has fields of the record that is to be written.
        """
        path = self.folder / self.record_file
        earlier = _read(path, self.kind, self.record) if path.exists() else {}
        if earlier.get("status") != "stopped" and (other := _difference(earlier, now)):
            raise ClinjudgeError(f"{self.folder} holds finished results of another {other}. {_FIX}")


@dataclass
class Session:
    """A session is one pass of a job, with its folder locked and its stored replies open."""

    job: Job[Any]
    calls: Calls
    imports: list[Imported]
    done: int = 0
    """So many steps of the latest piece of work are done."""

    @property
    def is_dry(self) -> bool:
        return self.calls.forecast is not None

    def guard(self, **now: object) -> None:
        """Refuse, before anything is paid for, if results that were made otherwise would be replaced."""
        if not (self.is_dry or self.job.overwrite):
            self.job.check_replaceable(json.loads(json.dumps(now)))

    @contextmanager
    def progress(self, label: str, total: int) -> Iterator[Callable[[], None]]:
        def advance() -> None:
            self.done += 1
            advance_bar()

        self.done = 0
        shown = self.job.shows_progress and bool(total) and not self.is_dry
        with progress_bar(label, total, shown=shown) as advance_bar:
            yield advance

    def end_dry_run(self) -> None:
        """End a dry run here, since every request is counted."""
        if self.is_dry:
            raise _DryRunEnded

    def finish(self, gaps: Sequence[Gap]) -> dict[str, Any]:
        """Write or submit any batch, and return an `Outcome`'s fields. If a batch is answered, the job starts again."""
        self.end_dry_run()
        fields = outcome_fields(self.calls, gaps, next_step(self.calls, self.job.models, self.imports, gaps))
        return fields | {"warnings": [*(own.words(with_ids=False) for own in self.job.warnings), *self.calls.warnings]}

    def write(self, record: Stored, others: Mapping[str, Iterable[str]], finished: Mapping[str, Finished]) -> None:
        """Write the record and the other files. `finished` reads the results that only `--overwrite` may lose."""
        stored = [record.model_dump_json(indent=2, exclude_unset=True), "\n"]
        files = {**others, self.job.record_file: stored}
        replace_results(self.job.folder, files, {} if self.job.overwrite else finished)


class _DryRunEnded(Exception):
    """Every request is counted, so the job goes no further."""


def run_job(job: Job[R], read: Callable[[R], T], watch: Callable[[Session], None] = lambda _: None) -> T:
    """Run the job to its end. `read` gets its result while the folder is locked, so that it is surely this run's.

    `watch` gets each session as it begins, to follow its progress.
    """
    rounds = Rounds()
    with locked(job.folder):
        while True:
            with suppress(AnotherRound), open_calls(job.models, job.folder, rounds) as (calls, imports):
                watch(session := Session(job, calls, imports))
                return read(job.run(session))


def dry_run(job: Job[Any], *, show_prompts: bool) -> Estimate:
    """Count what the job would send and cost. Nothing is sent or written."""
    with open_dry_calls(job.models, job.folder, show_prompts=show_prompts) as calls:
        with suppress(_DryRunEnded):
            job.run(Session(job, calls, []))
        assert calls.forecast
        return calls.forecast.estimate(job.size, job.unit, stored_replies=calls.usage().requests)


def default_folder(*names: str) -> Path:
    slugs = (re.sub(r"[^\w.+-]+", "-", name).strip("-.") for name in names if name)
    return Path("runs", "-".join(slug.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore") for slug in slugs))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    make_private_folder(folder)
    try:
        lock = FileLock(folder / ".lock", timeout=0, mode=PRIVATE_FILE).acquire()
    except Timeout:
        raise ClinjudgeError(f"{folder} is in use by another run. Wait for it to end, or give --out DIR.") from None
    except OSError as error:
        raise ClinjudgeError(f"{folder} cannot be written ({error.strerror}). Give --out DIR.") from None
    with lock:
        yield


def _difference(earlier: Mapping[str, Any], now: Mapping[str, Any]) -> str | None:
    if changed := earlier.get("judge_identity") and judge_differences(earlier["judge_identity"], now["judge_identity"]):
        return f"judge ({earlier['judge']}; what differs: {changed})"
    if changed := earlier.get("setup") and judge_differences(earlier["setup"], now["setup"]):
        return f"setup (what differs: {changed})"
    if names := [name for name, own in earlier.get("rubrics", {}).items() if now["rubrics"].get(name) != own]:
        return f"{'measure' if names[0] in earlier.get('measures', ()) else 'rubric'} ({', '.join(names)})"
    return None


def _read(path: Path, kind: str, record: type[Stored]) -> dict[str, Any]:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        if (stored := json.loads(read_text(path)))["format"] <= FORMAT:
            if (other := stored.get("kind", "notes")) != kind:
                held = f"the scores of {other}" if other in get_args(Kind) else "another command's results"
                raise ClinjudgeError(f"{path.parent} holds {held}. {_FIX}")
            record.model_validate(stored)
            return dict(stored)
    raise ClinjudgeError(f"{path.parent} holds results that this version cannot read. {_FIX}")


def check_inputs_stay(folder: Path, inputs: Iterable[Path]) -> None:
    """A run's own notes.jsonl may be scored again in its place. A user's file of that name may not."""
    written = {(folder / name).resolve() for name in (NOTES_FILE, VERDICTS_FILE, ITEMS_FILE)}
    if not (folder / SUMMARY_FILE).exists() and (own := next((p for p in inputs if p.resolve() in written), None)):
        raise ClinjudgeError(f"--out: {own} is an input, and the results would replace it. Name another folder.")
