"""The ways to one value must all give the same bits."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from generators import random_pairs
from relsvm import Pair, _engine, reference
from relsvm._util.arrays import index_range
from relsvm.kernels import PairKernel, TreeKernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import Encoded, weigh

KERNELS = [PairKernel(), PairKernel("mean"), PairKernel("none"), TreeKernel(), TreeKernel("ptk")]


@pytest.fixture(scope="module")
def pairs(sample):
    return [*sample[0][:150], *random_pairs(0, 153, most_placeholders=9, depth=4)]


def encoded(kernel, pairs, n_jobs=None):
    context = Context(n_jobs)
    return Axis(pairs).encoded(kernel, context), context


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_every_vector_path_gives_the_same_bits(kernel, pairs, monkeypatch):
    fastest = kernel(pairs)
    assert _engine.vector_paths()[-1] == "scalar"
    for path in _engine.vector_paths():
        monkeypatch.setenv("RELSVM_VECTOR_PATH", path)
        assert Context().workspace.vector_path == path
        assert_array_equal(kernel(pairs), fastest)


def test_an_unknown_vector_path_is_refused(monkeypatch):
    monkeypatch.setenv("RELSVM_VECTOR_PATH", "mmx")
    with pytest.raises(ValueError, match=r"RELSVM_VECTOR_PATH must be one of .*scalar"):
        Context()


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_a_value_does_not_depend_on_the_other_columns(kernel, pairs):
    whole = kernel(pairs[::3], pairs)
    rng = np.random.default_rng(0)
    for size in (1, 5, 40):
        chosen = rng.permutation(len(pairs))[:size]
        assert_array_equal(kernel(pairs[::3], [pairs[at] for at in chosen]), whole[:, chosen])


@pytest.mark.parametrize("most", [7, 12])
def test_each_route_agrees_with_the_general_search(most):
    """A correspondence always comes from the general search, and a value seldom does."""
    pairs, kernel = random_pairs(most, 14, most, depth=5), PairKernel(normalize=None)
    for first, row in zip(pairs, kernel(pairs), strict=True):
        for second, value in zip(pairs, row, strict=True):
            c, trees = kernel.correspondence(first, second), first.trees
            attained = map(reference.tree_kernel, trees, second.trees, [c, c], [0.4, 0.4])
            assert sum(attained) == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_weighted_sums_are_those_of_the_block(pairs, n_jobs):
    items, context = encoded(PairKernel(), pairs, n_jobs)
    rows, weights = index_range(7, 90), np.random.default_rng(1).normal(size=(3, len(pairs)))
    weights[:, ::7] = 0
    block = items.block(rows, items, None, False, context)
    assert_allclose(weigh(block, weights), block @ weights.T, atol=1e-12)
    assert_array_equal(items.weighted_sums(rows, items, weights, context), weigh(block, weights))
    plain = Encoded.weighted_sums(items, rows, items, weights, context)
    assert_array_equal(plain, weigh(block, weights))


@pytest.mark.parametrize("aggregate", ["mean", "sum"])
@pytest.mark.parametrize("normalize", ["tree", "pair", None])
def test_folded_means_are_those_of_the_block(pairs, aggregate, normalize, monkeypatch):
    # These two multiply out to more terms than an expansion holds.
    table = "(S " + " ".join(f"(R (N{n}[{n}] w))" for n in range(12)) + ")"
    pairs = [*pairs, Pair(table, "(A a)"), Pair(table, "(B (N1[1] w))")]
    rows = index_range(100, len(pairs))
    weights = np.random.default_rng(1).uniform(size=(3, len(pairs)))
    kernel, found = PairKernel(aggregate, normalize=normalize), []
    for n_jobs, path in enumerate(_engine.vector_paths(), 1):
        monkeypatch.setenv("RELSVM_VECTOR_PATH", path)
        items, context = encoded(kernel, pairs, n_jobs)
        found.append(items.weighted_sums(rows, items, weights, context))
        assert_array_equal(found[-1], found[0])
    assert_array_equal(items.weighted_sums(rows[5:6], items, weights, context), found[0][5:6])
    assert_allclose(
        found[0], items.block(rows, items, None, False, context) @ weights.T, rtol=1e-12
    )


@pytest.mark.parametrize("kernel", [PairKernel(), PairKernel("none")], ids=repr)
@pytest.mark.parametrize("used", [[], [3, 200, 201]])
def test_columns_without_weight_cost_nothing(kernel, used, pairs):
    items, context = encoded(kernel, pairs)
    rows, weights = index_range(0, 50), np.zeros((2, len(pairs)))
    weights[1, used] = 1
    costs = [context.cost().delta_iterations]
    sums = items.weighted_sums(rows, items, weights, context)
    costs.append(context.cost().delta_iterations)
    block = items.block(rows, items, np.array(used, np.int64), False, context)
    assert context.cost().delta_iterations - costs[1] == costs[1] - costs[0]
    assert_allclose(sums, block @ weights[:, used].T, rtol=1e-12)


def test_indexes_of_subsets_are_bounded(pairs):
    items, context = encoded(PairKernel(), pairs)
    for start in range(100):
        items.block(index_range(0, 1), items, index_range(start, start + 200), False, context)
        assert 0 < sum(map(len, items.forest._indexes)) // 8 <= 4096
