"""Errors and warnings are written for a terminal. Here they are collected, and reworded for people who have none."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from clinjudge.core.messages import log

ASK_A_COLLEAGUE = "Ask the person who started the app."
_OF_A_TERMINAL = re.compile(
    r"(?<![\w-])--[a-z]{2}|\bclinjudge(?:\.toml| models)|pip install|ollama pull|\b[A-Z]{3,}_[A-Z]{3,}"
)
_ON_A_PAGE = {
    r"(?:Name an LLM judge|Name one) with --judge MODEL(?:, such as .*?machine)?": "Choose a larger judge",
    r"(?:Give a fuller one, or|Give) --checklist FILE": "Add a checklist",
    r"name yours with --column transcript=NAME, or leave veracity out with --only .*?(?=\.$)": "or untick veracity",
    r"or leave veracity out with --only .*?(?=\.$)": "or untick veracity",
    r"Or name yours with --column \w+=NAME|Check the name given to --column": "Choose its column on this page",
    r"name its encoding with --encoding": "save it as Excel or Word, and upload that",
    r",? or raise --timeout": "",
    r"(?<=he )embedded(?= judge)": "built-in",
    r": run pip install .*?(?=\.?$)": f". {ASK_A_COLLEAGUE[:-1]}",
    r"Run the same command": "Try again",
    r"run the same command": "try again",
    r"(?<=[Tt]ry again) (?:again|to go on)": "",
}
_collected = ContextVar[list[str] | None]("collected warnings", default=None)


def reworded(message: str) -> str:
    """Give advice that can be followed on a page. Any other advice about a terminal is for a colleague."""
    lines = []
    for line in message.split("\n"):
        for terminal, page in _ON_A_PAGE.items():
            line = re.sub(terminal, page, line)
        cause, *others = re.split(r"(?<=[.?]) (?=[A-Z])", line)
        advice = dict.fromkeys(ASK_A_COLLEAGUE if _OF_A_TERMINAL.search(sentence) else sentence for sentence in others)
        # The caller adds a full stop to a reason that comes without one.
        lines.append(" ".join([cause, *advice]).removesuffix("" if line.endswith(".") else "."))
    return "\n".join(lines)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Collect this thread's warnings in place of logging them, since they may name an uploaded file."""
    token = _collected.set(warnings := list[str]())
    try:
        yield warnings
    finally:
        _collected.reset(token)


def _collect(record: logging.LogRecord) -> bool:
    if (warnings := _collected.get()) is not None and record.levelno >= logging.WARNING:
        warnings.append(record.getMessage())
    return warnings is None


log.addFilter(_collect)
