"""A chat model behind any of litellm's routes."""

import asyncio
import datetime
import logging
import math
import re
from dataclasses import replace
from typing import Any

from clinjudge.errors import ClinjudgeError
from clinjudge.models.completions import read_completion
from clinjudge.models.faults import REFUSED_TEMPERATURE, classify, with_causes
from clinjudge.models.prices import find_prices
from clinjudge.models.requests import Cause, Failure, Limits, Reply, Request
from clinjudge.models.routes import Route, find_route, load_litellm
from clinjudge.models.settings import ModelSettings
from clinjudge.models.tokens import count_tokens

log = logging.getLogger(__name__)

_UNKNOWN_CONTEXT_TOKENS = 32_768
_UNKNOWN_OUTPUT_TOKENS = 8_192
_REASONING_TOKENS = 8_192
_SHORTEST_CACHED_TOKENS = 1024
# tiktoken knows OpenAI's tokenizers only. Others can need a third more tokens for the same text.
_OWN_TOKENIZER_MARGIN, _OTHER_TOKENIZER_MARGIN = 1.05, 1.35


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
        # What the provider turned out to refuse. An Azure deployment's name does not tell what model it is.
        self._takes_temperature = True
        self._limit_parameter = "max_tokens"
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
        parameters = {
            name: v for name, v in self._parameters.items() if name != "temperature" or self._takes_temperature
        }
        left_out = parameters.keys() != self._parameters.keys()
        parameters[self._limit_parameter] = request.max_tokens
        try:
            # litellm's own limit is on each read, which a reply that trickles in never reaches.
            async with asyncio.timeout(self.timeout):
                reply = read_completion(await self._complete(request, parameters))
        except TimeoutError:
            return classify(408, "", {}, "")
        except Exception as error:  # litellm's errors share no base class, and a malformed reply raises IndexError
            status, headers = getattr(error, "status_code", None), getattr(error, "litellm_response_headers", None)
            if status == 400 and self._adapt(str(error), parameters):
                return await self.send(request)
            return classify(status, with_causes(error), headers or {}, self.route.key_hint)
        return replace(reply, revision=f"{reply.revision} without temperature") if left_out else reply

    async def close(self) -> None:
        await load_litellm().close_litellm_async_clients()

    async def _complete(self, request: Request, parameters: dict[str, Any]) -> Any:
        return await load_litellm().acompletion(
            model=self.route.litellm_id,
            messages=request.messages(self._content(request)),
            api_base=self.route.endpoint,
            api_key=self.route.key(),
            timeout=self.timeout,
            max_retries=0,  # its retries stack with the SDK's, ignore Retry-After and repeat a 401
            # The host program may have given litellm a cache, or callbacks that send prompts to a logging service.
            caching=False,
            **{"no-log": True, **parameters},
        )

    def _content(self, request: Request) -> str | list[dict[str, object]]:
        # OpenAI caches by itself. Claude must be told where the prefix ends.
        if "claude" not in self.route.model or not self.cached_tokens(request):
            return request.prompt
        prefix, rest = request.prompt[: request.shared_prefix], request.prompt[request.shared_prefix :]
        return [
            {"type": "text", "text": prefix, "cache_control": {"type": "ephemeral"}},
            {"type": "text", "text": rest},
        ]

    def _adapt(self, complaint: str, sent: dict[str, Any]) -> bool:
        """Whether the provider refused a parameter of our own choosing, which is then not sent again."""
        if "max_tokens" in sent and re.search(r"use\W+max_completion_tokens", complaint, re.I):
            self._limit_parameter = "max_completion_tokens"
            return True
        if "temperature" in sent.keys() - self._settings.parameters.keys() and REFUSED_TEMPERATURE.search(complaint):
            self._takes_temperature = False
            return True
        return False


def _parameters(settings: ModelSettings, route: Route, context: int) -> dict[str, Any]:
    """Ours where the model takes them, and the user's, which it must take."""
    given = dict(settings.parameters)
    if route.provider == "ollama_chat":
        # Ollama's default context is small, and it cuts longer prompts without a word.
        return {"temperature": 0, "num_ctx": context, **given}

    def accepted(**parameters: Any) -> dict[str, Any] | None:
        try:
            utils = load_litellm().utils
            return dict(
                utils.get_optional_params(
                    model=route.model, custom_llm_provider=route.provider, drop_params=False, **parameters
                )
            )
        except (load_litellm().BadRequestError, TypeError, ValueError):
            return None

    if accepted(**given) is None:
        raise ClinjudgeError(
            f"{settings.model} does not take these parameters: {', '.join(given)}. Correct clinjudge.toml."
        )
    ours: dict[str, Any] = {"store": False} if route.provider == "openai" else {}
    with_zero = accepted(**{"temperature": 0, **given}) or {}
    # Models take no temperature while they reason.
    if "temperature" in with_zero and "thinking" not in with_zero and given.get("reasoning_effort", "none") == "none":
        ours["temperature"] = 0
    return ours | given


def _warn_if_retired(route: Route) -> None:
    if (retired := route.facts.get("deprecation_date")) and str(retired) <= datetime.date.today().isoformat():
        successor = route.facts.get("successor_model")
        advice = f"Its successor is {successor}" if successor else "Choose a current model"
        log.warning("%s was retired on %s, so its provider may refuse it. %s.", route.model, retired, advice)
