"""On these pages a clinician uploads notes, chooses how they are scored, and watches the run."""

import json
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

from clinjudge.app.messages import collected_warnings
from clinjudge.app.pages.checklist import Editor
from clinjudge.app.pages.trial import posted_columns
from clinjudge.app.runs import ShownRun
from clinjudge.app.scoring.documents import KINDS
from clinjudge.app.scoring.scorer import preview_of
from clinjudge.app.scoring.setups import MEASURES, Choices, Setup
from clinjudge.app.storage import Upload, put_uploads, scratch_folder
from clinjudge.app.web.visit import Admitted, Visit, go_to
from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.documents.folders import TEXTS
from clinjudge.results.files import RunFiles
from clinjudge.results.run import read_note_records
from clinjudge.rubrics.answers import tidy
from clinjudge.rubrics.reading import read_rubric_file
from clinjudge.text.phrases import counted

router = APIRouter(prefix="/score")
_LONGEST_TITLE = 120


@router.get("")
def ask_for_notes(visit: Admitted) -> Response:
    return visit.page("score")


@router.post("")
def take_notes(visit: Admitted) -> Response:
    if (kind := visit.text("kind")) == "pasted":
        pasted = {"id": "Your note", "system": "pasted"} | {name: visit.text(name) for name in ("note", "transcript")}
        if not pasted["note"].strip():
            raise ClinjudgeError("Paste a note first.")
        return _begun(_create(visit, "A pasted note", [_table([pasted])], is_ours=True))
    if not (uploads := visit.uploads("files")):
        raise ClinjudgeError("Choose a file first.")
    title = counted(len(uploads), "file") if uploads[1:] else Path(uploads[0].name).stem
    return _begun(_create(visit, title, uploads, are_tables=kind == "tables"))


@router.post("/{key}/again")
def score_again(visit: Admitted, key: str) -> Response:
    """Begin another run of the same notes, with their checklists as they were last saved."""
    editor = Editor(visit, run := visit.run(key))
    if unsaved := editor.others():
        raise ClinjudgeError(f"Your checklist of {unsaved[0].id} has unsaved changes. Save or undo them first.")
    rows = [
        own.columns | {name: getattr(own, name) for name in ("id", "system", *TEXTS)}
        for own in read_note_records(RunFiles(run.folder))
    ]
    setup = _create(visit, f"{run.title}, again", [_table(rows)], is_ours=True)
    with scratch_folder() as folder:
        if editor.checklists.write(path := folder / "checklist.csv", []):
            setup.set_checklists([Upload(path.name, path.read_bytes())])
            setup.store()
    return _begun(setup)


@router.get("/{key}")
def show(visit: Admitted, key: str) -> Response:
    run, scorer = visit.run(key), visit.site.scorer
    if scorer.is_running(setup := _setup(run)):
        return go_to(f"/score/{key}/progress")
    if run.summary and run.summary.status == "complete":
        return go_to(f"/runs/{key}/report")
    estimate = scorer.estimate_of(setup)
    form = {"measures": MEASURES, "kinds": KINDS, "rubrics": visit.site.rubrics.sources(), "longest": _LONGEST_TITLE}
    planned = {"estimate": estimate, "plan": estimate and scorer.plan(setup), "summary": run.summary}
    return visit.page("setup", 200, run=None, key=key, setup=setup, preview=preview_of(setup), **form, **planned)


@router.post("/{key}")
def change(visit: Admitted, key: str) -> Response:
    run, scorer, action = visit.run(key), visit.site.scorer, visit.text("action")
    setup = _setup(run)
    if action == "cancel":
        scorer.cancel(setup)
    elif action == "discard":
        scorer.discard(setup, visit.name)
        return go_to("/")
    elif not (scorer.is_running(setup) or (run.summary and run.summary.status == "complete")):
        _take_choices(visit, setup)
        if action == "estimate":
            scorer.estimate(setup)
        elif action == "start":
            scorer.start(setup, visit.text("plan"))
            visit.unblind(run)
    return go_to(f"/score/{key}")


@router.get("/{key}/progress")
def watch(visit: Admitted, key: str) -> Response:
    setup = _setup(run := visit.run(key))
    if visit.site.scorer.is_running(setup):
        return visit.page("progress", key=key, setup=setup, task=visit.site.scorer.run_of(setup))
    has_ended_well = run.summary and run.summary.status != "stopped" and not setup.choices.problem
    return go_to(f"/runs/{key}/report" if has_ended_well else f"/score/{key}")


def _create(
    visit: Visit, title: str, uploads: list[Upload], *, are_tables: bool = True, is_ours: bool = False
) -> Setup:
    settings = visit.site.settings
    choices = Choices(title=title[:_LONGEST_TITLE], by=visit.name, judge=settings.judges.names[0], is_own_table=is_ours)
    return Setup.create(settings.runs, choices, uploads, are_tables=are_tables)


def _begun(setup: Setup) -> Response:
    return go_to(f"/score/{ShownRun(setup.folder, '').key}")


def _table(rows: list[dict[str, str]]) -> Upload:
    return Upload("notes.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows).encode())


def _setup(run: ShownRun) -> Setup:
    if not run.setup:
        raise HTTPException(404, "These notes were not uploaded here, so they have no such page.")
    return run.setup


def _take_choices(visit: Visit, setup: Setup) -> None:
    choices = setup.choices
    choices.title = tidy(visit.text("title"))[:_LONGEST_TITLE] or choices.title
    choices.judge, choices.measures = visit.text("judge"), [own for own in MEASURES if visit.text(f"measure.{own}")]
    choices.columns = posted_columns(visit)
    choices.documents = [
        own.model_copy(update={name: row[name] for name in ("kind", "visit", "system") if name in row})
        for own, row in zip(choices.documents, visit.rows("document"), strict=True)
    ]
    if (uploads := visit.uploads("checklists")) or visit.text("action") == "no checklist":
        setup.set_checklists(uploads)
    if uploads := visit.uploads("rubric file"):
        with scratch_folder() as folder, collected_warnings():
            read_rubric_file(put_uploads(folder, uploads[:1])[0]).rubric()
        setup.set_rubric(f"Uploaded: {uploads[0].name}", uploads[0])
    elif (title := visit.text("rubric")) != visit.text("rubric_shown"):
        setup.set_rubric(title, Upload("rubric.xlsx", visit.site.rubrics.workbook(title)) if title else None)
    setup.store()
