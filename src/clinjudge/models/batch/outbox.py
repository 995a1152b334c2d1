"""Gather a round's requests for the providers' batch services, under `--batch`."""

import math
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.models.batch.anthropic_service import AnthropicService
from clinjudge.models.batch.openai_service import OpenAiService
from clinjudge.models.batch.records import BatchRecords
from clinjudge.models.batch.service import Service
from clinjudge.models.batch.spool import PENDING, Spool
from clinjudge.models.batch.submitter import Provider, Submitter
from clinjudge.models.calls import AnotherRound, Calls, Rounds
from clinjudge.models.cost import Budget
from clinjudge.models.hosted.chat import HostedModel
from clinjudge.models.hosted.faults import UNREADABLE_CERTIFICATES
from clinjudge.models.requests import Cause, ChatModel, Failure, Pending, Request, highest_cost

_SERVICES: dict[str, Callable[[HostedModel], Service]] = {"openai": OpenAiService, "anthropic": AnthropicService}
_OWN_SERVERS = ("ollama_chat", "hosted_vllm", "lm_studio")


def has_batch_service(model: ChatModel) -> bool:
    return isinstance(model, HostedModel) and model.route.provider in _SERVICES


def check_for_batches(name: str, model: ChatModel, warn: Callable[[str], None]) -> None:
    if has_batch_service(model):
        return
    if isinstance(model, HostedModel) and model.route.provider not in _OWN_SERVERS:
        raise ClinjudgeError(
            f"--batch submits to OpenAI and Anthropic alone, and {name} is served by '{model.route.provider}'. Leave "
            "--batch out, or write the requests with --batch-out FILE and submit them yourself."
        )
    warn(f"{name} has no batch service, so it is asked directly.")


class BatchOutbox:
    """Takes a round's requests in place of the model, and submits them as batches when the round ends."""

    def __init__(self, folder: Path, rounds: Rounds, budget: Budget | None, cleanup: ExitStack) -> None:
        self._rounds, self._budget, self._cleanup = rounds, budget, cleanup
        self._records, self._spool = BatchRecords(folder), Spool(folder, cleanup)
        self._providers: dict[str, Provider] = {}
        self._submitted = {key for batch in self._records.open for key in batch.keys}
        self._queued_tokens = self._records.queued_tokens()
        for batch in self._records.open:
            rounds.committed_usd.setdefault(batch.name, batch.highest_usd)
        if budget:
            budget.spent_usd = rounds.budget.spent_usd if rounds.budget else 0
            budget.in_batches_usd, rounds.budget = sum(rounds.committed_usd.values()), budget
        self._wanted: set[str] = set()
        self._is_over_budget = False

    def expect(self, name: str, model: ChatModel) -> None:
        """Register a model, so that its open batches are collected and deleted even if no request is left for it."""
        has_batches = any(batch.model == digest(model.identity) for batch in self._records.open)
        if has_batches and isinstance(model, HostedModel) and not model.route.setup_problem():
            self._open_service(name, model)

    def take(self, judge: str, model: ChatModel, key: str, request: Request) -> Pending | Failure | None:
        if not (isinstance(model, HostedModel) and has_batch_service(model)):
            return None
        if reason := self._records.retries.lost.get(key):
            return Failure(Cause.REJECTED, reason)
        group = self._open_service(judge, model)
        if key not in self._wanted and key not in self._submitted and not self._rounds.stopped:
            self._add(group, model, key, request)
        self._wanted.add(key)
        return PENDING

    def finish(self, calls: Calls, wait_minutes: float | None) -> str | None:
        """Submit and collect. Raise `AnotherRound` after any progress, or else say why any request is pending."""
        submitter = Submitter(self._records, self._providers, calls, self._rounds)
        if not self._wanted:
            submitter.collect((), deadline=0)
            self._records.forget_retries()
            for batch in self._records.open:
                calls.warn(
                    f"The batch {batch.id or 'that was not confirmed'} is still open, and this run no longer needs it. "
                    f"Cancel it at the provider, and delete {self._records.path(batch)}."
                )
            return None
        if self._rounds.stopped:
            return self._rounds.stopped
        for part in self._spool.parts:
            if not submitter.submit(part):
                break
        deadline = self._rounds.started + (math.inf if wait_minutes is None else 60 * wait_minutes)
        waiting = submitter.collect(self._wanted, deadline)
        if submitter.made_progress:
            raise AnotherRound
        if self._rounds.stopped:
            return self._rounds.stopped
        if self._budget and self._is_over_budget and not waiting:
            return " ".join(self._budget.why_not("batch"))
        ids = ", ".join(batch.id or "unconfirmed" for batch in waiting)
        fault = f", and could not be asked: {submitter.fault.reason}" if submitter.fault else ""
        return f"the batch service has not answered yet ({ids}){fault}. Run the same command later to collect."

    def _open_service(self, name: str, model: HostedModel) -> str:
        if (group := digest(model.identity)) not in self._providers:
            if problem := model.route.setup_problem():
                raise ClinjudgeError(f"{name}: {problem}.")
            try:
                service = self._cleanup.enter_context(closing(_SERVICES[model.route.provider](model)))
            except OSError:  # the SDKs load the certificates at once
                raise ClinjudgeError(f"{name}: {UNREADABLE_CERTIFICATES}.") from None
            self._providers[group] = Provider(name, service, model.prices)
        return group

    def _add(self, group: str, model: HostedModel, key: str, request: Request) -> None:
        """Spool a request. One that does not fit the account's queue or the budget waits for a later round."""
        queued, room = self._queued_tokens[group], self._records.retries.queue_tokens.get(group, math.inf)
        if queued and queued + request.prompt_tokens > room:
            return
        cost = highest_cost(model.prices, request, batch=True) if model.prices else 0
        if self._budget and not self._budget.commit(cost):
            self._is_over_budget = True
            return
        service = self._providers[group].service
        part = self._spool.add(group, service.limits, key, service.entry(request))
        part.prompt_tokens += request.prompt_tokens
        part.highest_usd += cost
        self._queued_tokens[group] += request.prompt_tokens
