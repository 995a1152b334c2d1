"""Keep a request from a proxy or a host that the user did not name."""

import ipaddress
import re
import socket
import sys
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

# litellm wraps our error in its own, so `classify` finds these two in the message.
REDIRECTED = "the endpoint redirects to another server"
IGNORED = "litellm's route for this provider does not use the endpoint"


@dataclass
class Exchange:
    """This holds where one call's prompt may go, and what became of its HTTP requests."""

    endpoint: str | None = None
    prompt: str = ""
    was_sent: bool = False
    response: Any = None
    """This is the Responses API's own reply, of which litellm passes on only a part."""


EXCHANGE = ContextVar("exchange", default=Exchange())  # noqa: B039


class WrongHostError(Exception):
    pass


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def direct_host(endpoint: str | None) -> str | None:
    """Return the endpoint's host, if it is this machine and a proxy would otherwise get its requests."""
    host = urlsplit(endpoint).hostname if endpoint else None
    has_proxy = getproxies().keys() - {"no"}
    return host if host and has_proxy and _is_this_machine(host) else None


def refuse_redirect(response: Any) -> None:
    """Refuse a redirect to another server. Without this hook, httpx would send the text and most keys anywhere."""
    if response.has_redirect_location:
        old, new = response.request.url, response.request.url.join(response.headers["location"])
        is_upgrade = (new.scheme, new.port, old.port) == ("https", None, None)
        if new.host != old.host or not (is_upgrade or (new.scheme, new.port) == (old.scheme, old.port)):
            raise WrongHostError(REDIRECTED)


def refuse_other_host(request: Any, endpoint: str | None, prompt: str) -> None:
    """Refuse to send the prompt to another host, as some routes would. A request without it may fetch a token."""
    if endpoint and request.url.host != type(request.url)(endpoint).host:
        plainest = max(re.findall(r"[A-Za-z0-9 ]+", prompt), key=len, default="")  # the same in any JSON
        if plainest.encode() in request.read():
            raise WrongHostError(IGNORED)


def http_options(endpoint: str | None) -> dict[str, Any]:
    """Return the options for the HTTP client of a provider's SDK."""
    host = direct_host(endpoint)
    mounts = {f"all://{f'[{host}]' if ':' in host else host}": None} if host else {}
    return {"mounts": mounts, "event_hooks": {"response": [refuse_redirect]}}


def guard_clients() -> None:
    """Hold litellm's requests to their endpoint. It makes HTTP clients in many places, so guard their classes."""
    for library in filter(None, map(sys.modules.get, ("httpx", "httpx2"))):
        _guard(library.Client, _on_response)
        _guard(library.AsyncClient, _on_response_async)


def _guard(client: Any, hook: object) -> None:
    send = client.send

    def guarded_send(self: Any, request: Any, **options: Any) -> Any:
        exchange = EXCHANGE.get()
        refuse_other_host(request, exchange.endpoint, exchange.prompt)
        exchange.was_sent = True
        if request.url.userinfo:  # litellm's transport refuses the password in the URL beside the header made of it
            options["auth"] = request.url.username, request.url.password
            request.url = request.url.copy_with(userinfo=b"")
        if hook not in self.event_hooks["response"]:
            self.event_hooks["response"].append(hook)
        return send(self, request, **options)

    client.send = guarded_send


def _on_response(response: Any) -> None:
    refuse_redirect(response)
    if (exchange := EXCHANGE.get()).prompt and response.request.url.path.endswith("/responses"):
        exchange.response = response


async def _on_response_async(response: Any) -> None:
    _on_response(response)


@lru_cache(maxsize=64)
def _is_this_machine(host: str) -> bool:
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    try:
        addresses = [ipaddress.ip_address(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):
        return False  # only the proxy may know it
    return all(address.is_loopback or address.is_unspecified for address in addresses)
