"""Join a Ray cluster, or start one on this machine."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from clinjudge.core.errors import ClinjudgeError, missing_extra
from clinjudge.models.hosted.network import is_loopback

_NEW, _RUNNING = "local", "auto"
_CONNECT_SECONDS = 10
_ADDRESS_HINT = (
    f"Give the head node's HOST:PORT, '{_RUNNING}' on one of its nodes, or '{_NEW}' to start a cluster here."
)


@contextmanager
def connected(address: str) -> Iterator[None]:
    if not find_spec("ray"):
        raise missing_extra("--ray", "ray")
    host = "127.0.0.1" if address == _NEW else None if address == _RUNNING else _reachable_host(address)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if stays_here := bool(host and is_loopback(host)):
        # Otherwise Ray asks a public address for the machine's outside one, and listens there.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray

    if ray.is_initialized():
        if address not in (_RUNNING, ray.get_runtime_context().gcs_address):
            raise ClinjudgeError(
                f"This program has joined a Ray cluster already. To use that one, give ray='{_RUNNING}'."
            )
        yield
        return
    own: dict[str, Any] = {"include_dashboard": False} if address == _NEW else {}
    own |= {"_node_ip_address": "127.0.0.1"} if stays_here else {}
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **own)
    except Exception as error:  # Ray's errors share no base class, and none can hold patient text yet
        cause = " ".join(str(error).split())[:200]
        raise ClinjudgeError(f"--ray {address}: the cluster cannot be joined ({cause}). {_ADDRESS_HINT}") from None
    try:
        yield
    finally:
        ray.shutdown()


def _reachable_host(address: str) -> str:
    """Return the address's host if it answers. Ray itself would try a wrong address for minutes."""
    try:
        url = urlsplit(f"//{address}")
        if "/" in address or not (url.hostname and url.port):
            raise ValueError
        socket.create_connection((url.hostname, url.port), _CONNECT_SECONDS).close()
    except ValueError:
        raise ClinjudgeError(f"--ray {address}: that is not a cluster's address. {_ADDRESS_HINT}") from None
    except OSError:
        raise ClinjudgeError(f"--ray {address}: nothing answers there. Start it with 'ray start --head'.") from None
    return url.hostname
