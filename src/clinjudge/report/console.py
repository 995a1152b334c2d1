"""The parts that terminal output is built from."""

import sys
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from clinjudge.report.printable import one_line
from clinjudge.runs.records import Evidence

_PIPED_WIDTH = 120


def make_console(*, stderr: bool = False) -> Console:
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=_PIPED_WIDTH if piped else None)


def make_table(words: Sequence[str], numbers: Sequence[str]) -> Table:
    """From the headings of its columns of words, and of its columns of numbers."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for heading in words:
        table.add_column(heading, overflow="fold")
    for heading in numbers:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def print_case(
    console: Console, heading: str, where: Sequence[str], item: str, reason: str | None, evidence: Sequence[Evidence]
) -> None:
    """One verdict with its grounds."""
    place = ", ".join(one_line(part, 40) for part in where)
    console.print(Text.assemble("\n", (one_line(heading), "bold red"), (f"  {place}", "dim")))
    console.print(Padding(Text(one_line(item)), (0, 0, 0, 2), expand=False))
    grounds = [one_line(reason or "")]
    if evidence:
        grounds.append(f'{evidence[0].source.capitalize()}: "{one_line(" ".join(quote.text for quote in evidence))}"')
    for line in filter(None, grounds):
        console.print(Padding(Text(line, "dim"), (0, 0, 0, 2), expand=False))
