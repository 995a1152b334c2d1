"""This part of the rubric's page tries the rubric on a few notes."""

import re
from functools import partial

from fastapi import APIRouter, Response

from clinjudge.app.authoring.trials import Notes, first_encounters, try_rubric, without_own_answers
from clinjudge.app.authoring.workbooks import RubricWorkbook
from clinjudge.app.messages import collected_warnings
from clinjudge.app.pages.rubric import DraftName, editor, posted_draft, valid_rubric, workbook_for
from clinjudge.app.scoring.columns import COLUMN_TITLES, ColumnChoice, choose_columns
from clinjudge.app.storage import Upload, put_uploads, scratch_folder
from clinjudge.app.web.visit import Admitted, Visit
from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.documents.cells import text_from_files
from clinjudge.notes.demo import example_notes
from clinjudge.notes.reading import read_notes

router = APIRouter(prefix="/rubrics/{name}/trial")
_ONE_NOTE = re.compile(r"\.(?:txt|md|docx?|rtf|pdf|html?)$", re.I)


@router.post("")
def try_out(visit: Admitted, name: DraftName) -> Response:
    workbook, action = workbook_for(visit, name), visit.text("action")
    draft, columns = posted_draft(visit, workbook), None
    with collected_warnings():
        if visit.text("notes") == "file" and (table := _table(visit)):
            with scratch_folder() as folder:
                columns = choose_columns(put_uploads(folder, [table]), posted_columns(visit))
        if action == "cancel":
            visit.site.cancel(visit.name)
        elif action == "try" and not (columns and columns.problem):
            rubric, judges = valid_rubric(draft, workbook), visit.site.settings.judges
            rubric = without_own_answers(rubric) if visit.text("notes") == "fictional" else rubric
            notes = _notes(visit, workbook, columns)
            visit.site.start(visit.name, name, partial(try_rubric, judges, visit.text("judge"), rubric, notes))
    return editor(visit, name, draft, workbook, columns=columns)


def posted_columns(visit: Visit) -> dict[str, str]:
    return {name: visit.text(f"column.{name}") for name in COLUMN_TITLES if f"column.{name}" in visit.form}


def _table(visit: Visit) -> Upload | None:
    return next((own for own in visit.uploads("file") if not _ONE_NOTE.search(own.name)), None)


def _notes(visit: Visit, workbook: RubricWorkbook, columns: ColumnChoice | None) -> Notes:
    source, typed = visit.text("notes"), {name: visit.text(name) for name in ("transcript", "reference")}
    if source == "fictional":
        return example_notes()
    if source == "pasted" and visit.text("note").strip():
        return [{"id": "Your note", "note": visit.text("note"), **typed}]
    uploads = {"own": [Upload("workbook.xlsx", workbook.content)], "file": visit.uploads("file")}.get(source)
    if not uploads:
        raise ClinjudgeError("There is no note yet. Paste one, or choose a file.")
    with scratch_folder() as folder:
        [path] = put_uploads(folder, uploads[:1])
        if _ONE_NOTE.search(path.name):
            return [{"id": path.stem, "note": text_from_files("note", [(path, None)]), **typed}]
        notes = read_notes([path], columns.renamed if columns else {})
    return first_encounters(notes, len(notes) if source == "own" else None)
