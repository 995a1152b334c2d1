"""Estimate each system's scores as the raters would give them, from a random sample of labels."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from clinjudge.analysis.agree.labels import Labelled
from clinjudge.analysis.agree.results import Correction
from clinjudge.core.items import Origin
from clinjudge.core.measure import Measure
from clinjudge.results.files import RunFiles
from clinjudge.results.run import read_verdicts
from clinjudge.stats.correction import corrected_mean

_UNLIKELY, _WIDE_GAP = 1e-4, 0.2


class ScoredItem(NamedTuple):
    """This is an item that a system's score counts."""

    item_id: str
    id: str
    verdict: str | float
    expected: str


def scored_items(files: RunFiles, labelled: Sequence[Labelled]) -> dict[str, dict[str, list[ScoredItem]]]:
    """Return the items of each measure and system that has labels. A score in points is no share, so it has none."""
    items: dict[str, dict[str, list[ScoredItem]]] = {}
    for item in (item for item in labelled if item.record):
        items.setdefault(item.measure, {})[item.system] = []
    for record in read_verdicts(files) if items else ():
        if (run := items.get(record.measure, {}).get(record.system)) is None:
            continue
        if record.verdict is not None and record.applies and record.points is None and not record.repeat:
            run.append(ScoredItem(record.item_id, record.id, record.verdict, record.expected))
    return items


def corrections(
    measure: Measure, system: str, run: Sequence[ScoredItem], sample: Sequence[Labelled]
) -> Iterator[Correction]:
    marks = {item.record.item_id: item.marks.values() for item in sample if item.record}
    if not (labelled := sum(item.item_id in marks for item in run)) or is_outdated(sample):
        return
    _, encounters = np.unique([item.id for item in run], return_inverse=True)
    for name in measure.credit("yes", "yes"):
        judged = np.array([measure.credit(item.verdict, item.expected)[name] for item in run], float)
        labels = [
            fmean(measure.credit(mark, i.expected)[name] for mark in marks[i.item_id]) if i.item_id in marks else None
            for i in run
        ]
        corrected = corrected_mean(judged, np.array(labels, float), encounters, share=isinstance(run[0].verdict, str))
        yield Correction(system=system, figure=name, judge=judged.mean(), corrected=corrected, labelled=labelled)


def is_outdated(sample: Sequence[Labelled]) -> bool:
    """Tell whether some of its items are now worded differently, so that the rest are no random sample."""
    return any(item.record and item.record.origin == Origin.RATED for item in sample)


def seems_targeted(run: Sequence[ScoredItem], sample: Sequence[Labelled]) -> bool:
    """Tell whether the sample looks picked. People tend to label what the judge flagged, and leave `sample` blank."""
    chosen = {item.record.item_id for item in sample if item.record}
    passes = [item.verdict == item.expected for item in run if item.item_id in chosen]
    if not passes:
        return False
    overall = fmean(item.verdict == item.expected for item in run)
    return fmean(passes) < overall - _WIDE_GAP and bool(bdtr(sum(passes), len(passes), overall) < _UNLIKELY)
