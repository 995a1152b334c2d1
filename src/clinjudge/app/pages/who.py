"""This page asks for any password, and for the person's name. The browser remembers both, and no address holds them."""

import asyncio
import hmac
import re

from fastapi import APIRouter, Request, Response

from clinjudge.app.web.visit import Visit, go_to
from clinjudge.core.errors import ClinjudgeError
from clinjudge.results.ratings import LONGEST_NAME, rater_name

router = APIRouter()
_SECONDS_AFTER_A_WRONG_GUESS = 1
_one_guess_at_a_time = asyncio.Lock()


@router.get("/who")
def ask(request: Request, then: str = "/") -> Response:
    return Visit(request).page("who", then=then, longest=LONGEST_NAME)


@router.post("/who")
async def answer(request: Request) -> Response:
    visit = Visit(request, await request.form(max_files=0, max_fields=10))
    if not visit.is_let_in:
        async with _one_guess_at_a_time:
            given, right = (
                text.encode(errors="replace") for text in (visit.text("password"), visit.site.settings.password or "")
            )
            if not hmac.compare_digest(given, right):
                await asyncio.sleep(_SECONDS_AFTER_A_WRONG_GUESS)
                raise ClinjudgeError("That is not the password.")
    name = rater_name(visit.text("name"))
    request.session.clear()
    request.session.update({"let in": True, "name": name})
    return go_to(then if re.fullmatch(r"/(?:\w[!-~]*)?", then := visit.text("then")) else "/")


@router.post("/who/leave")
def leave(request: Request) -> Response:
    request.session.clear()
    return go_to("/")
