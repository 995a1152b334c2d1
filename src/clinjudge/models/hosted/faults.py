"""Sort a provider's errors by what should happen next."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from clinjudge.models.hosted.network import IGNORED, REDIRECTED
from clinjudge.models.requests import LIMIT_TOO_HIGH, TOO_LONG, Cause, Failure, Reply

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
_NAMES_A_KEY = re.compile(
    r"api[ _]?(?:key|token)\w* (?:is )?(?:not set|missing|required)|missing [\w ]{0,30}api[ _]key"
)
_SIGN_IN = re.compile(r"credential|google\.auth|refresherror|clientauthenticationerror|aadsts\d")
_GEMINI_QUOTA = re.compile(r"quotaid\W+([\w-]+)")
_RETRY_DELAY = re.compile(r"(?:retrydelay\W+|please retry in )(\d{1,9}(?:\.\d+)?)s")
_RETIRED = re.compile(r"(?:has been|was|is) (?:deprecated|decommissioned|retired)|end of its life|no longer available")
_REGION = re.compile(r"unsupported_country|country, region|in your (?:region|country)")
_FIREWALL = re.compile(
    r"firewall|virtual network|public access is disabled|ip_not_authorized|ip address|<html|vpc service"
)
_NO_ACCESS = re.compile(
    r"api[ _-]?key|(?:have|has no) access to|permission_(?:error|denied)|not authorized|accessdenied"
)
_CANNOT_LOAD = re.compile(
    r"requires more system memory|unable to allocate \w+ buffer|cudamalloc failed|too large for system"
)
_PROXY = re.compile(r"\b(?:clienthttp|client)?proxy(?:connection)?error: (\d{3}\b)?")

UNREADABLE_CERTIFICATES = "SSL_CERT_FILE does not name a readable file of PEM certificates. Correct it, or unset it"
_RATE_LIMIT = "the provider's rate limit was hit (HTTP 429)"
_PROXY_SIGN_IN = (
    "the proxy wants a sign-in, or refused it (HTTP 407). Set HTTPS_PROXY to http://USER:PASSWORD@HOST:PORT, "
    "with any @, / or # in the password percent-encoded"
)
_TLS_FAULTS = {
    "certificate has expired": "the server's certificate has expired. Tell its administrator, and check the clock here",
    "certificate is not valid for": "the server's certificate is for another name. Use that one in --api-base",
    "certificate verify failed": (
        "the server's certificate is not trusted. If your organisation has its own authority, set SSL_CERT_FILE to a "
        "PEM file with that authority's certificate"
    ),
    "no certificate or crl found": UNREADABLE_CERTIFICATES,
    "wrong version number": "the server does not speak HTTPS on that port. Check --api-base",
}


class ProviderFault(NamedTuple):
    status: int | None
    message: str
    headers: Mapping[str, str]
    was_sent: bool = True


def classify(
    status: int | None, message: str, headers: Mapping[str, str], key_hint: str, *, was_sent: bool = True
) -> Reply | Failure:
    """Turn an error into an outcome. `message` is never passed on, since it can quote the prompt or the key."""
    message = message.lower()
    if REDIRECTED in message:
        return Failure(Cause.SETUP, f"{REDIRECTED}. If you trust that one, name it with --api-base")
    if IGNORED in message:
        return Failure(Cause.SETUP, f"{IGNORED}, so nothing was sent. Leave out --api-base, or use hosted_vllm/NAME")
    if _NO_KEY.search(message) or (not was_sent and _NAMES_A_KEY.search(message)):
        return Failure(Cause.SETUP, f"there is no key. Set {key_hint}")
    if on_the_way := _fault_on_the_way(status, message):
        return on_the_way
    if not was_sent and not _CONNECTION.search(message) and not _OVERFLOW.search(message):
        cause = "signing in failed" if _SIGN_IN.search(message) else "litellm could not prepare the request"
        return _setup_fault(f"{cause}, so nothing was sent. Check {key_hint}, and the provider's other settings")
    if status == 429 and (_GEMINI_QUOTA.search(message) or _RETRY_DELAY.search(message)):
        return _google_quota(message, headers)
    if (status == 403 and _REGION.search(message)) or (status == 400 and "user location is not supported" in message):
        fix = "Use one that serves it, or a model of your own"
        return Failure(Cause.FORBIDDEN, f"the provider does not serve the region that the request came from. {fix}")
    if status == 402 or (status in (400, 403, 429) and _QUOTA.search(message)):
        return Failure(Cause.QUOTA, "the account's quota or credit is used up. Add credit or raise the limit")
    refused_key = f"the provider refused the key. Check {key_hint}, and that it may use this model"
    if status == 401 or _CREDENTIALS.search(message):
        return Failure(Cause.SETUP, refused_key)
    if status == 403:
        if "request not allowed" in message:  # Anthropic says this to a region, and to an account without the right
            causes = "It may not serve this region, or the account may lack access. Check both, and any proxy"
            return Failure(Cause.FORBIDDEN, f"the provider does not allow the request (HTTP 403). {causes}")
        if _FIREWALL.search(message) or "html" in _header(headers, "content-type"):
            fix = "Ask your administrator to let this machine reach the endpoint"
            return Failure(Cause.FORBIDDEN, f"a firewall or a network rule blocked the request (HTTP 403). {fix}")
        unknown = (
            f"access was forbidden (HTTP 403). Check that {key_hint} may use this model, and that no firewall blocks it"
        )
        return Failure(Cause.FORBIDDEN, refused_key if _NO_ACCESS.search(message) else unknown)
    if status == 410 or (status == 404 and _RETIRED.search(message)) or "model_decommissioned" in message:
        return Failure(Cause.SETUP, f"the model has been retired (HTTP {status}). Name a current one")
    if status == 404 or (status == 400 and _UNKNOWN_MODEL.search(message)):
        is_ollama = "try pulling it" in message
        fix = "fetch it with 'ollama pull'" if is_ollama else "--api-base, which often ends in /v1, but not for Ollama"
        return Failure(Cause.SETUP, f"the endpoint does not know this model. Check its name and {fix}")
    if status == 405:
        return _setup_fault("the endpoint takes no requests at that path (HTTP 405). Check --api-base")
    if status == 400 and "plain http request was sent to https port" in message:
        return _setup_fault("the server speaks only HTTPS on that port. Begin --api-base with https://")
    if status == 400 and re.search(r"(?:provide|no) (?:a )?chat template", message):
        return _setup_fault("the server has no chat template for this model. Serve an instruct model")
    if status == 413 or (status != 429 and _OVERFLOW.search(message)) or "request too large" in message:
        return TOO_LONG
    if status == 429:
        return Failure(Cause.RATE_LIMIT, _RATE_LIMIT, _retry_after(headers))
    if status == 408:
        return Failure(Cause.TIMEOUT, "the request timed out", may_be_billed=True)
    if status in (400, 422) and _OUTPUT_LIMIT.search(message):
        return LIMIT_TOO_HIGH
    if status in (400, 422) and REFUSED_TEMPERATURE.search(message):
        fix = "Give it parameters = { temperature = 1 } in clinjudge.toml"
        return Failure(Cause.REJECTED, f"the model refuses the temperature. {fix}")
    if status == 400 and _FILTERED.search(message):
        return Reply("", refused=True, filtered="request")
    if status is not None and 400 <= status < 500 and status != 409:
        return Failure(Cause.REJECTED, f"the provider rejected the request (HTTP {status})")
    if _CANNOT_LOAD.search(message):
        return _setup_fault("the server lacks the memory for this model. Name a smaller one, or lower --context-tokens")
    if "out of memory" in message:
        return Failure(Cause.SERVER, "the server ran out of memory. Lower --concurrency or --context-tokens")
    if _CONNECTION.search(message):
        return Failure(Cause.CONNECTION, "the connection failed", may_be_billed=not _UNREACHED.search(message))
    if not status or status < 400 or _MALFORMED.search(message):
        return Failure(
            Cause.SERVER, "the server failed (a malformed reply, such as a sign-in page)", may_be_billed=True
        )
    return Failure(Cause.SERVER, f"the server failed (HTTP {status})", _retry_after(headers))


def _setup_fault(reason: str) -> Failure:
    """Return a fault in the set-up, which a working set-up can also meet for a moment."""
    return Failure(Cause.SETUP, reason, may_pass=True)


def _fault_on_the_way(status: int | None, message: str) -> Failure | None:
    """Name a fault of a proxy or a certificate. litellm gives those that have no status of their own as 500."""
    if status == 407:
        return Failure(Cause.SETUP, _PROXY_SIGN_IN)
    if status not in (None, 500):
        return None
    if "[ssl" in message or "[x509" in message:
        spaced = message.replace("_", " ")
        if reason := next((reason for sign, reason in _TLS_FAULTS.items() if sign in spaced), None):
            return _setup_fault(reason)
    if re.search(r"\binvalidurl\w*:|invalid url: port", message):
        return Failure(
            Cause.SETUP, "HTTPS_PROXY or HTTP_PROXY is not a URL. Percent-encode any @, / or # in its password"
        )
    if not (proxy := _PROXY.search(message)):
        return None
    if proxy[1] == "407":
        return Failure(Cause.SETUP, _PROXY_SIGN_IN)
    if proxy[1] == "403":
        return _setup_fault("the proxy forbids this endpoint (HTTP 403). Have it allowed, or add it to NO_PROXY")
    return Failure(Cause.CONNECTION, "the connection through the proxy in HTTPS_PROXY or HTTP_PROXY failed")


def _google_quota(message: str, headers: Mapping[str, str]) -> Failure:
    """Google words every limit as a lack of credit. Only the quota's name tells a minute's from a day's."""
    if re.search(r"limit: 0\b", message):
        return Failure(Cause.QUOTA, "the account's plan has no quota for this model. Turn on billing, or name another")
    if any("perday" in quota for quota in _GEMINI_QUOTA.findall(message)):
        return Failure(Cause.QUOTA, "the account's daily quota is used up. Wait for the next day, or raise the limit")
    delay = _RETRY_DELAY.search(message)
    return Failure(Cause.RATE_LIMIT, _RATE_LIMIT, float(delay[1]) if delay else _retry_after(headers))


def with_causes(error: BaseException | None) -> str:
    """Join the messages of an error and its causes, since the SDKs themselves say only "Connection error"."""
    messages: list[str] = []
    while error is not None and len(messages) < 8:
        messages.append(f"{type(error).__name__}: {error}")
        error = error.__cause__ or error.__context__
    return " ".join(messages)


def _header(headers: Mapping[str, str], name: str) -> str:
    return next((value.strip() for own, value in headers.items() if own.lower() == name), "")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(?:\.\d+)?", _header(headers, name)):
            return float(_header(headers, name)) * unit
    try:
        return max(0.0, parsedate_to_datetime(_header(headers, "retry-after")).timestamp() - time.time())
    except ValueError:
        return None
