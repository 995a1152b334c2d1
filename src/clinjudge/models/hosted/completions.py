"""Read a model's reply as litellm or a batch service brings it."""

from collections.abc import Mapping
from typing import Any

from clinjudge.models.requests import Reply

# litellm reports every other finish reason, errors included, as "stop".
_NATURAL_ENDS = {"stop", "end_turn", "stop_sequence", "complete", "eos", "eos_token"}


def read_completion(completion: Any) -> Reply:
    """Read a reply in OpenAI's format. Raise LookupError, TypeError or ValueError if it is malformed."""
    choice = field_of(completion, "choices")[0]
    message, usage = field_of(choice, "message"), field_of(completion, "usage")
    text = field_of(message, "content") or ""
    if message is None or not isinstance(text, str):
        raise TypeError("no message")
    finish = (
        field_of(choice, "provider_specific_fields", "native_finish_reason")
        or field_of(choice, "finish_reason")
        or "stop"
    )
    refused = field_of(choice, "finish_reason") == "content_filter" or any(
        field_of(message, *route) for route in (["refusal"], ["provider_specific_fields", "refusal"])
    )
    written = field_of(usage, "cache_creation_input_tokens") or field_of(
        usage, "prompt_tokens_details", "cache_write_tokens"
    )
    return Reply(
        valid_unicode(text),
        cut_off=not refused and str(finish).lower() not in _NATURAL_ENDS,
        refused=refused,
        prompt_tokens=int(field_of(usage, "prompt_tokens") or 0),
        completion_tokens=int(field_of(usage, "completion_tokens") or 0),
        cache_read_tokens=int(field_of(usage, "prompt_tokens_details", "cached_tokens") or 0),
        cache_write_tokens=int(written or 0),
        broke_off="error" in str(finish).lower() or finish == "abort",
        revision=label_of(completion, "model"),
        service_tier=label_of(completion, "service_tier"),
        filtered="reply" * (finish == "content_filter"),
    )


def read_message(message: Any) -> Reply:
    """Read a reply in Anthropic's format, whose input tokens leave out the cached ones."""
    ending = field_of(message, "stop_reason")
    fresh, written, read, output = (
        int(field_of(message, "usage", f"{kind}_tokens") or 0)
        for kind in ("input", "cache_creation_input", "cache_read_input", "output")
    )
    text = "".join(
        field_of(block, "text") for block in field_of(message, "content") if field_of(block, "type") == "text"
    )
    return Reply(
        valid_unicode(text),
        cut_off=ending not in (*_NATURAL_ENDS, "refusal"),
        refused=ending == "refusal",
        prompt_tokens=fresh + written + read,
        completion_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=written,
        revision=label_of(message, "model"),
    )


def label_of(reply: Any, name: str) -> str:
    return valid_unicode(str(field_of(reply, name) or "")[:100])


def valid_unicode(text: str) -> str:
    """Replace any half of a surrogate pair, which JSON can carry."""
    return text.encode(errors="replace").decode()


def field_of(holder: Any, *route: str) -> Any:
    for name in route:
        holder = holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
    return holder
