"""Gives 95% intervals for shares of items that come in clusters.

Items of one encounter rise and fall together, so encounters are resampled. The spread gives an effective sample size
for Wilson's interval (after Korn and Graubard), which stays honest near 0, near 1 and when small.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from clinjudge.core.shares import pooled
from clinjudge.core.summary import Figure, Interval

_RESAMPLES = 2000
_DRAWS_AT_ONCE = 2_000_000
_NO_SPREAD = 1e-12
Z_95 = 1.959964


def t_95(degrees: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.975))


def wilson_interval(share: float, size: float) -> Interval:
    shrink = 1 + Z_95**2 / size
    centre = (share + Z_95**2 / (2 * size)) / shrink
    half = Z_95 * math.sqrt(share * (1 - share) / size + Z_95**2 / (4 * size**2)) / shrink
    return _interval_holding(share, centre, half)


def clustered_interval(clusters: Sequence[tuple[int, int]], seed: int) -> Interval | None:
    """Return the pooled share's interval from each encounter's (passed, judged), or None if nothing was judged."""
    # Sorted, so that the order of the input's rows cannot move the interval.
    counts = np.array(sorted(cluster for cluster in clusters if cluster[1]), dtype=np.int64)
    if not len(counts):
        return None
    encounters, (passed, judged) = len(counts), map(int, counts.sum(axis=0))
    share = passed / judged
    if encounters == 1 or passed in (0, judged):
        # Nothing shows how far encounters differ, so each counts as a single observation.
        return wilson_interval(share, encounters)

    variance = _resampled_variance(counts[:, 0], counts[:, 1], seed) * encounters / (encounters - 1)
    size = min(judged, share * (1 - share) / variance) if variance > 0 else judged
    few_encounters = (t_95(max(judged - 1, 1)) / t_95(encounters - 1)) ** 2
    return wilson_interval(share, max(size * few_encounters, 1))


def points_interval(clusters: Sequence[tuple[float, float]]) -> Interval | None:
    """Return the interval from each encounter's points (earned, possible). Penalties can make the first negative."""
    earned, possible = np.array([cluster for cluster in clusters if any(cluster)] or [(0, 0)], dtype=float).T
    if not (whole := math.fsum(possible)):
        return None
    encounters, mean = len(earned), math.fsum(earned) / whole
    share, spread = min(max(mean, 0), 1), math.fsum((earned - mean * possible) ** 2) / whole**2
    if encounters == 1 or spread < _NO_SPREAD:
        return wilson_interval(share, encounters)

    half = t_95(encounters - 1) * math.sqrt(spread * encounters / (encounters - 1))
    if earned.min() >= 0:
        # Between 0 and 1 the scores are skewed near either end, which Wilson's form allows for.
        return wilson_interval(share, max(share * (1 - share) * (Z_95 / half) ** 2, 1))
    return round(max(mean - half, 0), 6), round(min(max(mean, 0) + half, 1), 6)


def macro_interval(groups: Sequence[tuple[int, int]]) -> Interval:
    """Return Price and Bonett's interval for the plain mean of groups' shares, from each one's (passed, judged)."""
    mean, added = math.fsum(passed / judged for passed, judged in groups) / len(groups), Z_95**2 / len(groups)
    if len(groups) == 1:
        return wilson_interval(mean, groups[0][1])
    shares = [((passed + added / 2) / (judged + added), judged + added) for passed, judged in groups]
    centre = math.fsum(share for share, _ in shares) / len(groups)
    half = Z_95 * math.sqrt(math.fsum(share * (1 - share) / size for share, size in shares)) / len(groups)
    return _interval_holding(mean, centre, half)


def _interval_holding(share: float, centre: float, half: float) -> Interval:
    return max(0.0, min(share, round(centre - half, 6))), min(1.0, max(share, round(centre + half, 6)))


def _resampled_variance(passed: NDArray[np.int64], judged: NDArray[np.int64], seed: int) -> float:
    random = np.random.default_rng(seed)
    step = max(1, _DRAWS_AT_ONCE // len(passed))
    shares = []
    for done in range(0, _RESAMPLES, step):
        drawn = random.integers(len(passed), size=(min(step, _RESAMPLES - done), len(passed)))
        shares.append(passed[drawn].sum(axis=1) / judged[drawn].sum(axis=1))
    return float(np.concatenate(shares).var())


def by_encounter(counts: Iterable[tuple[str, int, int]]) -> list[tuple[int, int]]:
    """Add up each encounter's hits and tries, since those rise and fall together."""
    totals: dict[str, tuple[int, int]] = {}
    for encounter, hits, tries in counts:
        before = totals.get(encounter, (0, 0))
        totals[encounter] = before[0] + hits, before[1] + tries
    return list(totals.values())


def clustered_share(clusters: Sequence[tuple[int, int]], seed: int) -> Figure:
    return Figure(value=pooled(clusters), interval=clustered_interval(clusters, seed))
