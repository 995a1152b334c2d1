"""Compare the judge's marks with the raters'."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from clinjudge.analysis.agree.labels import Labelled
from clinjudge.analysis.agree.results import Comparison, Correction, Disagreement, RaterAgreement
from clinjudge.core.summary import Figure
from clinjudge.stats import concordance
from clinjudge.stats.bootstrap import Rows, bootstrap
from clinjudge.stats.concordance import Marks
from clinjudge.stats.intervals import by_encounter, clustered_share

_Statistics = Mapping[str, Callable[[Marks, Marks], float | None]]
_Values = dict[tuple[str | int, str], float | None]
"""The keys say whom the judge is compared with, a rater's column or one of the next two, and by which statistic."""
ALL_RATERS, AMONG_RATERS = "all", "among"

PASS_OR_FAIL: _Statistics = {"kappa": concordance.kappa}
_CORRELATIONS: _Statistics = {"pearson": concordance.pearson, "spearman": concordance.spearman}
_SCALE: _Statistics = {**_CORRELATIONS, "icc": concordance.icc, "alpha": concordance.krippendorff_alpha}
_ANSWERS = ("yes", "unclear", "no")
_SPLIT = "split"


def compare(items: Sequence[Labelled], unjudged: int, corrections: list[Correction], seed: int) -> Comparison:
    """Compare the marks of one measure's sample. The items have verdicts, all words or all numbers."""
    names = sorted({rater for item in items for rater in item.marks})
    judge = np.array([_number(item, item.verdict) for item in items])
    raters = np.array([[_number(item, item.marks.get(name)) for name in names] for item in items])
    on_a_scale = not isinstance(items[0].verdict, str)
    among = _SCALE if on_a_scale else PASS_OR_FAIL
    # A note's score runs from 0 to 1. Against ratings on another scale, only correlations mean anything.
    against = _CORRELATIONS if on_a_scale and not _on_the_judges_scale(items) else among
    majority = np.array([_majority_passes(item) for item in items] if not on_a_scale else [])
    confidence = _confidence(items) if not on_a_scale else judge

    def statistics(rows: Rows) -> _Values:
        values = pairwise(judge[rows], raters[rows], against, among)
        if not on_a_scale:
            rows = rows[~np.isnan(majority[rows])]
            values[ALL_RATERS, "balanced_accuracy"] = concordance.balanced_accuracy(judge[rows], majority[rows])
            values[ALL_RATERS, "auroc"] = concordance.auroc(confidence[rows], majority[rows])
        return values

    figures = bootstrap(statistics, [item.id for item in items], seed)

    def of(who: str | int) -> dict[str, Figure]:
        return {name: figure for (whose, name), figure in figures.items() if whose == who}

    marked = ~np.isnan(raters)
    shared = raters[marked.sum(axis=1) > 1]

    def agreement(who: str | int, same: Marks) -> RaterAgreement:
        agreed = int(same.sum()) if items[0].record else None
        return RaterAgreement(items=len(same), statistics=of(who), agreed=agreed)

    unanimous = np.nanmin(shared, axis=1) == np.nanmax(shared, axis=1)
    return Comparison(
        measure=items[0].measure,
        unit="items" if items[0].record else "notes",
        sample="targeted" if items[0].targeted else "random",
        items=len(items),
        encounters=len({item.id for item in items}),
        unjudged=unjudged,
        statistics=of(ALL_RATERS) | ({} if on_a_scale else _fault_figures(items, judge, majority, seed)),
        raters={name: agreement(at, (judge == raters[:, at])[marked[:, at]]) for at, name in enumerate(names)},
        among_raters=agreement(AMONG_RATERS, unanimous) if len(shared) else None,
        confusion=None if on_a_scale else _confusion(items),
        corrections=corrections,
    )


def disagreements(items: Sequence[Labelled]) -> list[Disagreement]:
    """List the disagreements, widest first. On a scale, a gap counts from a fifth of the range that the marks cover."""
    if isinstance(items[0].verdict, str):
        gaps = [
            abs(confidence - majority) if majority == 1 - _number(item, item.verdict) else None
            for item, confidence, majority in zip(items, _confidence(items), map(_majority_passes, items), strict=True)
        ]
    elif _on_the_judges_scale(items):
        pairs = np.array([[item.verdict, np.mean([float(mark) for mark in item.marks.values()])] for item in items])
        gaps = [gap if gap > np.ptp(pairs) / 5 else None for gap in np.abs(pairs[:, 0] - pairs[:, 1])]
    else:
        return []
    ranked = sorted((-gap, at) for at, gap in enumerate(gaps) if gap is not None)
    return [_disagreement(items[at]) for _, at in ranked]


def pairwise(judge: Marks, raters: Marks, against: _Statistics, among: _Statistics) -> _Values:
    """Judge and raters are each compared with one rater at a time, so that the two means are like for like."""
    marked, columns = ~np.isnan(raters), range(raters.shape[1])
    values: _Values = {}
    for name, statistic in against.items():
        for at in columns:
            values[at, name] = statistic(judge[marked[:, at]], raters[marked[:, at], at])
        values[ALL_RATERS, name] = _weighted((values[at, name], marked[:, at].sum()) for at in columns)
    overlaps = marked.T.astype(float) @ marked
    pairs = [(a, b, marked[:, a] & marked[:, b]) for a, b in itertools.combinations(columns, 2) if overlaps[a, b]]
    for name, statistic in among.items():
        if name == "alpha":
            values[AMONG_RATERS, name] = concordance.krippendorff_alpha(*raters.T)
        else:
            found = ((statistic(raters[both, a], raters[both, b]), both.sum()) for a, b, both in pairs)
            values[AMONG_RATERS, name] = _weighted(found)
    return values


def _weighted(values: Iterable[tuple[float | None, int]]) -> float | None:
    defined = [(value, weight) for value, weight in values if value is not None]
    return float(sum(v * w for v, w in defined) / sum(w for _, w in defined)) if defined else None


def _fault_figures(items: Sequence[Labelled], judge: Marks, majority: Marks, seed: int) -> dict[str, Figure]:
    def caught_among(chosen: Iterable[bool]) -> Figure:
        counted = itertools.compress(zip(items, judge == majority, strict=True), chosen)
        return clustered_share(by_encounter((item.id, int(hit), 1) for item, hit in counted), seed)

    return {
        "fault_precision": caught_among((judge == 0) & ~np.isnan(majority)),
        "fault_recall": caught_among(majority == 0),
    }


def _confusion(items: Sequence[Labelled]) -> dict[str, dict[str, int]]:
    counts = Counter((_majority_answer(item), item.verdict) for item in items)
    labels = [label for label in (*_ANSWERS, _SPLIT) if label in ("yes", "no") or any(label == a for a, _ in counts)]
    verdicts = [answer for answer in _ANSWERS if answer != "unclear" or any(answer == v for _, v in counts)]
    return {label: {verdict: counts[label, verdict] for verdict in verdicts} for label in labels}


def _number(item: Labelled, mark: str | float | None) -> float:
    """An answer counts 1 if it passes."""
    if isinstance(mark, str):
        return float(item.record is not None and mark == item.record.expected)
    return np.nan if mark is None else mark


def _majority_passes(item: Labelled) -> float:
    passes = 2 * sum(_number(item, mark) for mark in item.marks.values()) - len(item.marks)
    return float(passes > 0) if passes else np.nan


def _majority_answer(item: Labelled) -> str | float:
    if np.isnan(passes := _majority_passes(item)):
        return _SPLIT
    answers = Counter(mark for mark in item.marks.values() if _number(item, mark) == passes)
    return max(answers, key=lambda answer: (answers[answer], answer != "unclear"))


def _confidence(items: Sequence[Labelled]) -> Marks:
    """Return how likely each item is to pass: its `support` if every item has one, else the rank of its verdict."""
    records = [item.record for item in items if item.record]
    supported = all(record.support is not None for record in records)
    of_yes = np.array([r.support if supported else 1 - _ANSWERS.index(str(r.verdict)) / 2 for r in records], float)
    return np.where([record.expected == "yes" for record in records], of_yes, 1 - of_yes)


def _on_the_judges_scale(items: Sequence[Labelled]) -> bool:
    return all(item.record or all(0 <= float(mark) <= 1 for mark in item.marks.values()) for item in items)


def _disagreement(item: Labelled) -> Disagreement:
    shown = {"item_id", "item", "support", "explanation", "evidence"}
    details = item.record.model_dump(include=shown) if item.record else dict.fromkeys(shown) | {"evidence": []}
    return Disagreement.model_validate(
        {"id": item.id, "system": item.system, "measure": item.measure, "verdict": item.verdict, "labels": item.marks}
        | details
    )
