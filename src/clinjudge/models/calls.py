"""All the model calls of one run, or of one check, share their store, budget, warnings and totals."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Protocol

from clinjudge.core.messages import log
from clinjudge.core.summary import Spend, Usage
from clinjudge.models.cost import Budget, Prices
from clinjudge.models.forecast import Forecast
from clinjudge.models.ray.pool import Cluster
from clinjudge.models.requests import TOO_LONG, Cause, ChatModel, Failure, Pending, Reply, Request, reply_cost
from clinjudge.models.shared import Shared, Unshared
from clinjudge.models.store import ReplyStore

_STORED_FIELDS = {field.name for field in fields(Reply)} - {"replayed"}
_DRAIN_SECONDS = 30
_COUNTED = ("prompt_tokens", "completion_tokens", "cache_read_tokens", "cache_write_tokens")


@dataclass
class Rounds:
    """This is what all of one command's rounds of batches share."""

    started: float = field(default_factory=time.monotonic)
    new_keys: set[str] = field(default_factory=set)
    warned: set[str] = field(default_factory=set)
    committed_usd: dict[str, float] = field(default_factory=dict)
    """Each batch that was open during this command has its highest cost here, or once collected its real one."""
    budget: Budget | None = None
    """This is the last round's budget."""
    failed_submissions: int = 0
    stopped: str | None = None
    """This says why nothing more is submitted. One more round scores what was collected."""


class AnotherRound(Exception):
    """The service has answered, so the runner starts the job again."""


class Outbox(Protocol):
    """An outbox takes requests in place of the model, for a batch or an estimate."""

    def take(self, judge: str, model: ChatModel, key: str, request: Request) -> Pending | Failure | None:
        """Take a request, or return None to have it sent."""


def _is_a_reply(value: Any) -> bool:
    return all(name in value for name in ("text", "cut_off", "refused"))


@dataclass
class _Total:
    counts: Counter[str] = field(default_factory=Counter)
    cost_usd: float | None = 0.0

    def add(self, reply: Reply, prices: Prices | None) -> None:
        self.counts.update({"requests": 1, **{name: getattr(reply, name) for name in _COUNTED}})
        # A sum of the known prices alone would pass for the whole bill.
        self.cost_usd = None if prices is None or self.cost_usd is None else self.cost_usd + reply_cost(prices, reply)

    def spend(self) -> Spend:
        cost = None if self.cost_usd is None else round(self.cost_usd, 8)
        return Spend(**{name: self.counts[name] for name in ("requests", *_COUNTED)}, cost_usd=cost)


class Calls:
    def __init__(
        self,
        store: ReplyStore,
        budget: Budget | None = None,
        outbox: Outbox | None = None,
        rounds: Rounds | None = None,
        *,
        shared: Shared | None = None,
    ) -> None:
        self.store, self.budget, self.outbox, self.shared = store, budget, outbox, shared or Unshared()
        self.cluster: Cluster | None = None
        """If there is a cluster, it runs the local models."""
        self.stopped: str | None = None
        """This says why no more requests are sent. Stored replies are still read, so the work so far is scored."""
        self.how_to_resume = ""
        self.failing: str | None = None
        """This says why a request is being tried again, until one succeeds."""
        self.revisions: set[str] = set()
        self.warnings: list[str] = []
        self.used: set[str] = set()
        self.sending = 0
        self.forecast = outbox if isinstance(outbox, Forecast) else None
        """In a dry run this counts the requests, in place of sending them."""
        # With batches one run is spread over several commands, so earlier replies count as its own tries.
        self._in_rounds = outbox is not None and not self.forecast
        rounds = rounds or Rounds()
        self._new, self._warned = rounds.new_keys, rounds.warned
        self._all_total, self._new_total = _Total(), _Total()
        self._waits: set[asyncio.Timeout] = set()

    def stop(self, reason: str, how_to_resume: str = "Run the same command to go on.") -> None:
        if not self.stopped:
            self.stopped, self.how_to_resume = reason, how_to_resume
            for wait in self._waits:
                wait.reschedule(0)

    def warn(self, warning: str) -> None:
        """Log a warning once, and keep it for the summary."""
        if warning not in self.warnings:
            self.warnings.append(warning)
        if warning not in self._warned:
            self._warned.add(warning)
            log.warning("%s", warning)

    @asynccontextmanager
    async def until_stopped(self) -> AsyncIterator[None]:
        """Any wait within this ends when the run stops."""
        with suppress(TimeoutError):
            async with asyncio.timeout(0 if self.stopped else None) as wait:
                self._waits.add(wait)
                try:
                    yield
                finally:
                    self._waits.remove(wait)

    async def let_replies_arrive(self) -> None:
        """Wait for the replies in flight. They are paid for, so they are stored before an error ends the run."""
        for _ in range(_DRAIN_SECONDS * 10):
            if not self.sending:
                return
            await asyncio.sleep(0.1)

    def keep(self, key: str, outcome: Reply | Failure) -> None:
        if isinstance(outcome, Failure):
            # It would overflow again, so a rerun goes straight to the smaller requests.
            self.store.mark(Cause.OVERFLOW, key)
        else:
            self.store.put({key: {name: value for name, value in asdict(outcome).items() if name in _STORED_FIELDS}})
        self._new.add(key)

    def stored(self, key: str) -> Reply | Failure | None:
        if (value := self.store.get(key, _is_a_reply)) is None:
            return TOO_LONG if self.store.is_marked(Cause.OVERFLOW, key) else None
        known = {name: value[name] for name in _STORED_FIELDS & value.keys()}
        return Reply(**known, replayed=not self._in_rounds and key not in self._new)

    def forget_overflows(self) -> None:
        """Forget which requests were too long, since the server's limit may be raised before the next run."""
        if not self._in_rounds:
            self.store.unmark_all(Cause.OVERFLOW)

    def count(self, key: str, outcome: Reply | Failure, prices: Prices | None) -> None:
        """Record that the results rest on this request, and add its reply to the totals once."""
        if key not in self.used and isinstance(outcome, Reply):
            self.revisions.update([outcome.revision] if outcome.revision else [])
            self._all_total.add(outcome, prices)
            if key in self._new:
                self._new_total.add(outcome, prices)
        self.used.add(key)

    def usage(self) -> Usage:
        return Usage(**self._all_total.spend().model_dump(), new=self._new_total.spend())
