"""Keeps a request from a proxy or a host that the user did not name."""

import ipaddress
import re
import socket
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

REDIRECTED = "the endpoint redirects to another server"
IGNORED = "litellm's route for this provider does not use the endpoint"


class WrongHostError(Exception):
    pass


def direct_host(endpoint: str | None) -> str | None:
    """The endpoint's host, if it is this machine and a proxy would otherwise get its requests."""
    host = urlsplit(endpoint).hostname if endpoint else None
    return host if host and _is_proxy_set() and _is_this_machine(host) else None


def refuse_redirect(response: Any) -> None:
    """A response hook for httpx, which would send the text and most keys on to any address."""
    if response.has_redirect_location:
        old, new = response.request.url, response.request.url.join(response.headers["location"])
        is_upgrade = (new.scheme, new.port, old.port) == ("https", None, None)
        if new.host != old.host or not (is_upgrade or (new.scheme, new.port) == (old.scheme, old.port)):
            raise WrongHostError(REDIRECTED)


def refuse_other_host(request: Any, endpoint: str | None, prompt: str) -> None:
    """Some routes go to their provider whatever the endpoint. A request without the prompt may fetch a token."""
    if endpoint and request.url.host != type(request.url)(endpoint).host:
        plainest = max(re.findall(r"[A-Za-z0-9 ]+", prompt), key=len, default="")  # the same in any JSON
        if plainest.encode() in request.read():
            raise WrongHostError(IGNORED)


def http_options(endpoint: str | None) -> dict[str, Any]:
    """For the HTTP client of a provider's SDK."""
    host = direct_host(endpoint)
    mounts = {f"all://{f'[{host}]' if ':' in host else host}": None} if host else {}
    return {"mounts": mounts, "event_hooks": {"response": [refuse_redirect]}}


def _is_proxy_set() -> bool:
    return bool(getproxies().keys() - {"no"})


@lru_cache(maxsize=64)
def _is_this_machine(host: str) -> bool:
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    try:
        addresses = [ipaddress.ip_address(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):
        return False  # only the proxy may know it
    return all(address.is_loopback or address.is_unspecified for address in addresses)
