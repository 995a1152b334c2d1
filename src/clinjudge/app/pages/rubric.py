"""On these pages a clinician writes a rubric. Each form carries all of it, so what is saved is what was on screen."""

import secrets
from functools import lru_cache
from pathlib import Path
from typing import Annotated, get_args

import fastapi
from fastapi import APIRouter, HTTPException, Response

from clinjudge.app.authoring.rubrics import NameTakenError, Remarks, check_draft
from clinjudge.app.authoring.trials import answer_in_words
from clinjudge.app.authoring.workbooks import DraftRow, RubricDraft, RubricWorkbook, uploaded_workbook, workbook_of
from clinjudge.app.messages import collected_warnings
from clinjudge.app.storage import file_name
from clinjudge.app.web.visit import Admitted, Visit, download, go_to
from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.decoding import read_bytes
from clinjudge.files.writing import replace_together
from clinjudge.rubrics.instructions import COLUMN_HELP
from clinjudge.rubrics.rubric import Check, Criterion, Rubric
from clinjudge.rubrics.sheets import HEADERS
from clinjudge.rubrics.writing import CHOICES

router = APIRouter(prefix="/rubrics")
DraftName = Annotated[str, fastapi.Path(pattern=r"^rubric-[0-9a-f]+$")]


@router.get("")
def choose(visit: Admitted) -> Response:
    return visit.page("rubrics", drafts=visit.drafts.all("rubric-", RubricDraft), sources=visit.site.rubrics.sources())


@router.post("")
def begin(visit: Admitted) -> Response:
    """Each rubric that is opened becomes a draft of its own, so that it replaces no unsaved work."""
    action, stem = visit.text("action"), ""
    with collected_warnings():
        if action == "open":
            content = visit.site.rubrics.workbook(visit.text("source"))
        elif action == "blank":
            content = workbook_of(Rubric(name="my rubric", criteria=(Criterion(question="?"),)))
        elif uploads := visit.uploads("file"):
            content, stem = uploaded_workbook(uploads[0]), Path(uploads[0].name).stem
        else:
            raise ClinjudgeError("Choose a file first.")
        draft = _workbook(content).draft(stem or "rubric")
    draft.base = visit.text("source")
    if action == "blank":
        draft.rows[0].cells = {}
    visit.drafts.keep(name := f"rubric-{secrets.token_hex(6)}", draft)
    replace_together({visit.drafts.path(name, ".xlsx"): [content]})
    return go_to(f"/rubrics/{name}")


@router.get("/{name}")
def show(visit: Admitted, name: DraftName) -> Response:
    workbook = workbook_for(visit, name)
    if not (draft := visit.drafts.get(name, RubricDraft)):
        return go_to("/rubrics")
    return editor(visit, name, draft, workbook)


@router.post("/{name}")
def edit(visit: Admitted, name: DraftName) -> Response:
    if (action := visit.text("action")) == "discard":
        visit.drafts.discard(name)
        return go_to("/rubrics")
    workbook, shown = workbook_for(visit, name), dict[str, object]()
    draft, (verb, _, number) = posted_draft(visit, workbook), action.partition(" ")
    for row in (row for at, row in enumerate(draft.rows) if number == str(at)):
        row.is_deleted = verb == "delete"
    try:
        if action in ("save", "replace"):
            rubric, after = valid_rubric(draft, workbook), draft.base if action == "save" else None
            with collected_warnings():
                shown["saved"] = draft.base = visit.site.rubrics.save(rubric, workbook.edited(draft, ""), after)
    except NameTakenError as conflict:
        shown["conflict"] = str(conflict)
    finally:
        shown["unkept"] = visit.keep(name, draft)
    if action == "download":
        stem = file_name(draft.name) or "rubric"
        suffix = ".xlsm" if b"vbaProject.bin" in workbook.content else ".xlsx"  # or Excel would refuse its macros
        return download(f"{stem}{suffix}", workbook.edited(draft, stem))
    return editor(visit, name, draft, workbook, **shown)


def editor(visit: Visit, name: str, draft: RubricDraft, workbook: RubricWorkbook, **further: object) -> Response:
    shown = {"saved": None, "unkept": None, "conflict": None, "columns": None} | further
    form = {"choices": CHOICES | {"check": get_args(Check)}, "help": COLUMN_HELP, "answer_in_words": answer_in_words}
    checked, trial = check_draft(draft, workbook), visit.site.task(visit.name, name)
    own = {"name": name, "draft": draft, "workbook": workbook, "checked": checked, "trial": trial}
    own["blank"] = DraftRow(), Remarks()
    return visit.page("rubric", 200, run=None, **own, **form, **shown)


def workbook_for(visit: Visit, name: str) -> RubricWorkbook:
    if not (path := visit.drafts.path(name, ".xlsx")).is_file():
        raise HTTPException(
            404, "You have no such draft. It is discarded, or someone else's. Saved rubrics are shared."
        )
    with collected_warnings():
        return _workbook(read_bytes(path))


def posted_draft(visit: Visit, workbook: RubricWorkbook) -> RubricDraft:
    fields = {name: name for name in HEADERS} | {f"own{at}": own for at, own in enumerate(workbook.answer_headers)}
    rows = [
        DraftRow(
            number=int(row["number"]) if row.get("number", "").isdecimal() else None,
            is_deleted=bool(row.get("is_deleted")),
            cells={column: row[field] for field, column in fields.items() if field in row},
        )
        for row in visit.rows("row")
    ]
    return RubricDraft(name=visit.text("name"), rows=rows, base=visit.text("base"))


def valid_rubric(draft: RubricDraft, workbook: RubricWorkbook) -> Rubric:
    if (rubric := (checked := check_draft(draft, workbook)).rubric) is None:
        faulty = ", ".join(str(number) for number, own in enumerate(checked.rows, start=1) if own.errors)
        raise ClinjudgeError(f"Mend row {faulty} first." if faulty else " ".join(checked.whole.errors))
    return rubric


_workbook = lru_cache(maxsize=8)(RubricWorkbook)
