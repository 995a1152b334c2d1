"""How a command ends."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import typer

from clinjudge.report.printable import printable
from clinjudge.text.phrases import NOUNS

if TYPE_CHECKING:
    from clinjudge.core.summary import Gap, GateResult, Summary
    from clinjudge.models.forecast import Estimate
    from clinjudge.report.outputs import Outputs
    from clinjudge.results.files import RunFiles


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


def may_quote(show_text: bool) -> bool:
    """Whether patient text may be printed. Anything but a terminal may be a log, and so may CI's own terminal."""
    return show_text or (sys.stdout.isatty() and os.environ.get("CI", "").lower() in ("", "0", "false"))


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say("Interrupted. The replies so far are stored: run the same command to go on.")
        raise typer.Exit(Exit.INTERRUPTED) from None


def finish_run(files: "RunFiles", outputs: "Outputs", *, as_json: bool, show_text: bool) -> NoReturn:
    from clinjudge.results.files import REPORT_FILE
    from clinjudge.results.run import read_summary

    summary = read_summary(files)
    # Where nothing is judged yet there is nothing to show, and the reason comes on stderr.
    if as_json or not summary.stopped or any(s.judged for scores in summary.systems.values() for s in scores.values()):
        show_run(summary, files, files.folder / REPORT_FILE, outputs, as_json=as_json, show_text=show_text)
    if not summary.stopped:
        exit_for_gates(summary.gates, shown=not as_json)
    exit_for(summary.status, summary.stopped, summary.gaps if as_json else (), NOUNS[summary.kind].note)


def show_run(
    summary: "Summary", files: "RunFiles", page: Path, outputs: "Outputs", *, as_json: bool, show_text: bool
) -> None:
    from clinjudge.report.terminal import print_run

    if as_json:
        print_json(json.loads(summary.to_json()))
    else:
        print_run(summary, files, with_text=outputs.with_text and may_quote(show_text))
        say_where(page, outputs)


def say_where(page: Path, outputs: "Outputs") -> None:
    for path in filter(None, (outputs.markdown, *outputs.exports)):
        print(printable(f"Wrote {path}{', and its other tables beside it' if path.suffix.lower() == '.csv' else ''}."))
    print(printable(f"{'Every verdict, with its evidence' if outputs.with_text else 'Without patient text'}: {page}"))


def exit_for_gates(gates: Sequence["GateResult"], *, shown: bool) -> None:
    """Returns if none failed."""
    from clinjudge.report.wording import gate_sentence

    if failed := [gate for gate in gates if not gate.passed]:
        for gate in () if shown else failed:
            say(gate_sentence(gate))
        raise typer.Exit(Exit.GATE_FAILED)


def exit_for(
    status: str, stopped: str | None, gaps_not_shown: Sequence["Gap"], noun: str = "note", advice: str = _ASK_AGAIN
) -> NoReturn:
    from clinjudge.report.wording import gap_sentence

    if status == "stopped":
        say(f"Stopped: {stopped}")
        raise typer.Exit(Exit.STOPPED)
    for gap in gaps_not_shown:
        say(f"Warning: {gap_sentence(gap, noun)}")
    if status == "incomplete":
        say(advice)
        raise typer.Exit(Exit.INCOMPLETE)
    raise typer.Exit(Exit.DONE)


def finish_estimate(estimate: "Estimate", *, as_json: bool) -> NoReturn:
    from clinjudge.report.estimate import print_estimate, print_prompts

    if as_json:
        print_json(estimate.to_dict())
    else:
        print_prompts(estimate.prompts)
        print_estimate(estimate)
    raise typer.Exit(Exit.DONE)


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2))  # in ASCII, which any console or pipe carries unchanged
