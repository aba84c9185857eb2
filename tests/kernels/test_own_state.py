"""What a user's kernel holds, or draws on, besides its public parameters."""

import gc
import importlib
import sys
import threading
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel

from relsvm import DataWarning, InputError, RelationalSVC, RelationalSVR, load, tune
from relsvm.kernels import FunctionKernel, Kernel, Sum, TreeKernel, VectorKernel
from relsvm.kernels.calls import EncodedCalls
from relsvm.svmlight import save_model

X = np.random.default_rng(0).normal(size=(60, 3)) * [1, 5, 20]
y = X[:, 0] > 0


class RBF(Kernel):
    def __init__(self, gamma=1.0):
        self._gamma = gamma

    def compute(self, X, Y):
        return rbf_kernel(X, Y, gamma=float(self._gamma))


class SlottedRBF(RBF):
    __slots__ = ("_gamma",)


class Scaled(Kernel):
    """Keeps what it learns under any name, in any form."""

    def __init__(self, attribute="_scales", form="array"):
        self.attribute, self.form, self._lock = attribute, form, None

    def adapt(self, examples):
        scales = np.std([example.vectors[0].values for example in examples], axis=0)
        forms = {
            "array": scales.astype("f4"),
            "list": scales.tolist(),
            "dict": dict(enumerate(scales)),
            "counter": Counter({n: int(s) + 1 for n, s in enumerate(scales)}),
            "object": memoryview(scales),
        }
        setattr(self, self.attribute, forms[self.form])

    def compute(self, X, Y):
        learnt = getattr(self, self.attribute, [1, 1, 1])
        scales = np.array([learnt[n] for n in range(3)])
        return rbf_kernel(X / scales, Y / scales)


def reloaded(model, folder, **kernels):
    model.save(folder / "m.h5")
    return load(folder / "m.h5", kernels=kernels)


@pytest.mark.parametrize("kind", [RBF, SlottedRBF])
def test_kernels_that_differ_in_private_are_two(kind, tmp_path):
    kernel, expected = kind(0.01) + kind(2), rbf_kernel(X, gamma=0.01) + rbf_kernel(X, gamma=2)
    assert_allclose(kernel(X), expected)
    model = RelationalSVC(kernel, tol=1e-8).fit(X, y)
    scores = RelationalSVC("precomputed", tol=1e-8).fit(expected, y).decision_function(expected)
    assert_allclose(model.decision_function(X), scores, atol=1e-6)
    for given in (kind, kind(7)):
        loaded = reloaded(model, tmp_path, **{kind.name: given})
        assert_array_equal(loaded.decision_function(X), model.decision_function(X))


@pytest.mark.parametrize("attribute", ["_scales", "scales_"])
@pytest.mark.parametrize("form", ["array", "list", "dict", "counter"])
def test_what_adapt_learns_is_saved(attribute, form, tmp_path):
    model = RelationalSVR(Scaled(attribute, form)).fit(X, X[:, 0])
    for given in (Scaled, Scaled(attribute, form)):
        twice = reloaded(reloaded(model, tmp_path, Scaled=given), tmp_path, Scaled=given)
        assert_array_equal(twice.predict(X), model.predict(X))


def test_what_cannot_be_saved_is_an_error_at_saving(tmp_path):
    model = tune(RelationalSVC(Scaled(form="object")), X, y, {"C": [1]}, folds=2).model
    with pytest.raises(InputError, match="learnt _scales in adapt"):
        model.save(tmp_path / "m.h5")
    assert not list(tmp_path.iterdir())


def test_what_adapt_leaves_alone_need_not_be_saved(tmp_path):
    class Locked(Scaled):
        def __deepcopy__(self, memo):
            twin = Locked()
            twin._lock = threading.Lock()
            return twin

    model = RelationalSVC(Locked()).fit(X, y)
    loaded = reloaded(model, tmp_path, Scaled=Locked())
    assert_array_equal(loaded.decision_function(X), model.decision_function(X))


class Lazy(Kernel):
    def __init__(self, gamma=1.0):
        self._gamma, self._is_loaded = gamma, False

    def compute(self, X, Y):
        if not self._is_loaded:
            self._scales, self._is_loaded = np.array([1, 5, 20]), True
        return rbf_kernel(X / self._scales, Y / self._scales, gamma=self._gamma)


def test_a_flag_is_not_saved_without_what_it_speaks_of(tmp_path):
    model = RelationalSVC(Lazy(0.1)).fit(X, y)
    for given in (Lazy, Lazy(0.1)):
        loaded = reloaded(model, tmp_path, Lazy=given)
        assert_array_equal(loaded.decision_function(X), model.decision_function(X))


def test_a_linear_model_refuses_a_class_that_would_lose_private_state(tmp_path):
    class Powers(Kernel):
        def __init__(self, powers=(1,)):
            self._powers = powers

        def features(self, example):
            return {f"x^{n}": example.vectors[0].values[0] ** n for n in self._powers}

    model = RelationalSVC(Powers((1, 2)), solver="linear").fit(X, y)
    with pytest.raises(InputError, match=r"could not hold \['_powers'\].*give an instance"):
        reloaded(model, tmp_path, Powers=Powers)
    loaded = reloaded(model, tmp_path, Powers=Powers((1, 2)))
    assert_array_equal(loaded.decision_function(X), model.decision_function(X))


def test_other_code_under_the_same_name_is_refused(tmp_path):
    narrow, wide = (lambda A, B, g=gamma: rbf_kernel(A, B, gamma=g) for gamma in (0.1, 0.001))
    model = RelationalSVC(FunctionKernel(narrow) + FunctionKernel(wide)).fit(X, y)
    with pytest.raises(InputError, match="does not compute the values that the model was trained"):
        reloaded(model, tmp_path, function=narrow)
    loaded = reloaded(model, tmp_path, function=[narrow, wide])
    assert_array_equal(loaded.decision_function(X), model.decision_function(X))


def test_a_subclass_is_not_written_as_its_parent_for_svmlight(sample, tmp_path):
    class Squared(TreeKernel):
        def compute(self, X, Y):
            return super().compute(X, Y) ** 2

    with pytest.raises(InputError, match="cannot express"):
        save_model(RelationalSVC(Squared()).fit(*sample).machine_, tmp_path / "model")


class Weighted(Kernel):
    def __init__(self):
        self.scales, self._calls = np.ones(3), 0

    def compute(self, X, Y):
        self._calls += 1
        return X * self.scales @ Y.T


@pytest.mark.parametrize("wrap", [lambda k: k, lambda k: k * VectorKernel("rbf") + VectorKernel()])
def test_predictions_hold_one_encoding_of_the_support_vectors(wrap):
    def held():
        gc.collect()
        return sum(type(value) is EncodedCalls for value in gc.get_objects())

    before, model = held(), RelationalSVC(wrap(Weighted())).fit(X, y)
    for _ in range(50):
        model.predict(X[:2])
    assert held() - before == 1


def test_trials_share_the_values_of_a_kernel_with_a_private_array():
    narrow, wide = RBF(np.array(0.1)), RBF(np.array(0.001))
    assert clone(narrow) == narrow != wide

    def tuned(kernels):
        model = RelationalSVC(Sum(own=kernels[0], vector=VectorKernel("rbf")))
        tuning = tune(model, X, y, {"own": kernels, "vector__weight": [0.1, 1]}, folds=2)
        return [trial.figures for trial in tuning.trials], tuning.stats.kernel_evaluations

    assert tuned([narrow, wide]) == tuned([RBF(0.1), RBF(0.001)])


HELPERS = {
    "function": ("def f(A, B): return A[:, {0}:] @ B[:, {0}:].T", "helpers.f(A, B)"),
    "constant": ("N = {0}", "A[:, helpers.N :] @ B[:, helpers.N :].T"),
    "late import": ("N = {0}", "A @ B.T + __import__('helpers').N"),
    "dict": ("F = {{'f': lambda A, B: A[:, {0}:] @ B[:, {0}:].T}}", "helpers.F['f'](A, B)"),
}


@pytest.mark.parametrize(("helper", "body"), HELPERS.values(), ids=HELPERS)
def test_a_store_notices_an_edit_in_another_module(helper, body, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def fitted(edit, store):
        (tmp_path / "helpers.py").write_text(helper.format(edit))
        monkeypatch.delitem(sys.modules, "helpers", raising=False)
        importlib.invalidate_caches()
        function = eval(f"lambda A, B: {body}", {"helpers": importlib.import_module("helpers")})
        model = RelationalSVC(function, store=store).fit(X, y)
        return model.decision_function(X), model.stats_.kernel_evaluations

    store = tmp_path / "store"
    fitted(1, store)
    assert fitted(1, store)[1] == 0
    with pytest.warns(DataWarning, match="no longer gives the values") as caught:
        scores, evaluations = fitted(0, store)
    assert len(caught) == 1
    expected = fitted(0, None)
    assert_allclose(scores, expected[0], atol=1e-9)
    assert evaluations > 0 == fitted(0, store)[1]
