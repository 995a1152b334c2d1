"""On this page a rater reviews the judge's verdicts."""

from typing import Literal

from fastapi import APIRouter, Response

from clinjudge.app.pages.queue import place_in
from clinjudge.app.ratings.review import Review, answer_item, grade_item
from clinjudge.app.web.visit import Admitted, go_to
from clinjudge.core.errors import ClinjudgeError

router = APIRouter(prefix="/runs/{key}/review")
Queue = Literal["random", "doubtful"]


@router.get("")
def show(visit: Admitted, key: str, queue: Queue = "random", about: str = "", n: int = 0) -> Response:
    run = visit.run(key)
    if not (study := run.study).reviewable:
        raise ClinjudgeError("No judge has answered anything in this run, so there is nothing to review.")
    names = sorted(study.reviewable, key=lambda name: not study.measures[name].checks_claims)
    about = about if about in names else names[0]
    review = Review(study, study.store.rater(visit.name), queue, about)
    place = place_in(f"/runs/{key}/review", {"queue": queue, "about": about}, review.done, n) if review.done else None
    case, measures = place and review.case(n - 1), {name: study.measures[name] for name in names}
    return visit.page("review", run=run, place=place, case=case, queue=queue, about=about, measures=measures)


@router.post("")
def answer(visit: Admitted, key: str, queue: Queue = "random") -> Response:
    study, item_id = visit.run(key).study, visit.text("item")
    if severity := visit.text("severity"):
        grade_item(study, study.store.rater(visit.name), item_id, severity)
    else:
        answer_item(study, study.store.rater(visit.name), queue, item_id, visit.text("value"))
    return go_to(visit.here)
