"""Users see these errors. Messages name the place, the cause and the fix, and never quote patient text."""

import traceback
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

_Row = TypeVar("_Row")
_Read = TypeVar("_Read")
_PROBLEMS_SHOWN = 20


class ClinjudgeError(Exception):
    """The input, usage or configuration is bad. The command line prints the message and exits with status 2."""


class ResumableError(ClinjudgeError):
    """The cause may pass, as a full disk or a lost cluster does. The exit status is 4, and a rerun goes on."""


def raise_problems(problems: Sequence[str]) -> None:
    """Report all that is wrong with an input at once, so that it takes one round of edits."""
    if not problems:
        return
    lines = list(problems[:_PROBLEMS_SHOWN])
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append(f"... and {len(problems) - _PROBLEMS_SHOWN} more.")
    raise ClinjudgeError("\n".join(lines))


def missing_extra(purpose: str, extra: str, alternative: str = "") -> ClinjudgeError:
    # pip reads the extra from the installed copy, wherever that came from.
    return ClinjudgeError(f"{purpose} needs the '{extra}' extra: run pip install \"clinjudge[{extra}]\"{alternative}.")


def where_raised(error: BaseException) -> str:
    """Name an error's type and place. Its own message may quote patient text."""
    origin = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(origin.filename).name}, line {origin.lineno}"


def each_read(rows: Iterable[_Row], read: Callable[[_Row], _Read]) -> list[_Read]:
    """Read every row, and raise all their errors at once."""
    found, problems = [], []
    for row in rows:
        try:
            found.append(read(row))
        except ClinjudgeError as error:
            problems.append(str(error))
    raise_problems(problems)
    return found
