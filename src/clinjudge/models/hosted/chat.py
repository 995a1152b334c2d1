"""Call a chat model behind any of litellm's routes."""

import asyncio
import functools
import math
import re
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.models.cost import find_prices
from clinjudge.models.hosted.faults import REFUSED_TEMPERATURE, ProviderFault, classify
from clinjudge.models.hosted.gateway.process import call
from clinjudge.models.hosted.network import direct_host
from clinjudge.models.hosted.responses import responses_body
from clinjudge.models.hosted.routes import Route, find_route
from clinjudge.models.hosted.tokens import count_tokens
from clinjudge.models.requests import REASONING_TOKENS, BatchEntry, Cause, Failure, Limits, Reply, Request
from clinjudge.models.settings import ModelSettings

_UNKNOWN_CONTEXT_TOKENS = 32_768
_UNKNOWN_OUTPUT_TOKENS = 8_192
_SHORTEST_CACHED_TOKENS = 1024
# tiktoken knows OpenAI's tokenizers only. Others can need a third more tokens for the same text.
_OWN_TOKENIZER_MARGIN, _OTHER_TOKENIZER_MARGIN = 1.05, 1.35
_WITHOUT_TEMPERATURE = " without temperature"


class _Quirks(NamedTuple):
    """These are learnt from refusals, since an Azure deployment's name does not tell what model it is."""

    takes_temperature: bool = True
    limit_parameter: str = "max_tokens"
    takes_cache_marks: bool = True


class HostedModel:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings, self.timeout = settings, settings.timeout
        self.route = route = find_route(settings)
        context = settings.context_tokens or route.facts.get("max_input_tokens") or _UNKNOWN_CONTEXT_TOKENS
        known_output = settings.output_tokens or route.facts.get("max_output_tokens")
        output = known_output or _UNKNOWN_OUTPUT_TOKENS
        reasons = route.facts.get("supports_reasoning") or {"reasoning_effort", "thinking"} & settings.parameters.keys()
        reasoning = min(REASONING_TOKENS, output // 2, context // 4) if reasons else 0
        self.limits = Limits(context, output, reasoning, output_is_assumed=not known_output)
        self.prices = find_prices(settings, route.facts, route.host)
        own_tokenizer = route.provider in ("openai", "azure") and route.facts
        self.token_margin = _OWN_TOKENIZER_MARGIN if own_tokenizer else _OTHER_TOKENIZER_MARGIN
        self._parameters = _parameters(settings, route, context)
        self._quirks = _Quirks()
        if retirement := route.retirement():
            log.warning("%s", retirement)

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

    def batch_entry(self, request: Request) -> BatchEntry:
        route = self.route
        left_out = ("num_ctx", "api_version", "extra_body", *["temperature"] * self._batches_without_temperature)
        parameters = {name: value for name, value in self._parameters.items() if name not in left_out}
        parameters |= self._parameters.get("extra_body", {})
        if self._uses_responses:
            return BatchEntry(responses_body(route.model, request, parameters), "/v1/responses")
        may_reason = route.provider in ("openai", "azure") and (self.limits.reasoning_tokens or not route.facts)
        limit = "max_completion_tokens" if may_reason else "max_tokens"
        return BatchEntry(
            {"model": route.model, "messages": request.messages(), limit: request.max_tokens, **parameters}
        )

    def revision_of(self, reply: Reply) -> str:
        return reply.revision + _WITHOUT_TEMPERATURE * (reply.batch and self._batches_without_temperature)

    @property
    def _batches_without_temperature(self) -> bool:
        """A batch cannot learn from a refusal, and these providers' newer models refuse a temperature."""
        is_ours = "temperature" in self._parameters.keys() - self._settings.parameters.keys()
        return is_ours and not self.route.facts and self.route.provider in ("openai", "azure", "anthropic")

    @functools.cached_property
    def _uses_responses(self) -> bool:
        options = {"api_base": self.route.endpoint, **self._parameters}
        return bool(call("uses_responses", self.route.provider, self.route.model, options).result())

    async def send(self, request: Request) -> Reply | Failure:
        if problem := self.route.setup_problem():
            return Failure(Cause.SETUP, problem)
        return await self._send(request, self._quirks)

    async def _send(self, request: Request, quirks: _Quirks, *, is_new: bool = False) -> Reply | Failure:
        parameters = {n: v for n, v in self._parameters.items() if n != "temperature" or quirks.takes_temperature}
        left_out = parameters.keys() != self._parameters.keys()
        parameters[quirks.limit_parameter] = request.max_tokens
        outcome = await self._complete(request, parameters, quirks.takes_cache_marks)
        if isinstance(outcome, Reply):
            # A change is kept only once it has helped, since a complaint may merely echo a note's words.
            self._quirks = quirks if is_new else self._quirks
            return replace(outcome, revision=outcome.revision + _WITHOUT_TEMPERATURE) if left_out else outcome
        if outcome.status != 400 or (adapted := self._adapted(quirks, outcome.message, parameters)) == quirks:
            return self._classified(outcome)
        return await self._send(request, adapted, is_new=True)

    async def load(self) -> str | None:
        return self.route.setup_problem()

    async def close(self) -> None:
        """Do nothing, since the connections belong to the gateway."""

    def _classified(self, fault: ProviderFault) -> Reply | Failure:
        if fault.status == 401 and urlsplit(self.route.endpoint or "").password:
            return Failure(Cause.SETUP, "the endpoint refused the name and password in its URL. Check them")
        if fault.status == 401 and self.route.sends_no_key:
            return Failure(Cause.SETUP, f"the endpoint wants a key, and there is none. Set {self.route.key_hint}")
        return classify(fault.status, fault.message, fault.headers, self.route.key_hint, was_sent=fault.was_sent)

    async def _complete(self, request: Request, parameters: dict[str, Any], may_mark: bool) -> Reply | ProviderFault:
        route = self.route
        mark: dict[str, object] = {"cache_control": {"type": "ephemeral"}} if "claude" in route.model else {}
        if may_mark and route.provider == "openai" and route.facts.get("supports_prompt_cache_breakpoint"):
            # Left to themselves, these models charge for caching every long prompt whole, though none comes again.
            mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
            parameters = {"prompt_cache_options": {"mode": "explicit"}, **parameters}
        options: dict[str, Any] = {
            "messages": request.messages(self._content(request, mark)),
            "api_base": route.endpoint,
        }
        options |= {"api_key": route.key(), **_vouched_for(parameters, route)}
        if route.provider == "azure" and (version := parse_qs(urlsplit(route.endpoint or "").query).get("api-version")):
            options.setdefault("api_version", version[0])  # litellm would put its own in place of the URL's
        if route.provider == "ollama_chat":
            # Ollama would cut a prompt that is too long, and answer 200.
            options["extra_body"] = {**options.get("extra_body", {}), "truncate": False, "shift": False}
        arguments = route.provider, direct_host(route.endpoint), route.model, self.timeout, options, request.prompt
        outcome: Reply | ProviderFault = await asyncio.wrap_future(call("complete", *arguments))
        return outcome

    def _content(self, request: Request, mark: dict[str, object]) -> str | list[dict[str, object]]:
        """Mark where the shared prefix ends. Models that need no mark find it by themselves."""
        if not mark or not self.cached_tokens(request):
            return request.prompt
        prefix, rest = request.prompt[: request.shared_prefix], request.prompt[request.shared_prefix :]
        return [{"type": "text", "text": prefix, **mark}, {"type": "text", "text": rest}]

    def _adapted(self, quirks: _Quirks, complaint: str, sent: dict[str, Any]) -> _Quirks:
        """Do without any parameter of our own choosing that the provider refused."""
        if "max_tokens" in sent and re.search(r"use\W+max_completion_tokens", complaint, re.I):
            return quirks._replace(limit_parameter="max_completion_tokens")
        if "temperature" in sent.keys() - self._settings.parameters.keys() and REFUSED_TEMPERATURE.search(complaint):
            return quirks._replace(takes_temperature=False)
        return quirks._replace(takes_cache_marks=False) if "prompt_cache_" in complaint else quirks


def _vouched_for(parameters: dict[str, Any], route: Route) -> dict[str, Any]:
    """litellm goes by a model's name, so it would refuse a `reasoning_effort` for a deployment that has its own."""
    if route.facts or route.provider not in ("openai", "azure") or "reasoning_effort" not in parameters:
        return parameters
    return parameters | {"allowed_openai_params": [*parameters.get("allowed_openai_params", ()), "reasoning_effort"]}


def _parameters(settings: ModelSettings, route: Route, context: int) -> dict[str, Any]:
    """Return our parameters where the model takes them, and the user's, which it must take."""
    given = dict(settings.parameters)
    if route.provider == "ollama_chat":
        # Ollama's default context is small.
        return {"temperature": 0, "num_ctx": context, **given}

    def accepted(**parameters: Any) -> list[str] | None:
        parameters = _vouched_for(parameters, route)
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
