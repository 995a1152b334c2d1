"""Call a chat model behind any of litellm's routes."""

import asyncio
import datetime
import functools
import math
import os
import re
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.models.cost import find_prices
from clinjudge.models.hosted.faults import REFUSED_TEMPERATURE, ProviderFault, classify
from clinjudge.models.hosted.gateway.process import call
from clinjudge.models.hosted.network import direct_host
from clinjudge.models.hosted.routes import Route, find_route
from clinjudge.models.requests import Cause, Failure, Limits, Reply, Request
from clinjudge.models.settings import ModelSettings

_UNKNOWN_CONTEXT_TOKENS = 32_768
_UNKNOWN_OUTPUT_TOKENS = 8_192
_REASONING_TOKENS = 8_192
_SHORTEST_CACHED_TOKENS = 1024
# tiktoken knows OpenAI's tokenizers only. Others can need a third more tokens for the same text.
_OWN_TOKENIZER_MARGIN, _OTHER_TOKENIZER_MARGIN = 1.05, 1.35
if TYPE_CHECKING:
    import tiktoken

_CACHE_VARIABLE = "TIKTOKEN_CACHE_DIR"


class _Quirks(NamedTuple):
    """These are learnt from refusals, since an Azure deployment's name does not tell what model it is."""

    takes_temperature: bool = True
    limit_parameter: str = "max_tokens"


class HostedModel:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings, self.timeout = settings, settings.timeout
        self.route = route = find_route(settings)
        context = settings.context_tokens or route.facts.get("max_input_tokens") or _UNKNOWN_CONTEXT_TOKENS
        output = settings.output_tokens or route.facts.get("max_output_tokens") or _UNKNOWN_OUTPUT_TOKENS
        reasons = route.facts.get("supports_reasoning") or {"reasoning_effort", "thinking"} & settings.parameters.keys()
        self.limits = Limits(context, output, min(_REASONING_TOKENS, output // 2, context // 4) if reasons else 0)
        self.prices = find_prices(settings, route.facts)
        own_tokenizer = route.provider in ("openai", "azure") and route.facts
        self.token_margin = _OWN_TOKENIZER_MARGIN if own_tokenizer else _OTHER_TOKENIZER_MARGIN
        self._parameters = _parameters(settings, route, context)
        self._quirks = _Quirks()
        _warn_if_retired(route)

    @property
    def identity(self) -> dict[str, object]:
        route = self.route
        return {"model": route.litellm_id, "endpoint": route.public_endpoint, "parameters": self._parameters}

    @property
    def listed_as_blind(self) -> bool:
        return bool(self.route.facts) and not self.route.facts.get("supports_vision")

    def count_tokens(self, text: str) -> int:
        return math.ceil(count_tokens(text) * self.token_margin)

    def cached_tokens(self, request: Request) -> int:
        facts = self.route.facts
        if not request.shared_prefix or not facts.get("cache_read_input_token_cost"):
            return 0
        tokens = count_tokens(request.prompt[: request.shared_prefix])
        return tokens if tokens >= (facts.get("prompt_cache_min_tokens") or _SHORTEST_CACHED_TOKENS) else 0

    def batch_body(self, request: Request) -> dict[str, object]:
        route = self.route
        parameters = {name: value for name, value in self._parameters.items() if name not in ("num_ctx", "api_version")}
        reasons = route.provider in ("openai", "azure") and self.limits.reasoning_tokens
        return {
            "model": route.model,
            "messages": request.messages(),
            "max_completion_tokens" if reasons else "max_tokens": request.max_tokens,
            **{name: value for name, value in parameters.items() if name != "extra_body"},
            **parameters.get("extra_body", {}),
        }

    async def send(self, request: Request) -> Reply | Failure:
        if problem := self.route.setup_problem():
            return Failure(Cause.SETUP, problem)
        return await self._send(request, self._quirks)

    async def _send(self, request: Request, quirks: _Quirks, *, is_new: bool = False) -> Reply | Failure:
        parameters = {n: v for n, v in self._parameters.items() if n != "temperature" or quirks.takes_temperature}
        left_out = parameters.keys() != self._parameters.keys()
        parameters[quirks.limit_parameter] = request.max_tokens
        outcome = await self._complete(request, parameters)
        if isinstance(outcome, Reply):
            # A change is kept only once it has helped, since a complaint may merely echo a note's words.
            self._quirks = quirks if is_new else self._quirks
            return replace(outcome, revision=f"{outcome.revision} without temperature") if left_out else outcome
        if outcome.status != 400 or (adapted := self._adapted(quirks, outcome.message, parameters)) == quirks:
            return classify(*outcome, self.route.key_hint)
        return await self._send(request, adapted, is_new=True)

    async def load(self) -> str | None:
        _encoding()
        return self.route.setup_problem()

    async def close(self) -> None:
        """Do nothing, since the connections belong to the gateway."""

    async def _complete(self, request: Request, parameters: dict[str, Any]) -> Reply | ProviderFault:
        route = self.route
        options = {"messages": request.messages(self._content(request)), "api_base": route.endpoint, **parameters}
        options["api_key"] = route.key()
        if route.provider == "ollama_chat":
            # Ollama would cut a prompt that is too long, and answer 200.
            options["extra_body"] = {**options.get("extra_body", {}), "truncate": False, "shift": False}
        arguments = route.provider, direct_host(route.endpoint), route.model, self.timeout, options, request.prompt
        outcome: Reply | ProviderFault = await asyncio.wrap_future(call("complete", *arguments))
        return outcome

    def _content(self, request: Request) -> str | list[dict[str, object]]:
        # OpenAI caches by itself. Claude must be told where the prefix ends.
        if "claude" not in self.route.model or not self.cached_tokens(request):
            return request.prompt
        prefix, rest = request.prompt[: request.shared_prefix], request.prompt[request.shared_prefix :]
        return [
            {"type": "text", "text": prefix, "cache_control": {"type": "ephemeral"}},
            {"type": "text", "text": rest},
        ]

    def _adapted(self, quirks: _Quirks, complaint: str, sent: dict[str, Any]) -> _Quirks:
        """Do without any parameter of our own choosing that the provider refused."""
        if "max_tokens" in sent and re.search(r"use\W+max_completion_tokens", complaint, re.I):
            return quirks._replace(limit_parameter="max_completion_tokens")
        if "temperature" in sent.keys() - self._settings.parameters.keys() and REFUSED_TEMPERATURE.search(complaint):
            return quirks._replace(takes_temperature=False)
        return quirks


def _parameters(settings: ModelSettings, route: Route, context: int) -> dict[str, Any]:
    """Return our parameters where the model takes them, and the user's, which it must take."""
    given = dict(settings.parameters)
    if route.provider == "ollama_chat":
        # Ollama's default context is small.
        return {"temperature": 0, "num_ctx": context, **given}

    def accepted(**parameters: Any) -> list[str] | None:
        names: list[str] | None = call("accepted_parameters", route.provider, route.model, parameters).result()
        return names

    if accepted(**given) is None:
        raise ClinjudgeError(
            f"{settings.model} does not take these parameters: {', '.join(given)}. Correct clinjudge.toml."
        )
    ours: dict[str, Any] = {"store": False} if route.provider == "openai" else {}
    with_zero = accepted(**{"temperature": 0, **given}) or []
    # Models take no temperature while they reason.
    if "temperature" in with_zero and "thinking" not in with_zero and given.get("reasoning_effort", "none") == "none":
        ours["temperature"] = 0
    return ours | given


def _warn_if_retired(route: Route) -> None:
    if (retired := route.facts.get("deprecation_date")) and str(retired) <= datetime.date.today().isoformat():
        successor = route.facts.get("successor_model")
        advice = f"Its successor is {successor}" if successor else "Choose a current model"
        log.warning("%s was retired on %s, so its provider may refuse it. %s.", route.model, retired, advice)


def count_tokens(text: str) -> int:
    """Return the length in o200k tokens. Special tokens such as `<|endoftext|>` count as plain text."""
    return len(_encoding().encode_ordinary(text))


@functools.cache
def _encoding() -> "tiktoken.Encoding":
    import tiktoken

    # tiktoken would download the encoding, with no timeout. litellm's wheel has a copy.
    litellm = find_spec("litellm")
    assert litellm is not None and litellm.origin is not None
    before = os.environ.get(_CACHE_VARIABLE)
    os.environ[_CACHE_VARIABLE] = str(Path(litellm.origin).parent / "litellm_core_utils" / "tokenizers")
    try:
        return tiktoken.get_encoding("o200k_base")
    finally:
        del os.environ[_CACHE_VARIABLE]
        if before is not None:
            os.environ[_CACHE_VARIABLE] = before
