"""A run's report is shown here, under the app's own header, and its results are handed out as files."""

import secrets
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from clinjudge.app.messages import reworded
from clinjudge.app.storage import scratch_folder
from clinjudge.app.web.rendering import render
from clinjudge.app.web.visit import Admitted, download
from clinjudge.measures.catalog import open_run
from clinjudge.report.contents import Contents
from clinjudge.report.exports import write_export
from clinjudge.report.page.render import render_page
from clinjudge.results.files import REPORT_FILE, RunFiles, edition
from clinjudge.results.slices import make_slicers

router = APIRouter(prefix="/runs/{key}")


@router.get("/report")
def show(visit: Admitted, key: str) -> Response:
    if not visit.may_see_systems(run := visit.run(key)):
        return visit.page("unblind", run=run, then="report")
    above, below = _around_the_banner(run.folder, edition(run.folder))
    # The report has a policy of its own, which cannot forbid frames.
    policy = {"Content-Security-Policy": "frame-ancestors 'none'"}
    return HTMLResponse(above + render("banner", visit=visit, run=run) + below, headers=policy)


@router.get("/download/{name}")
def hand_out(visit: Admitted, key: str, name: Literal["report.html", "results.xlsx", "verdicts.csv"]) -> Response:
    contents = _contents(visit.run(key).folder)
    if name == REPORT_FILE:
        return download(name, "".join(render_page(contents)).encode(errors="replace"))
    with scratch_folder() as folder:
        write_export(folder / name, contents)
        return download(name, (folder / name).read_bytes())


@lru_cache(maxsize=2)
def _around_the_banner(folder: Path, edition: int | None) -> tuple[str, str]:
    place = secrets.token_hex()
    above, _, below = "".join(render_page(_contents(folder), place)).partition(place)
    return above, below


def _contents(folder: Path) -> Contents:
    run = open_run(RunFiles(folder))
    slicers = make_slicers(list(run.summary.slices), [note.columns for note in run.notes])
    return replace(Contents.of_run(run, slicers, run.summary.gates, with_text=True), reworded=reworded)
