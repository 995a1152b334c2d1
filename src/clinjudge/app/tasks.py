"""Long work runs in a process of its own, so that it holds up no page, can be cancelled, and frees its memory."""

import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from clinjudge.app.messages import ASK_A_COLLEAGUE, collected_warnings, reworded
from clinjudge.app.storage import without_folder
from clinjudge.core.errors import ClinjudgeError, where_raised
from clinjudge.core.messages import log
from clinjudge.runs.runner import Session

T = TypeVar("T")
SLOW_SECONDS = 20
_BEAT_SECONDS = 0.25
_LOST = "The work ended without a result. The computer may have run out of memory. Try again."


@dataclass
class Work:
    """A task's function gets this, in the task's process."""

    folder: Path
    """This is for scratch files, and is gone afterwards."""
    session: Session | None = None

    def watch(self, session: Session) -> None:
        self.session = session


class Progress(NamedTuple):
    done: int = 0
    total: int = 0
    trouble: str | None = None
    """This says why a request is being tried again."""


class _Ending(NamedTuple):
    result: Any
    error: str | None
    warnings: list[str]


class Task(Generic[T]):
    def __init__(
        self,
        function: Callable[[Work], T],
        turns: threading.Semaphore,
        *,
        most_seconds: float = float("inf"),
        on_end: Callable[["Task[T]"], None] = lambda _: None,
    ) -> None:
        """`on_end` is not called if the app stops meanwhile."""
        self.result: T | None = None
        self.error: str | None = None
        self.warnings: list[str] = []
        self.progress, self.is_waiting, self.is_cancelled = Progress(), True, False
        self._most_seconds, self._on_end, self._moved = most_seconds, on_end, time.monotonic()
        self._thread = threading.Thread(target=self._run, args=(function, turns), daemon=True)
        self._thread.start()

    @property
    def is_active(self) -> bool:
        return self._thread.is_alive()

    @property
    def is_slow(self) -> bool:
        """Tell whether it has been long since a note was done."""
        return not self.is_waiting and time.monotonic() - self._moved > SLOW_SECONDS * (6 if self.progress.done else 1)

    @property
    def trouble(self) -> str | None:
        return self.progress.trouble and reworded(f"{self.progress.trouble.rstrip('.')}.")

    def cancel(self) -> None:
        self.is_cancelled |= self.is_active
        self._thread.join()

    def _run(self, function: Callable[[Work], T], turns: threading.Semaphore) -> None:
        while not turns.acquire(timeout=_BEAT_SECONDS):
            if self.is_cancelled:
                return self._on_end(self)
        try:
            self.is_waiting, self._moved = False, time.monotonic()
            with tempfile.TemporaryDirectory(prefix="clinjudge-") as folder:
                status = self._in_a_process(function, Path(folder))
            return None if status == -signal.SIGTERM else self._on_end(self)
        except OSError as error:
            self.error = f"The work could not be started ({error.strerror}). {ASK_A_COLLEAGUE}"
        except ClinjudgeError as error:
            self.error = reworded(str(error))
        finally:
            turns.release()

    def _in_a_process(self, function: Callable[[Work], T], folder: Path) -> int | None:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=_work, args=(function, Work(folder), theirs), daemon=True)
        with ours:
            with theirs:
                process.start()
            try:
                self._follow(ours)
            except (EOFError, OSError):
                self.error = _LOST
            finally:
                process.kill()
                process.join()
        return process.exitcode

    def _follow(self, messages: Connection) -> None:
        deadline = time.monotonic() + self._most_seconds
        while not self.is_cancelled:
            if time.monotonic() > deadline:
                cause = self.progress.trouble or f"It gave no answer within {self._most_seconds:g} seconds"
                return self._end(_Ending(None, f"{cause}. {ASK_A_COLLEAGUE}", []))
            if not messages.poll(_BEAT_SECONDS):
                continue
            if isinstance(message := messages.recv(), _Ending):
                return self._end(message)
            self._moved = time.monotonic() if message.done != self.progress.done else self._moved
            self.progress = message
        return None

    def _end(self, ending: _Ending) -> None:
        self.result, self.error = ending.result, ending.error and reworded(ending.error)
        self.warnings = list(dict.fromkeys(map(reworded, ending.warnings)))
        # The advice that was left out is for whoever has the terminal.
        if self.error and self.error != ending.error and ASK_A_COLLEAGUE in self.error:
            log.warning("%s", ending.error)


def _work(function: Callable[[Work], object], work: Work, messages: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    sending = threading.Lock()

    def send(message: Progress | _Ending) -> None:
        with sending:
            messages.send(message)

    def report() -> None:
        with suppress(OSError):
            while True:
                own = work.session
                send(Progress(own.done, own.job.size, own.calls.failing) if own else Progress())
                time.sleep(_BEAT_SECONDS)
        # The server is gone, so nobody could stop this from spending.
        shutil.rmtree(work.folder, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=report, daemon=True).start()
    result, error = None, None
    with collected_warnings() as warnings:
        try:
            result = function(work)
        except ClinjudgeError as refusal:
            error = without_folder(str(refusal), work.folder)
        except Exception as bug:  # its own message may quote patient text
            error = f"clinjudge failed unexpectedly ({where_raised(bug)})."
    send(_Ending(result, error, warnings))
