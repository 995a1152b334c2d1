"""Runs a command again whenever a batch service has answered, since its next requests depend on the replies."""

import functools
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import ParamSpec, TypeVar

from clinjudge.models.budget import Budget

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class Rounds:
    """What one command's rounds share."""

    started: float = field(default_factory=time.monotonic)
    new_keys: set[str] = field(default_factory=set)
    warned: set[str] = field(default_factory=set)
    committed_usd: dict[str, float] = field(default_factory=dict)
    """By batch that was open during this command: its highest cost, and once it is collected its real one."""
    budget: Budget | None = None
    """The last round's."""
    failed_submissions: int = 0
    stopped: str | None = None
    """Why nothing more is submitted. One more round scores what was collected."""


class AnotherRound(Exception):
    pass


_CURRENT = ContextVar[Rounds | None]("rounds", default=None)


def current_rounds() -> Rounds:
    return _CURRENT.get() or Rounds()


def in_rounds(run: Callable[P, T]) -> Callable[P, T]:
    """For each function that opens a session and finishes it."""

    @functools.wraps(run)
    def repeated(*arguments: P.args, **options: P.kwargs) -> T:
        token = _CURRENT.set(Rounds())
        try:
            while True:
                try:
                    return run(*arguments, **options)
                except AnotherRound:
                    continue
        finally:
            _CURRENT.reset(token)

    return repeated
