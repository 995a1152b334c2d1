"""This process holds litellm. Calls come on its input, results go to its output, and it ends with its parent."""

import asyncio
import gc
import inspect
import os
import pickle
import re
import signal
import threading
from collections.abc import Collection, Iterator, Mapping, MutableMapping
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from typing import IO, Any

from clinjudge.core.errors import ClinjudgeError

_OF_LITELLM = re.compile(r"(?!LITELLM_OFFLINE_MODE$).*LITELLM|EXPERIMENTAL_|SSL_VERIFY$")
# Many of litellm's routes fall back on OpenAI's variables, and some on other providers' keys.
_PRIVATE = re.compile(r"OPENAI_|.*(?:API_?KEY|API_TOKEN|AUTH_TOKEN|AD_TOKEN)$")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_OWN_PREFIXES = {
    **dict.fromkeys(("openai", "text-completion-openai", "aiohttp_openai"), "OPENAI_(?!LIKE_)"),
    "openai_like": "OPENAI_LIKE_",
    "litellm_proxy": "LITELLM_PROXY_API_",
    "azure": "AZURE_(?!AI_)",
}
_SHARED = os.environ
_OWN = ContextVar[Mapping[str, str]]("own variables", default={})  # noqa: B039


def shared_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """Return what every request may see: no provider's key, and none of litellm's switches."""
    shared = {n: v for n, v in environment.items() if not (_OF_LITELLM.match(n) or _PRIVATE.match(n))}
    has_proxy = any(name.lower().endswith("_proxy") for name in shared)
    # Otherwise litellm fetches a price list and tokenizers, and loads any .env file that it finds.
    switches = {"LITELLM_OFFLINE_MODE": shared.get("LITELLM_OFFLINE_MODE", "true"), "LITELLM_MODE": "PRODUCTION"}
    return shared | switches | (no_proxy_variables(shared, *_THIS_MACHINE) if has_proxy else {})


def own_variables(environment: Mapping[str, str], provider: str, providers: Collection[str]) -> dict[str, str]:
    """Return the keys that are this provider's, or that are named after none, as GOOGLE_API_KEY is."""
    own = re.compile(_OWN_PREFIXES.get(provider) or f"{_family(provider)}_")
    claimed = {_family(other) for other in providers}
    return {
        name: value
        for name, value in environment.items()
        if (_PRIVATE.match(name) or _OF_LITELLM.match(name))
        and value.strip()  # litellm would take a blank key for a real one
        and (own.match(name) or not (_OF_LITELLM.match(name) or name.partition("_")[0] in claimed))
    }


def no_proxy_variables(environment: Mapping[str, str], *hosts: str) -> dict[str, str]:
    earlier = environment.get("no_proxy") or environment.get("NO_PROXY")
    return dict.fromkeys(
        ("no_proxy", "NO_PROXY"), earlier if earlier == "*" else ",".join(filter(None, (earlier, *hosts)))
    )


@cache
def _family(provider: str) -> str:
    return re.split("[_-]", provider.removeprefix("text-completion-").upper())[0]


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
    # A service manager signals every process, and the parent needs this one to finish its requests.
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, signal.SIG_IGN)
    calls, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a library prints or reads must not mix with the calls.
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    loop = asyncio.new_event_loop()
    threading.Thread(target=_read_calls, args=(calls, loop, _Worker(results))).start()
    loop.run_forever()


if __name__ == "__main__":
    main()
