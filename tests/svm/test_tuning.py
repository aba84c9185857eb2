import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

from generators import as_answers
from relsvm import InputError, Pair, RelationalRanker, RelationalSVC, RelationalSVR, load
from relsvm.kernels import Kernel, LexicalKernel, PairKernel, TreeKernel, VectorKernel
from relsvm.metrics import make_folds
from relsvm.svm import tuning
from relsvm.svm.tuning import tune

CS = [0.03, 0.1, 0.3, 1, 3]


def triangle(size):
    return size * (size + 1) // 2


def grouped(X, size=5):
    return [Pair(*p.trees, features=p.features, group=n // size) for n, p in enumerate(X)]


@pytest.fixture(scope="module")
def blobs():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(360, 2))
    return X, np.hypot(*X.T) + rng.normal(0, 0.2, 360) > 1.2


def test_trials_score_as_grid_search_does(sample):
    model = RelationalSVC(LexicalKernel() + PairKernel("mean"), tol=1e-8)
    grid = {"C": [0.1, 3], "kernel__pair__decay": [0.2, 0.8], "kernel__pair__weight": [0.5, 2]}
    search = GridSearchCV(model, grid, cv=make_folds(*sample, 3, seed=4)).fit(*sample)
    results = search.cv_results_
    expected = {
        tuple(params[name] for name in grid): score
        for params, score in zip(results["params"], results["mean_test_score"], strict=True)
    }
    found = tune(model, *sample, grid, folds=3, seed=4)
    assert {
        tuple(trial.settings[name.removeprefix("kernel__")] for name in grid): trial.figures[
            "accuracy"
        ].mean
        for trial in found.trials
    } == pytest.approx(expected)
    assert found.best.figures["accuracy"].mean == pytest.approx(search.best_score_)
    assert not hasattr(model, "machine_") and model.kernel.parts["pair"] == PairKernel("mean")


def test_the_best_model_is_the_one_that_fit_gives(sample, held_out, tmp_path):
    found = tune(RelationalSVC(PairKernel("mean"), tol=1e-8), *sample, ["C", "decay"])
    best = found.best.settings
    expected = RelationalSVC(PairKernel("mean", decay=best["decay"]), C=best["C"], tol=1e-8)
    decisions = expected.fit(*sample).decision_function(held_out[0])
    found.model.save(tmp_path / "m.h5")
    for model in (found.model, load(tmp_path / "m.h5")):
        assert isinstance(model, RelationalSVC) and best["C"] == model.C
        assert model.decision_function(held_out[0]) == pytest.approx(decisions, abs=1e-6)


def test_all_values_of_C_and_the_final_fit_share_one_matrix(sample):
    found = tune(RelationalSVC(PairKernel()), *sample, {"C": CS})
    assert len(found.trials) == 5
    assert found.stats.kernel_evaluations <= 1.05 * triangle(150)


def test_weights_recompute_no_term(sample):
    model = RelationalSVC(TreeKernel() + PairKernel())
    grid = {"pair__weight": [0.5, 1, 2], "pair__decay": [0.2, 0.4], "C": CS}
    assert tune(model, *sample, grid).stats.kernel_evaluations == 3 * triangle(150)


@pytest.mark.parametrize("matrices", [0, 1])
def test_a_small_cache_changes_no_trial(sample, matrices):
    def accuracies(cache_mb):
        model = RelationalSVC(TreeKernel() + PairKernel("mean"), cache_mb=cache_mb, tol=1e-6)
        grid = {"pair__weight": [0.5, 2], "tree__decay": [0.2, 0.8]}
        return tune(model, sample[0][:60], sample[1][:60], grid, folds=2).table().records()

    assert accuracies((matrices + 0.5) * 8 * 60**2 / 2**20) == accuracies(512)


def test_the_default_grid_follows_the_kernel(sample):
    found = tune(RelationalSVC.from_preset("best"), *sample, folds=2)
    assert list(found.best.settings) == ["decay", "pair__weight", "C"]
    assert sorted({trial.settings["C"] for trial in found.trials}) == [0.1, 0.3, 1, 3, 10]
    assert len(found.trials) == 45


def test_halving_keeps_the_best_third(blobs):
    grid = {"gamma": [1e-4, 1, 1e4], "C": [1e-3, 1, 10]}
    found = tune(RelationalSVC(VectorKernel("rbf")), *blobs, grid, search="halving", folds=3)
    last, first = found.trials[:3], found.trials[3:]
    assert [t.examples for t in last] == [360] * 3 and len(first) == 9
    assert 120 <= first[0].examples <= 122
    assert {str(t.settings) for t in last} == {str(t.settings) for t in first[:3]}
    assert found.best.settings["gamma"] == 1 and found.model.score(*blobs) > 0.85


def test_halving_takes_whole_groups(sample):
    X, y = grouped(sample[0] * 8, 4), np.tile(sample[1], 8)
    (part,) = tuning._parts(RelationalSVC(), X, y, 9, 3, 0)
    assert set(np.bincount(part // 4)) == {0, 4} and 390 < len(part) < 410


def test_a_precomputed_matrix(blobs):
    gram = VectorKernel("rbf")(blobs[0])
    found = tune(RelationalSVC("precomputed"), gram, blobs[1], {"C": [1e-3, 1]})
    assert found.best.settings == {"C": 1} and found.model.score(gram, blobs[1]) > 0.85


def test_a_kernel_of_the_users_own(blobs):
    class Power(Kernel):
        def __init__(self, degree):
            self.degree = degree

        def compute(self, X, Y):
            return (X @ Y.T + 1) ** self.degree

    found = tune(RelationalSVC(Power(1)), *blobs, {"degree": [1, 2]})
    assert found.model.kernel_.degree == 2 and found.model.score(*blobs) > 0.85


def test_regression_takes_the_least_error(sample):
    y = [pair.features["lexical"] for pair in sample[0]]
    found = tune(RelationalSVR(LexicalKernel(), C=1), sample[0], y, {"epsilon": [0.3, 0.001]})
    assert (found.metric, found.model.epsilon) == ("mse", 0.001)


@pytest.mark.parametrize("estimator", [RelationalSVC, RelationalRanker])
def test_groups_are_tuned_by_map(sample, estimator):
    found = tune(estimator(PairKernel("mean")), as_answers(sample[0]), sample[1], {"C": [1e-3, 1]})
    assert found.metric == "map" and found.best.figures["map"].mean > 0.7


def test_groups_of_one_class_are_tuned_by_accuracy(sample):
    found = tune(RelationalSVC(PairKernel()), grouped(sample[0], 1), sample[1], {"C": [1]})
    assert found.metric == "accuracy"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": {"decy": [0.1]}}, "no setting 'decy' to tune; there are C, class_weight"),
        ({"grid": {"decay": [0.4, 2]}}, "decay"),
        ({"grid": {"C": [1, -1]}}, "C must be"),
        ({"grid": {"C": []}}, "no values of C"),
        ({"grid": {"C": 1}}, "must be a list"),
        ({"grid": ["aggregate"]}, "no default values"),
        ({"grid": ["weights"]}, "only a sum"),
        ({"metric": "map"}, "have no map"),
        ({"search": "random"}, "search"),
    ],
)
def test_a_bad_request_fails_before_any_training(sample, monkeypatch, options, message):
    monkeypatch.setattr(RelationalSVC, "cross_decide", None, raising=False)
    with pytest.raises(InputError, match=message):
        tune(RelationalSVC(PairKernel()), *sample, **options)
