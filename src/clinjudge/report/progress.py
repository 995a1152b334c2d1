"""Progress on stderr: a bar in a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from clinjudge.report.console import make_console

_SECONDS_BETWEEN_LINES = 30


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
