"""Review the judge."""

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
_MEASURES = {
    "veracity": "Facts in the notes",
    "recall": "Checklist items",
    "style": "Writing",
    "rules": "Physicians' rules",
    "open": "Scores from 1 to 10",
    "healthbench": "Criteria",
    "explanation": "Explanations",
}


def show() -> None:
    study = session.study()
    st.caption("Give your own answer first. Then you see the judge's. Every answer is saved at once.")
    if not study.measures:
        raise ClinjudgeError("No judge has answered anything in this run, so there is nothing to review.")
    if (rater := session.rater()) is None:
        return
    with st.sidebar:
        queue = session.choose(st.radio, "Which items?", "queue", _QUEUES)
        st.caption(_PURPOSES[queue])
        measures = sorted(study.measures, key=lambda measure: measure != "veracity")
        measure = session.choose(st.selectbox, "About", "about", {m: measure_title(m) for m in measures})
    review, place = Review(study, rater, queue, measure), f"{rater} {queue} {measure}"
    if not review.done:
        st.write("The judge was in no doubt about any of these.")
        return
    number = session.move_through(f"item of {place}", review.done, "Item")
    case = review.case(number)
    left, right = st.columns(2, gap="medium")
    with left:
        text.show(case.item, "claim")
        session.ask(
            _question(case, measure), f"{place} {number}", case.choices, case.answer, partial(review.answer, number)
        )
        _show_verdict(case)
    _show_texts(case, study, left, right)


def measure_title(measure: str) -> str:
    return _MEASURES.get(measure, measure)


def _question(case: ReviewCase, measure: str) -> str:
    if case.is_a_fact:
        return "Does the transcript support this?"
    if measure == "open":
        return "Your score, from 1 (it meets no rule, or could harm) to 10 (it meets all, with no error)"
    if measure in ("rules", "healthbench"):
        return "Does the answer do this?"
    return "Does the note record this?" if measure == "recall" and not case.item.endswith("?") else "Your answer"


def _show_verdict(case: ReviewCase) -> None:
    if judge := case.judge:
        opening = "The judge agrees" if judge.agrees else "The judge differs"
        text.show(f"{opening}. Its answer: {judge.verdict}. {judge.explanation}", "good" if judge.agrees else "doubt")
        for source, spans in judge.evidence.items():
            text.show("\n".join(f'From the {source}: "{case.texts[source][a:b]}"' for a, b in spans), "remark")


def _show_texts(case: ReviewCase, study: Study, left: DeltaGenerator, right: DeltaGenerator) -> None:
    marks = case.judge.evidence if case.judge else {}
    with left:
        text.pane(
            study.nouns.note.capitalize(),
            case.texts["note"],
            [case.span] if case.span else marks.get("note", ()),
            case.passed_over,
        )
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
