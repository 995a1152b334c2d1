"""Compare the judge's severity with the raters'."""

from collections.abc import Sequence

import numpy as np

from clinjudge.analysis.agree.labels import Labelled
from clinjudge.analysis.agree.results import RaterAgreement, SeverityAgreement
from clinjudge.analysis.agree.statistics import ALL_RATERS, AMONG_RATERS, PASS_OR_FAIL, pairwise
from clinjudge.core.summary import Figure
from clinjudge.stats.bootstrap import bootstrap
from clinjudge.stats.concordance import Marks
from clinjudge.stats.intervals import by_encounter, clustered_share

_GRADES = {"major": 1.0, "minor": 0.0}


def compare_severity(items: Sequence[Labelled], seed: int) -> SeverityAgreement | None:
    """Return None if no rater gave a severity. An item that passes is not major, and one without a grade is open."""
    if not (names := sorted({rater for item in items for rater in item.severities})):
        return None
    records = [item.record for item in items if item.record]
    judge = np.array([0 if own.passed else _GRADES.get(own.severity or "", np.nan) for own in records])
    graded = np.array([[_GRADES.get(item.severities.get(name, ""), np.nan) for name in names] for item in items])
    passed = np.array(
        [[i.marks.get(name) == r.expected for name in names] for i, r in zip(items, records, strict=True)]
    )
    votes = np.sign(np.nansum(2 * np.where(passed, 0, graded) - 1, axis=1))  # 1 for major, and 0 for an even split

    def share(hits: Marks, among: Marks) -> Figure:
        chosen = np.flatnonzero(among & (votes != 0) & ~np.isnan(judge)).tolist()
        return clustered_share(by_encounter((items[at].id, int(hits[at]), 1) for at in chosen), seed)

    # Kappa is of the faults that both sides graded, so that it measures severity, and not whether a fault is seen.
    both = np.flatnonzero([own.severity in _GRADES for own in records] & ~np.isnan(graded).all(axis=1))
    kappas = {}
    if len(both):
        ids = [items[at].id for at in both.tolist()]
        kappas = bootstrap(
            lambda rows: pairwise(judge[both[rows]], graded[both[rows]], PASS_OR_FAIL, PASS_OR_FAIL), ids, seed
        )
    shared = int(((~np.isnan(graded[both])).sum(axis=1) > 1).sum())
    return SeverityAgreement(
        items=len(both),
        major=int((votes > 0).sum()),
        ungraded=int(np.isnan(judge).sum()),
        statistics={
            "kappa": kappas.get((ALL_RATERS, "kappa"), Figure(value=None, interval=None)),
            "major_recall": share(judge == 1, votes > 0),
            "major_precision": share(votes > 0, judge == 1),
        },
        among_raters=RaterAgreement(items=shared, statistics={"kappa": kappas[AMONG_RATERS, "kappa"]})
        if shared
        else None,
    )
