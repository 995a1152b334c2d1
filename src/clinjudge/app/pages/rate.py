"""On this page people rate blind. Nothing here, not even a widget's key, may hold a system's name or a verdict."""

from functools import partial
from pathlib import Path

import streamlit as st

from clinjudge.app import launch, session, text
from clinjudge.app.authoring.rubrics import RubricStore
from clinjudge.app.ratings.blind import BlindCase, BlindRating
from clinjudge.app.ratings.scales import Scale, choices_for, scales_of
from clinjudge.app.ratings.study import Study
from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.pictures import read_picture
from clinjudge.rubrics.rubric import Criterion

_SIDE_BY_SIDE = 2
_LARGEST_IMAGE = 1600


def show() -> None:
    study = session.study()
    st.caption(
        f"You are not told who wrote which {study.nouns.note}. Every answer is saved at once, and you can change it."
    )
    if (rater := session.rater()) is None:
        return
    if not study.cases:
        raise ClinjudgeError("This run has nothing to rate yet.")
    scale = _scale(study)
    rating, place = BlindRating(study, rater, scale), f"{rater} {scale.key}"
    number = session.move_through(f"case of {place}", rating.done, "Case")
    case = rating.case(number)
    left, right = st.columns([1, 2], gap="medium")
    with left:
        _show_case(case, study)
    for at, prediction in enumerate(case.predictions):
        if at % _SIDE_BY_SIDE == 0:
            panes, questions = (right.columns(min(len(case.predictions), _SIDE_BY_SIDE)) for _ in range(2))
        with panes[at % _SIDE_BY_SIDE]:
            text.pane(f"Prediction {at + 1}", prediction.text)
        with questions[at % _SIDE_BY_SIDE]:
            for asked, criterion in enumerate(scale.rubric.criteria):
                given, save = prediction.answers.get(criterion.question), partial(rating.answer, number, at, asked)
                session.ask(criterion.question, f"{place} {number} {at} {asked}", choices_for(criterion), given, save)
                if guidance := _guidance(criterion):
                    text.show(guidance, "remark")


def _scale(study: Study) -> Scale:
    def add(store: RubricStore) -> None:
        with session.explained():
            study.store.add_scale(rubric := store.load(st.session_state["added scale"]))
            st.session_state["scale"] = rubric.digest

    with st.sidebar:
        scales = {scale.key: scale for scale in scales_of(study.store)}
        key = session.choose(st.selectbox, "Scale", "scale", {key: scale.title for key, scale in scales.items()})
        with st.expander("Rate by a rubric"):
            store = RubricStore(launch.current.rubrics)
            st.selectbox("Rubric", list(store.sources()), key="added scale")
            st.button("Use this rubric", on_click=add, args=(store,))
    return scales[key]


def _show_case(case: BlindCase, study: Study) -> None:
    for path in case.images:
        with session.explained():
            st.image(read_picture(Path(path), "This case").thumbnail_url(_LARGEST_IMAGE))
    right_answer = "The right answer" if study.summary.kind == "answers" else "A clinician's own note"
    texts = {
        study.nouns.transcript.capitalize(): case.source,
        "From the chart": case.context,
        right_answer: case.reference,
    }
    for title, own in texts.items():
        if own:
            text.pane(title, own)


def _guidance(criterion: Criterion) -> str:
    anchors = [f"{number}: {meaning}" for number, meaning in criterion.scale.items() if meaning]
    return "\n".join([*[f"Applies when: {criterion.applies_when}"] * bool(criterion.applies_when), *anchors])
