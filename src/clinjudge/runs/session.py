"""Sets up stored replies, budget, batches and any cluster. Every command that calls a model starts here."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.summary import Gap, Status
from clinjudge.files.writing import make_private_folder
from clinjudge.models.batch.files import BatchWriter, NoCalls
from clinjudge.models.batch.outbox import BatchOutbox, has_batch_service
from clinjudge.models.batch.records import BatchRecords
from clinjudge.models.batch.results import Imported, import_results
from clinjudge.models.batch.rounds import current_rounds
from clinjudge.models.budget import Budget
from clinjudge.models.calls import Calls, Outbox
from clinjudge.models.forecast import Estimate, Forecast
from clinjudge.models.options import ModelOptions
from clinjudge.models.ray.connection import connected
from clinjudge.models.ray.pool import Cluster
from clinjudge.models.store import REPLIES_FILE, ReplyStore


@dataclass
class Session:
    calls: Calls
    imports: list[Imported]
    options: ModelOptions

    def finish(self, gaps: Sequence[Gap]) -> tuple[Status, str | None]:
        """Writes or submits any batch. For a stopped run, says why work is left and what to do next."""
        next_step = self._next_step(gaps)
        if not any(gap.leaves_work for gap in gaps):
            return "complete", None
        return "stopped" if next_step else "incomplete", next_step

    def _next_step(self, gaps: Sequence[Gap]) -> str | None:
        for imported in self.imports:
            imported.warn_of_unused(self.calls.used)
        if any("too long" in gap.reason for gap in gaps if gap.kind == "failed"):
            self.calls.forget_overflows()
        outbox = self.calls.outbox
        if self.calls.cluster and not self.calls.cluster.is_used:
            self.calls.warn("--ray had nothing to run. It is for the embedded judge and hf: models.")
        if isinstance(outbox, BatchOutbox):
            return outbox.finish(self.calls, self.options.batch_wait) or self.calls.stopped
        if isinstance(outbox, BatchWriter) and (written := outbox.finish()):
            files = " and ".join(f"{path} ({count:,} request{'s' * (count > 1)})" for path, count in written.items())
            return (
                f"wrote {files}. Have the batch service answer, then run the same command with --batch-in RESULTS. "
                "Some requests depend on earlier replies, so repeat until none is written."
            )
        if isinstance(outbox, NoCalls) and outbox.has_pending:
            return (
                "more requests are pending. Run the same command with --batch-out FILE to write them, "
                "or without the batch flags to send them to the model."
            )
        return self.calls.stopped


@dataclass
class DrySession:
    calls: Calls
    forecast: Forecast

    def estimate(self, count: int, unit: str = "note") -> Estimate:
        return self.forecast.estimate(count, unit, stored_replies=self.calls.usage().requests)


@contextmanager
def open_session(options: ModelOptions, folder: Path) -> Iterator[Session]:
    """Its caller is wrapped by `in_rounds`."""
    _check(options)
    if options.in_batch_files and options.max_cost is not None:
        raise ClinjudgeError("--max-cost cannot limit a batch file. Leave it out, and see the cost with --dry-run.")
    with ExitStack() as cleanup:
        if options.cache:
            make_private_folder(options.cache)
        shared = cleanup.enter_context(closing(ReplyStore(options.cache))) if options.cache else None
        store = cleanup.enter_context(closing(ReplyStore(folder, shared)))
        budget = _budget(options)
        outbox = _outbox(options, folder, budget, cleanup)
        calls = Calls(store, budget, outbox, in_rounds=outbox is not None)
        if options.ray:
            cleanup.enter_context(connected(options.ray))
            calls.cluster = cleanup.enter_context(closing(Cluster(options.ray_workers, options.ray_cpus)))
        if not options.batch and (left := BatchRecords(folder).open):
            raise ClinjudgeError(
                f"The batch {left[0].id} is submitted and not collected, so its requests would be paid for twice. Give "
                f"--batch to collect it, or cancel it at the provider and delete {BatchRecords(folder).path(left[0])}."
            )
        yield Session(calls, [import_results(path, calls) for path in options.batch_in], options)


@contextmanager
def open_dry_session(options: ModelOptions, folder: Path, *, show_prompts: bool) -> Iterator[DrySession]:
    """Reads the replies that are stored already, since they cost nothing, and writes none."""
    _check(options)
    submitted = {key for batch in BatchRecords(folder).open for key in batch.keys} if options.batch else set()
    forecast = Forecast(show_prompts, lambda model: options.batch and has_batch_service(model), submitted)
    with ExitStack() as cleanup:
        behind = None
        for place in (options.cache, folder):
            if place and (place / REPLIES_FILE).exists():
                behind = cleanup.enter_context(closing(ReplyStore(place, behind, read_only=True)))
        calls = Calls(cleanup.enter_context(closing(ReplyStore(None, behind))), _budget(options), forecast)
        for path in options.batch_in:
            import_results(path, calls)
        yield DrySession(calls, forecast)


def _check(options: ModelOptions) -> None:
    if options.batch and options.in_batch_files:
        raise ClinjudgeError("--batch submits and collects by itself. Leave out --batch-out and --batch-in.")
    for flag, needed in (("batch_wait", "batch"), ("ray_workers", "ray"), ("ray_cpus", "ray")):
        if getattr(options, flag) is not None and not getattr(options, needed):
            raise ClinjudgeError(f"--{flag.replace('_', '-')} needs --{needed}. Add that, or leave it out.")


def _budget(options: ModelOptions) -> Budget | None:
    return None if options.max_cost is None else Budget(options.max_cost)


def _outbox(options: ModelOptions, folder: Path, budget: Budget | None, cleanup: ExitStack) -> Outbox | None:
    if options.batch:
        return BatchOutbox(folder, current_rounds(), budget, cleanup)
    if options.batch_out:
        return BatchWriter(options.batch_out, cleanup)
    return NoCalls() if options.batch_in else None
