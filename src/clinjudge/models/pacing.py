"""Decide when a request may go: within the user's limits, and more slowly while the provider pushes back."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from clinjudge.models.requests import Cause, Failure, Pending, Reply

WINDOW_SECONDS = 60.0
LONGEST_PAUSE_SECONDS = 300
"""A longer one stops the run or check that was asked for it, and holds up no later check."""
_BACK_OFF = 0.7
_RECOVERY_PER_REPLY = 0.25


@dataclass(slots=True)
class Ticket:
    sent_at: float
    tokens: int


class Pacer:
    def __init__(self, concurrency: int, rpm: float | None, tpm: int | None) -> None:
        self.concurrency = concurrency
        self.has_had_a_reply = False
        self._allowed = float(concurrency)
        self._rpm, self._tpm = rpm, tpm
        self._in_flight = 0
        self._not_before = 0.0
        self._slowed_at = 0.0
        self._window: deque[Ticket] = deque()
        self._changed = asyncio.Event()
        self._queue = asyncio.Lock()

    async def admit(self, tokens: int) -> Ticket:
        """Wait until a request may go, in the order of arrival. Each ticket must be given back to `release`."""
        async with self._queue:
            while (delay := self._delay(tokens)) > 0:
                self._changed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(delay):
                        await self._changed.wait()
            ticket = Ticket(time.monotonic(), tokens)
            self._in_flight += 1
            if self._rpm:
                # Evenly spaced, since providers also enforce a minute's limit second by second.
                self._not_before = ticket.sent_at + WINDOW_SECONDS / self._rpm
            if self._tpm:
                self._window.append(ticket)
            return ticket

    def release(self, ticket: Ticket, outcome: object) -> None:
        self._in_flight -= 1
        if isinstance(outcome, Reply):
            self.has_had_a_reply = True
            self._allowed = min(self._allowed + _RECOVERY_PER_REPLY, self.concurrency)
            ticket.tokens = outcome.prompt_tokens + outcome.completion_tokens
        elif isinstance(outcome, Pending):
            ticket.tokens = 0  # it was not sent
        elif isinstance(outcome, Failure) and outcome.cause is Cause.RATE_LIMIT:
            now = time.monotonic()
            if (pause := outcome.retry_after or 0) <= LONGEST_PAUSE_SECONDS:
                self._not_before = max(self._not_before, now + pause)
            # Requests that were already on their way tell nothing new.
            if ticket.sent_at >= self._slowed_at:
                self._allowed, self._slowed_at = max(1.0, min(self._allowed, self._in_flight + 1) * _BACK_OFF), now
        self._changed.set()

    def _delay(self, tokens: int) -> float:
        now = time.monotonic()
        if self._in_flight >= int(self._allowed):
            return WINDOW_SECONDS
        while self._window and self._window[0].sent_at <= now - WINDOW_SECONDS:
            self._window.popleft()
        # A request larger than the whole limit goes alone.
        if self._tpm and self._window and sum(ticket.tokens for ticket in self._window) + tokens > self._tpm:
            return self._window[0].sent_at + WINDOW_SECONDS - now
        return self._not_before - now
