import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.comparisons import called_different, simulate
from clinjudge.stats.paired import Paired, permutation_tests


def paired(first, second, judged=10):
    sides = (np.array([(passed, judged) for passed in side], dtype=float) for side in (first, second))
    return Paired(*sides, np.arange(len(first)))


def test_the_p_value_is_that_of_scipys_exact_test():
    first, second = [5, 6, 7, 3, 9, 4, 6, 8, 2], [7, 6, 9, 6, 8, 7, 7, 9, 5]
    exact = stats.permutation_test((second, first), lambda a, b: np.mean(a) - np.mean(b), permutation_type="samples")
    assert permutation_tests([paired(first, second)], 0) == [pytest.approx((exact.pvalue, exact.pvalue))]


def test_the_correction_charges_for_other_tests_and_not_for_copies():
    random = np.random.default_rng(0)
    base = random.integers(2, 8, 30)
    real = paired(base, base + np.resize([2, 1, 1, 0, -1, 1, -1], 30))
    others = [paired(base, base + random.integers(-2, 3, 30)) for _ in range(9)]
    alone, with_copies = permutation_tests([real] * 10, 0)[0]
    assert 0.001 < alone == with_copies
    assert permutation_tests([real, *others], 0)[0][1] > 4 * alone


@pytest.mark.parametrize("wordier", [1, 3])
def test_equal_systems_are_called_different_about_one_time_in_twenty(wordier):
    random = np.random.default_rng(1)
    assert 0.025 < np.mean([called_different(simulate(random, 12, 0, wordier)).any() for _ in range(600)]) < 0.075


def test_intervals_hold_the_true_difference_about_nineteen_times_in_twenty():
    random = np.random.default_rng(2)
    truths = [test.difference for test in simulate(random, 300_000, 0.3, 2)]
    runs = ([test.interval() for test in simulate(random, 40, 0.3, 2)] for _ in range(800))
    held = np.mean([[low <= truth <= high for (low, high), truth in zip(run, truths, strict=True)] for run in runs], 0)
    assert all(0.925 < share < 0.975 for share in held)


counts = st.integers(1, 9).flatmap(lambda judged: st.tuples(st.integers(0, judged), st.just(judged)))


@given(st.lists(st.tuples(counts, counts), min_size=1, max_size=9))
def test_any_counts_give_an_interval_with_width_and_mirror_when_swapped(rows):
    first, second = np.array(rows, dtype=float).transpose(1, 0, 2)
    test, swapped = (Paired(*sides, np.arange(len(rows))) for sides in ((first, second), (second, first)))
    low, high = test.interval()
    assert -1 <= low <= test.difference + 1e-6 and test.difference - 1e-6 <= high <= 1 and low < high
    assert swapped.interval() == pytest.approx((-high, -low), abs=1e-5)
    assert permutation_tests([test], 0) == permutation_tests([swapped], 0)
    assert test.encounters_needed(0.05, 1) > len(rows)
