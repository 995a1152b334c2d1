"""Sets up stored replies, budget and batch files. Every command that calls a model starts here."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from clinjudge.errors import ClinjudgeError
from clinjudge.files.writing import make_private_folder
from clinjudge.judge.options import ModelOptions
from clinjudge.models.batch_in import Imported, import_results
from clinjudge.models.batch_out import BatchWriter, NoCalls
from clinjudge.models.budget import Budget
from clinjudge.models.calls import Calls
from clinjudge.models.forecast import Forecast
from clinjudge.runs.replies import REPLIES_FILE, ReplyStore
from clinjudge.runs.summary import Gap, Status


@dataclass
class Session:
    calls: Calls
    imports: list[Imported]

    def finish(self, gaps: Sequence[Gap]) -> tuple[Status, str | None]:
        """Writes any batch file. For a stopped run, says why work is left and what to do next."""
        next_step = self._next_step(gaps)
        if all(gap.kind == "skipped" for gap in gaps):
            return "complete", None
        return "stopped" if next_step else "incomplete", next_step

    def _next_step(self, gaps: Sequence[Gap]) -> str | None:
        for imported in self.imports:
            imported.warn_of_unused(self.calls.used)
        if any("too long" in gap.reason for gap in gaps if gap.kind == "failed"):
            self.calls.forget_overflows()
        outbox = self.calls.outbox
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


@contextmanager
def open_session(options: ModelOptions, folder: Path) -> Iterator[Session]:
    in_rounds = options.in_batches
    if in_rounds and options.max_cost is not None:
        raise ClinjudgeError("--max-cost cannot limit a batch service. Leave it out, and see the cost with --dry-run.")
    with ExitStack() as cleanup:
        if options.cache:
            make_private_folder(options.cache)
        shared = cleanup.enter_context(closing(ReplyStore(options.cache))) if options.cache else None
        store = cleanup.enter_context(closing(ReplyStore(folder, shared)))
        outbox = BatchWriter(options.batch_out, cleanup) if options.batch_out else NoCalls() if in_rounds else None
        budget = Budget(options.max_cost) if options.max_cost is not None else None
        calls = Calls(store, budget, outbox, in_rounds=in_rounds)
        yield Session(calls, [import_results(path, calls) for path in options.batch_in])


@contextmanager
def open_dry_session(options: ModelOptions, folder: Path, forecast: Forecast) -> Iterator[Session]:
    """Reads the replies that are stored already, since they cost nothing, and writes none."""
    with ExitStack() as cleanup:
        behind = None
        for place in (options.cache, folder):
            if place and (place / REPLIES_FILE).exists():
                behind = cleanup.enter_context(closing(ReplyStore(place, behind, read_only=True)))
        budget = Budget(options.max_cost) if options.max_cost is not None else None
        calls = Calls(cleanup.enter_context(closing(ReplyStore(None, behind))), budget, forecast)
        yield Session(calls, [import_results(path, calls) for path in options.batch_in])
