"""Measures how two systems' pooled shares differ on the same encounters, and tests whether chance explains it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array
from scipy.special import ndtri

from clinjudge.core.summary import Interval
from clinjudge.stats.intervals import Z_95, t_95

Counts = NDArray[np.float64]
"""Each encounter has a row: what passed, and what was judged."""

ALPHA = 0.05
_POWER = 0.8
_PERMUTATIONS = 9999
_MOST_ENUMERATED = 13
_SIGNS_AT_ONCE = 4_000_000
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Paired:
    """This pairs two systems' counts on the same encounters. Both sides must have something judged."""

    baseline: Counts
    candidate: Counts
    rows: NDArray[np.intp]
    """These number the encounters alike in all tests of a family."""

    @property
    def shares(self) -> tuple[float, float]:
        return _share(self.baseline), _share(self.candidate)

    @property
    def difference(self) -> float:
        first, second = self.shares
        return second - first

    @property
    def encounters(self) -> int:
        return int(np.count_nonzero(self.baseline[:, 1] + self.candidate[:, 1]))

    @property
    def both_judged(self) -> NDArray[np.bool_]:
        return np.minimum(self.baseline[:, 1], self.candidate[:, 1]) > 0

    def leads(self) -> NDArray[np.float64]:
        """Return the difference in each encounter that was judged on both sides."""
        first, second = self.baseline[self.both_judged], self.candidate[self.both_judged]
        return np.round(second[:, 0] / second[:, 1] - first[:, 0] / first[:, 1], 9)

    def interval(self) -> Interval:
        half = self._half_width()
        widest = 1.0 if min(self.baseline.min(), self.candidate.min()) >= 0 else math.inf  # penalties have no floor
        return max(-widest, round(self.difference - half, 6)), min(widest, round(self.difference + half, 6))

    def contributions(self) -> NDArray[np.float64]:
        """Return each encounter's part of the difference. Between equal systems, either sign is as likely."""
        common = _share(self.baseline + self.candidate)
        parts = _residuals(self.candidate, common) - _residuals(self.baseline, common)
        return np.where(np.abs(parts) * len(parts) > _ROUNDING, parts, 0)

    def encounters_needed(self, difference: float, tests: int) -> int:
        """Estimate the encounters that would show such a true difference four times in five, as one of `tests`."""
        guess = difference**2 if self.difference else difference
        spread = self._variance() * self.encounters if self._varies() else guess
        z = float(ndtri(1 - ALPHA / (2 * tests)))
        needed = max((z + float(ndtri(_POWER))) ** 2 * spread / difference**2 + z**2 / 2, fewest_encounters(tests))
        needed = max(needed, self.encounters + 1)
        step = 10 ** max(0, math.floor(math.log10(needed)) - 1)
        return int(math.ceil(needed / step) * step)

    def _influence(self) -> NDArray[np.float64]:
        first, second = self.shares
        return _residuals(self.candidate, second) - _residuals(self.baseline, first)

    def _varies(self) -> bool:
        return self.encounters > 1 and bool(np.abs(self._influence()).max() * self.encounters > _ROUNDING)

    def _variance(self) -> float:
        # Half an item more in each direction, as Agresti and Min add, since a rare difference may not have come up.
        unseen = 1 / float(self.baseline[:, 1].sum() * self.candidate[:, 1].sum())
        return float((self._influence() ** 2).sum()) * self.encounters / (self.encounters - 1) + unseen

    def _half_width(self) -> float:
        if self._varies():
            return t_95(self.encounters - 1) * math.sqrt(self._variance())
        # Nothing shows how far encounters differ. By Wilson, up to this share of them could go the other way.
        share, lead = Z_95**2 / (self.encounters + Z_95**2), abs(self.difference)
        return share * (lead + (lead if lead and self.encounters >= fewest_encounters(1) else 1))


def fewest_encounters(tests: int) -> int:
    """Return the number below which even a system that wins every encounter may not be called better."""
    return math.ceil(math.log2(2 * tests / ALPHA))


def permutation_tests(tests: Sequence[Paired], seed: int) -> list[tuple[float, float]]:
    """Return each test's two-sided p-value, alone and corrected for all of them.

    The two systems swap places at random within encounters. The correction is Westfall and Young's step-down, which
    allows for figures that move together, as a score and its strict form do. Holm's would lose power on those.
    """
    if not tests:
        return []
    parts: Any = _standardised_parts(tests)
    observed = np.abs(parts.sum(axis=0)) - _ROUNDING
    rising = np.argsort(observed, kind="stable")
    alone, among_all, draws = np.zeros(len(tests)), np.zeros(len(tests)), 0
    for signs in _signs(parts.shape[0], len(tests), seed):
        swapped = np.abs(signs @ parts)
        alone += (swapped >= observed).sum(axis=0)
        among_all[rising] += (np.maximum.accumulate(swapped[:, rising], axis=1) >= observed[rising]).sum(axis=0)
        draws += len(signs)
    among_all[rising[::-1]] = np.maximum.accumulate(among_all[rising[::-1]])
    return list(zip((alone / draws).tolist(), (among_all / draws).tolist(), strict=True))


def _standardised_parts(tests: Sequence[Paired]) -> "csc_array[np.float64]":
    """Return a column per test, and a row per encounter that differs in any. It is sparse, as slices share none."""
    values, rows, columns = [], [], []
    for column, test in enumerate(tests):
        parts = test.contributions()
        values.append(parts[parts != 0] / (np.linalg.norm(parts) or 1))
        rows.append(test.rows[parts != 0])
        columns.append(np.full(len(rows[-1]), column))
    differing, renumbered = np.unique(np.concatenate(rows), return_inverse=True)
    return csc_array((np.concatenate(values), (renumbered, np.concatenate(columns))), (len(differing), len(tests)))


def _signs(encounters: int, tests: int, seed: int) -> Iterator[NDArray[np.float64]]:
    """Yield every way to swap few encounters. For more, yield the observed one and a random sample."""
    if encounters <= _MOST_ENUMERATED:
        yield 1.0 - 2 * (np.arange(2**encounters)[:, None] >> np.arange(encounters) & 1)
        return
    yield np.ones((1, encounters))
    random, step = np.random.default_rng(seed), max(1, _SIGNS_AT_ONCE // max(encounters, tests))
    for done in range(0, _PERMUTATIONS, step):
        packed = random.integers(256, size=(min(step, _PERMUTATIONS - done), -(-encounters // 8)), dtype=np.uint8)
        yield (1 - 2 * np.unpackbits(packed, axis=1, count=encounters).view(np.int8)).astype(np.float64)


def _share(counts: Counts) -> float:
    return float(counts[:, 0].sum() / counts[:, 1].sum())


def _residuals(counts: Counts, share: float) -> NDArray[np.float64]:
    residuals: NDArray[np.float64] = (counts[:, 0] - share * counts[:, 1]) / counts[:, 1].sum()
    return residuals
