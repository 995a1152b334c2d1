import numpy as np
import pytest

from clinjudge.stats.intervals import clustered_interval, wilson_interval


def test_wilson_matches_the_textbook():
    assert wilson_interval(0.8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)


@pytest.mark.parametrize("clusters", [[(50, 50)] * 40, [(0, 5)] * 3, [(9, 10)], [(9, 10)] * 2, [(1, 1)]])
def test_no_interval_has_zero_width(clusters):
    low, high = clustered_interval(clusters, 0)
    assert 0 <= low <= clusters[0][0] / clusters[0][1] <= high <= 1
    assert high - low > 0.05


def test_nothing_judged_has_no_interval():
    assert clustered_interval([(0, 0)], 0) is None


def test_faults_that_cluster_widen_the_interval():
    spread = clustered_interval([(45, 50), (46, 50), (44, 50), (45, 50), (45, 50)] * 2, 0)
    clustered = clustered_interval([(0, 50), *[(50, 50)] * 9], 0)
    assert clustered[1] - clustered[0] > 4 * (spread[1] - spread[0])


def test_the_seed_decides_and_row_order_does_not():
    clusters = [(n % 7, 8) for n in range(20)]
    assert clustered_interval(clusters, 1) == clustered_interval(clusters[::-1], 1) != clustered_interval(clusters, 2)


@pytest.mark.parametrize("encounters", [5, 40])
def test_coverage_is_near_95_percent_on_clustered_data(encounters):
    random = np.random.default_rng(0)
    hits = 0
    for _ in range(400):
        passed = random.binomial(30, random.beta(9, 1, encounters))
        low, high = clustered_interval([(int(count), 30) for count in passed], 0)
        hits += low <= 0.9 <= high
    assert 0.92 <= hits / 400 < 1
