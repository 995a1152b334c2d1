"""Coroutines are run here, side by side and from ordinary code."""

import asyncio
import concurrent.futures
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from typing import Any, Generic, TypeVar

S = TypeVar("S")
T = TypeVar("T")


async def together(coroutines: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Return the results in order. The first error cancels the rest and is raised as it is."""
    pending = list(coroutines)
    if len(pending) == 1:
        return [await pending[0]]
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(coroutine) for coroutine in pending]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]


async def in_turn(
    work: Callable[[S], Awaitable[T]],
    subjects: Sequence[S],
    at_once: int,
    advance: Callable[[], None] = lambda: None,
    *,
    staggered: bool = False,
) -> list[T]:
    """Return the results in order. Only so many are under way at once, which bounds the memory that they take.

    If `staggered`, one begins at each turn of the loop, so that a request that is ready never waits for many to begin.
    """
    waiting, results, beginning = iter(enumerate(subjects)), dict[int, T](), asyncio.Lock()

    async def worker() -> None:
        for position, subject in waiting:
            if staggered:
                async with beginning:
                    await asyncio.sleep(0)
            results[position] = await work(subject)
            advance()
            await asyncio.sleep(0)  # stored replies never wait, and Ctrl-C must still get its turn

    await together(worker() for _ in range(min(at_once, len(subjects))))
    return [results[position] for position in range(len(subjects))]


def run_blocking(coroutine: Coroutine[Any, Any, T]) -> T:
    """Do what `asyncio.run` does, even where a loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_in_thread(coroutine)
    return asyncio.run(coroutine)


def _run_in_thread(coroutine: Coroutine[Any, Any, T]) -> T:
    started: concurrent.futures.Future[asyncio.Task[T]] = concurrent.futures.Future()

    async def main() -> T:
        task = asyncio.create_task(coroutine)
        started.set_result(task)
        return await task

    with concurrent.futures.ThreadPoolExecutor(max_workers=1) as thread:
        result = thread.submit(asyncio.run, main())
        try:
            return result.result()
        except KeyboardInterrupt:
            task = started.result()
            task.get_loop().call_soon_threadsafe(task.cancel)
            raise


class InFlight(Generic[T]):
    """Callers that want the same thing at the same time share one task."""

    def __init__(self) -> None:
        self._tasks: dict[object, asyncio.Task[T]] = {}

    async def shared(self, key: object, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(work())
            self._tasks[key].add_done_callback(lambda _: self._tasks.pop(key))
        return await self._tasks[key]
