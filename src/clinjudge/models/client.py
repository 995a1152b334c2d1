"""The one path of every chat request: a stored reply if there is one, or else a call with bounded retries."""

import asyncio
import random
from dataclasses import asdict, replace

from clinjudge.errors import ClinjudgeError
from clinjudge.hashing import digest
from clinjudge.models.calls import Calls
from clinjudge.models.requests import Cause, ChatModel, Failure, Outcome, Pending, Reply, Request

_TRIES = {Cause.RATE_LIMIT: 10, Cause.SERVER: 8, Cause.CONNECTION: 6, Cause.TIMEOUT: 3}
FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 8
_FAILURES_THAT_STOP = 3


class Client:
    def __init__(self, name: str, model: ChatModel, calls: Calls, concurrency: int) -> None:
        self.name = name
        self.model = model
        self.concurrency = concurrency
        self._calls = calls
        self._slots = asyncio.Semaphore(concurrency)
        self._in_flight: dict[str, asyncio.Task[Outcome]] = {}
        self._failures_in_a_row = 0

    async def ask(self, request: Request) -> Outcome:
        key = digest(
            self.model.identity, request.prompt, request.max_tokens, request.sample, request.attempt, length=40
        )
        if (stored := self._calls.store.get(key)) is not None:
            if "failure" in stored:
                return Failure(Cause(stored["failure"]), stored["reason"])
            reply = Reply(**stored, replayed=not self._calls.is_new(key))
            self._calls.record(key, reply)
            return reply
        # Systems share requests, such as the one for a reference's facts.
        if key not in self._in_flight:
            self._in_flight[key] = asyncio.create_task(self._call(key, request))
            self._in_flight[key].add_done_callback(lambda _: self._in_flight.pop(key))
        return await self._in_flight[key]

    async def _call(self, key: str, request: Request) -> Outcome:
        tries = 0
        while True:
            async with self._slots:
                if self._calls.stopped:
                    return Pending("the run stopped early")
                outcome = await self.model.send(request)
            tries += 1
            if isinstance(outcome, Reply):
                return self._keep(key, outcome)
            if tries >= _TRIES.get(outcome.cause, 1):
                return self._give_up(key, outcome)
            backoff = min(FIRST_WAIT_SECONDS * 2 ** (tries - 1), _LONGEST_WAIT_SECONDS) * random.uniform(0.5, 1)
            await asyncio.sleep(max(backoff, outcome.retry_after or 0))

    def _keep(self, key: str, reply: Reply) -> Reply:
        self._calls.store.put({key: {name: value for name, value in asdict(reply).items() if name != "replayed"}})
        self._calls.record(key, reply)
        self._failures_in_a_row = 0
        return reply

    def _give_up(self, key: str, failure: Failure) -> Failure:
        if failure.cause is Cause.SETUP:
            raise ClinjudgeError(f"{self.name}: {failure.reason}.")
        if failure.cause is Cause.OVERFLOW:
            # It would happen again, so a rerun goes straight to the smaller requests.
            self._calls.store.put({key: {"failure": failure.cause, "reason": failure.reason}})
            return failure
        self._failures_in_a_row += 1
        if failure.cause in (Cause.QUOTA, Cause.CONNECTION) or self._failures_in_a_row >= _FAILURES_THAT_STOP:
            self._calls.stop(f"{self.name}: {failure.reason}")
        return replace(failure, retry_after=None)
