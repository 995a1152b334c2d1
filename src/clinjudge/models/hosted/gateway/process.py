"""Start the process that holds litellm, and call the functions of `litellm_calls` in it."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from itertools import count
from typing import Any

from clinjudge.core.errors import ResumableError

_LOST = "The process that calls the model has ended. Check this machine's memory, and run the same command again."
_starting = threading.Lock()
_running: dict[int, "_Process"] = {}
"""The key is the id of the parent process, since a forked child must start its own."""


def call(function: str, *arguments: object) -> Future[Any]:
    """Call a function of `litellm_calls` in the process. Cancelling the future cancels the call."""
    return started().call(function, arguments)


def started() -> "_Process":
    """Start the process unless it runs. It takes seconds to import litellm, and this does not wait for that."""
    with _starting:
        if (process := _running.get(os.getpid())) is None or process.has_ended:
            process = _running[os.getpid()] = _Process()
    return process


class _Process:
    def __init__(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "clinjudge.models.hosted.gateway.worker"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # litellm's own messages can quote prompts and replies
            start_new_session=True,  # Ctrl-C is for the command, which then cancels its calls
        )
        self.has_ended = False
        self._numbers, self._waiting, self._sending = count(), dict[int, Future[Any]](), threading.Lock()
        threading.Thread(target=self._receive, daemon=True).start()
        atexit.register(self._stop, os.getpid())

    def call(self, function: str, arguments: tuple[object, ...]) -> Future[Any]:
        number, future = next(self._numbers), Future[Any]()
        self._waiting[number] = future
        future.add_done_callback(lambda _: self._send(number, None) if future.cancelled() else None)
        self._send(number, (function, arguments, dict(os.environ)))
        if self.has_ended:
            self._settle(number, ResumableError(_LOST))
        return future

    def _send(self, number: int, call: object) -> None:
        assert self._child.stdin
        with self._sending, suppress(OSError, ValueError):  # `_receive` learns that it has ended
            self._child.stdin.write(pickle.dumps((number, call)))
            self._child.stdin.flush()

    def _receive(self) -> None:
        assert self._child.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._settle(*pickle.load(self._child.stdout))
        self.has_ended = True
        for number in list(self._waiting):
            self._settle(number, ResumableError(_LOST))

    def _settle(self, number: int, outcome: object) -> None:
        with suppress(KeyError, InvalidStateError):  # it was cancelled
            future = self._waiting.pop(number)
            future.set_exception(outcome) if isinstance(outcome, Exception) else future.set_result(outcome)

    def _stop(self, parent: int) -> None:
        if os.getpid() == parent:
            self._child.kill()
            self._child.wait()
