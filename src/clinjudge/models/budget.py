"""Limit spending, even with calls in flight: each sets aside the most that it could cost."""

import asyncio
import math


class Budget:
    def __init__(self, limit_usd: float) -> None:
        self.limit_usd = limit_usd
        self.spent_usd = 0.0
        """This counts direct calls alone."""
        self.in_batches_usd = 0.0
        self._held = 0.0
        self._least_refused = math.inf
        self._in_flight = 0
        self._overrun: float | None = None
        """This is the most that a reply has cost, as a multiple of its expected highest cost, and at least 1."""
        self._settled = asyncio.Event()
        self._queue = asyncio.Lock()

    async def reserve(self, highest: float) -> bool:
        """Set a cost aside, waiting while calls in flight may still leave room. Return False if there is none."""
        async with self._queue:
            # The first call goes alone, to learn whether the provider counts tokens as we do.
            while self._in_flight and (self._overrun is None or not self._fits(highest)):
                self._settled.clear()
                await self._settled.wait()
            if not self._admits(highest):
                return False
            self._held += highest
            self._in_flight += 1
            return True

    def settle(self, highest: float, cost: float | None) -> None:
        """Replace a reserved cost with the real one, which is None if it may have been billed and no reply tells."""
        self._held -= highest
        self._in_flight -= 1
        self.spent_usd += highest if cost is None else cost
        if cost and highest:
            self._overrun = max(self._overrun or 1, cost / highest)
        self._settled.set()

    def commit(self, highest: float) -> bool:
        """Count the cost of a request in a batch. Return False if there is no room."""
        if fits := self._admits(highest):
            self.in_batches_usd += highest
        return fits

    def why_not(self, unit: str) -> str:
        """Say why the next request or batch is not sent, and what helps."""
        limit = f"--max-cost {self.limit_usd:g}"
        if self._least_refused > self.limit_usd:
            least = math.ceil(self._least_refused * 100) / 100
            return f"one request could cost ${least:.2f}, which is over {limit}. Raise that to go on."
        return f"the next {unit} could cost more than is left of {limit}. Run the same command to go on."

    def _admits(self, highest: float) -> bool:
        if not (fits := self._fits(highest)):
            self._least_refused = min(self._least_refused, highest)
        return fits

    def _fits(self, highest: float) -> bool:
        return self.spent_usd + self.in_batches_usd + (self._held + highest) * (self._overrun or 1) <= self.limit_usd
