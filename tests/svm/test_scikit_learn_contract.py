import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import clone, config_context
from sklearn.datasets import make_blobs
from sklearn.ensemble import BaggingClassifier
from sklearn.metrics import RocCurveDisplay, get_scorer, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from relsvm import Example, InputError, RelationalRanker, RelationalSVC, RelationalSVR, load, tune
from relsvm.kernels import FeatureKernel

REPEATS = "a weight of 2 and a repeated example agree only to tol, and change the default C"
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": REPEATS,
    "check_sample_weight_equivalence_on_sparse_data": REPEATS,
}


@parametrize_with_checks(
    [RelationalSVC(), RelationalSVR()], expected_failed_checks=lambda _: EXPECTED_FAILURES
)
def test_the_common_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("wrapper", [OneVsOneClassifier, BaggingClassifier])
def test_meta_estimators(wrapper):
    X, y = make_blobs(90, centers=[[-4, 0], [4, 0], [0, 6]], random_state=0)
    assert wrapper(RelationalSVC()).fit(X, y).score(X, y) > 0.95


def test_the_default_C_ignores_examples_of_weight_0():
    X, y = np.array([[1.0], [-1.0], [100.0]]), [1, 0, 1]
    assert RelationalSVC().fit(X, y, sample_weight=[1, 1, 0]).C_ == 1


def test_a_frame_of_pairs_is_read_by_its_column_names(sample):
    X, y = sample
    trees = {
        "text_tree": [str(p.text) for p in X],
        "hypothesis_tree": [str(p.hypothesis) for p in X],
    }
    frame = pd.DataFrame(trees | {"id": range(len(X))})
    expected = RelationalSVC().fit(list(zip(*trees.values(), strict=True)), y)
    model = RelationalSVC().fit(frame[["id", "hypothesis_tree", "text_tree"]], y)
    assert_array_equal(model.dual_coef_, expected.dual_coef_)
    assert_array_equal(model.decision_function(frame), expected.decision_function(frame))


def test_a_frame_of_numbers_is_read_by_its_column_names(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["a", "b", "c"])
    model = RelationalSVR().fit(frame, frame["a"])
    model.save(tmp_path / "m.h5")
    for fitted in (model, load(tmp_path / "m.h5")):
        assert_allclose(fitted.predict(frame[["c", "a", "b"]]), model.predict(frame))
        with pytest.raises(InputError, match="names"):
            fitted.predict(frame.rename(columns={"a": "z"}))


@pytest.mark.parametrize("gap", [None, pd.NA, np.nan])
@pytest.mark.parametrize("estimator", [RelationalSVC(), RelationalSVR()], ids=repr)
def test_a_missing_label_is_an_error(estimator, gap):
    with pytest.raises(ValueError, match=r"example 2|NAType"):
        estimator.fit(np.eye(3), pd.Series([0, 1, gap], dtype=object))


@pytest.mark.parametrize("estimator", [RelationalSVC(), RelationalSVR()], ids=repr)
def test_a_tuned_model_reads_a_frame_by_its_column_names(estimator, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=["a", "b", "c"])
    model = tune(estimator, frame, frame["a"] > 0, {"C": [1, 2]}, folds=2).model
    model.plan(np.eye(2))  # which changes nothing in it
    model.save(tmp_path / "m.h5")
    for fitted in (model, load(tmp_path / "m.h5")):
        assert_allclose(fitted.predict(frame[["c", "a", "b"]]), model.predict(frame))
    assert not hasattr(estimator, "feature_names_in_")


def test_a_tuned_precomputed_model_can_be_cloned():
    X, y = make_blobs(40, centers=2, random_state=0)
    model = tune(RelationalSVC("precomputed"), X @ X.T, y, {"C": [1, 2]}, folds=2).model
    assert_allclose(clone(model).fit(X @ X.T, y).dual_coef_, model.dual_coef_, atol=1e-2)


def test_probabilities_serve_scikit_learns_tools_as_those_of_svc():
    X, y = make_blobs(80, centers=2, cluster_std=3, random_state=0)
    model = RelationalSVC(probability=True).fit(X, y)
    chances = model.predict_proba(X)[:, 1]
    strict = FixedThresholdClassifier(model, threshold=0.8).fit(X, y)
    assert_array_equal(strict.predict(X), chances >= 0.8)
    for name in ("roc_auc", "roc_auc_ovr"):
        assert get_scorer(name)(model, X, y) == roc_auc_score(y, chances)
    assert RocCurveDisplay.from_estimator(model, X, y, ax=Figure().subplots()).roc_auc == (
        roc_auc_score(y, chances)
    )


def test_a_ranker_scores_within_a_pipeline_that_routes_metadata():
    X = np.random.default_rng(0).normal(size=(60, 2))
    y, groups = X.sum(axis=1) + X[::-1, 0] > 0, np.arange(60) // 6
    with config_context(enable_metadata_routing=True):
        ranker = RelationalRanker().set_fit_request(groups=True).set_score_request(groups=True)
        score = (
            make_pipeline("passthrough", ranker).fit(X, y, groups=groups).score(X, y, groups=groups)
        )
    assert score == ranker.score(X, y, groups) < 1
    assert ranker.score(X, y, groups, groups == 3) == ranker.score(X[18:24], y[18:24], [0] * 6)


def test_a_feature_that_varies_only_by_rounding_is_constant():
    def examples(values):
        return [Example(features={"a": n % 2, "b": value}) for n, value in enumerate(values)]

    model = RelationalSVC(FeatureKernel("rbf", standardize=True))
    model.fit(examples([0.3, 0.3, 0.1 + 0.2] * 10), [0, 1] * 15)
    assert model.kernel_.scales == [0.5, 1]
    assert model.score(examples([0.3001] * 10), [0, 1] * 5) == 1
