"""On this page a rater marks errors and omissions, and grades the judge's findings. It names no system."""

from collections import Counter

from fastapi import APIRouter, Response

from clinjudge.app.pages.queue import place_in
from clinjudge.app.ratings.marking import LONGEST_COMMENT, Marking, Said
from clinjudge.app.ratings.review import grade_item
from clinjudge.app.web.visit import Admitted, go_to
from clinjudge.core.questions import CATEGORIES

router = APIRouter(prefix="/runs/{key}/mark")


@router.get("")
def show(visit: Admitted, key: str, n: int = 0) -> Response:
    run = visit.run(key)
    marking = Marking(run.study, run.study.store.rater(visit.name))
    place = place_in(f"/runs/{key}/mark", {}, marking.done, n)
    counts, seen, titles = Counter(own.id for own in marking.outputs), Counter[str](), {}
    for number, own in enumerate(marking.outputs, start=1):
        seen[own.id] += 1
        titles[number] = f"{own.id}, note {seen[own.id]}" if counts[own.id] > 1 else own.id
    output, form = marking.outputs[n - 1], {"categories": CATEGORIES, "longest": LONGEST_COMMENT}
    return visit.page(
        "mark", 200, run=run, place=place, output=output, note=marking.note(output), titles=titles, **form
    )


@router.post("")
def answer(visit: Admitted, key: str) -> Response:
    study = visit.run(key).study
    rater, output, place = study.store.rater(visit.name), study.output(visit.text("output")), visit.text("place")
    marking = Marking(study, rater)
    match visit.text("action"):
        case "mark":
            marking.mark(output, Said(*map(visit.text, Said._fields)), visit.number("start"), visit.text("replaces"))
        case "remove":
            marking.unmark(output, place)
        case "match":
            marking.match(output, place, visit.text("same_as"))
        case "show":
            marking.show_findings(output)
        case _:
            grade_item(study, rater, visit.text("item"), visit.text("severity"))
    return go_to(visit.here)
