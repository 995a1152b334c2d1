"""Setups are estimated and run here, in the background."""

import json
import shutil
import threading
from functools import lru_cache, partial
from pathlib import Path

from clinjudge.app.judges import Judges
from clinjudge.app.messages import ASK_A_COLLEAGUE
from clinjudge.app.scoring.setups import Choices, Preview, Setup
from clinjudge.app.tasks import Task, Work
from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.forecast import Estimate
from clinjudge.notes.options import ScoreOptions
from clinjudge.notes.score.command import ScoreJob
from clinjudge.results.ratings import RatingStore
from clinjudge.results.run import read_summary
from clinjudge.runs.runner import dry_run, run_job

_RUNS_AT_ONCE = 2
"""The embedded judge takes over 2 GB in each."""
_OTHER_JUDGE = "The app was started again, and this judge is not the same as before. Check the choices, and start anew."


class Scorer:
    def __init__(self, judges: Judges, short_turns: threading.Semaphore) -> None:
        self._judges, self._short_turns, self._turns = judges, short_turns, threading.Semaphore(_RUNS_AT_ONCE)
        self._estimates: dict[Path, tuple[str, Task[Estimate]]] = {}
        self._runs: dict[Path, Task[None]] = {}
        self._starting = threading.Lock()

    def run_of(self, setup: Setup) -> Task[None] | None:
        return self._runs.get(setup.folder)

    def is_running(self, setup: Setup) -> bool:
        return bool((task := self.run_of(setup)) and task.is_active)

    def plan(self, setup: Setup) -> str:
        """Return a hash of all that a person agrees to by starting the run."""
        return f"{setup.choices.digest} {self._judges.address(setup.choices.judge)}"

    def estimate_of(self, setup: Setup) -> Task[Estimate] | None:
        plan, task = self._estimates.get(setup.folder, (None, None))
        return task if task and setup.choices.judge in self._judges.names and plan == self.plan(setup) else None

    def estimate(self, setup: Setup) -> None:
        options = setup.options(self._judges, preview_of(setup))
        self.forget_estimate(setup)
        self._estimates[setup.folder] = self.plan(setup), Task(partial(_estimate, options), self._short_turns)

    def forget_estimate(self, setup: Setup) -> None:
        if earlier := self._estimates.pop(setup.folder, None):
            earlier[1].cancel()

    def start(self, setup: Setup, plan: str) -> None:
        """Start the run, unless the choices have changed since the person saw this plan."""
        with self._starting:
            if self.is_running(setup):
                return
            if plan != self.plan(setup):
                raise ClinjudgeError("The choices have changed. Check the cost again before you start.")
            options, choices = setup.options(self._judges, preview_of(setup)), setup.choices
            choices.running, choices.was_started, choices.problem = plan, True, None
            setup.store()
            self._runs[setup.folder] = Task(partial(_score, options), self._turns, on_end=partial(_ended, setup))

    def resume(self, setup: Setup) -> None:
        """Go on with a run that a restart cut short. Its text goes to no other judge than the one that was chosen."""
        try:
            if setup.choices.running != (plan := self.plan(setup)):
                raise ClinjudgeError(_OTHER_JUDGE)
            self.start(setup, plan)
        except ClinjudgeError as error:
            setup.choices.running, setup.choices.problem = None, setup.shown(str(error))
            setup.store()

    def cancel(self, setup: Setup) -> None:
        self.forget_estimate(setup)
        if task := self.run_of(setup):
            task.cancel()

    def discard(self, setup: Setup, person: str) -> None:
        """Delete a run's folder, unless it holds anyone's answers or checklists."""
        if person.casefold() != setup.choices.by.casefold():
            raise ClinjudgeError(f"Only {setup.choices.by}, who uploaded these notes, can delete them here.")
        store = RatingStore(setup.folder)
        if store.history() or store.marks() or (setup.folder / "checklists").exists():
            raise ClinjudgeError(f"People have worked on these notes, so they are not deleted here. {ASK_A_COLLEAGUE}")
        self.cancel(setup)
        shutil.rmtree(setup.folder)


def preview_of(setup: Setup) -> Preview:
    """Notes are read again only when a choice changes that bears on them."""
    reading = setup.choices.model_dump_json(include={"tables", "columns", "documents"})
    return _preview(setup.folder, reading)


@lru_cache(maxsize=1)
def _preview(folder: Path, choices: str) -> Preview:
    return Setup(folder, Choices(title="", by="", judge="", **json.loads(choices))).preview()


def _estimate(options: ScoreOptions, work: Work) -> Estimate:
    return dry_run(ScoreJob(options), show_prompts=False)


def _score(options: ScoreOptions, work: Work) -> None:
    if stopped := run_job(ScoreJob(options), read_summary, work.watch).stopped:
        raise ClinjudgeError(f"The judge stopped: {stopped}")


def _ended(setup: Setup, task: Task[None]) -> None:
    setup.choices.running, setup.choices.problem = None, task.error and setup.shown(task.error)
    setup.store()
