"""Gives 95% intervals for any statistics, by resampling whole encounters."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from clinjudge.core.summary import Figure
from clinjudge.stats.intervals import t_95

Rows = NDArray[np.intp]
_Name = TypeVar("_Name")

FEWEST_ENCOUNTERS = 5
_RESAMPLES = 1000
_DEFINED_SHARE = 0.8


def bootstrap(
    statistics: Callable[[Rows], Mapping[_Name, float | None]], encounters: Sequence[str], seed: int
) -> dict[_Name, Figure]:
    """Return each statistic with its interval. `statistics` gets row numbers, and `encounters` has one id per row.

    There is no interval from too few encounters, where the statistic is often undefined, or where it never varies.
    """
    _, group = np.unique(encounters, return_inverse=True)
    groups = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
    count, observed = len(groups), statistics(np.arange(len(encounters)))
    if count < FEWEST_ENCOUNTERS:
        return {name: Figure(value=value, interval=None) for name, value in observed.items()}

    draws = np.random.default_rng(seed).integers(count, size=(_RESAMPLES, count))
    resampled = [statistics(np.concatenate([groups[at] for at in drawn])) for drawn in draws]
    # Hesterberg's expanded percentiles, since plain ones are too narrow for few encounters.
    tail = float(ndtr(-math.sqrt(count / (count - 1)) * t_95(count - 1)))
    figures = {}
    for name, value in observed.items():
        values = [found for sample in resampled if (found := sample[name]) is not None]
        interval = None
        if value is not None and len(values) >= _DEFINED_SHARE * _RESAMPLES:
            low, high = np.quantile(values, [tail, 1 - tail]).round(6).tolist()
            interval = (min(low, value), max(high, value)) if low < high else None
        figures[name] = Figure(value=value, interval=interval)
    return figures
