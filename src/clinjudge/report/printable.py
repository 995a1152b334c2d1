"""Text is made safe to print here, so that a user's text stays text in a terminal."""

import re

# Escape sequences could redraw the screen, and direction overrides could reorder a dose.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def one_line(text: str, longest: int | None = 200) -> str:
    line = printable(" ".join(text.split()))
    return line if longest is None or len(line) <= longest else line[: longest - 3] + "..."
