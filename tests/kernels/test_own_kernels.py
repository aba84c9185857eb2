import threading
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import SVC

from relsvm import InputError, Pair, RelationalSVC, RelationalSVR, load
from relsvm.kernels import FunctionKernel, Kernel, PairKernel, TreeKernel


def overlap(X, Y):
    ours, theirs = ([set(pair.hypothesis.words()) for pair in side] for side in (X, Y))
    return [[len(a & b) / len(a | b) for b in theirs] for a in ours]


def on_feature(name):
    return lambda X, Y: np.outer(*([pair.features[name] for pair in side] for side in (X, Y)))


class Overlap(Kernel):
    def __init__(self, power=1):
        self.power = power

    def compute(self, X, Y):
        return np.array(overlap(X, Y)) ** self.power


class Squared(PairKernel):
    def compute(self, X, Y):
        return super().compute(X, Y) ** 2


@dataclass(eq=False, repr=False)
class Words(TreeKernel):
    shift: float = 0.0


def test_a_function_in_a_sum_saves_and_loads(sample, held_out, tmp_path):
    kernel = PairKernel("mean") + 2 * FunctionKernel(overlap, name="mine")
    model = RelationalSVC(kernel, C=1, tol=1e-6).fit(*sample)
    X, T = sample[0], held_out[0]
    gram, test = (PairKernel("mean")(A, X) + 2 * np.array(overlap(A, X)) for A in (X, T))
    expected = SVC(kernel="precomputed", tol=1e-8).fit(gram, sample[1]).decision_function(test)
    assert_allclose(model.decision_function(T), expected, atol=1e-4)

    model.save(tmp_path / "m.h5")
    loaded = load(tmp_path / "m.h5", kernels={"mine": overlap})
    assert_array_equal(loaded.decision_function(T), model.decision_function(T))
    with pytest.raises(InputError, match=r"kernels=\{'mine'"):
        load(tmp_path / "m.h5")


def test_a_function_is_asked_only_for_blocks():
    rng, shapes = np.random.default_rng(0), []
    X = rng.normal(size=(300, 4))
    y = X[:, 0] * X[:, 1] > 0

    def kernel(A, B):
        shapes.append((len(A), len(B)))
        return rbf_kernel(A, B, gamma=0.5)

    model = RelationalSVC(kernel, C=1, tol=1e-6).fit(X, y)
    assert max(rows * columns for rows, columns in shapes) <= 300**2 / 4
    assert sum(rows * columns for rows, columns in shapes) < 300**2
    expected = SVC(gamma=0.5, tol=1e-8).fit(X, y).decision_function(X)
    assert_allclose(model.decision_function(X), expected, atol=1e-4)


def test_a_function_gets_matrices_after_loading_too(tmp_path):
    X = np.random.default_rng(0).normal(size=(30, 3))
    model = RelationalSVR(rbf_kernel).fit(X, X[:, 0])
    model.save(tmp_path / "m.h5")
    loaded = load(tmp_path / "m.h5", kernels={"rbf_kernel": rbf_kernel})
    assert_allclose(loaded.predict(X), model.predict(X), atol=1e-12)


def test_a_precomputed_matrix(sample, held_out, tmp_path):
    (X, y), T, kernel = sample, held_out[0], PairKernel("mean")
    model = RelationalSVC("precomputed", tol=1e-6).fit(kernel(X), y)
    expected = RelationalSVC(kernel, tol=1e-6).fit(X, y).decision_function(T)
    model.save(tmp_path / "m.h5")
    for fitted in (model, load(tmp_path / "m.h5")):
        assert_allclose(fitted.decision_function(kernel(T, X)), expected, atol=1e-4)
        with pytest.raises(InputError, match="150"):
            fitted.predict(kernel(T))
    assert_allclose(
        cross_val_score(model, kernel(X), y), cross_val_score(RelationalSVC(kernel, tol=1e-6), X, y)
    )


def test_a_subclass_needs_one_method(sample, tmp_path):
    X, y = (part[:60] for part in sample)
    kernel = Overlap() * PairKernel()
    assert_allclose(kernel(X), overlap(X, X) * PairKernel()(X))
    assert_allclose(kernel.diag(X), kernel(X).diagonal())
    search = GridSearchCV(RelationalSVC(kernel), {"kernel__Overlap__power": [2, 3]}, cv=2).fit(X, y)
    search.best_estimator_.save(tmp_path / "m.h5")
    loaded = load(tmp_path / "m.h5", kernels={"Overlap": Overlap})
    assert_array_equal(loaded.decision_function(X), search.decision_function(X))
    with pytest.raises(InputError, match="was saved with"):
        load(tmp_path / "m.h5", kernels={"Overlap": Overlap(power=7)})


@pytest.mark.parametrize("kernel", [Squared(decay=0.3), Words(shift=1.0)], ids=repr)
def test_a_subclass_of_a_built_in_kernel_never_loads_as_its_parent(sample, tmp_path, kernel):
    model = RelationalSVC(kernel).fit(*sample)
    model.save(tmp_path / "m.h5")
    name = type(kernel).__name__
    with pytest.raises(InputError, match=name):
        load(tmp_path / "m.h5")
    loaded = load(tmp_path / "m.h5", kernels={name: type(kernel)})
    assert_allclose(loaded.decision_function(sample[0]), model.decision_function(sample[0]))


def test_a_subclass_builds_on_its_parent(sample):
    assert_allclose(Squared()(sample[0][:9]), PairKernel()(sample[0][:9]) ** 2)


def test_keys_follow_code_parameters_and_captured_values():
    kernels = [
        PairKernel(),
        Squared(),
        Overlap(),
        Overlap(2),
        FunctionKernel(overlap, "f"),
        FunctionKernel(on_feature("a"), "f"),
        FunctionKernel(on_feature("b"), "f"),
    ]
    assert len({kernel.family() for kernel in kernels}) == len(kernels)
    assert (3 * FunctionKernel(on_feature("a"), "f")).family() == kernels[5].family()
    lock = threading.Lock()
    with pytest.raises(TypeError):
        FunctionKernel(lambda X, Y: lock).family()


def test_keys_cover_features_and_ids():
    pairs = [Pair("(A a)", "(B b)", **more) for more in ({}, {"features": {"f": 1}}, {"id": "x"})]
    assert len({Overlap().content(pair) for pair in pairs}) == 3
    assert len({PairKernel().content(pair) for pair in pairs}) == 1


class Called(Kernel):
    def __call__(self, X, Y=None):
        return overlap(X, Y)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (lambda X, Y: 1.0, r"returned shape \(\)"),
        (lambda X, Y: np.full((len(X), len(Y)), np.nan), "returned nan for example 0"),
        (Called(), "define compute"),
        (Kernel(), "define compute"),
        (FunctionKernel(overlap, "a__b"), "name must be"),
    ],
)
def test_a_faulty_kernel_is_named(sample, kernel, message):
    with pytest.raises(InputError, match=message):
        RelationalSVC(kernel).fit(*sample)
