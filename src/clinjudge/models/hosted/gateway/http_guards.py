"""Holds litellm's requests to their endpoint. It makes HTTP clients in many places, so their classes are guarded."""

import sys
from contextvars import ContextVar
from typing import Any

from clinjudge.models.hosted.network import refuse_other_host, refuse_redirect

DESTINATION = ContextVar[tuple[str | None, str]]("the endpoint, and the prompt that is for it", default=(None, ""))


def guard_clients() -> None:
    for library in filter(None, map(sys.modules.get, ("httpx", "httpx2"))):
        _guard(library.Client, refuse_redirect)
        _guard(library.AsyncClient, _refuse_redirect)


def _guard(client: Any, hook: object) -> None:
    send = client.send

    def guarded_send(self: Any, request: Any, **options: Any) -> Any:
        refuse_other_host(request, *DESTINATION.get())
        if hook not in self.event_hooks["response"]:
            self.event_hooks["response"].append(hook)
        return send(self, request, **options)

    client.send = guarded_send


async def _refuse_redirect(response: Any) -> None:
    refuse_redirect(response)
