"""A job runs again whenever a batch service has answered, since its next requests depend on the replies."""

import time
from dataclasses import dataclass, field

from clinjudge.models.budget import Budget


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
    """The service has answered, so the runner starts the job again."""
