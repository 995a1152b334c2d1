"""The first page lists the runs."""

from dataclasses import dataclass

from fastapi import APIRouter, Response

from clinjudge.app.messages import reworded
from clinjudge.app.runs import ShownRun, shown_runs
from clinjudge.app.web.visit import Admitted, go_to
from clinjudge.core.errors import ClinjudgeError

router = APIRouter()
_STATES = {None: "Not finished", "stopped": "Not finished", "incomplete": "Partly judged", "complete": ""}


@dataclass(frozen=True)
class Listed:
    run: ShownRun
    state: str
    problem: str = ""


@router.get("/")
def show(visit: Admitted) -> Response:
    runs = shown_runs(visit.site.settings)
    if visit.site.settings.for_raters:
        return go_to(f"/runs/{next(iter(runs))}/rate")
    return visit.page("home", listed=[_listed(visit, run) for run in runs.values()])


def _listed(visit: Admitted, run: ShownRun) -> Listed:
    try:
        state = _STATES[run.summary.status if run.summary else None]
        if run.setup and visit.site.scorer.is_running(run.setup):
            state = "Being scored"
        return Listed(run, "Not started" if run.setup and not run.setup.choices.was_started else state)
    except ClinjudgeError as error:
        return Listed(run, "Cannot be opened", reworded(str(error)))
