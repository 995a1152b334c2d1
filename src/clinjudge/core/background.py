"""Single checks all run on one event loop in the background, so that they can share batches and rate limits."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from clinjudge.core.errors import ClinjudgeError

T = TypeVar("T")
_THREAD = "clinjudge-checks"


def once_per_process(make: Callable[[], T]) -> Callable[[], T]:
    """Make a value on first use, and again in a forked child, which has none of its parent's threads."""
    made: dict[int, T] = {}
    locks: dict[int, threading.Lock] = {}

    def get() -> T:
        with locks.setdefault(process := os.getpid(), threading.Lock()):
            if process not in made:
                made[process] = make()
            return made[process]

    return get


@once_per_process
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=_run_for_ever, args=[loop], name=_THREAD, daemon=True).start()
    return loop


def _run_for_ever(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        # A user's judge may call `sys.exit`. Its own caller is told, and the other checks must go on.
        with suppress(SystemExit, KeyboardInterrupt):
            loop.run_forever()


async def in_background(coroutine: Coroutine[Any, Any, T]) -> T:
    """Await work on the background loop from any other. Cancelling this cancels the work."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(coroutine, _loop()))


def wait_for_background(coroutine: Coroutine[Any, Any, T]) -> T:
    """Wait for work on the background loop. Ctrl-C cancels the work."""
    if threading.current_thread().name == _THREAD:
        coroutine.close()
        raise ClinjudgeError("A judge or a measure cannot call 'check', which would wait for itself.")
    future = asyncio.run_coroutine_threadsafe(coroutine, _loop())
    try:
        return future.result()
    finally:
        future.cancel()
