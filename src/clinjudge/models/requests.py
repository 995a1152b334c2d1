"""What goes to a chat model and what comes back."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Request:
    prompt: str
    max_tokens: int
    sample: int = 0
    """Tells deliberate repeats apart, so that each is a real call."""
    attempt: int = 0
    """Tells a re-ask from the request whose reply was of no use."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    cut_off: bool = False
    refused: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0
    revision: str = ""
    """The model's exact version, as the provider reports it."""
    replayed: bool = False
    """It was stored by an earlier run."""


class Cause(StrEnum):
    OVERFLOW = "overflow"
    RATE_LIMIT = "rate limit"
    SERVER = "server"
    TIMEOUT = "timeout"
    CONNECTION = "connection"
    REJECTED = "rejected"
    QUOTA = "quota"
    SETUP = "setup"


@dataclass(frozen=True, slots=True)
class Failure:
    cause: Cause
    reason: str
    """In our own words: a provider's message can quote the prompt or the key."""
    retry_after: float | None = None


@dataclass(frozen=True, slots=True)
class Pending:
    """Not sent, and left for a later run."""

    reason: str


Outcome = Reply | Failure | Pending


@dataclass(frozen=True, slots=True)
class Limits:
    context_tokens: int
    """Prompt and reply together."""
    output_tokens: int
    reasoning_tokens: int = 0
    """Room in each reply for reasoning that the model does before it answers."""


class ChatModel(Protocol):
    """One try at one request. Storing, retrying and pacing are the client's work."""

    limits: Limits

    @property
    def identity(self) -> dict[str, object]:
        """All that decides a reply apart from the request: model, endpoint and parameters."""

    def count_tokens(self, text: str) -> int:
        """On the high side, where the model's own tokenizer is not at hand."""

    async def send(self, request: Request) -> Reply | Failure: ...

    async def close(self) -> None: ...
