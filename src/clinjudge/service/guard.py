"""Every request passes this guard, which says who may call and how much they may send."""

import asyncio
import hmac
from contextlib import suppress

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from clinjudge.core.errors import where_raised
from clinjudge.core.messages import log
from clinjudge.service.schema import MAX_BODY_BYTES
from clinjudge.service.server import names_loopback

HEALTH_PATH = "/health"
BODY_SECONDS = 30
_DRAIN_SECONDS = 5
_TOO_LARGE = f"The body is over {MAX_BODY_BYTES // 2**20} MiB. Send one visit's texts."


def unavailable(cause: str) -> HTTPException:
    return HTTPException(503, cause, {"Retry-After": "5"})


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, most_requests: int) -> None:
        self._app, self._token, self._most_requests = app, token, most_requests
        self._admitted = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange, headers = _Exchange(receive, send), Headers(scope=scope)
        try:
            self._check_caller(headers, is_public=scope["path"] == HEALTH_PATH)
            if scope["method"] == "POST":
                await self._admit(scope, headers, exchange)
            else:
                await self._app(scope, exchange.receive, exchange.send)
        except HTTPException as refusal:
            await JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)(
                scope, exchange.receive, exchange.send
            )
        except Exception as error:  # the server's own log would show its message, which may quote patient text
            log.error("A request failed unexpectedly (%s).", where_raised(error))
        await exchange.finish()

    def _check_caller(self, headers: Headers, *, is_public: bool) -> None:
        # A browser adds these to what a page sends, and no page can take them off.
        if "origin" in headers or headers.get("sec-fetch-site", "none") != "none":
            raise HTTPException(403, "A web page may not call this service. Call it from your own server.")
        if self._token is None:
            if not names_loopback(headers):
                raise HTTPException(403, "Without a token, the host must be named as localhost or 127.0.0.1.")
        elif not is_public:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if not (scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self._token.encode())):
                fix = "The token is missing or wrong. Send it as 'Authorization: Bearer TOKEN'."
                raise HTTPException(401, fix, {"WWW-Authenticate": "Bearer"})

    async def _admit(self, scope: Scope, headers: Headers, exchange: "_Exchange") -> None:
        """Refuse before the body is read, so that a flood takes no memory."""
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "Send JSON, with 'Content-Type: application/json'.")
        if self._admitted >= self._most_requests:
            raise unavailable("The queue is full. Try again shortly, or run more servers.")
        self._admitted += 1
        try:
            await self._app(scope, exchange.receive, exchange.send)
        finally:
            self._admitted -= 1


class _Exchange:
    """An exchange bounds a request's body, and lets an early reply reach a client that is still sending."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._deadline = asyncio.get_running_loop().time() + BODY_SECONDS
        self._size, self._has_more, self._is_held_open = 0, True, False

    async def receive(self) -> Message:
        try:
            message = await self._next(self._deadline if self._has_more else None)
        except TimeoutError:
            raise HTTPException(408, f"The body did not arrive within {BODY_SECONDS} seconds.") from None
        self._size += len(message.get("body", b""))
        if self._size > MAX_BODY_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], (b"cache-control", b"no-store")]
        elif self._has_more and not message.get("more_body"):
            message["more_body"] = self._is_held_open = True
        await self._send(message)

    async def finish(self) -> None:
        """Discard the rest of the body. Closing on unread bytes resets the connection, which loses the reply."""
        if self._is_held_open:
            deadline = asyncio.get_running_loop().time() + _DRAIN_SECONDS
            with suppress(TimeoutError):
                while self._has_more:
                    await self._next(deadline)
            await self._send({"type": "http.response.body"})

    async def _next(self, deadline: float | None) -> Message:
        async with asyncio.timeout_at(deadline):
            message = await self._receive()
        self._has_more = message.get("more_body", False)
        return message
