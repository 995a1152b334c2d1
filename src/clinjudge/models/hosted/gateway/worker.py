"""This process holds litellm. Calls come on its input, results go to its output, and it ends with its parent."""

import asyncio
import gc
import inspect
import os
import pickle
import signal
import threading
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import suppress
from contextvars import ContextVar
from typing import IO, Any

from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.hosted.gateway.environment import no_proxy_variables, own_variables, shared_variables

_SHARED = os.environ
_OWN = ContextVar[Mapping[str, str]]("own variables", default={})  # noqa: B039


class _Environment(MutableMapping[str, str]):
    """Stands for `os.environ`, so that requests to two providers at once each see their own key alone."""

    def __getitem__(self, name: str) -> str:
        return _OWN.get()[name] if name in _OWN.get() else _SHARED[name]

    def __setitem__(self, name: str, value: str) -> None:
        _SHARED[name] = value

    def __delitem__(self, name: str) -> None:
        del _SHARED[name]

    def __iter__(self) -> Iterator[str]:
        return iter({*_SHARED, *_OWN.get()})

    def __len__(self) -> int:
        return len({*_SHARED, *_OWN.get()})

    def copy(self) -> dict[str, str]:
        return dict(self)


class _Worker:
    def __init__(self, results: IO[bytes]) -> None:
        self._results, self._tasks = results, dict[int, asyncio.Task[Any]]()
        self._shared = dict(_SHARED)
        self._given: Mapping[str, str] = {}
        self._sync_environment(dict(_SHARED))
        os.environ = _Environment()  # type: ignore[assignment]  # noqa: B003
        from clinjudge.models.hosted.gateway import litellm_calls

        self._calls = litellm_calls
        gc.freeze()  # the collector would walk litellm's many objects over and over

    def take(self, number: int, call: tuple[str, tuple[Any, ...], dict[str, str]] | None) -> None:
        if call is not None:
            self._tasks[number] = task = asyncio.create_task(self._call(*call))
            task.add_done_callback(lambda _: self._answer(number))
        elif number in self._tasks:
            self._tasks[number].cancel()

    async def _call(self, name: str, arguments: tuple[Any, ...], environment: dict[str, str]) -> Any:
        self._sync_environment(environment)
        function = getattr(self._calls, name)
        if not inspect.iscoroutinefunction(function):
            return function(*arguments)
        provider, direct_host, *rest = arguments
        direct = no_proxy_variables(self._shared, direct_host) if direct_host else {}
        _OWN.set(own_variables(environment, provider, self._calls.PROVIDERS) | direct)
        return await function(provider, *rest)

    def _answer(self, number: int) -> None:
        task = self._tasks.pop(number)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, ClinjudgeError):
            error = RuntimeError(f"{type(error).__name__}: {error}")  # its own class would load litellm in the parent
        self._results.write(pickle.dumps((number, None if task.cancelled() else error or task.result())))
        self._results.flush()

    def _sync_environment(self, environment: Mapping[str, str]) -> None:
        """Follow the parent's environment, which can change from one run to the next."""
        if environment != self._given:
            shared = shared_variables(environment)
            for name in self._shared.keys() - shared.keys():
                _SHARED.pop(name, None)
            _SHARED.update(shared)
            self._given, self._shared = environment, shared


def _read_calls(calls: IO[bytes], loop: asyncio.AbstractEventLoop, worker: _Worker) -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            loop.call_soon_threadsafe(worker.take, *pickle.load(calls))
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    calls, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a library prints or reads must not mix with the calls.
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    loop = asyncio.new_event_loop()
    threading.Thread(target=_read_calls, args=(calls, loop, _Worker(results))).start()
    loop.run_forever()


if __name__ == "__main__":
    main()
