"""On this page a clinician edits an encounter's checklist beside its transcript."""

import streamlit as st

from clinjudge.app import rows, session, text
from clinjudge.app.authoring.checklists import Checklists
from clinjudge.core.errors import ClinjudgeError

_COLUMNS = {"The note should record": 4.4, "Importance": 2, "Expected": 1.5}


def show() -> None:
    study = session.study()
    if study.summary.kind != "notes":
        raise ClinjudgeError("Checklists are for notes, and this run holds answers to questions.")
    checklists = Checklists(study)
    st.caption(
        "List what the note of this visit must hold. A star before a row makes it a detail of the one above. "
        "It counts once a colleague scores the notes with the saved file."
    )
    # By number, since an id could be a record number, and the address is kept in the browser's history.
    visits = {str(number): id for number, id in enumerate(checklists.ids, start=1)}
    id = visits[session.choose(st.selectbox, "Visit", "visit", visits, width=450)]
    draft = rows.kept(f"checklist {id}", lambda: checklists.draft(id))
    checklists.refresh(draft)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        text.pane("Transcript", study.load(checklists.positions[id]).note.transcript)
    with right:
        if any(row.get("origin") for row in draft.rows):
            text.show("A model drafted these. By saving, you say that you have checked them.", "doubt")
        for at, row, (item, importance, expected) in rows.editable(draft.rows, _COLUMNS, "items"):
            with item:
                rows.cell(st.text_area, row, "question", f"Item {at + 1}", height=68)
            with importance:
                rows.cell(
                    st.selectbox,
                    row,
                    "importance",
                    f"Importance {at + 1}",
                    ("", *rows.IMPORTANCES),
                    format_func=lambda own: own or "judge decides",
                )
            with expected:
                rows.cell(st.selectbox, row, "expected", f"Expected {at + 1}", ("yes", "no"))
        if st.button("Save", type="primary", help="Each save is a new version. The earlier ones stay."):
            text.show(f"Saved as {checklists.save(draft)}.", "good")
        if latest := checklists.latest:
            st.download_button("Download all visits' checklists", latest.read_bytes, "checklist.csv", on_click="ignore")
