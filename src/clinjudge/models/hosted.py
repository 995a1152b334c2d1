"""A chat model behind any of litellm's routes."""

import math
import os
from typing import Any

from clinjudge.models.faults import classify
from clinjudge.models.requests import Cause, Failure, Limits, Reply, Request
from clinjudge.models.routes import find_route, load_litellm
from clinjudge.models.settings import ModelSettings
from clinjudge.models.tokens import count_tokens

_UNKNOWN_CONTEXT_TOKENS = 32_768
_UNKNOWN_OUTPUT_TOKENS = 8_192
_REASONING_TOKENS = 8_192
# tiktoken knows OpenAI's tokenizers only. Others can need a third more tokens for the same text.
_OWN_TOKENIZER_MARGIN, _OTHER_TOKENIZER_MARGIN = 1.05, 1.35

_KEY_VARIABLES = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "azure": ("AZURE_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_AD_TOKEN", "AZURE_CLIENT_ID"),
}
# litellm reports every other finish reason, errors included, as "stop".
_NATURAL_ENDS = {"stop", "end_turn", "stop_sequence", "complete", "eos", "eos_token"}


class HostedModel:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._route = route = find_route(settings)
        context = settings.context_tokens or route.facts.get("max_input_tokens") or _UNKNOWN_CONTEXT_TOKENS
        output = settings.output_tokens or route.facts.get("max_output_tokens") or _UNKNOWN_OUTPUT_TOKENS
        reasoning = min(_REASONING_TOKENS, output // 2, context // 4) if route.facts.get("supports_reasoning") else 0
        self.limits = Limits(context, output, reasoning)
        self._parameters = self._supported_parameters()
        own_tokenizer = route.provider in ("openai", "azure") and route.facts
        self._margin = _OWN_TOKENIZER_MARGIN if own_tokenizer else _OTHER_TOKENIZER_MARGIN

    @property
    def identity(self) -> dict[str, object]:
        route = self._route
        return {"model": route.litellm_id, "endpoint": route.public_endpoint, "parameters": self._parameters}

    def count_tokens(self, text: str) -> int:
        return math.ceil(count_tokens(text) * self._margin)

    async def send(self, request: Request) -> Reply | Failure:
        variables = _KEY_VARIABLES.get(self._route.provider, ())
        if variables and not any(map(os.environ.get, variables)):
            return Failure(
                Cause.SETUP, f"there is no key. Set {variables[0]}, or use hosted_vllm/NAME if none is needed"
            )
        try:
            response = await load_litellm().acompletion(
                model=self._route.litellm_id,
                messages=[{"role": "user", "content": request.prompt}],
                max_tokens=request.max_tokens,
                api_base=self._route.endpoint,
                timeout=self._settings.timeout,
                max_retries=0,  # its retries stack with the SDK's, ignore Retry-After and repeat a 401
                **self._parameters,
            )
            return _reply(response)
        except Exception as error:  # litellm's errors share no base class, and a malformed reply raises IndexError
            headers = getattr(error, "litellm_response_headers", None) or {}
            key_hint = variables[0] if variables else "the provider's credentials"
            return classify(getattr(error, "status_code", None), str(error), headers, key_hint)

    async def close(self) -> None:
        await load_litellm().close_litellm_async_clients()

    def _supported_parameters(self) -> dict[str, object]:
        litellm, route = load_litellm(), self._route
        if route.provider == "ollama_chat":
            # Ollama's default context is small, and it cuts longer prompts without a word.
            return {"temperature": 0, "num_ctx": self.limits.context_tokens}
        parameters: dict[str, object] = {"store": False} if route.provider == "openai" else {}
        try:
            accepted = litellm.utils.get_optional_params(
                model=route.model, custom_llm_provider=route.provider, temperature=0, drop_params=False
            )
        except litellm.UnsupportedParamsError:
            return parameters
        return parameters | {"temperature": 0} if "temperature" in accepted else parameters


def _reply(response: Any) -> Reply:
    choice = response.choices[0]
    native = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
    refused = choice.finish_reason == "content_filter" or bool(getattr(choice.message, "refusal", None))
    return Reply(
        choice.message.content or "",
        cut_off=not refused and str(native or choice.finish_reason).lower() not in _NATURAL_ENDS,
        refused=refused,
        prompt_tokens=response.usage.prompt_tokens or 0,
        completion_tokens=response.usage.completion_tokens or 0,
        revision=str(response.model or "")[:100],
    )
