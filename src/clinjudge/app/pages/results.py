"""This page shows what the raters' answers come to, and how far the judge agrees with them."""

from fastapi import APIRouter, Response

from clinjudge.analysis.agree.printer import findings_sentences
from clinjudge.app.messages import reworded
from clinjudge.app.ratings import tables
from clinjudge.app.ratings.marking import beside_the_judge, mark_as_item
from clinjudge.app.ratings.outcomes import LABEL_COLUMNS, Outcomes
from clinjudge.app.ratings.review import verdict_of
from clinjudge.app.ratings.scales import Scale
from clinjudge.app.ratings.study import IMAGE_PIXELS
from clinjudge.app.storage import scratch_folder
from clinjudge.app.web.visit import Admitted, download, go_to
from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.sheets import write_csv
from clinjudge.report.page.view import EncounterView, shown_records

router = APIRouter(prefix="/runs/{key}")


@router.post("/unblind")
def unblind(visit: Admitted, key: str) -> Response:
    visit.unblind(visit.run(key))
    return go_to(f"/runs/{key}/{'report' if visit.text('then') == 'report' else 'results'}")


@router.get("/results")
def show(visit: Admitted, key: str, scale: str = "") -> Response:
    if not visit.may_see_systems(run := visit.run(key)):
        return visit.page("unblind", run=run, then="results")
    outcomes = Outcomes(study := run.study)
    chosen, agreement, problem = _scale(outcomes, scale), None, None
    reviews, ratings = list[tables.Section](), list[tables.Section]()
    try:
        if agreement := tables.agreement_of(study, outcomes.labels(chosen)):
            reviews += tables.review_sections(
                study, agreement, tables.agreement_of(study, outcomes.labels(chosen, first=True))
            )
    except ClinjudgeError as error:
        problem = reworded(str(error))
    if chosen:
        ratings += tables.rating_sections(study, outcomes, chosen, agreement.comparisons if agreement else ())
    findings = agreement and agreement.major_findings
    return visit.page(
        "results",
        run=run,
        outcomes=outcomes,
        scale=chosen,
        problem=problem,
        progress=tables.progress_table(study, outcomes, chosen),
        sections=[*reviews, *ratings],
        findings=list(findings_sentences(findings)) if findings else [],
        marks=[beside_the_judge(study, m, study.load(study.outputs[m.subject].position)) for m in outcomes.marks],
        differences=list(outcomes.differences()),
        verdict_of=verdict_of,
    )


@router.get("/labels.csv")
def labels(visit: Admitted, key: str, scale: str = "") -> Response:
    outcomes = Outcomes(visit.run(key).study)
    rows = ([row[name] for name in LABEL_COLUMNS] for row in outcomes.labels(_scale(outcomes, scale)))
    with scratch_folder() as folder:
        write_csv(path := folder / "labels.csv", [LABEL_COLUMNS, *rows])
        return download(path.name, path.read_bytes())


@router.get("/notes/{output}")
def note(visit: Admitted, key: str, output: str, item: str = "") -> Response:
    if not visit.may_see_systems(run := visit.run(key)):
        return visit.page("unblind", run=run, then="results")
    judged = run.study.load(run.study.output(output).position).with_errors(reworded)
    marks = [own for own in run.study.store.marks() if own.subject == output]
    further = [mark_as_item(own, judged, f"{own.rater}'s") for own in marks]
    (view := EncounterView(IMAGE_PIXELS)).add_judged(judged, run.study.measures, further=further)
    names = [*(record.item_id for record in shown_records(judged)), *(own.place for own in marks)]
    chosen = names.index(item) if item in names else ""
    return visit.page("note", run=run, note=judged.note, view=view.as_json(), chosen=chosen)


def _scale(outcomes: Outcomes, key: str) -> Scale | None:
    return next((own for own in outcomes.scales if own.key == key), next(iter(outcomes.scales), None))
