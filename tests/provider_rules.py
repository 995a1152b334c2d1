"""What the real providers refuse, by their SDKs and litellm. The loopback servers refuse it too."""

import re

_REASONS = re.compile(r"gpt-(?:5(?:-|$)|5\.[5-9]|6)|o\d")
_RESPONSES_ONLY = re.compile(r"gpt-.*-(?:pro|codex|healthcare)")
_RESPONSES_FIELDS = set(
    "model input max_output_tokens store temperature reasoning text service_tier prompt_cache_options stream".split()
)


def objection(path, headers, body):
    """The status and message with which a provider would refuse the request, or None."""
    model = body.get("model", "")
    if path.endswith("/messages"):
        if "temperature" in body and headers["anthropic-version"] >= "2026-10-21":
            return 400, "temperature: Extra inputs are not permitted"
        return None if "max_tokens" in body else (400, "max_tokens: Field required")
    if model.startswith("responses/"):
        return 404, f"The model `{model}` does not exist or you do not have access to it."
    if path.endswith("/responses"):
        if unknown := body.keys() - _RESPONSES_FIELDS:
            return 400, f"Unknown parameter: '{min(unknown)}'."
    elif _RESPONSES_ONLY.match(model):
        return 404, "This model is only supported in v1/responses and not in v1/chat/completions."
    if _REASONS.match(model) and "max_tokens" in body:
        return 400, "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
    if _REASONS.match(model) and body.get("temperature", 1) != 1 and body.get("reasoning_effort") != "none":
        return 400, "Unsupported value: 'temperature' does not support 0 with this model."
    return None
