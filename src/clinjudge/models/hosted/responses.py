"""Write a request for OpenAI's Responses API, which alone serves some models, and read its reply."""

from collections.abc import Mapping
from typing import Any

from clinjudge.models.hosted.completions import field_of, label_of, valid_unicode
from clinjudge.models.requests import Reply, Request

PREFIX = "responses/"
"""In litellm's ids, this sends any model there."""
_NESTED = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}


def responses_body(model: str, request: Request, parameters: Mapping[str, Any]) -> dict[str, object]:
    turns = [
        {
            "role": role,
            "content": [
                {"type": "output_text" if role == "assistant" else "input_text", "text": piece}
                if isinstance(piece, str)
                else {"type": "input_image", "image_url": piece.data_url(), "detail": "auto"}
                for piece in pieces
            ],
        }
        for role, pieces in request.interleaved()
    ]
    body: dict[str, Any] = {
        "model": model.removeprefix(PREFIX),
        "input": turns,
        "max_output_tokens": request.max_tokens,
    }
    for name, value in parameters.items():
        outer, inner = _NESTED.get(name, (name, None))
        body[outer] = {inner: value} if inner and not isinstance(value, Mapping) else value
    return body | {"store": False}


def is_a_response(body: object) -> bool:
    return isinstance(body, Mapping) and "output" in body


def read_response(response: Any) -> Reply:
    """Raise LookupError, TypeError or ValueError if it is malformed."""
    parts = [part for item in response["output"] if item["type"] == "message" for part in item["content"]]
    is_filtered = field_of(response, "incomplete_details", "reason") == "content_filter"
    refused = is_filtered or any(part["type"] == "refusal" for part in parts)
    usage = response.get("usage")
    return Reply(
        valid_unicode("".join(part["text"] for part in parts if part["type"] == "output_text")),
        cut_off=not refused and response.get("status") != "completed",
        refused=refused,
        prompt_tokens=int(field_of(usage, "input_tokens") or 0),
        completion_tokens=int(field_of(usage, "output_tokens") or 0),
        cache_read_tokens=int(field_of(usage, "input_tokens_details", "cached_tokens") or 0),
        cache_write_tokens=int(field_of(usage, "input_tokens_details", "cache_write_tokens") or 0),
        revision=label_of(response, "model"),
        service_tier=label_of(response, "service_tier"),
        filtered="reply" * is_filtered,
    )
