import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.model_selection import KFold, cross_val_predict

from relsvm import InputError, RelationalSVC, load
from relsvm.kernels import PairKernel


def gaussians(seed, size, priors):
    """Points, their classes, and the true probability of each class at each point."""
    rng, centres = np.random.default_rng(seed), 1.2 * np.eye(3)[: len(priors)]
    y = rng.choice(len(priors), size, p=priors)
    X = centres[y] + rng.normal(size=(size, 3))
    return X, y, softmax(X @ centres.T + np.log(priors), axis=1)


@pytest.mark.parametrize("priors", [(0.8, 0.2), (0.4, 0.3, 0.3)])
def test_probabilities_are_near_the_true_ones(priors, tmp_path):
    X, y, _ = gaussians(0, 700, priors)
    T, _, truth = gaussians(1, 500, priors)
    model = RelationalSVC(C=0.1, probability=True).fit(X, y)
    probabilities = model.predict_proba(T)
    assert np.abs(probabilities - truth).mean() < 0.04
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.predict(T), probabilities.argmax(axis=1))
    model.save(tmp_path / "m.h5")
    assert_array_equal(load(tmp_path / "m.h5").predict_proba(T), probabilities)


def test_the_folds_share_one_cache(sample):
    model = RelationalSVC(PairKernel(), probability=True).fit(*sample)
    assert model.stats_.kernel_evaluations <= 150 * 151


def test_held_out_values_are_those_of_separate_fits(sample):
    (X, y), folds = sample, list(KFold(3, shuffle=True, random_state=0).split(range(150)))
    model = RelationalSVC(PairKernel("mean"), tol=1e-7)
    values, _ = model.cross_decide(X, y, folds, [0.5, 4])
    for C, ours in zip([0.5, 4], values, strict=True):
        separate = cross_val_predict(
            model.set_params(C=C), X, y, cv=folds, method="decision_function"
        )
        assert_allclose(ours[:, 0], separate, atol=1e-4)


def test_a_class_of_one_member_is_calibrated():
    X, y, _ = gaussians(0, 40, (0.5, 0.5))
    y[0] = 2
    assert RelationalSVC(probability=True).fit(X, y).predict_proba(X).shape == (40, 3)


def test_there_are_no_probabilities_unless_asked_for(sample):
    model = RelationalSVC().fit(*sample)
    assert not hasattr(model, "predict_proba")
    with pytest.raises(InputError, match="fit it again"):
        model.set_params(probability=True).predict_proba(sample[0])
