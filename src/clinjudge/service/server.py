"""The service and the app share these settings of FastAPI and uvicorn, which keep patient text out of any log."""

import re
import signal
import socket
from typing import Any

import uvicorn
from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.types import ASGIApp

from clinjudge.core.messages import log
from clinjudge.models.hosted.network import is_loopback
from clinjudge.text.phrases import counted

_IDLE_SECONDS = 75
"""Load balancers commonly reuse a connection for 60, and fail a request if it closes under them."""


def quiet_api(**options: Any) -> FastAPI:
    """FastAPI's own pages load scripts from outside, and its telemetry would export bodies and errors."""
    return FastAPI(
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        redirect_slashes=False,
        **options,
    )


def names_loopback(headers: Headers) -> bool:
    """A web page could otherwise reach a server under a name of its own that it points at 127.0.0.1."""
    return is_loopback(re.sub(r":\d*$", "", headers.get("host", "")).strip("[]"))


class Server(uvicorn.Server):
    def __init__(self, app: ASGIApp) -> None:
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            # Its lines would show a request's path and query, and an error's message.
            log_config=None,
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_IDLE_SECONDS,
        )
        super().__init__(config)

    def stop_on_signals(self) -> None:
        """Once it has stopped, uvicorn raises the signal again, which must not count as a crash."""
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, lambda *_: setattr(self, "should_exit", True))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if requests := len(self.server_state.tasks):
            log.info("Finishing %s first. Another Ctrl-C drops them.", counted(requests, "request"))
        await super().shutdown(sockets)
