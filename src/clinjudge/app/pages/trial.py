"""This part of the rubric's page tries the rubric on a few notes."""

import streamlit as st

from clinjudge.app import launch, rows, session, text
from clinjudge.app.authoring.storage import MAX_UPLOAD_MB
from clinjudge.app.authoring.trials import ONE_NOTE, Notes, is_one_note, uploaded_notes
from clinjudge.core.errors import ClinjudgeError
from clinjudge.notes.demo import example_notes
from clinjudge.notes.try_rubric.command import Tried, TriedVerdict
from clinjudge.report.wording import figure
from clinjudge.rubrics.answers import verdict_word
from clinjudge.rubrics.rubric import Rubric

_FICTIONAL, _PASTED, _UPLOADED = "Three fictional notes", "A note that I paste", "A file"


def show(rubric: Rubric) -> None:
    st.subheader("Try it", anchor=False)
    judge, pasted = session.judge(), rows.kept("pasted", lambda: {"id": "Your note"})
    source, file = st.radio("On", [_FICTIONAL, _PASTED, _UPLOADED], horizontal=True), None
    if source == _UPLOADED:
        title = f"A note, or a table of notes, of up to {MAX_UPLOAD_MB} MB"
        file = st.file_uploader(title, [*ONE_NOTE, "csv", "xlsx", "json", "jsonl"])
    seen = list(dict.fromkeys(name for criterion in rubric.criteria for name in criterion.sees))
    typed = seen if source == _PASTED else seen[1:] if file and is_one_note(file.name) else []
    for name in typed:
        rows.field(st.text_area, pasted, name, name.capitalize(), height=160)
    session.show_destination(judge)
    last = rows.kept("trial", dict[str, tuple[Rubric, Notes, Tried]])
    if st.button("Try the rubric", type="primary"):
        if (source == _PASTED and not pasted.get("note", "").strip()) or (source == _UPLOADED and not file):
            raise ClinjudgeError("There is no note yet. Paste one, or choose a file.")
        if file:
            given = uploaded_notes(file.name, file.getvalue())
        else:
            given = example_notes() if source == _FICTIONAL else [{"id": pasted["id"]}]
        notes = [note | {name: pasted.get(name, "") for name in typed} for note in given]
        with st.spinner("The judge is reading"):
            last["trial"] = rubric, notes, launch.current.judges.try_out(judge, rubric, notes)
    if last:
        tried_rubric, tried_notes, tried = last["trial"]
        if tried_rubric.digest != rubric.digest:
            text.show("You have changed the rubric since these answers. Try it again.", "doubt")
        _show_answers(tried_notes, tried)


def _show_answers(notes: Notes, tried: Tried) -> None:
    if same := [str(n) for n, criterion in enumerate(tried.criteria, start=1) if criterion.discriminates is False]:
        text.show(
            f"Every note got the same answer on question {', '.join(same)}. Try a note that should differ.", "doubt"
        )
    for at, (note, (id, _, score)) in enumerate(zip(notes, tried.scores, strict=False)):
        verdicts = [criterion.verdicts[at] for criterion in tried.criteria]
        partial = ", on the questions that were answered" * any(verdict.verdict is None for verdict in verdicts)
        text.show(f"{id}: score {figure(score)} out of 1{partial}", "claim")
        left, right = st.columns(2, gap="medium")
        with left:
            quotes = (quote for verdict in verdicts for quote in verdict.evidence if quote.source == "note")
            text.show(note["note"], "box", [(quote.start, quote.end) for quote in quotes])
        with right:
            for number, verdict in enumerate(verdicts, start=1):
                tone = {True: "good", False: "bad", None: "doubt"}[verdict.passed]
                text.show(f"{number}. {verdict.item}\n{_outcome(verdict)}", tone)


def _outcome(verdict: TriedVerdict) -> str:
    if verdict.verdict is None:
        skipped = "Skipped: this needs a larger judge. See 'Choose a judge'."
        return skipped if verdict.skipped else f"No answer: {verdict.error}."
    result = {True: " (passes)", False: " (fails)", None: ""}[verdict.passed]
    lines = [f"{verdict_word(verdict.verdict).capitalize()}{result}. {verdict.explanation}"]
    lines += [f'From the {quote.source}: "{quote.text}"' for quote in verdict.evidence[:3]]
    return "\n".join(lines + [f"You expected: {verdict.author}."] * bool(verdict.mismatch))
