import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import recall_score
from sklearn.model_selection import cross_val_score

from relsvm import Example, RelationalSVC, load, tune
from relsvm.metrics import make_folds


def blobs(seed, size, priors):
    rng = np.random.default_rng(seed)
    y = rng.choice(len(priors), size, p=priors)
    return np.eye(len(priors))[y] + rng.normal(size=(size, len(priors))), y


@pytest.mark.parametrize("priors", [(0.93, 0.07), (0.5, 0.43, 0.07)])
def test_calibration_honours_the_weights(priors):
    (X, y), (T, gold) = blobs(0, 600, priors), blobs(1, 3000, priors)
    plain, calibrated = (
        recall_score(gold, model.fit(X, y).predict(T), average=None)[-1]
        for model in (RelationalSVC(class_weight="balanced", probability=p) for p in (False, True))
    )
    assert plain > 0.55
    assert calibrated == pytest.approx(plain, abs=0.1)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_tune_scores_what_predict_says(class_weight):
    X, y = blobs(0, 200, (0.75, 0.25))
    weights = class_weight and {0: 1, 1: 3}  # "balanced" would follow each fold's counts
    model = RelationalSVC(C=0.003, class_weight=weights, probability=True, tol=1e-8)
    found = tune(model, X, y, {"C": [0.003]}, folds=3)
    folds = make_folds([Example()] * len(y), y, 3)
    expected = cross_val_score(model, X, y, cv=folds, scoring="f1").mean()
    assert expected > 0
    assert found.best.figures["f1"].mean == pytest.approx(expected)


@pytest.mark.parametrize("solver", ["smo", "linear"])
@pytest.mark.parametrize("probability", [False, True])
@pytest.mark.parametrize("by_class", [False, True])
def test_a_class_of_weight_0_is_never_predicted(solver, probability, by_class, tmp_path):
    (X, y), T = blobs(0, 300, [0.2] * 5), 3 * blobs(1, 2000, [0.2] * 5)[0]
    weights = {"class_weight": {2: 0}} if by_class else {}
    model = RelationalSVC(C=1, solver=solver, probability=probability, **weights)
    model.fit(X, y, None if by_class else y != 2).save(tmp_path / "m.h5")
    assert set(model.predict(T)) == {0, 1, 3, 4}
    assert_array_equal(load(tmp_path / "m.h5").predict(T), model.predict(T))
    if probability:
        assert not model.predict_proba(T)[:, 2].any()
        assert_allclose(model.predict_proba(T).sum(axis=1), 1)
    else:
        assert_array_equal(model.decision_function(T).argmax(axis=1), model.predict(T))


def test_a_fold_never_predicts_the_class_that_it_lacks():
    X, y = blobs(0, 300, [0.2] * 5)
    trained = np.flatnonzero(y[:200] != 2)
    values, _ = RelationalSVC().cross_decide(X, y, [(trained, np.arange(200, 300))])
    assert 2 not in values[0, 200:].argmax(axis=1)
