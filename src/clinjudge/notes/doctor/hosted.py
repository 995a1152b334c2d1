"""Examine a hosted judge's settings, without a request."""

from collections.abc import Iterator
from urllib.request import getproxies, proxy_bypass

from clinjudge.models.cost import Prices
from clinjudge.models.hosted.chat import HostedModel
from clinjudge.models.hosted.network import direct_host
from clinjudge.models.hosted.routes import Route, destination_of
from clinjudge.models.settings import ModelSettings
from clinjudge.notes.doctor.findings import Finding
from clinjudge.text.phrases import capitalised

_PRICED_TOKENS = 1000
"""A million in one prompt would be priced as a long one."""


def examine_hosted(settings: ModelSettings) -> Iterator[Finding]:
    model = HostedModel(settings)
    route, limits = model.route, model.limits
    destination = destination_of(settings)
    yield Finding("note", "text", destination.sentence + (_way(route) if destination.leaves else ""))
    if problem := route.setup_problem():
        yield Finding("FAIL", "access", f"{capitalised(problem)}.")
    else:
        key = f"{route.key_variable} is set." if route.key_variable else "No key is set, and it may need none."
        yield Finding("ok", "access", key)
    context = f"{route.litellm_id} has a context of {limits.context_tokens:,} tokens"
    if route.facts or settings.context_tokens:
        yield Finding("ok", "model", f"{context}{', and may reason, at extra cost' * bool(limits.reasoning_tokens)}.")
    else:
        yield Finding("note", "model", f"Unlisted, so we assume that {context}. If not, give --context-tokens.")
    if retirement := route.retirement():
        yield Finding("note", "model", retirement)
    yield _price(model.prices)


def _way(route: Route) -> str:
    is_plain = (route.endpoint or "").startswith("http:")
    has_proxy = getproxies().keys() & {"all", "http" if is_plain else "https"}
    is_proxied = bool(has_proxy) and not (route.host and (direct_host(route.endpoint) or proxy_bypass(route.host)))
    return " It passes through the proxy." * is_proxied + " It is not encrypted on the way." * is_plain


def _price(prices: Prices | None) -> Finding:
    if prices is None:
        fix = "Give the judge an input_price and an output_price in clinjudge.toml."
        return Finding("note", "price", f"Unknown, so costs are not shown, and --max-cost is refused. {fix}")
    read, written = (prices.cost(*own) * 1e6 / _PRICED_TOKENS for own in ((_PRICED_TOKENS, 0), (0, _PRICED_TOKENS)))
    return Finding("ok", "price", f"${read:.2f} for a million prompt tokens, and ${written:.2f} for reply tokens.")
