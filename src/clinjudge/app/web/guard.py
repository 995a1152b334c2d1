"""Every request passes this guard, which lets no other site read from the app or post to it."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from clinjudge.service.server import names_loopback

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, *, has_password: bool) -> None:
        self._app, self._has_password = app, has_password

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = MutableHeaders(scope=message)
                own.update({name: value for name, value in _HEADERS.items() if name not in own})
            await send(message)

        headers, app = Headers(scope=scope), self._app
        if not (self._has_password or names_loopback(headers)):
            app = PlainTextResponse("Without a password, the app opens only as localhost or 127.0.0.1.", 403)
        elif _is_from_elsewhere(headers) and not _follows_a_link(scope["method"], headers):
            app = PlainTextResponse("Another site may not use this app.", 403)
        await app(scope, receive, send_with_headers)


def _is_from_elsewhere(headers: Headers) -> bool:
    """A browser adds these headers, and no page can change them. Over plain HTTP it sends only the second."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    return "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")


def _follows_a_link(method: str, headers: Headers) -> bool:
    return method == "GET" and headers.get("sec-fetch-dest") == "document"
