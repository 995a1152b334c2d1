"""A site is what all requests share: the settings, and the work that is under way."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from clinjudge.app.authoring.rubrics import RubricStore
from clinjudge.app.runs import shown_runs
from clinjudge.app.scoring.scorer import Scorer
from clinjudge.app.settings import AppSettings
from clinjudge.app.tasks import Task, Work
from clinjudge.core.errors import ClinjudgeError

T = TypeVar("T")
_TASKS_AT_ONCE = 4
_TASKS_KEPT = 200


class Site:
    def __init__(self, settings: AppSettings) -> None:
        self.settings, self.rubrics = settings, RubricStore(settings.rubrics)
        self._turns = threading.Semaphore(_TASKS_AT_ONCE)
        self._tasks: dict[tuple[str, str], Task[Any]] = {}
        self.scorer = Scorer(settings.judges, self._turns)

    def resume_runs(self) -> None:
        for run in shown_runs(self.settings).values() if not self.settings.for_raters else ():
            with suppress(ClinjudgeError):  # the list of runs shows what is wrong with one
                if run.setup and run.setup.choices.running:
                    self.scorer.resume(run.setup)

    def task(self, person: str, name: str) -> Task[Any] | None:
        return self._tasks.get((person.casefold(), name))

    def start(self, person: str, name: str, function: Callable[[Work], T], most_seconds: float = float("inf")) -> None:
        """Each person has one task at a time, so that nobody takes all the turns."""
        self.cancel(person)
        self._tasks.pop(key := (person.casefold(), name), None)
        self._tasks[key] = Task(function, self._turns, most_seconds=most_seconds)
        for oldest in list(self._tasks)[:-_TASKS_KEPT]:
            self._tasks.pop(oldest, None)

    def cancel(self, person: str) -> None:
        for (owner, _), task in list(self._tasks.items()):
            if owner == person.casefold():
                task.cancel()
