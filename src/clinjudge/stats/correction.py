"""Corrects a mean for the judge's bias, by prediction-powered inference with power tuning (Angelopoulos et al.).

The judge marked every item, and people a random part of them. Errors are clustered by encounter.
"""

import math

import numpy as np
from numpy.typing import NDArray

from clinjudge.core.summary import Figure
from clinjudge.stats.concordance import Marks
from clinjudge.stats.intervals import Z_95, t_95, wilson_interval


def corrected_mean(judged: Marks, labels: Marks, encounters: NDArray[np.intp], *, share: bool = True) -> Figure:
    """Return the corrected mean with its interval. `share` says that all marks lie between 0 and 1.

    `labels` is NaN for an item without one, and `encounters` numbers each item's encounter from 0.
    """
    known = ~np.isnan(labels)
    size, clusters = int(known.sum()), len(np.unique(encounters[known]))
    deviations = judged[known] - judged[known].mean()
    # How far the judge is trusted: the slope of label on verdict, starting from 1.
    trust = float(np.clip((deviations @ labels[known] + 0.5) / (deviations @ deviations + 0.5), 0, 1))
    errors = labels[known] - trust * judged[known]
    mean = float(trust * judged.mean() + errors.mean())
    mean = min(max(mean, 0.0), 1.0) if share else mean
    if clusters < 2:
        return Figure(value=mean, interval=wilson_interval(mean, 1) if share else None)

    influence = trust * (judged - judged.mean()) / len(judged)
    influence[known] += (errors - errors.mean()) / size
    variance = float((np.bincount(encounters, influence) ** 2).sum()) * clusters / (clusters - 1)
    if share and size < len(judged):
        # A small sample may hold none of the judge's errors, so one more is allowed for.
        variance += (1 - size / len(judged)) / size**2
    half = t_95(clusters - 1) * math.sqrt(variance)
    if not share:
        return Figure(value=mean, interval=(mean - half, mean + half) if half else None)
    effective = mean * (1 - mean) * (Z_95 / half) ** 2 if half and 0 < mean < 1 else clusters
    return Figure(value=mean, interval=wilson_interval(mean, max(1, min(effective, len(judged)))))
