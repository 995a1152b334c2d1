"""The service is started and stopped here."""

import asyncio
import os
import re
import socket
from importlib.util import find_spec
from typing import TYPE_CHECKING

from clinjudge.core.errors import ClinjudgeError, missing_extra
from clinjudge.core.messages import log
from clinjudge.models.hosted.network import is_loopback
from clinjudge.service.address import NOT_ENCRYPTED, listen, url_of
from clinjudge.service.options import TOKEN_VARIABLE, ServeOptions

if TYPE_CHECKING:
    import uvicorn

    from clinjudge.service.checks import Checks

_SHORTEST_TOKEN = 16


def run_service(options: ServeOptions) -> None:
    """Serve until SIGTERM or Ctrl-C, and then finish the requests in flight."""
    if not all(map(find_spec, ("fastapi", "uvicorn"))):
        raise missing_extra("The service", "serve")
    from clinjudge.service.api import build_service
    from clinjudge.service.checks import Checks
    from clinjudge.service.server import Server

    token = _token(options.host)
    with listen(options.host, options.port) as listener:
        checks = Checks(options)
        server = Server(build_service(checks, token))
        server.stop_on_signals()
        asyncio.run(_serve(server, checks, listener, options.host))


def _token(host: str) -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if (token or not is_loopback(host)) and not re.fullmatch(f"[!-~]{{{_SHORTEST_TOKEN},}}", token):
        why = "The token is too weak or malformed" if token else "Any address but this computer's own needs a token"
        raise ClinjudgeError(f"{why}. Set {TOKEN_VARIABLE} to {_SHORTEST_TOKEN} or more random letters and digits.")
    return token or None


async def _serve(server: "uvicorn.Server", checks: "Checks", listener: socket.socket, host: str) -> None:
    url = url_of(host, listener.getsockname()[1])
    serving = asyncio.create_task(server.serve([listener]))
    try:
        await checks.load()
        log.info("Ready at %s/v1/check. Ctrl-C stops it.", url)
        if not is_loopback(host):
            log.info(NOT_ENCRYPTED)
    except BaseException:
        server.should_exit = True
        raise
    finally:
        await serving
        await checks.close()
