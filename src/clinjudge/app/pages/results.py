"""This page shows what the raters' answers come to, and how far the judge agrees with them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import streamlit as st

from clinjudge.analysis.agree.command import measure_agreement
from clinjudge.analysis.agree.results import Comparison, JudgeAgreement
from clinjudge.analysis.options import AgreeOptions
from clinjudge.app import session, text
from clinjudge.app.ratings.outcomes import Outcomes
from clinjudge.app.ratings.scales import Scale
from clinjudge.app.ratings.study import Study
from clinjudge.report.wording import figure, with_interval
from clinjudge.text.phrases import counted

_DISAGREEMENTS_SHOWN = 20


def show() -> None:
    study = session.study()
    if not st.session_state.get("unblinded"):
        st.write("The results name the systems. If you still have blind rating to do, do that first.")
        st.button("Show the results", type="primary", on_click=st.session_state.__setitem__, args=("unblinded", True))
        return
    outcomes = Outcomes(study)
    if outcomes.outdated:
        text.show(
            f"{counted(outcomes.outdated, 'answer')} left out, since the texts have changed. They are kept.", "doubt"
        )
    if not outcomes.raters:
        st.write("Nobody has answered yet.")
        return
    scales = {scale.key: scale for scale in outcomes.scales}
    titles = {key: scale.title for key, scale in scales.items()}
    scale = None
    if scales:
        scale = scales[session.choose(st.selectbox, "Blind ratings on the scale", "shown", titles, width=450)]
    st.caption(
        "In brackets is the range in which the true figure is likely to lie (95%). "
        f"It narrows with more answers, and is missing for under five {study.nouns.encounter}s."
    )
    _show_progress(study, outcomes, scale)
    if not (labels := outcomes.labels(scale)):
        return
    comparisons: Sequence[Comparison] = ()
    with session.explained():
        edition, first = st.session_state["edition"], outcomes.labels(scale, first=True)
        agreement = _agreement(study.folder, labels, edition)
        _show_reviews(agreement, None if first == labels else _agreement(study.folder, first, edition))
        comparisons = [comparison for comparison in agreement.comparisons if comparison.unit == "notes"]
    if scale:
        _show_ratings(outcomes, scale, comparisons)
    st.download_button("Download the answers", partial(outcomes.labels_file, scale), "labels.csv", on_click="ignore")
    st.caption("`clinjudge agree` reads this file, and gives the same figures. It holds patient text.")


@st.cache_resource(max_entries=4, show_spinner="Working out the agreement")
def _agreement(folder: Path, labels: list[dict[str, object]], edition: int) -> JudgeAgreement:
    return measure_agreement(AgreeOptions(folder, labels))


def _score_title(measure: str, figure: str = "score") -> str:
    [share] = (share for share in session.study().measures[measure].shares if share.figure == figure)
    return f"{share.meaning} ({share.label})"


def _show_progress(study: Study, outcomes: Outcomes, scale: Scale | None) -> None:
    st.markdown("##### Progress")
    header = ["Rater", "Rated blind", "Reviewed at random", "Reviewed as doubtful", "Changed after seeing the judge"]
    rows = (
        (p.rater, f"{p.rated:,} of {len(study.outputs):,}", p.random, p.doubtful, p.changed)
        for p in outcomes.progress(scale)
    )
    text.table(header, rows)


def _show_reviews(agreement: JudgeAgreement, by_first_answers: JudgeAgreement | None) -> None:
    for at, comparison in enumerate(agreement.comparisons):
        if (comparison.unit, comparison.sample) != ("items", "random"):
            continue
        title = session.study().measures[comparison.measure].title_for_raters
        st.markdown(f"##### Can the judge be trusted? {text.label(title)}")
        statistic = "kappa" if "kappa" in comparison.statistics else "icc"
        who = {f"The judge and {name}": rater for name, rater in comparison.raters.items()}
        pairs = [(name, rater.items, rater.statistics) for name, rater in who.items()]
        pairs += [("The judge and a rater, on average", comparison.items, comparison.statistics)] * (len(who) > 1)
        if by_first_answers and (first := by_first_answers.comparisons[at]).statistics != comparison.statistics:
            pairs.append(("The same, by answers given before seeing the judge's", first.items, first.statistics))
        if among := comparison.among_raters:
            pairs.append(("The raters with each other", among.items, among.statistics))
        header = ["Who", "Items", f"Agreement ({'kappa' if statistic == 'kappa' else 'ICC'})"]
        text.table(header, ((name, items, with_interval(own[statistic])) for name, items, own in pairs))
        st.caption("From the random sample alone. 1 is full agreement and 0 is chance. 'None': too few answers differ.")
        if comparison.corrections:
            rows = (
                (c.system, _score_title(comparison.measure, c.figure), figure(c.judge), with_interval(c.corrected))
                for c in comparison.corrections
            )
            text.table(["System", "Score", "By the judge", "As the raters would give it"], rows)
    if found := [case for case in agreement.disagreements if case.item]:
        with st.expander(f"Where the judge and the raters differ: {len(found):,}"):
            rows_shown = (
                (case.item, case.verdict, ", ".join(f"{r}: {v}" for r, v in case.labels.items()), case.explanation)
                for case in found[:_DISAGREEMENTS_SHOWN]
            )
            text.table(["Item", "The judge", "The raters", "The judge's reason"], rows_shown)


def _show_ratings(outcomes: Outcomes, scale: Scale, comparisons: Sequence[Comparison]) -> None:
    st.markdown("##### Blind ratings")
    rows = ((r.system, with_interval(r.mean), r.cases, r.ratings) for r in outcomes.by_system(scale))
    text.table(["System", "Mean, from {} to {}".format(*scale.span), "Cases", "Ratings"], rows)
    if among := max((c.among_raters for c in comparisons if c.among_raters), key=lambda a: a.items, default=None):
        st.write(f"Agreement between the raters (ICC, at most 1): {with_interval(among.statistics['icc'])}")
    if comparisons := [c for c in comparisons if c.statistics["pearson"].value is not None]:
        st.markdown("##### Do the automatic scores follow the ratings?")
        correlations = (
            (_score_title(c.measure), c.items, *(with_interval(c.statistics[name]) for name in ("pearson", "spearman")))
            for c in comparisons
        )
        text.table(["Automatic score", "Rated", "Correlation (Pearson)", "Of ranks (Spearman)"], correlations)
        st.caption("1 means that they rise and fall together, and 0 that they are unrelated.")
