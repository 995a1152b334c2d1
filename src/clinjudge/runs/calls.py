"""A job's model calls are set up here, with their stored replies, budget, batches and any cluster."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.summary import FORMAT, Gap
from clinjudge.files.writing import make_private_folder
from clinjudge.models.batch.outbox import BatchOutbox, has_batch_service
from clinjudge.models.batch.records import BatchRecords
from clinjudge.models.batch.results import Imported, import_results
from clinjudge.models.batch.spool import BatchWriter, NoCalls
from clinjudge.models.calls import Calls, Outbox, Rounds
from clinjudge.models.cost import Budget
from clinjudge.models.forecast import Forecast
from clinjudge.models.options import CallOptions, ModelOptions
from clinjudge.models.ray.pool import Cluster, connected
from clinjudge.models.store import REPLIES_FILE, ReplyStore
from clinjudge.text.phrases import counted


@contextmanager
def open_calls(options: ModelOptions, folder: Path, rounds: Rounds) -> Iterator[tuple[Calls, list[Imported]]]:
    _check(options)
    if options.in_batch_files and options.max_cost is not None:
        raise ClinjudgeError("--max-cost cannot limit a batch file. Leave it out, and see the cost with --dry-run.")
    with ExitStack() as cleanup:
        store, budget = cleanup.enter_context(closing(open_store(folder, options))), budget_of(options)
        outbox: Outbox | None = NoCalls() if options.batch_in else None
        if options.batch:
            outbox = BatchOutbox(folder, rounds, budget, cleanup)
        elif options.batch_out:
            outbox = BatchWriter(options.batch_out, cleanup)
        calls = Calls(store, budget, outbox, rounds)
        if options.ray:
            cleanup.enter_context(connected(options.ray))
            calls.cluster = cleanup.enter_context(closing(Cluster(options.ray_workers, options.ray_cpus)))
        if not options.batch and (left := BatchRecords(folder).open):
            raise ClinjudgeError(
                f"The batch {left[0].id} is submitted and not collected, so its requests would be paid for twice. Give "
                f"--batch to collect it, or cancel it at the provider and delete {BatchRecords(folder).path(left[0])}."
            )
        yield calls, [import_results(path, calls) for path in options.batch_in]


@contextmanager
def open_dry_calls(options: ModelOptions, folder: Path, *, show_prompts: bool) -> Iterator[Calls]:
    """Read the replies that are stored already, since they cost nothing, and write none."""
    _check(options)
    submitted = {key for batch in BatchRecords(folder).open for key in batch.keys} if options.batch else set()
    forecast = Forecast(show_prompts, lambda model: options.batch and has_batch_service(model), submitted)
    with ExitStack() as cleanup:
        behind = None
        for place in (options.cache, folder):
            if place and (place / REPLIES_FILE).exists():
                behind = ReplyStore(place, behind, read_only=True)
        calls = Calls(cleanup.enter_context(closing(ReplyStore(None, behind))), budget_of(options), forecast)
        for path in options.batch_in:
            import_results(path, calls)
        yield calls


def next_step(calls: Calls, options: ModelOptions, imports: Sequence[Imported], gaps: Sequence[Gap]) -> str | None:
    """Write or submit any batch. Where work is left, say why, and what to do next."""
    for imported in imports:
        imported.warn_of_unused(calls.used)
    if any(gap.is_too_long for gap in gaps):
        calls.forget_overflows()
    outbox, stopped = calls.outbox, calls.stopped and f"{calls.stopped} {calls.how_to_resume}"
    if calls.cluster and not calls.cluster.is_used:
        calls.warn("--ray had nothing to run. It is for the embedded judge and hf: models.")
    if isinstance(outbox, BatchOutbox):
        return outbox.finish(calls, options.batch_wait) or stopped
    if isinstance(outbox, BatchWriter) and (written := outbox.finish()):
        files = " and ".join(f"{path} ({counted(count, 'request')})" for path, count in written.items())
        return (
            f"wrote {files}. Have the batch service answer, then run the same command with --batch-in RESULTS. "
            "Some requests depend on earlier replies, so repeat until none is written."
        )
    if isinstance(outbox, NoCalls) and outbox.has_pending:
        return (
            "more requests are pending. Run the same command with --batch-out FILE to write them, "
            "or without the batch flags to send them to the model."
        )
    return stopped


def outcome_fields(calls: Calls, gaps: Sequence[Gap], stopped: str | None) -> dict[str, Any]:
    """Return the fields of an `Outcome`. `stopped` is any reason why work was left."""
    status = "complete" if not any(gap.leaves_work for gap in gaps) else "stopped" if stopped else "incomplete"
    return {
        "format": FORMAT,
        "status": status,
        "stopped": stopped if status == "stopped" else None,
        "gaps": gaps,
        "warnings": calls.warnings,
        "usage": calls.usage(),
    }


def _check(options: ModelOptions) -> None:
    if options.batch and options.in_batch_files:
        raise ClinjudgeError("--batch submits and collects by itself. Leave out --batch-out and --batch-in.")
    options.check_needed("batch", "batch_wait")
    options.check_needed("ray", "ray_workers", "ray_cpus")


def open_store(folder: Path | None, options: CallOptions) -> ReplyStore:
    """Open a folder's replies, or a store in memory, in front of any `--cache`."""
    if options.cache:
        make_private_folder(options.cache)
    return ReplyStore(folder, ReplyStore(options.cache) if options.cache else None)


def budget_of(options: CallOptions) -> Budget | None:
    return None if options.max_cost is None else Budget(options.max_cost)
