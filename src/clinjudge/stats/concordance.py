"""These statistics say how far judges or raters agree on the same items. Each is None where it is undefined."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from clinjudge.core.summary import Agreement

Marks = NDArray[np.float64]

_FEWEST_FOR_CORRELATION = 3


def kappa(first: Marks, second: Marks) -> float | None:
    """Return Cohen's kappa, for marks of 0 and 1."""
    return kappa_of_counts(len(first), (first == second).sum(), first.sum(), second.sum())


def kappa_of_counts(items: float, agreed: float, first_ones: float, second_ones: float) -> float | None:
    if not items:
        return None
    first, second = first_ones / items, second_ones / items
    chance = first * second + (1 - first) * (1 - second)
    return float((agreed / items - chance) / (1 - chance)) if chance < 1 else None


def balanced_accuracy(predicted: Marks, truth: Marks) -> float | None:
    if not 0 < truth.sum() < len(truth):
        return None
    return float(predicted[truth == 1].mean() + 1 - predicted[truth == 0].mean()) / 2


def auroc(scores: Marks, truth: Marks) -> float | None:
    """Return the chance that an item marked 1 outscores one marked 0. A tie counts half."""
    ones, zeros = truth.sum(), len(truth) - truth.sum()
    if not ones or not zeros:
        return None
    return float((_ranks(scores)[truth == 1].sum() - ones * (ones + 1) / 2) / (ones * zeros))


def pearson(first: Marks, second: Marks) -> float | None:
    if len(first) < _FEWEST_FOR_CORRELATION or not np.ptp(first) or not np.ptp(second):
        return None
    return float(np.corrcoef(first, second)[0, 1])


def spearman(first: Marks, second: Marks) -> float | None:
    return pearson(_ranks(first), _ranks(second))


def icc(first: Marks, second: Marks) -> float | None:
    """Return Shrout and Fleiss's ICC(2,1). It measures absolute agreement, so a constant offset lowers it."""
    items = len(first)
    if items < _FEWEST_FOR_CORRELATION or not (np.ptp(first) or np.ptp(second)):
        return None
    between_items, residual = (first + second).var(ddof=1) / 2, (first - second).var(ddof=1) / 2
    between_raters = items * (first - second).mean() ** 2 / 2
    spread = between_items + residual + 2 * (between_raters - residual) / items
    return float((between_items - residual) / spread) if spread > 0 else None


def krippendorff_alpha(*raters: Marks) -> float | None:
    """Return alpha for interval data, from any number of raters. NaN stands for no mark."""
    table = np.column_stack(raters)
    table = table[(~np.isnan(table)).sum(axis=1) > 1]
    marks, counts = table[~np.isnan(table)], (~np.isnan(table)).sum(axis=1)
    if not len(marks) or not np.ptp(marks):
        return None
    within_items = (counts * np.nanvar(table, axis=1, ddof=1)).sum() / len(marks)
    return float(1 - within_items / marks.var(ddof=1))


def _ranks(values: Marks) -> Marks:
    """Rank values so that ties share their mean rank. SciPy's `rankdata` is too slow to call for every resample."""
    _, positions, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Marks = (np.cumsum(counts) - (counts - 1) / 2)[positions]
    return ranks


@dataclass
class AgreementTally:
    _patterns: Counter[tuple[int, ...]] = field(default_factory=Counter)
    """It counts how often the votes on an item split each way, such as (2, 1)."""
    _values: Counter[Hashable] = field(default_factory=Counter)

    def add(self, votes: Sequence[Hashable]) -> None:
        if len(votes) > 1:
            self._patterns[tuple(sorted(Counter(votes).values(), reverse=True))] += 1
            self._values.update(votes)

    def result(self) -> Agreement | None:
        """Return the agreement, or None if no item had two votes."""
        if not (items := self._patterns.total()):
            return None
        splits = sorted(self._patterns.items())
        observed = (
            sum(n * sum(c * (c - 1) for c in split) / (sum(split) * (sum(split) - 1)) for split, n in splits) / items
        )
        chance = sum(count**2 for count in self._values.values()) / self._values.total() ** 2
        return Agreement(
            items=items,
            unanimous=sum(n for split, n in splits if len(split) == 1) / items,
            pairwise=observed,
            # If all votes are the same there is nothing to agree about, and kappa is undefined.
            kappa=(observed - chance) / (1 - chance) if chance < 1 else None,
            ties=sum(n for split, n in splits if len(split) > 1 and split[0] == split[1]),
        )
