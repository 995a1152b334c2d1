"""The app's pages are joined here, behind its guard, its sessions and its limit on uploads."""

import hashlib

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.types import ASGIApp

from clinjudge.app.messages import reworded
from clinjudge.app.pages import checklist, home, judges, mark, rate, report, results, review, rubric, score, trial, who
from clinjudge.app.storage import MAX_UPLOAD_MB, without_folder
from clinjudge.app.web import rendering
from clinjudge.app.web.guard import Guard
from clinjudge.app.web.site import Site
from clinjudge.app.web.visit import Visit
from clinjudge.core.errors import ClinjudgeError, ResumableError, where_raised
from clinjudge.core.messages import log
from clinjudge.service.server import quiet_api

_FOR_RATERS = (who, home, rate, review, mark)
_FOR_AUTHORS = (score, report, results, rubric, trial, checklist, judges)
_SESSION_SECONDS = 12 * 3600
_CACHED = {"Cache-Control": "max-age=86400"}
"""A page asks for its script and styles under a hash of them."""
_NO_SUCH_PAGE = "There is no such page."


def build_app(site: Site, port: int) -> ASGIApp:
    refusals = (ClinjudgeError, HTTPException, RequestValidationError, Exception)
    app = quiet_api(openapi_url=None, exception_handlers=dict.fromkeys(refusals, _explained))
    app.state.site, password = site, site.settings.password
    for page in _FOR_RATERS if site.settings.for_raters else (*_FOR_RATERS, *_FOR_AUTHORS):
        app.include_router(page.router)
    app.get("/app.js")(lambda: Response(rendering.script(), headers=_CACHED, media_type="text/javascript"))
    app.get("/app.css")(lambda: Response(rendering.stylesheet(), headers=_CACHED, media_type="text/css"))
    # A key that is made from the password lets a session outlive a restart, and ends it when the password changes.
    key = hashlib.scrypt((password or "").encode(errors="replace"), salt=b"clinjudge session", n=2**14, r=8, p=1)
    # A browser shares its cookies among a host's ports.
    app.add_middleware(SessionMiddleware, key.hex(), f"clinjudge-{port}", _SESSION_SECONDS)
    return Guard(RequestBodyLimitMiddleware(app, (MAX_UPLOAD_MB + 10) << 20), has_password=password is not None)


def _explained(request: Request, error: Exception) -> Response:
    visit = Visit(request)
    if isinstance(error, HTTPException):
        if error.headers and "Location" in error.headers:
            return Response(status_code=error.status_code, headers=error.headers)
        status, message = error.status_code, _NO_SUCH_PAGE if error.detail == "Not Found" else error.detail
    elif isinstance(error, RequestValidationError):
        status, message = 404, _NO_SUCH_PAGE
    elif isinstance(error, ClinjudgeError):
        status, message = 503 if isinstance(error, ResumableError) else 400, reworded(str(error))
        if folder := visit.site.settings.run:  # its name may give away a system's
            message = without_folder(message, folder)
    else:  # its own message may quote patient text
        log.error("A page failed unexpectedly (%s).", where := where_raised(error))
        status, message = 500, f"clinjudge failed unexpectedly ({where}). What was saved before is kept."
    return visit.page("problem", status, message=message)
