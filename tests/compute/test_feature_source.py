import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from relsvm import Example
from relsvm.compute.backend import Backend
from relsvm.compute.features import FeatureSource
from relsvm.compute.linear_machine import LinearMachine
from relsvm.errors import InputError
from relsvm.kernels import FeatureKernel, FunctionKernel, LexicalKernel, PairKernel, VectorKernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context
from relsvm.kernels.rules import RuleKernel
from relsvm.solvers import Options, classification_problem, solve_smo
from relsvm.solvers.linear import solve_all

LISTED = 2 * (RuleKernel() + 0.3 * FeatureKernel()) + LexicalKernel()
MIXED = FeatureKernel("rbf", gamma=0.2) + LISTED + 0.5 * PairKernel("mean")


def source_of(kernel, examples, landmarks=None):
    return FeatureSource(kernel, Axis(examples), Backend(Context()), landmarks)


def gram_of(source):
    return source.block(np.arange(source.shape[0]))


def random_machine(kernel, examples, landmarks=None):
    coefficients = np.random.default_rng(0).normal(size=(2, len(examples)))
    coefficients[:, ::3] = 0
    source = source_of(kernel, examples, landmarks)
    return source.machine(coefficients, np.array([1.0, -2.0])), coefficients


def test_listed_features_give_the_kernel_and_its_decisions(sample, held_out):
    X, test = sample[0], held_out[0]
    assert gram_of(source_of(LISTED, X)) == pytest.approx(LISTED(X))
    machine, coefficients = random_machine(LISTED, X, landmarks=5)
    shares = [term(test, X) @ coefficients.T for term in LISTED.terms().values()]
    assert machine.support == []
    assert machine.contributions(test) == pytest.approx(np.array(shares))
    assert machine.decide(test) == pytest.approx(sum(shares) + np.array([1, -2]))
    assert np.array_equal(machine.decide(test)[7:9], machine.decide(test[7:9]))
    assert machine.decide([]).shape == (0, 2)


@pytest.mark.parametrize("slots", ["matching", "all", "preference", "first"])
@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("spread", [3, 2**62])
def test_vectors_keep_their_slots_and_norms(slots, normalize, spread, monkeypatch):
    monkeypatch.setattr("relsvm.kernels.vector._BATCH_EXAMPLES", 4)
    rng = np.random.default_rng(1)
    indices = rng.integers(spread, size=30)

    def vector():
        return dict(zip(rng.choice(indices, 4).tolist(), rng.normal(size=4), strict=True))

    examples = [Example((), [vector() for _ in range(n % 5)]) for n in range(30)]
    X, test = [*examples[:20], Example((), [{}, {0: 0.0}])], examples[20:]
    kernel = VectorKernel(slots=slots, normalize=normalize)
    machine, coefficients = random_machine(kernel, X)
    assert gram_of(source_of(kernel, X)) == pytest.approx(kernel(X))
    assert machine.contributions(test)[0] == pytest.approx(kernel(test, X) @ coefficients.T)


def test_a_kernel_without_features_needs_landmarks(sample):
    class Doubled(RuleKernel):
        def compute(self, X, Y):
            return 2 * super().compute(X, Y)

    for term in (PairKernel(), FeatureKernel("rbf"), RuleKernel() * LexicalKernel(), Doubled()):
        with pytest.raises(
            InputError, match=rf"which {type(term.basics().__next__()).__name__}.*landmarks"
        ):
            source_of(RuleKernel() + term, sample[0])
    with pytest.raises(InputError, match="landmarks must be a whole number"):
        source_of(PairKernel(), sample[0], 0)


def test_with_every_example_a_landmark_the_model_is_the_exact_one(sample, held_out):
    (X, y), test = sample, held_out[0]
    kernel = MIXED + FunctionKernel(lambda A, B: np.ones((len(A), len(B))), name="constant")
    problem, source = classification_problem(y, 0.2), source_of(kernel, X, 10**6)
    assert gram_of(source) == pytest.approx(kernel(X))
    [found] = solve_all(source, [problem], Options(tol=1e-6))
    decisions = source.machine(found.coefficients[None], [found.intercept]).decide(test)[:, 0]
    assert decisions == pytest.approx(kernel(test, X) @ found.coefficients + found.intercept)

    exact = solve_smo(kernel(X), problem, tol=1e-6)
    expected = kernel(test, X) @ exact.coefficients + exact.intercept
    assert np.corrcoef(decisions, expected)[0, 1] > 0.99
    assert np.mean(np.sign(decisions) == np.sign(expected)) >= 0.94


def test_many_features_of_landmarks_take_half_the_memory(sample, monkeypatch):
    doubles = source_of(MIXED, sample[0], 30)
    monkeypatch.setattr("relsvm.compute.features._MOST_DOUBLES", 100)
    singles = source_of(MIXED, sample[0], 30)
    assert 2 * singles.parts[-1].nbytes == doubles.parts[-1].nbytes
    assert gram_of(singles) == pytest.approx(gram_of(doubles), rel=1e-6)


def test_landmarks_drop_negative_eigenvalues():
    matrix = np.array([[1.0, 2], [2, 1]])
    kernel = FunctionKernel(lambda A, B: A @ matrix @ B.T)
    examples = [Example((), [row]) for row in np.eye(2)]
    assert gram_of(source_of(kernel, examples, 2)) == pytest.approx(np.full((2, 2), 1.5))


def test_differences_have_no_bias_and_give_a_machine_on_single_examples(sample):
    X, first, second = sample[0][:40], [0, 0, 5, 9], [1, 2, 6, 0]
    whole = source_of(MIXED, X, 10)
    source, signs = whole.differences(first, second), np.eye(40)[first] - np.eye(40)[second]
    assert gram_of(source) == pytest.approx(signs @ gram_of(whole) @ signs.T)
    [found] = solve_all(source, [classification_problem([1, 1, -1, 1], 100)], Options(tol=1e-6))
    scores = source.machine(found.coefficients[None], [0.0]).decide(X)[:, 0]
    assert found.intercept == 0
    assert (signs @ scores * [1, 1, -1, 1]).min() == pytest.approx(1, abs=1e-5)


def test_a_machine_survives_pickling_saving_and_threads(sample, held_out):
    machine, test = random_machine(MIXED, sample[0], 20)[0], held_out[0]
    expected = machine.decide(test)
    description, arrays = machine.to_saved()
    assert {n: (a.dtype.str, a.ndim) for n, a in arrays.items()} == LinearMachine.LAYOUT
    description = json.loads(json.dumps(description))
    loaded = LinearMachine.from_saved(
        MIXED, machine.support, machine.intercepts, description, arrays
    )
    assert loaded.weights["sum__rules"].sightings == machine.weights["sum__rules"].sightings
    for other in (loaded, pickle.loads(pickle.dumps(machine))):
        with ThreadPoolExecutor(3) as pool:
            assert all(np.array_equal(d, expected) for d in pool.map(other.decide, [test] * 3))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d, a: d.clear(), "no description"),
        (lambda d, a: d.update(key_version=2), "keys of version 2"),
        (lambda d, a: d["terms"].pop(), "do not fit its kernel"),
        (lambda d, a: d["terms"][0].update(features="9"), "do not fit its kernel"),
        (lambda d, a: d["terms"][0].update(rules=[[10**9, "a", "words", 1, 1, None]]), "malformed"),
        (lambda d, a: d["terms"][0].update(rules=[[0, "\ud800", "", 1, 1, None]]), "do not match"),
        (lambda d, a: a.update(keys=a["keys"][1:]), "do not fit its kernel"),
        (lambda d, a: a.update(coefficients=np.ones((2, 1))), "do not fit its landmarks"),
        (lambda d, a: a["keys"].fill(1), "distinct"),
        (lambda d, a: a["weights"].fill(np.nan), "not finite"),
    ],
)
def test_a_saved_machine_is_distrusted(sample, damage, message):
    machine = random_machine(LISTED, sample[0][:9])[0]
    description, arrays = copy.deepcopy(machine.to_saved())
    damage(description, arrays)
    with pytest.raises(InputError, match=message):
        LinearMachine.from_saved(LISTED, [], machine.intercepts, description, arrays)
