"""A command's result is printed here, and gives its exit status."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypeVar

import typer

from clinjudge.cli.options import JobMode, JsonOptions, QuoteOptions
from clinjudge.report.options import OutputOptions
from clinjudge.report.printable import printable
from clinjudge.text.phrases import NOUNS

if TYPE_CHECKING:
    from clinjudge.core.summary import GateResult, Outcome, Stored, Summary
    from clinjudge.results.files import RunFiles
    from clinjudge.runs.runner import Job

R = TypeVar("R")
_ASK_AGAIN = "Some items could not be judged. Once the cause is mended, the same command asks for those alone."


class Exit(IntEnum):
    DONE = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    STOPPED = 4
    BUG = 70
    INTERRUPTED = 130


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say("Interrupted. The replies so far are stored: run the same command to go on.")
        raise typer.Exit(Exit.INTERRUPTED) from None


def run_or_estimate(job: "Job[R]", mode: JobMode, show: Callable[[R], None]) -> None:
    from clinjudge.report.estimate import print_estimate, print_prompts
    from clinjudge.runs.runner import dry_run, run_job

    if not (mode.dry_run or mode.show_prompts):
        return run_job(job, show)
    estimate = dry_run(job, show_prompts=mode.show_prompts)
    if mode.as_json:
        return print_json(estimate.to_dict())
    print_prompts(estimate.prompts)
    return print_estimate(estimate)


def finish_run(files: "RunFiles", options: OutputOptions, mode: QuoteOptions) -> NoReturn:
    from clinjudge.results.files import REPORT_FILE
    from clinjudge.results.run import read_summary

    summary = read_summary(files)
    # Where nothing is judged yet there is nothing to show, and the reason comes on stderr.
    if mode.as_json or not summary.stopped or any(s.judged for own in summary.systems.values() for s in own.values()):
        show_run(summary, files, files.folder / REPORT_FILE, options, mode)
    if not summary.stopped:
        exit_for_gates(summary.gates, shown=not mode.as_json)
    exit_for(summary, NOUNS[summary.kind].note, are_gaps_shown=not mode.as_json)


def show_run(summary: "Summary", files: "RunFiles", page: Path, options: OutputOptions, mode: QuoteOptions) -> None:
    from clinjudge.measures.catalog import measures_of
    from clinjudge.report.terminal import print_run

    if not printed_as_json(summary, mode):
        print_run(summary, measures_of(summary), files, with_text=mode.may_quote and not options.no_text)
        say_where(page, options)


def printed_as_json(record: "Stored", mode: JsonOptions) -> bool:
    if mode.as_json:
        print_json(record.model_dump(mode="json", exclude_unset=True))
    return mode.as_json


def say_where(page: Path, options: OutputOptions) -> None:
    for path in filter(None, (options.markdown, *options.export)):
        print(printable(f"Wrote {path}{', and its other tables beside it' if path.suffix.lower() == '.csv' else ''}."))
    print(printable(f"{'Without patient text' if options.no_text else 'Every verdict, with its evidence'}: {page}"))


def exit_for(outcome: "Outcome", noun: str = "note", *, are_gaps_shown: bool, advice: str = _ASK_AGAIN) -> NoReturn:
    from clinjudge.report.wording import gap_sentence

    if outcome.status == "stopped":
        say(f"Stopped: {outcome.stopped}")
        raise typer.Exit(Exit.STOPPED)
    for gap in () if are_gaps_shown else outcome.gaps:
        say(f"Warning: {gap_sentence(gap, noun)}")
    if outcome.status == "incomplete":
        say(advice)
    raise typer.Exit(Exit.INCOMPLETE if outcome.status == "incomplete" else Exit.DONE)


def exit_for_gates(gates: Sequence["GateResult"], *, shown: bool) -> None:
    """Exit if any gate failed. Unless the gates were `shown` already, say which."""
    from clinjudge.report.wording import gate_sentence

    if failed := [gate for gate in gates if not gate.passed]:
        for gate in () if shown else failed:
            say(gate_sentence(gate))
        raise typer.Exit(Exit.GATE_FAILED)


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2))  # in ASCII, which any console or pipe carries unchanged
