"""Terminal output in which users' text stays text."""

import re
import sys

from rich.console import Console

# Escape sequences could redraw the screen, and direction overrides could reorder a dose.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPED_WIDTH = 120


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def one_line(text: str, longest: int = 200) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= longest else line[: longest - 3] + "..."


def make_console(*, stderr: bool = False) -> Console:
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=_PIPED_WIDTH if piped else None)
