"""On this page a clinician writes a rubric."""

from dataclasses import replace
from functools import partial

import streamlit as st

from clinjudge.app import launch, rows, session, text
from clinjudge.app.authoring.rubrics import (
    CheckedDraft,
    Draft,
    RubricStore,
    check_draft,
    is_penalty,
    is_yes_no,
    uploaded_draft,
    workbook_of,
)
from clinjudge.app.authoring.storage import MAX_UPLOAD_MB, file_name
from clinjudge.app.pages import trial
from clinjudge.rubrics.instructions import COLUMN_HELP
from clinjudge.rubrics.writing import CHOICES

_BLANK = "A blank rubric"
_COLUMNS = {"Question": 4.6, "Kind": 1.5, "A good note gets": 2.4, "Points": 1, "Advice": 3}


def show() -> None:
    st.caption("A rubric is a list of questions that the judge answers about every note.")
    store = RubricStore(launch.current.rubrics)
    _start(store)
    draft = rows.kept("rubric", Draft)
    for notice in draft.notices:
        text.show(notice, "doubt")
    checked = check_draft(replace(draft, rows=rows.cells_of(draft.rows)))
    rows.field(st.text_input, draft.about, "name", "Name", max_chars=60, width=450)
    _edit(draft, checked)
    if (rubric := checked.rubric) is None:
        is_begun = any(row.get("question") for row in draft.rows) or None not in checked.errors
        for error in checked.errors.get(None, ()) if is_begun else ():
            text.show(error, "bad")
        faulty = ", ".join(str(at + 1) for at in checked.errors if at is not None)
        step = f"mend row {faulty}" if faulty else "mend that" if is_begun else "write a question"
        st.caption(f"To save it or try it, {step}.")
        return
    with st.container(horizontal=True):
        saving = st.button("Save", help="Each save is a new version. The earlier ones stay.")
        name = f"{file_name(rubric.name) or 'rubric'}.xlsx"
        st.download_button("Download for Excel", partial(workbook_of, rubric), name, on_click="ignore")
    if saving:
        text.show(f"Saved as {store.save(rubric)}.", "good")
    trial.show(rubric)


def _start(store: RubricStore) -> None:
    with st.expander("Start from a ready-made rubric, a saved one or a file"):
        st.caption("This takes the place of the rows below. Save those first if you want to keep them.")
        listed, uploaded = st.columns(2, gap="large")
        title = listed.selectbox("Start from", [_BLANK, *store.sources()])
        with session.explained():
            if listed.button("Open"):
                rows.kept("rubric", lambda: Draft() if title == _BLANK else Draft.of(store.load(title)), anew=True)
            kinds = ["xlsx", "csv", "yaml", "yml", "json"]
            file = uploaded.file_uploader(f"Or your own workbook, of up to {MAX_UPLOAD_MB} MB", kinds)
            if file and uploaded.button("Open this file"):
                rows.kept("rubric", lambda: uploaded_draft(file.name, file.getvalue()), anew=True)


def _edit(draft: Draft, checked: CheckedDraft) -> None:
    for at, row, (question, kind, answers, points, advice) in rows.editable(draft.rows, _COLUMNS, "criteria"):
        number = at + 1
        with question:
            hint = "For example: Does the note record allergies?"
            rows.cell(st.text_area, row, "question", f"Question {number}", placeholder=hint, height=68)
            with st.popover("More", type="tertiary", key=f"{row['tag']} more"):
                _more(row)
        with kind:
            rows.cell(st.selectbox, row, "type", f"Kind of answer {number}", CHOICES["type"])
        with answers:
            if is_penalty(row) and is_yes_no(row):
                st.text("no, since yes costs points")
            elif is_yes_no(row):
                rows.cell(st.selectbox, row, "expected", f"Good answer {number}", ("yes", "no"))
            else:
                hint = "Complete = 1\nAbsent = 0" if row["type"] == "options" else "1 = unusable\n5 = flawless"
                rows.cell(st.text_area, row, "answers", f"Answers {number}", placeholder=hint, height="content")
        with points:
            rows.cell(st.text_input, row, "points", f"Points {number}", placeholder="1")
        with advice:
            for error in checked.errors.get(at, ()):
                text.show(f"To mend: {error}", "bad")
            for remark in checked.advice.get(at, ()):
                text.show(remark, "doubt")


def _more(row: rows.Row) -> None:
    rows.field(st.selectbox, row, "importance", "Importance", rows.IMPORTANCES, help=COLUMN_HELP["importance"])
    rows.field(st.selectbox, row, "sees", "The judge sees", CHOICES["judge sees"], help=COLUMN_HELP["judge sees"])
    rows.field(st.text_input, row, "applies_when", "Applies when", help=COLUMN_HELP["applies when"], width=450)
    for name in ("section", "tags", "examples", "comment"):
        widget = st.text_area if name == "examples" else st.text_input
        rows.field(widget, row, name, name.capitalize(), help=COLUMN_HELP[name])
