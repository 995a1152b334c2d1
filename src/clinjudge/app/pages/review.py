"""On this page a rater reviews the judge's verdicts."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clinjudge.app import session, text
from clinjudge.app.ratings.review import Review, ReviewCase
from clinjudge.app.ratings.study import DOUBTFUL, RANDOM, Study
from clinjudge.core.errors import ClinjudgeError

_QUEUES = {RANDOM: "A random sample", DOUBTFUL: "The most doubtful"}
_PURPOSES = {
    RANDOM: "These show how far the judge can be trusted. To keep the sample fair, take them in order.",
    DOUBTFUL: "These are for finding the judge's mistakes. They are kept out of its agreement with you.",
}


def show() -> None:
    study = session.study()
    st.caption("Give your own answer first. Then you see the judge's. Every answer is saved at once.")
    if not study.reviewable:
        raise ClinjudgeError("No judge has answered anything in this run, so there is nothing to review.")
    if (rater := session.rater()) is None:
        return
    with st.sidebar:
        queue = session.choose(st.radio, "Which items?", "queue", _QUEUES)
        st.caption(_PURPOSES[queue])
        names = sorted(study.reviewable, key=lambda name: not study.measures[name].checks_claims)
        measure = session.choose(st.selectbox, "About", "about", {m: study.measures[m].title_for_raters for m in names})
    review, place = Review(study, rater, queue, measure), f"{rater} {queue} {measure}"
    if not review.done:
        st.write("The judge was in no doubt about any of these.")
        return
    number = session.move_through(f"item of {place}", review.done, "Item")
    case = review.case(number)
    left, right = st.columns(2, gap="medium")
    with left:
        text.show(case.item, "claim")
        question = study.measures[measure].question_for_raters(case.item)
        session.ask(question, f"{place} {number}", case.choices, case.answer, partial(review.answer, number))
        _show_verdict(case)
    _show_texts(case, study, left, right)


def _show_verdict(case: ReviewCase) -> None:
    if judge := case.judge:
        opening = "The judge agrees" if judge.agrees else "The judge differs"
        text.show(f"{opening}. Its answer: {judge.verdict}. {judge.explanation}", "good" if judge.agrees else "doubt")
        for source, spans in judge.evidence.items():
            text.show("\n".join(f'From the {source}: "{case.texts[source][a:b]}"' for a, b in spans), "remark")


def _show_texts(case: ReviewCase, study: Study, left: DeltaGenerator, right: DeltaGenerator) -> None:
    marks = case.judge.evidence if case.judge else {}
    with left:
        marked = [case.span] if case.span else marks.get("note", ())
        text.pane(study.nouns.note.capitalize(), case.texts["note"], marked, case.passed_over)
    titles = {
        "transcript": study.nouns.transcript.capitalize(),
        "context": "From the chart",
        "rules": "The physician's rules",
        "reference": "Reference",
    }
    with right:
        for source, title in titles.items():
            # A fact is held against the transcript alone.
            if case.texts[source] and not (source == "reference" and case.is_a_fact):
                text.pane(title, case.texts[source], marks.get(source, ()))
