"""Define what goes to a chat model and what comes back."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import NamedTuple, Protocol

from clinjudge.models.cost import Prices
from clinjudge.models.pictures import MARK, Picture

Turn = tuple[str, str]
"""A turn holds a role, and what it said."""

FRAMING_TOKENS = 8
"""A provider adds this many tokens around a message."""
REASONING_TOKENS = 8_192
"""A model that reasons gets this much room for it at first."""


@dataclass(frozen=True, slots=True)
class Request:
    prompt: str
    max_tokens: int
    sample: int = 0
    """This tells deliberate repeats apart, so that each is a real call."""
    attempt: int = 0
    """This tells a re-ask from the request whose reply was of no use."""
    prompt_tokens: int = 0
    """This comes from the model's `count_tokens`, so it is on the high side."""
    likely_tokens: int = 0
    """This is the reply's usual length, for estimates."""
    shared_prefix: int = 0
    """Other requests will repeat this many of the prompt's first characters."""
    history: tuple[Turn, ...] = ()
    """This is the conversation before the prompt."""
    pictures: tuple[Picture, ...] = ()
    """Each has a mark in the history or the prompt, in this order."""
    may_reason: bool = False
    """An earlier reply to it may have been all reasoning, so it is given room for that."""

    @property
    def turns(self) -> tuple[Turn, ...]:
        return *self.history, ("user", self.prompt)

    def interleaved(self) -> Iterator[tuple[str, list[str | Picture]]]:
        """Yield each turn's role, with its texts and pictures."""
        pictures = iter(self.pictures)
        for role, text in self.turns:
            first, *rest = text.split(MARK)
            pieces: list[str | Picture] = [first]
            for after in rest:
                pieces += [next(pictures), after]
            yield role, [piece for piece in pieces if not isinstance(piece, str) or piece.strip()]

    def messages(self, content: object = None) -> list[dict[str, object]]:
        """Return the turns in OpenAI's format. `content` stands for the prompt, where a provider wants it in parts."""
        if self.pictures:
            return [{"role": role, "content": _content(pieces)} for role, pieces in self.interleaved()]
        return [{"role": role, "content": text} for role, text in (*self.history, ("user", content or self.prompt))]


def _content(pieces: list[str | Picture]) -> object:
    if len(pieces) == 1 and isinstance(pieces[0], str):
        return pieces[0]
    return [
        {"type": "text", "text": p} if isinstance(p, str) else {"type": "image_url", "image_url": {"url": p.data_url()}}
        for p in pieces
    ]


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    cut_off: bool = False
    refused: bool = False
    prompt_tokens: int = 0
    """This counts all of them, cached or not."""
    completion_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    batch: bool = False
    """It came in a batch, and so at the batch price."""
    revision: str = ""
    """This is the model's exact version as the provider reports it, and any parameter that had to be left out."""
    broke_off: bool = False
    """It was cut off by an error, and not by its token limit."""
    service_tier: str = ""
    """The provider names the tier that it bills for, where it has several."""
    filtered: str = ""
    """The provider's content filter refused the "request" or the "reply"."""
    replayed: bool = False
    """It was stored by an earlier run."""


class Cause(StrEnum):
    OVERFLOW = "overflow"
    RATE_LIMIT = "rate limit"
    SERVER = "server"
    TIMEOUT = "timeout"
    CONNECTION = "connection"
    REJECTED = "rejected"
    FORBIDDEN = "forbidden"
    """The key is wrong, or a firewall dislikes this one request."""
    QUOTA = "quota"
    SETUP = "setup"


@dataclass(frozen=True, slots=True)
class Failure:
    cause: Cause
    reason: str
    """This is in our own words, since a provider's message can quote the prompt or the key."""
    retry_after: float | None = None
    may_be_billed: bool = False
    """The provider may have answered, though no reply reached us."""
    may_pass: bool = False
    """It is a fault in the set-up if the endpoint has never answered, and is otherwise worth trying again."""


TOO_LONG = Failure(Cause.OVERFLOW, "the request is too long for the model")
LIMIT_TOO_HIGH = Failure(
    Cause.SETUP, "the model allows shorter replies than we ask. Set output_tokens in clinjudge.toml"
)


@dataclass(frozen=True, slots=True)
class Pending:
    """The request was not sent, and is left for a later run."""

    reason: str


Outcome = Reply | Failure | Pending


@dataclass(frozen=True, slots=True)
class Limits:
    context_tokens: int
    """This limits prompt and reply together."""
    output_tokens: int
    reasoning_tokens: int = 0
    """Each reply gets this much room for reasoning that the model does before it answers."""
    output_is_assumed: bool = False
    """Nobody stated the limit on a reply, so a model that turns out to reason may pass it."""


class BatchEntry(NamedTuple):
    body: dict[str, object]
    url: str = "/v1/chat/completions"


class ChatModel(Protocol):
    """A chat model makes one try at one request. Storing, retrying and pacing are the client's work."""

    limits: Limits
    prices: Prices | None
    token_margin: float
    """`count_tokens` is raised above the likely count by this factor."""

    @property
    def identity(self) -> dict[str, object]:
        """Return all that decides a reply apart from the request: model, endpoint and parameters."""

    def count_tokens(self, text: str) -> int:
        """Count a text's tokens, on the high side where the model's own tokenizer is not at hand."""

    def cached_tokens(self, request: Request) -> int:
        """Return the length of the request's shared prefix if the provider would cache it, or else 0."""

    def batch_entry(self, request: Request) -> BatchEntry:
        """Return the request as a batch in OpenAI's format holds it."""

    def revision_of(self, reply: Reply) -> str:
        """Return the reply's revision, with any parameter that its request had to do without."""

    async def send(self, request: Request) -> Reply | Failure: ...

    async def load(self) -> str | None:
        """Get ready to answer, without a request. Return any fault in the set-up."""

    async def close(self) -> None: ...


def reply_cost(prices: Prices, reply: Reply) -> float:
    return prices.cost(
        reply.prompt_tokens,
        reply.completion_tokens,
        cache_read=reply.cache_read_tokens,
        cache_write=reply.cache_write_tokens,
        batch=reply.batch,
        service_tier=reply.service_tier,
    )


def highest_cost(prices: Prices, request: Request, *, batch: bool = False) -> float:
    """Return the cost if the reply takes all its room, and the cache is written and not read."""
    written = request.prompt_tokens if prices.caches_unasked or (request.shared_prefix and not batch) else 0
    cost = partial(
        prices.cost, request.prompt_tokens + FRAMING_TOKENS, request.max_tokens, cache_write=written, batch=batch
    )
    return max(cost(), cost(service_tier="default"))  # a gateway may ignore a cheaper tier
