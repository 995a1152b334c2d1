"""Every chat request takes this path: a stored reply if there is one, or else a call with bounded retries."""

import asyncio
import random
from collections import Counter
from dataclasses import replace

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import reply_key
from clinjudge.core.tasks import InFlight
from clinjudge.models.calls import Calls
from clinjudge.models.pacing import LONGEST_PAUSE_SECONDS, Pacer
from clinjudge.models.reasoning import ReasoningRoom
from clinjudge.models.requests import (
    LIMIT_TOO_HIGH,
    Cause,
    ChatModel,
    Failure,
    Outcome,
    Pending,
    Reply,
    Request,
    highest_cost,
    reply_cost,
)

FIRST_WAIT_SECONDS = 0.5
_MOST_DOUBLINGS = 4
_TRIES = {Cause.RATE_LIMIT: 14, Cause.SERVER: 8, Cause.CONNECTION: 6, Cause.TIMEOUT: 3}
_FURTHER_CHECKS = {Cause.TIMEOUT: ", or raise --timeout", Cause.CONNECTION: "'s scheme, host and port, and any proxy"}
_MORE_TRIES_WHILE_OTHERS_SUCCEED = 3
_LOST_REQUESTS_THAT_STOP = 5
_REJECTIONS_THAT_STOP = 20
_MAY_FIT = (Cause.OVERFLOW, Cause.REJECTED)
_FAILS_ALONE = "fails alone"
_STOPPED = Pending("the run stopped early")
_OUTGROWN = Pending("the room for reasoning has changed")


class Client:
    def __init__(self, name: str, model: ChatModel, calls: Calls, pacer: Pacer, room: ReasoningRoom | None) -> None:
        """Without a `room`, every reply keeps to its request's own limit."""
        if calls.budget and model.prices is None:
            raise ClinjudgeError(
                f"--max-cost cannot be kept, since the price of {name} is unknown. "
                "Give the judge an input_price and an output_price in clinjudge.toml."
            )
        self.name, self.model, self.concurrency = name, model, pacer.concurrency
        self._calls, self._pacer, self._room = calls, pacer, room
        self._in_flight = InFlight[Outcome]()
        self._cache_writers: dict[int, asyncio.Event] = {}
        self._replies = 0
        """This counts stored and new replies. It tells a dead endpoint from a request that alone fails."""
        self._new_replies = 0
        self._lost_in_a_row = 0

    async def ask(self, request: Request) -> Outcome:
        key = reply_key(
            self.model.identity,
            request.prompt,
            request.max_tokens,
            request.sample,
            request.attempt,
            *request.history,
            *(picture.digest for picture in request.pictures),
        )
        if (stored := self._calls.stored(key)) is not None:
            self._replies += 1
            self._learn_from(request, stored)
            return self._count_usage(key, request, stored)
        if self._calls.outbox and (
            taken := self._calls.outbox.take(self.name, self.model, key, self._widened(request))
        ):
            return taken
        # Systems share requests, such as the one for a reference's facts.
        return await self._in_flight.shared(key, lambda: self._call(key, request))

    def _learn_from(self, request: Request, outcome: Outcome) -> None:
        if self._room and isinstance(outcome, Reply):
            self._room.learn(request, outcome, self.model)

    def _widened(self, request: Request) -> Request:
        return self._room.added_to(request, self.model) if self._room else request

    async def _call(self, key: str, request: Request) -> Outcome:
        if not self.model.cached_tokens(request):
            return await self._call_with_retries(key, request)
        # The provider's cache can be read only once it is written, so one request goes before the rest.
        prefix = hash(request.prompt[: request.shared_prefix])
        if prefix in self._cache_writers:
            await self._cache_writers[prefix].wait()
        written = self._cache_writers.setdefault(prefix, asyncio.Event())
        try:
            return await self._call_with_retries(key, request)
        finally:
            written.set()

    async def _call_with_retries(self, key: str, request: Request) -> Outcome:
        tries: Counter[Cause] = Counter()
        replies_before = self._new_replies
        while isinstance(outcome := await self._try_with_room(key, request), Failure):
            tries[outcome.cause] += 1
            others_succeed = self._new_replies > replies_before
            allowed = _TRIES.get(outcome.cause, 0)
            if outcome.cause is Cause.SETUP:
                await self._calls.let_replies_arrive()
                raise ClinjudgeError(f"{self.name}: {outcome.reason}.")
            if not allowed or tries[outcome.cause] >= allowed + others_succeed * _MORE_TRIES_WHILE_OTHERS_SUCCEED:
                return self._give_up(key, outcome, others_succeed)
            if (asked := outcome.retry_after or 0) > LONGEST_PAUSE_SECONDS:
                reason = f"{self.name}: the provider asks for a pause of {asked / 60:.0f} minutes."
                self._calls.stop(reason, "Run the same command to go on then.")
            self._calls.failing = f"{self.name}: {outcome.reason}"
            backoff = FIRST_WAIT_SECONDS * 2 ** min(tries.total() - 1, _MOST_DOUBLINGS)
            async with self._calls.until_stopped():
                await asyncio.sleep(max(backoff * random.uniform(0.5, 1), asked))
        if isinstance(outcome, Reply):
            self._calls.keep(key, outcome)
            self._calls.failing = None if tries else self._calls.failing
            self._replies, self._new_replies, self._lost_in_a_row = self._replies + 1, self._new_replies + 1, 0
            return self._count_usage(key, request, outcome)
        return outcome

    async def _try_with_room(self, key: str, request: Request) -> Outcome:
        outcome: Outcome = _OUTGROWN
        while outcome is _OUTGROWN:
            sent = self._widened(request)
            outcome = await self._try_within_budget(key, sent, request)
        # The server's limits may be lower than we took them to be, and the request may fit with less room.
        while isinstance(outcome, Failure) and outcome.cause in _MAY_FIT and sent.max_tokens > request.max_tokens:
            sent = replace(sent, max_tokens=max(sent.max_tokens // 2, request.max_tokens))
            outcome = await self._try_within_budget(key, sent)
        return outcome

    async def _try_within_budget(self, key: str, request: Request, unwidened: Request | None = None) -> Outcome:
        budget, prices = self._calls.budget, self.model.prices
        if self._calls.stopped:
            return _STOPPED
        if budget is None or prices is None or not (highest := highest_cost(prices, request)):
            return await self._try(key, request, unwidened)
        if not await budget.reserve(highest):
            self._calls.stop(*budget.why_not("request"))
            return _STOPPED
        cost, markup = None, 1.0
        try:
            outcome = await self._try(key, request, unwidened)
            if isinstance(outcome, Reply):
                cost = reply_cost(prices, outcome)
                markup = prices.markup(outcome.service_tier) / prices.markup(prices.service_tier)
            elif not (isinstance(outcome, Failure) and outcome.may_be_billed):
                cost = 0
        finally:
            budget.settle(highest, cost, markup)
        return outcome

    async def _try(self, key: str, request: Request, unwidened: Request | None) -> Outcome:
        ticket = None
        async with self._calls.until_stopped():
            ticket = await self._pacer.admit(request.prompt_tokens + request.max_tokens)
        if not ticket:
            return _STOPPED
        outcome: Outcome = _STOPPED
        self._calls.sending += 1
        try:
            if unwidened and self._widened(unwidened).max_tokens != request.max_tokens:
                return _OUTGROWN  # while it waited for its turn
            outcome = _STOPPED if self._calls.stopped else await self.model.send(request)
            if isinstance(outcome, Reply):
                outcome = self._with_usage(request, outcome)
                self._learn_from(request, outcome)
            elif outcome == LIMIT_TOO_HIGH and self._room and unwidened and request is not unwidened:
                self._room.ceiling, outcome = min(self._room.ceiling, request.max_tokens // 2), _OUTGROWN
            elif isinstance(outcome, Failure):
                outcome = self._stop_if_fatal(key, outcome)
        finally:
            self._calls.sending -= 1
            self._pacer.release(ticket, outcome)
        return outcome

    def _stop_if_fatal(self, key: str, failure: Failure) -> Failure:
        """Stop the run if no request can succeed, before the next in line goes out. Return the failure to act on."""
        if failure.may_pass and self._pacer.has_had_a_reply:
            return replace(failure, cause=Cause.SERVER)
        if failure.cause is Cause.FORBIDDEN:
            if self._pacer.has_had_a_reply or self._calls.store.is_marked(_FAILS_ALONE, key):
                return Failure(Cause.REJECTED, "the provider forbade the request (HTTP 403)")
            failure = replace(failure, cause=Cause.SETUP)
        if failure.cause in (Cause.SETUP, Cause.QUOTA):
            self._calls.stop(f"{self.name}: {failure.reason}.", "Then run the same command.")
        return failure

    def _with_usage(self, request: Request, reply: Reply) -> Reply:
        """Fill in the token counts where a server reports none, which must not read as free."""
        if reply.prompt_tokens or not reply.text:
            return reply
        return replace(
            reply, prompt_tokens=request.prompt_tokens, completion_tokens=self.model.count_tokens(reply.text)
        )

    def _count_usage(self, key: str, request: Request, outcome: Reply | Failure) -> Reply | Failure:
        if isinstance(outcome, Reply):
            outcome = replace(self._with_usage(request, outcome), revision=self.model.revision_of(outcome))
        self._calls.count(key, outcome, self.model.prices)
        return outcome

    def _give_up(self, key: str, failure: Failure, others_succeed: bool) -> Failure:
        if failure.cause is Cause.OVERFLOW:
            self._calls.keep(key, failure)
        # A rerun meets all such requests in a row, which says nothing about the endpoint.
        elif not self._calls.store.is_marked(_FAILS_ALONE, key):
            self._lost_in_a_row += 1
            if others_succeed or (failure.cause is Cause.REJECTED and self._new_replies):
                self._calls.store.mark(_FAILS_ALONE, key)
            self._stop_if_dead(failure, others_succeed)
        return failure

    def _stop_if_dead(self, failure: Failure, others_succeed: bool) -> None:
        if failure.cause is Cause.REJECTED:
            if self._lost_in_a_row >= _REJECTIONS_THAT_STOP:
                self._calls.stop(f"{self.name}: {failure.reason}, again and again. Check the judge's settings and key.")
        elif not others_succeed and (
            failure.cause is not Cause.SERVER or not self._replies or self._lost_in_a_row >= _LOST_REQUESTS_THAT_STOP
        ):
            further = _FURTHER_CHECKS.get(failure.cause, "")
            self._calls.stop(f"{self.name}: {failure.reason}, on every try. Check the endpoint{further}.")
