"""Reads a chat completion in OpenAI's format, whether litellm or a batch file brings it."""

from collections.abc import Mapping
from typing import Any

from clinjudge.models.requests import Reply

# litellm reports every other finish reason, errors included, as "stop".
_NATURAL_ENDS = {"stop", "end_turn", "stop_sequence", "complete", "eos", "eos_token"}


def read_completion(completion: Any) -> Reply:
    """Raises LookupError, TypeError or ValueError if it is malformed."""
    choice = _get(completion, "choices")[0]
    message, usage = _get(choice, "message"), _get(completion, "usage")
    text = _get(message, "content") or ""
    if message is None or not isinstance(text, str):
        raise TypeError("no message")
    finish = _get(choice, "provider_specific_fields", "native_finish_reason") or _get(choice, "finish_reason") or "stop"
    refused = _get(choice, "finish_reason") == "content_filter" or any(
        _get(message, *route) for route in (["refusal"], ["provider_specific_fields", "refusal"])
    )
    return Reply(
        text.encode(errors="replace").decode(),  # JSON can carry half of a surrogate pair
        cut_off=not refused and str(finish).lower() not in _NATURAL_ENDS,
        refused=refused,
        prompt_tokens=int(_get(usage, "prompt_tokens") or 0),
        completion_tokens=int(_get(usage, "completion_tokens") or 0),
        cache_read_tokens=int(_get(usage, "prompt_tokens_details", "cached_tokens") or 0),
        cache_write_tokens=int(_get(usage, "cache_creation_input_tokens") or 0),
        revision=str(_get(completion, "model") or "")[:100].encode(errors="replace").decode(),
    )


def _get(holder: Any, *route: str) -> Any:
    for name in route:
        holder = holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
    return holder
