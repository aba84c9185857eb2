import numpy as np
import pytest
from scipy import stats

from relsvm import InputError
from relsvm.metrics import (
    Resampling,
    classification_metrics,
    compare_classification,
    compare_means,
    compare_ranking,
    compare_regression,
    ranking_by_group,
    regression_metrics,
)


def mean_difference(first, second, axis=-1):
    return np.mean(first - second, axis=axis)


def scipy_p_value(first, second, statistic=mean_difference, resamples=np.inf):
    return stats.permutation_test(
        (first, second),
        statistic,
        permutation_type="samples",
        n_resamples=resamples,
        random_state=0,
    ).pvalue


def noisy_labels(seed, size, classes):
    rng = np.random.default_rng(seed)
    gold = rng.integers(classes, size=size)
    guesses = rng.integers(classes, size=(2, size))
    return gold, *np.where(rng.random((2, size)) < [[0.55], [0.5]], gold, guesses)


@pytest.mark.parametrize("size", [12, 800, 50_000])
def test_accuracy_has_mcnemars_exact_test(size):
    gold, first, second = noisy_labels(size, size, 2)
    won, lost = (
        int(np.sum((a == gold) & (b != gold))) for a, b in [(first, second), (second, first)]
    )
    found = compare_means(first == gold, second == gold)
    assert found.p_value == pytest.approx(stats.binomtest(won, won + lost).pvalue, rel=1e-8, abs=0)
    assert found.difference == pytest.approx((won - lost) / size)


@pytest.mark.parametrize(("size", "resamples", "error"), [(11, np.inf, 1e-12), (200, 9999, 0.025)])
def test_the_paired_test_is_scipys(size, resamples, error):
    first, second = np.random.default_rng(size).normal([[0.1], [0]], size=(2, size))
    expected = scipy_p_value(first, second, resamples=resamples)
    assert compare_means(first, second).p_value == pytest.approx(expected, abs=error)


@pytest.mark.parametrize("values", [2, 10**6])
def test_the_interval_is_scipys(values):
    first, second = np.random.default_rng(0).integers(values, size=(2, 300)) / (values - 1)
    expected = stats.bootstrap(
        (first, second),
        mean_difference,
        paired=True,
        method="percentile",
        confidence_level=0.9,
        random_state=0,
    ).confidence_interval
    found = compare_means(first, second, resampling=Resampling(confidence=0.9))
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=0.004)


@pytest.mark.parametrize("classes", [2, 3])
def test_f1_is_the_one_that_evaluate_reports_and_is_tested_as_scipy_does(classes):
    gold, first, second = noisy_labels(5, 9, classes)
    names = list(range(classes))

    def f1(predicted):
        return classification_metrics(gold, predicted, names)["f1"]

    found = compare_classification(gold, first, second, names)["f1"]
    assert (found.first, found.second) == pytest.approx((f1(first), f1(second)))
    assert found.p_value == pytest.approx(scipy_p_value(first, second, lambda a, b: f1(a) - f1(b)))
    assert found.p_value < 1


def test_copies_within_a_group_add_no_evidence():
    gold, first, second = noisy_labels(1, 200, 3)
    alone = compare_classification(gold, first, second)["accuracy"]
    copied = [np.repeat(column, 10) for column in (gold, first, second)]
    grouped = compare_classification(*copied, groups=np.arange(2000) // 10)["accuracy"]
    assert vars(grouped) == pytest.approx(vars(alone))
    assert compare_classification(*copied)["accuracy"].p_value < alone.p_value / 10


def test_rankings_are_compared_group_by_group():
    rng = np.random.default_rng(0)
    relevant, groups = rng.random(60) < 0.3, np.arange(60) // 5
    scores = rng.normal(size=(2, 60)) + [[1], [0]] * relevant
    ours, theirs = (np.array([*ranking_by_group(relevant, s, groups).values()]) for s in scores)
    for at, found in enumerate(compare_ranking(relevant, *scores, groups).values()):
        assert (found.first, found.units) == pytest.approx((ours[:, at].mean(), len(ours)))
        assert found.p_value == pytest.approx(scipy_p_value(ours[:, at], theirs[:, at]))
    assert compare_ranking([1, 1], [0, 1], [1, 0], "aa") == {}


def test_regressions_are_compared_by_error_and_by_correlation():
    rng = np.random.default_rng(0)
    gold = rng.normal(size=9)
    first, second = stats.zscore(gold + rng.normal(0, [[0.5], [1]], (2, 9)), axis=1)
    found = compare_regression(gold, first, second)
    for name in ("mse", "pearson"):

        def gap(a, b, name=name):
            return regression_metrics(gold, a)[name] - regression_metrics(gold, b)[name]

        assert found[name].difference == pytest.approx(gap(first, second))
        assert found[name].p_value == pytest.approx(scipy_p_value(first, second, gap))
    rescaled = compare_regression(gold, 100 * first + 7, second)["pearson"]
    assert vars(rescaled) == pytest.approx(vars(found["pearson"]))


def test_a_system_is_no_different_from_itself():
    found = compare_means([1, 0, 1], [1, 0, 1])
    assert (found.difference, found.low, found.high, found.p_value) == (0, 0, 0, 1)


def test_bad_settings_are_refused():
    with pytest.raises(InputError, match="below 1"):
        Resampling(confidence=95)
    with pytest.raises(InputError, match="lengths"):
        compare_means([1, 0], [1, 0], groups=["a"])
