"""This page lists the judges, and tests one."""

from functools import partial

from fastapi import APIRouter, Response

from clinjudge.app.authoring.trials import try_judge
from clinjudge.app.web.visit import Admitted, go_to

router = APIRouter(prefix="/judges")
HOSTED_SECONDS = 60
"""A judge on this computer has no limit, since it may have to fetch its models first."""


@router.get("")
def show(visit: Admitted) -> Response:
    names = visit.site.settings.judges.names
    return visit.page("judges", tests={name: visit.site.task(visit.name, f"test {name}") for name in names})


@router.post("")
def test(visit: Admitted) -> Response:
    judges, name = visit.site.settings.judges, visit.text("judge")
    if visit.text("action") == "cancel":
        visit.site.cancel(visit.name)
    else:
        seconds = float("inf") if judges.destination(name).leaves is False else HOSTED_SECONDS
        visit.site.start(visit.name, f"test {name}", partial(try_judge, judges, name), seconds)
    return go_to("/judges")
