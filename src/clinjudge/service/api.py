"""The service's routes are defined here."""

import asyncio
from typing import Any

from fastapi import Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer

from clinjudge.notes.check.record import CheckRecord
from clinjudge.report.wording import DISCLAIMER
from clinjudge.service.checks import Checks
from clinjudge.service.guard import HEALTH_PATH, Guard, unavailable
from clinjudge.service.schema import NOT_A_REQUEST, CheckRequest, Health, Refusal, complaint
from clinjudge.service.server import quiet_api
from clinjudge.version import __version__

_REFUSALS = {
    401: "The token is missing or wrong.",
    403: "The caller is a web page.",
    408: "The body came too slowly.",
    413: "The body or a text is too large.",
    415: "The body is not declared as JSON.",
    422: "The request cannot be read.",
    503: "The queue is full, the time is up, or the judge cannot be used.",
}


def build_service(checks: Checks, token: str | None) -> Guard:
    api = quiet_api(
        title="clinjudge",
        version=__version__,
        description=DISCLAIMER,
        exception_handlers={RequestValidationError: _unreadable, 400: _unreadable, 404: _lost, Exception: _bug},
    )
    refusals: dict[int | str, dict[str, Any]] = {
        status: {"model": Refusal, "description": meaning} for status, meaning in _REFUSALS.items()
    }

    @api.get(HEALTH_PATH, operation_id="health", responses={503: {"model": Health}})
    async def health(response: Response) -> Health:
        """Say whether the judge's models are loaded. This needs no token."""
        response.status_code = 200 if checks.is_ready else 503
        return Health(status="ready" if checks.is_ready else "loading")

    @api.post(
        "/v1/check",
        operation_id="check",
        response_model_exclude_unset=True,
        responses=refusals,
        dependencies=[Depends(HTTPBearer(auto_error=False))] * bool(token),  # for the schema, since the guard checks it
    )
    async def check(body: CheckRequest, request: Request) -> CheckRecord:
        """Check one note. The status is 200 whether or not it passes, so read `passed`."""
        answer, disconnect = asyncio.create_task(checks.answer(body)), asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([answer, disconnect], return_when=asyncio.FIRST_COMPLETED)
            if not answer.done():
                raise unavailable("The client has left.")
            return answer.result()
        finally:
            answer.cancel()
            disconnect.cancel()

    return Guard(api, token, checks.most_requests)


async def _unreadable(request: Request, error: Exception) -> Response:
    cause = complaint(error.errors()) if isinstance(error, RequestValidationError) else NOT_A_REQUEST
    return JSONResponse({"detail": cause}, 422)


async def _lost(request: Request, error: Exception) -> Response:
    return JSONResponse({"detail": "The routes are POST /v1/check, GET /health and GET /openapi.json."}, 404)


async def _bug(request: Request, error: Exception) -> Response:
    return JSONResponse({"detail": "clinjudge failed unexpectedly. The server's log names the place."}, 500)
