import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.ensemble import BaggingClassifier
from sklearn.multiclass import OneVsOneClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from relsvm import InputError, RelationalSVC, RelationalSVR, load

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
