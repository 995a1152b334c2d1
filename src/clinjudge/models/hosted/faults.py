"""Sort a provider's errors by what should happen next."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from clinjudge.models.hosted.network import IGNORED, REDIRECTED
from clinjudge.models.requests import TOO_LONG, Cause, Failure, Reply

REFUSED_TEMPERATURE = re.compile(
    r"temperature\W{1,4}(?:\w+ ){0,4}(?:not support|unsupported|deprecated|only|must be)|"
    r"(?:unsupported|not support)[\w :]{0,20}\W{1,3}temperature",
    re.I,
)
_OVERFLOW = re.compile(
    r"context[ _](?:length|window|size|limit)|(?:prompt|input) is too long|too many (?:input )?tokens(?!, please wait)|"
    r"maximum (?:input length|number of tokens)|input tokens exceed|request[ _]too[ _]large|max_model_len"
)
_OUTPUT_LIMIT = re.compile(r"max_(?:completion_)?tokens\W{1,3}(?:is too large|must be (?:less|at most)|\d+ > \d+)")
_QUOTA = re.compile(r"insufficient_quota|exceeded your current quota|credit balance|billing_|usage limits|spend limit")
_FILTERED = re.compile(r"content[ _](?:filter|policy|management)|responsibleaipolicy|invalid_prompt")
_UNKNOWN_MODEL = re.compile(r"model_not_found|model identifier is invalid|invalid model|unknown model")
_CREDENTIALS = re.compile(r"unable to locate credentials|security token|api[ _-]key (?:is )?(?:not valid|invalid)")
_UNREACHED = re.compile(r"connection refused|cannot connect|name resolution")
_MALFORMED = re.compile(r"invalid response|jsondecodeerror|expecting value|unable to get json")
_CONNECTION = re.compile(r"connection (?:error|reset|refused|closed)|cannot connect|disconnected|name resolution")

_NO_KEY = re.compile(r"missing credentials|api_key client option must be set")


class ProviderFault(NamedTuple):
    status: int | None
    message: str
    headers: Mapping[str, str]


def classify(status: int | None, message: str, headers: Mapping[str, str], key_hint: str) -> Reply | Failure:
    """Turn an error into an outcome. `message` is never passed on, since it can quote the prompt or the key."""
    message = message.lower()
    if REDIRECTED in message:
        return Failure(Cause.SETUP, f"{REDIRECTED}. If you trust that one, name it with --api-base")
    if IGNORED in message:
        return Failure(Cause.SETUP, f"{IGNORED}, so nothing was sent. Leave out --api-base, or use hosted_vllm/NAME")
    if _NO_KEY.search(message):
        return Failure(Cause.SETUP, f"there is no key. Set {key_hint}")
    if status == 402 or (status in (400, 403, 429) and _QUOTA.search(message)):
        return Failure(Cause.QUOTA, "the account's quota or credit is used up. Add credit or raise the limit")
    if status in (401, 403) or _CREDENTIALS.search(message):
        cause = Cause.FORBIDDEN if status == 403 and not _CREDENTIALS.search(message) else Cause.SETUP
        return Failure(cause, f"the provider refused the key. Check {key_hint}, and that it may use this model")
    if status == 404 or (status == 400 and _UNKNOWN_MODEL.search(message)):
        return Failure(Cause.SETUP, "the endpoint does not know this model. Check its name and --api-base")
    if status == 413 or (status != 429 and _OVERFLOW.search(message)) or "request too large" in message:
        return TOO_LONG
    if status == 429:
        return Failure(Cause.RATE_LIMIT, "the provider's rate limit was hit (HTTP 429)", _retry_after(headers))
    if status == 408:
        return Failure(Cause.TIMEOUT, "the request timed out", may_be_billed=True)
    if status in (400, 422) and _OUTPUT_LIMIT.search(message):
        return Failure(Cause.SETUP, "the model allows shorter replies than we ask. Set output_tokens in clinjudge.toml")
    if status in (400, 422) and REFUSED_TEMPERATURE.search(message):
        fix = "Give it parameters = { temperature = 1 } in clinjudge.toml"
        return Failure(Cause.REJECTED, f"the model refuses the temperature. {fix}")
    if status == 400 and _FILTERED.search(message):
        return Reply("", refused=True)
    if status is not None and 400 <= status < 500 and status != 409:
        return Failure(Cause.REJECTED, f"the provider rejected the request (HTTP {status})")
    if _CONNECTION.search(message):
        return Failure(Cause.CONNECTION, "the connection failed", may_be_billed=not _UNREACHED.search(message))
    if not status or status < 400 or _MALFORMED.search(message):
        return Failure(Cause.SERVER, "the server failed (a malformed reply)", may_be_billed=True)
    return Failure(Cause.SERVER, f"the server failed (HTTP {status})", _retry_after(headers))


def with_causes(error: BaseException | None) -> str:
    """Join the messages of an error and its causes, since the SDKs themselves say only "Connection error"."""
    messages: list[str] = []
    while error is not None and len(messages) < 8:
        messages.append(str(error))
        error = error.__cause__ or error.__context__
    return " ".join(messages)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    named = {name.lower(): value.strip() for name, value in headers.items()}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(?:\.\d+)?", named.get(name, "")):
            return float(named[name]) * unit
    try:
        return max(0.0, parsedate_to_datetime(named.get("retry-after", "")).timestamp() - time.time())
    except ValueError:
        return None
