"""Submit batches, wait for them, and store what they bring."""

import time
import uuid
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.models.batch.records import BatchRecords, OpenBatch
from clinjudge.models.batch.results import NOT_RUN
from clinjudge.models.batch.service import NOT_FOUND, QUEUE_FULL, BatchState, Service, ServiceError
from clinjudge.models.batch.spool import ID_PREFIX, Part
from clinjudge.models.calls import Calls, Rounds
from clinjudge.models.cost import Prices
from clinjudge.models.requests import Cause, Failure, Reply, reply_cost
from clinjudge.text.phrases import counted

FIRST_POLL_SECONDS = 1.0
_POLL_GROWTH, _MOST_POLL_GROWTH = 1.5, 60
_TRIES, _FAILED_POLLS_THAT_STOP = 3, 15
_QUEUE_GROWTH = 1.25
_SECONDS_BETWEEN_LINES = 600
_TRANSIENT = (Cause.RATE_LIMIT, Cause.SERVER, Cause.TIMEOUT, Cause.CONNECTION)
_RESUME = "Run the same command to go on."


@dataclass(frozen=True)
class Provider:
    name: str
    service: Service
    prices: Prices | None


class Submitter:
    def __init__(self, records: BatchRecords, providers: Mapping[str, Provider], calls: Calls, rounds: Rounds) -> None:
        self._records, self._providers, self._calls, self._rounds = records, providers, calls, rounds
        self.made_progress = False
        """Another round would get further than this one."""
        self.fault: Failure | None = None
        """This says why the last poll failed, if it did."""
        self._failed_polls = Counter[str]()
        self._done: dict[str, int] = {}
        self._queued_tokens = Counter[str]()
        self._overflowed: set[str] = set()

    def submit(self, part: Part) -> bool:
        provider = self._providers[part.group]
        batch = OpenBatch(
            name=uuid.uuid4().hex[:12],
            model=part.group,
            submitted_at=0,
            prompt_tokens=part.prompt_tokens,
            highest_usd=part.highest_usd,
            keys=part.keys,
        )
        try:
            batch.input_file, batch.submitted_at = provider.service.upload(part), time.time()
            self._records.store(batch)
            self._rounds.committed_usd[batch.name] = part.highest_usd
            batch.id = provider.service.create(batch, part)
        except ServiceError as error:
            self._submission_failed(batch, error.failure)
            return False
        self._records.store(batch)
        self._rounds.failed_submissions = 0
        log.info("%s: submitted %s, with %s.", provider.name, batch.id, counted(len(batch.keys), "request"))
        return True

    def collect(self, wanted: Collection[str], deadline: float) -> list[OpenBatch]:
        """Wait for the batches that hold a wanted request. Return those that have not ended by the deadline."""
        self._queued_tokens = self._records.queued_tokens()
        awaited = {batch.name for batch in self._records.open if any(key in wanted for key in batch.keys)}
        pause, logged_at = FIRST_POLL_SECONDS, time.monotonic()
        while True:
            for batch in [batch for batch in self._records.open if batch.model in self._providers]:
                self._poll(batch, is_needed=batch.name in awaited)
            waiting = [batch for batch in self._records.open if batch.name in awaited]
            if not waiting or self._rounds.stopped or (left := deadline - time.monotonic()) <= 0:
                return waiting
            if pause == FIRST_POLL_SECONDS or time.monotonic() - logged_at > _SECONDS_BETWEEN_LINES:
                done, size = sum(self._done.get(b.name, 0) for b in waiting), sum(len(b.keys) for b in waiting)
                log.info("Waiting for the batch service: %d of %d done. It is safe to stop and come back.", done, size)
                logged_at = time.monotonic()
            time.sleep(min(pause, left))
            pause = min(pause * _POLL_GROWTH, _MOST_POLL_GROWTH * FIRST_POLL_SECONDS)

    def _submission_failed(self, batch: OpenBatch, failure: Failure) -> None:
        name = self._providers[batch.model].name
        # If it may have been created after all, its record stays, and it is looked for.
        if failure.cause not in (Cause.SERVER, Cause.TIMEOUT, Cause.CONNECTION) or batch not in self._records.open:
            self._close(batch, BatchState(ended=True))
        if failure is NOT_FOUND:
            raise ClinjudgeError(f"{name}: its endpoint has no batch service. Check --api-base, or leave --batch out.")
        self._rounds.failed_submissions += 1
        if failure.cause not in _TRANSIENT or self._rounds.failed_submissions >= _TRIES:
            self._give_up(name, failure)
        else:
            time.sleep(FIRST_POLL_SECONDS * 5**self._rounds.failed_submissions)
        self.made_progress = True

    def _poll(self, batch: OpenBatch, *, is_needed: bool) -> None:
        provider = self._providers[batch.model]
        try:
            if batch.id is None:
                batch.id = provider.service.find(batch, [other.id for other in self._records.open])
                if batch.id is None:
                    return self._close(batch, BatchState(ended=True))
                batch.is_guessed = batch.input_file is None
                self._records.store(batch)
            state = provider.service.state(batch.id)
            self._done[batch.name] = state.done
            if state.refusal:
                self._refused(batch, state, state.refusal)
            elif state.ended:
                self._keep_results(batch, state)
            self._failed_polls[batch.name], self.fault = 0, None
        except ServiceError as error:
            if error.failure is NOT_FOUND and (batch.is_guessed or not is_needed):
                return self._forget(batch, 0)
            self.fault = error.failure
            if not is_needed:
                return None
            if error.failure is NOT_FOUND:
                raise ClinjudgeError(
                    f"{provider.name}: the service does not have the batch {batch.id}, or its results. Use the key "
                    f"that submitted it, or delete {self._records.path(batch)} to submit its requests anew."
                ) from None
            self._failed_polls[batch.name] += 1
            if error.failure.cause not in _TRANSIENT or self._failed_polls[batch.name] >= _FAILED_POLLS_THAT_STOP:
                self._give_up(provider.name, error.failure)
        return None

    def _refused(self, batch: OpenBatch, state: BatchState, refusal: Failure) -> None:
        queue_limits, name = self._records.retries.queue_tokens, self._providers[batch.model].name
        can_shrink = refusal is QUEUE_FULL and (
            len(batch.keys) > 1 or self._queued_tokens[batch.model] > batch.prompt_tokens
        )
        if can_shrink:
            queue_limits[batch.model] = self._queued_tokens[batch.model] // 2
            self._overflowed.add(batch.model)
            log.info("%s: %s, so smaller batches follow.", name, refusal.reason)
        else:
            queue_limits.pop(batch.model, None)
        self._close(batch, state)
        if not can_shrink:
            self._give_up(name, refusal)

    def _keep_results(self, batch: OpenBatch, state: BatchState) -> None:
        provider, id, cost = self._providers[batch.model], str(batch.id), 0.0
        failures = dict.fromkeys(batch.keys, NOT_RUN)
        for custom_id, outcome in provider.service.results(id, state):
            if (key := str(custom_id).removeprefix(ID_PREFIX)) not in failures:
                continue
            if isinstance(outcome, Failure) and outcome.cause is not Cause.OVERFLOW:
                failures[key] = outcome
            else:
                del failures[key]
                self._calls.keep(key, kept := replace(outcome, batch=True) if isinstance(outcome, Reply) else outcome)
                cost += reply_cost(provider.prices, kept) if provider.prices and isinstance(kept, Reply) else 0
        size = len(batch.keys)
        log.info("%s: collected %s. %d of %d are answered.", provider.name, id, size - len(failures), size)
        fatal = next((f for f in failures.values() if f.cause in (Cause.SETUP, Cause.QUOTA)), None)
        if not (fatal or state.cancelled):
            self._count_tries(failures)
        if batch.model in (queue_limits := self._records.retries.queue_tokens).keys() - self._overflowed:
            queue_limits[batch.model] = round(
                queue_limits[batch.model] * _QUEUE_GROWTH
            )  # other jobs may have left the queue
        self._close(batch, state, cost)
        if fatal:
            self._give_up(provider.name, fatal)
        elif state.cancelled and failures:
            self._rounds.stopped = f"the batch {id} was cancelled. Run the same command to submit the rest again."

    def _count_tries(self, failures: Mapping[str, Failure]) -> None:
        retries = self._records.retries
        for key, failure in failures.items():
            retries.tries[key] = retries.tries.get(key, 0) + 1
            if failure.cause not in _TRANSIENT or retries.tries[key] >= _TRIES:
                retries.lost[key] = failure.reason

    def _close(self, batch: OpenBatch, state: BatchState, cost_usd: float = 0) -> None:
        """Delete the provider's copies, and our record last, so that a run that is killed here still deletes them."""
        provider = self._providers[batch.model]
        why_kept = "it may be another run's" if batch.is_guessed else None
        try:
            if not batch.is_guessed:
                provider.service.discard(batch, state)
        except ServiceError as error:
            why_kept = str(error)
        if why_kept:
            copy = batch.id or batch.input_file
            log.warning("%s: the provider's copy of %s is kept: %s.", provider.name, copy, why_kept)
        self._forget(batch, cost_usd)

    def _forget(self, batch: OpenBatch, cost_usd: float) -> None:
        self._records.close(batch)
        self._rounds.committed_usd[batch.name] = cost_usd
        self.made_progress = True

    def _give_up(self, name: str, failure: Failure) -> None:
        if failure.cause in (Cause.SETUP, Cause.FORBIDDEN):
            raise ClinjudgeError(f"{name}: {failure.reason}.")
        self._rounds.stopped = self._rounds.stopped or f"{name}: {failure.reason}. {_RESUME}"
