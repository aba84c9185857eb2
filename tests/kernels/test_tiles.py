"""Kernels on features and vectors against their definitions, however the work is divided."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from generators import random_pairs
from relsvm import Example, RelationalSVR, _engine, _tiles
from relsvm.compute.backend import Backend
from relsvm.data.vectors import ByteVector, SparseVector
from relsvm.kernels import FeatureKernel, RuleKernel, Sum, TreeKernel, VectorKernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context
from relsvm.reference.rules import rule_features

KINDS = ["linear", "poly", "rbf", "sigmoid"]
FORMS = ("dense", "sparse", "bytes")


def vectors(form, count, seed, width=37):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(count, width)) / 4
    if form == "bytes":
        return [ByteVector.of(row) for row in values]
    # The first features are common, and the last are rare.
    kept = rng.random(values.shape) < (1 / (1 + np.arange(width)) if form == "sparse" else 1)
    return [SparseVector({at: v for at, v in enumerate(row) if v}) for row in values * kept]


def defined(kind, first, second):
    a, b = dict(first.items()), dict(second.items())
    dot = math.fsum(value * b.get(index, 0) for index, value in a.items())
    distance = math.fsum((a.get(index, 0) - b.get(index, 0)) ** 2 for index in {*a, *b})
    inner = 0.7 * dot + 1
    values = dot, inner**3, math.exp(-0.7 * distance), math.tanh(inner)
    return values[KINDS.index(kind)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("theirs", FORMS)
@pytest.mark.parametrize("ours", FORMS)
def test_values_are_as_defined_whatever_the_forms(kind, ours, theirs):
    rows, columns = vectors(ours, 13, 0), vectors(theirs, 35, 1)
    X, Y = ([Example((), [vector]) for vector in own] for own in (rows, columns))
    kernel = VectorKernel(kind, gamma=0.7)
    expected = np.array([[defined(kind, a, b) for b in columns] for a in rows])
    assert_allclose(kernel(X, Y), expected, rtol=1e-12, atol=1e-14)
    assert_array_equal(kernel(X, Y), kernel(Y, X).T)
    weights = np.random.default_rng(0).normal(size=(2, len(Y)))
    source = Backend(Context()).source(kernel, Axis(X), Axis(Y))
    assert_allclose(source.weighted(np.arange(13), weights), expected @ weights.T, atol=1e-12)


def test_the_exponential_is_right_over_its_whole_range():
    points = np.sqrt(np.r_[np.linspace(0, 760, 5000), 1e-20, 1e30])[:, None]
    values = VectorKernel("rbf")(points, np.zeros((1, 1)))[:, 0]
    assert_allclose(values, np.exp(-(points[:, 0] ** 2)), rtol=1e-15, atol=1e-323)


def test_rules_are_as_defined_past_one_tile():
    pairs, kernel = random_pairs(0, 300), RuleKernel()
    listed = [rule_features(pair) for pair in pairs]
    expected = [[sum(v * b.get(n, 0) for n, v in a.items()) for b in listed] for a in listed[:20]]
    assert_allclose(kernel(pairs[:20], pairs), expected, rtol=1e-12)


def test_a_set_may_be_larger_than_its_counter():
    size = 70_000
    starts, members = np.array([0, size]), np.arange(size, dtype=np.int32)
    items = _tiles.Items.sparse(starts, members, np.array([2.0]), 1, size)
    side, out, first = (items, np.zeros(1), None), np.empty((1, 1)), np.zeros(1, np.int64)
    term = _tiles.Term(*side, *side, _tiles.Function("linear", 1, 0, 1))
    _tiles.block([term], [1.0], first, first, False, False, out, 1, "scalar")
    assert out[0, 0] == 4 * size


@pytest.fixture(scope="module")
def mixed():
    rng, count = np.random.default_rng(0), 530
    parts = zip(random_pairs(1, count), *(vectors(form, count, 2) for form in FORMS), strict=True)
    X = [
        pair.replace(
            vectors=own, vector_names=FORMS, features=dict(zip("abc", rng.random(3), strict=True))
        )
        for pair, *own in parts
    ]
    kernel = Sum(
        rules=0.1 * RuleKernel(),
        features=0.5 * FeatureKernel(),
        interactions=3 * FeatureKernel(kind="rbf"),
        trees=TreeKernel(),
        **{form: VectorKernel("rbf", normalize=True, representation=form) for form in FORMS},
    )
    return X, kernel


def test_no_thread_tile_or_path_changes_a_bit(mixed, monkeypatch):
    X, kernel = mixed
    kernel = Sum(**{name: term for name, term in kernel.terms().items() if name != "trees"})
    expected, axis, every = kernel(X, n_jobs=1), Axis(X), np.arange(len(X))
    assert_array_equal(expected.diagonal(), kernel.diag(X))
    rng, sums = np.random.default_rng(0), []
    weights = rng.normal(size=(3, len(X)))
    for threads, path in enumerate(_engine.vector_paths(), 1):
        monkeypatch.setenv("RELSVM_VECTOR_PATH", path)
        source = Backend(Context(threads)).source(kernel, axis, axis)
        assert_array_equal(source.block(every), expected)
        for height, width in [(1, 1), (7, 300), (300, 17), (0, 5)]:
            rows, columns = rng.choice(every, height), rng.choice(every, width)
            assert_array_equal(source.block(rows, columns), expected[np.ix_(rows, columns)])
        sums.append(source.weighted(every, weights))
        assert_array_equal(sums[-1], sums[0])
        assert_array_equal(source.weighted(every[5:6], weights), sums[0][5:6])


def test_tiles_add_up_around_a_term_on_trees(mixed):
    X, kernel = mixed
    source = Backend(Context(2)).source(kernel, axis := Axis(X), axis)
    assert_array_equal(source.block(np.arange(len(X))), kernel(X))


def test_a_fit_does_not_depend_on_its_threads(mixed):
    X, kernel = mixed
    y = [example.features["a"] for example in X]
    one, three = (RelationalSVR(kernel, n_jobs=n).fit(X, y) for n in (1, 3))
    assert_array_equal(one.predict(X), three.predict(X))
    assert one.stats_.kernel_evaluations == three.stats_.kernel_evaluations
