"""On this page people rate blind. Nothing here may hold a system's name or a verdict."""

from fastapi import APIRouter, Response

from clinjudge.app.pages.queue import place_in
from clinjudge.app.ratings.blind import BlindRating
from clinjudge.app.ratings.scales import Scale, choices_for, scales_of
from clinjudge.app.ratings.study import Study
from clinjudge.app.web.visit import Admitted, go_to
from clinjudge.core.errors import ClinjudgeError
from clinjudge.rubrics.reading import read_rubric_file

router = APIRouter(prefix="/runs/{key}/rate")


@router.get("")
def show(visit: Admitted, key: str, scale: str = "", n: int = 0) -> Response:
    run = visit.run(key)
    if not (study := run.study).cases:
        raise ClinjudgeError("This run has nothing to rate yet.")
    chosen = _scale(study, scale)
    rating = BlindRating(study, study.store.rater(visit.name), chosen)
    place = place_in(f"/runs/{key}/rate", {"scale": chosen.key}, rating.done, n)
    asked = [(criterion, choices_for(criterion)) for criterion in chosen.rubric.criteria]
    shown = {"scale": chosen, "scales": scales_of(study.store), "rubrics": visit.site.rubrics.sources()}
    return visit.page("rate", 200, run=run, place=place, case=rating.case(n - 1), asked=asked, **shown)


@router.post("")
def answer(visit: Admitted, key: str, scale: str = "") -> Response:
    study = visit.run(key).study
    rating = BlindRating(study, study.store.rater(visit.name), _scale(study, scale))
    rating.answer(visit.text("output"), visit.number("criterion"), visit.text("value"))
    return go_to(visit.here)


@router.post("/scale")
def choose_scale(visit: Admitted, key: str) -> Response:
    study, chosen = visit.run(key).study, visit.text("scale")
    if chosen not in (scale.key for scale in scales_of(study.store)):
        study.store.add_scale(rubric := read_rubric_file(visit.site.rubrics.source(chosen)).rubric())
        chosen = rubric.digest
    return go_to(f"/runs/{key}/rate", scale=chosen)


def _scale(study: Study, key: str) -> Scale:
    if not (found := [scale for scale in scales_of(study.store) if key in ("", scale.key)]):
        raise ClinjudgeError("This run has no such scale. Choose another.")
    return found[0]
