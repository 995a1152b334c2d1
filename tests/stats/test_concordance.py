import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.coverage import simulate
from clinjudge.stats import concordance
from clinjudge.stats.bootstrap import bootstrap
from clinjudge.stats.correction import corrected_mean


def marks(*values):
    return np.array(values, float)


def test_kappa_and_balanced_accuracy_of_a_table_worked_by_hand():
    first, second = np.repeat([[1.0, 1], [1, 0], [0, 1], [0, 0]], [20, 5, 10, 15], axis=0).T
    assert concordance.kappa(first, second) == pytest.approx((0.7 - 0.5) / 0.5)
    assert concordance.balanced_accuracy(first, second) == pytest.approx((20 / 30 + 15 / 20) / 2)


def test_an_offset_lowers_icc_and_not_pearson():
    first = marks(1, 2, 3, 4, 5)
    assert concordance.pearson(first, first + 2) == pytest.approx(1)
    assert concordance.icc(first, first + 2) == pytest.approx(5 / 9)


def test_alpha_of_krippendorffs_example_with_missing_marks():
    none = np.nan
    raters = [
        marks(1, 2, 3, 3, 2, 1, 4, 1, 2, none, none, none),
        marks(1, 2, 3, 3, 2, 2, 4, 1, 2, 5, none, 3),
        marks(none, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, none),
        marks(1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, none),
    ]
    assert concordance.krippendorff_alpha(*raters) == pytest.approx(0.849, abs=0.001)


@pytest.mark.parametrize(
    "name", ["kappa", "balanced_accuracy", "auroc", "pearson", "spearman", "icc", "krippendorff_alpha"]
)
def test_marks_that_never_vary_give_no_figure(name):
    assert getattr(concordance, name)(np.ones(5), np.ones(5)) is None


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), max_size=30))
def test_rank_statistics_match_scipys(pairs):
    scores, truth = np.array([(0, False), (3, True), (5, True), *pairs], float).T
    wins = stats.mannwhitneyu(scores[truth == 1], scores[truth == 0]).statistic
    assert concordance.auroc(scores, truth) == pytest.approx(wins / truth.sum() / (1 - truth).sum())
    assert concordance.spearman(scores, truth) == pytest.approx(stats.spearmanr(scores, truth).statistic)


def test_repeating_an_encounters_items_does_not_narrow_an_interval():
    def interval(copies):
        values = np.repeat(np.arange(8.0), copies)
        return bootstrap(lambda rows: {"mean": values[rows].mean()}, list(map(str, values)), 0)["mean"].interval

    assert interval(1) == interval(50)


def test_the_corrected_mean_removes_a_lenient_judges_bias_and_its_interval_covers():
    random = np.random.default_rng(1)
    runs = [simulate(random, encounters=40, labelled=100, truth=0.75) for _ in range(400)]
    corrected = [corrected_mean(*run) for run in runs]
    assert np.mean([judged.mean() for judged, *_ in runs]) > 0.81
    assert np.mean([figure.value for figure in corrected]) == pytest.approx(0.75, abs=0.01)
    assert 0.92 <= np.mean([figure.interval[0] <= 0.75 <= figure.interval[1] for figure in corrected]) <= 0.99
