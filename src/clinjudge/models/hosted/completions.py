"""Read a model's reply as litellm or a batch service brings it."""

from collections.abc import Mapping
from typing import Any

from clinjudge.models.requests import Reply

# litellm reports every other finish reason, errors included, as "stop".
_NATURAL_ENDS = {"stop", "end_turn", "stop_sequence", "complete", "eos", "eos_token"}


def read_completion(completion: Any) -> Reply:
    """Read a reply in OpenAI's format. Raise LookupError, TypeError or ValueError if it is malformed."""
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
        _valid_unicode(text),
        cut_off=not refused and str(finish).lower() not in _NATURAL_ENDS,
        refused=refused,
        prompt_tokens=int(_get(usage, "prompt_tokens") or 0),
        completion_tokens=int(_get(usage, "completion_tokens") or 0),
        cache_read_tokens=int(_get(usage, "prompt_tokens_details", "cached_tokens") or 0),
        cache_write_tokens=int(_get(usage, "cache_creation_input_tokens") or 0),
        revision=_valid_unicode(str(_get(completion, "model") or "")[:100]),
    )


def read_message(message: Any) -> Reply:
    """Read a reply in Anthropic's format, whose input tokens leave out the cached ones."""
    ending = _get(message, "stop_reason")
    fresh, written, read, output = (
        int(_get(message, "usage", f"{kind}_tokens") or 0)
        for kind in ("input", "cache_creation_input", "cache_read_input", "output")
    )
    text = "".join(_get(block, "text") for block in _get(message, "content") if _get(block, "type") == "text")
    return Reply(
        _valid_unicode(text),
        cut_off=ending not in (*_NATURAL_ENDS, "refusal"),
        refused=ending == "refusal",
        prompt_tokens=fresh + written + read,
        completion_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=written,
        revision=_valid_unicode(str(_get(message, "model") or "")[:100]),
    )


def _valid_unicode(text: str) -> str:
    """Replace any half of a surrogate pair, which JSON can carry."""
    return text.encode(errors="replace").decode()


def _get(holder: Any, *route: str) -> Any:
    for name in route:
        holder = holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
    return holder
