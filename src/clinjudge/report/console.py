"""Terminal output and progress are built from these parts."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from clinjudge.core.records import Evidence
from clinjudge.core.summary import GateResult
from clinjudge.report.printable import one_line, printable
from clinjudge.report.wording import WordTable, gate_sentence

_PIPED_WIDTH = 120
_ROOMY_WIDTH = 100
_WIDEST_HEADING = 14
_SECONDS_BETWEEN_LINES = 30


def make_console(*, stderr: bool = False) -> Console:
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=_PIPED_WIDTH if piped else None)


def make_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)


def print_table(console: Console, table: WordTable) -> None:
    """Print a table without the words that the row above has too, so that its groups show."""
    if not table.rows:
        return
    drawn = make_table()
    if console.width < _ROOMY_WIDTH:
        drawn.padding = 0
    header = [one_line(heading, 60) for heading in table.header]
    for column, (heading, *cells) in enumerate(zip(header, *table.rows, strict=True)):
        if column < table.words:
            drawn.add_column(heading, overflow="fold")
        else:  # in a narrow terminal words wrap, and figures stay whole
            width = max(*map(len, cells), min(len(heading), _WIDEST_HEADING))
            drawn.add_column(heading, justify="right", overflow="fold", width=width)
    for above, row in zip([(), *table.rows], table.rows, strict=False):
        same = max(count for count in range(table.words) if list(row[:count]) == list(above[:count]))
        drawn.add_row(*[""] * same, *(Text(one_line(cell)) for cell in row[same:]))
    console.print(drawn, "")


def print_sentences(console: Console, sentences: Iterable[str], style: str = "") -> None:
    for sentence in sentences:
        console.print(Text(printable(sentence.replace("\n", " ")), style), soft_wrap=True)


def print_gates(console: Console, gates: Iterable[GateResult]) -> None:
    for gate in sorted(gates, key=lambda gate: not gate.passed):
        print_sentences(console, [gate_sentence(gate)], "green" if gate.passed else "bold red")


def print_case(
    console: Console, heading: str, where: Sequence[str], item: str, reason: str | None, evidence: Sequence[Evidence]
) -> None:
    """Print one verdict with its reason and its evidence."""
    place = ", ".join(one_line(part, 40) for part in where)
    console.print(Text.assemble("\n", (one_line(heading), "bold red"), (f"  {place}", "dim")))
    console.print(Padding(Text(one_line(item)), (0, 0, 0, 2), expand=False))
    reasons = [one_line(reason or "")]
    if evidence:
        reasons.append(f'{evidence[0].source.capitalize()}: "{one_line(" ".join(quote.text for quote in evidence))}"')
    for line in filter(None, reasons):
        console.print(Padding(Text(line, "dim"), (0, 0, 0, 2), expand=False))


@contextmanager
def progress_bar(label: str, total: int, *, shown: bool) -> Iterator[Callable[[], None]]:
    console = make_console(stderr=True)
    live = shown and (console.is_terminal or console.is_jupyter)
    columns = TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, speed_estimate_period=600)
    task = bar.add_task(label, total=total)
    last_line = time.monotonic()

    def advance() -> None:
        nonlocal last_line
        bar.advance(task)
        if shown and not live and time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            console.print(f"{label}: {bar.tasks[0].completed:.0f}/{total}")

    if live:
        bar.start()
    try:
        yield advance
    finally:
        if live:
            bar.stop()
