"""Make every call to litellm. Only the worker imports this module, and only plain values leave it."""

import asyncio
from importlib import import_module
from typing import Any

from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.hosted.completions import read_completion
from clinjudge.models.hosted.faults import ProviderFault, with_causes
from clinjudge.models.hosted.network import EXCHANGE, Exchange, guard_clients
from clinjudge.models.hosted.responses import PREFIX, read_response
from clinjudge.models.requests import Reply

litellm: Any = import_module("litellm")
litellm.suppress_debug_info = True
guard_clients()

PROVIDERS = [str(getattr(provider, "value", provider)) for provider in litellm.provider_list]
_SENT_AS = {"openai_like": "hosted_vllm"}
"""litellm has no chat route under these names, and the other's speaks the same protocol."""


def look_up(name: str) -> tuple[str, str, dict[str, Any]]:
    """Return a model's provider, its name there, and its entry in litellm's list."""
    provider, _, model = name.partition("/")
    if not model or provider not in PROVIDERS:
        model = name
        try:
            provider = litellm.get_llm_provider(model)[1]
        except litellm.BadRequestError:
            raise ClinjudgeError(
                f"'{model}' is not a known judge or model. Use 'local' or a name from clinjudge.toml, "
                "or put the provider first, "
                f"as in openai/{model}, anthropic/{model}, ollama_chat/{model} or hosted_vllm/{model}."
            ) from None
    provider = "ollama_chat" if provider == "ollama" else provider
    # `get_model_info` is avoided: it makes up entries for unknown ids, and asks Ollama's default address.
    family, own = provider.removesuffix("_chat"), model.removeprefix(PREFIX)
    listed = litellm.model_cost.get(f"{family}/{own}") or litellm.model_cost.get(own) or {}
    return provider, model, dict(listed) if str(listed.get("litellm_provider")).startswith(family) else {}


def accepted_parameters(provider: str, model: str, parameters: dict[str, Any]) -> list[str] | None:
    """Return the parameters' names as the provider would get them, or None if it does not take one."""
    try:
        options = {"model": model, "custom_llm_provider": _SENT_AS.get(provider, provider), "drop_params": False}
        return list(litellm.utils.get_optional_params(**options, **parameters))
    except (litellm.BadRequestError, TypeError, ValueError):
        return None


def anthropic_request(body: dict[str, Any]) -> Any:
    """Convert a request in OpenAI's format to what a direct call would put to Anthropic."""
    name, messages = body.pop("model"), body.pop("messages")
    parameters = litellm.utils.get_optional_params(model=name, custom_llm_provider="anthropic", **body)
    return litellm.AnthropicConfig().transform_request(name, messages, parameters, {}, {})


async def complete(
    provider: str, model: str, timeout: float, options: dict[str, Any], prompt: str
) -> Reply | ProviderFault:
    EXCHANGE.set(exchange := Exchange(options["api_base"], prompt))
    try:
        if uses_responses(provider, model, options):  # that API keeps a request unless it is told not to
            options = {"store": False, **options}
            options["allowed_openai_params"] = [*options.get("allowed_openai_params", ()), "store"]
        # litellm's own limit is on each read, which a reply that trickles in never reaches.
        async with asyncio.timeout(timeout):
            completion = await litellm.acompletion(
                model=f"{_SENT_AS.get(provider, provider)}/{model}",
                timeout=timeout,
                max_retries=0,  # its retries stack with the SDK's, ignore Retry-After and repeat a 401
                **{"no-log": True, **options},
            )
            is_whole = exchange.response and "json" in exchange.response.headers.get("content-type", "")
            return read_response(exchange.response.json()) if is_whole else read_completion(completion)
    except TimeoutError:
        return ProviderFault(408, "", {})
    except Exception as error:  # litellm's errors share no base class, and a malformed reply raises IndexError
        headers = getattr(error, "litellm_response_headers", None) or {}
        return ProviderFault(getattr(error, "status_code", None), with_causes(error), dict(headers), exchange.was_sent)


def uses_responses(provider: str, model: str, options: dict[str, Any]) -> bool:
    names = ("web_search_options", "tools", "reasoning_effort", "api_base")
    route, _ = litellm.main.responses_api_bridge_check(model, provider, **{name: options.get(name) for name in names})
    return bool(route.get("mode") == "responses")
