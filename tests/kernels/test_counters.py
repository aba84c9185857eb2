from itertools import product

import pytest

from generators import random_pairs
from relsvm import Pair, Tree, reference
from relsvm._util.arrays import index_range
from relsvm.compute.engine import EngineSource
from relsvm.kernels import PairKernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context


def counted(method, rows, columns, n_jobs=None):
    """The Δ iterations of a block, without those of the self-kernels."""
    context = Context(n_jobs)
    source = EngineSource(PairKernel(method=method), Axis(rows), Axis(columns), context)
    _ = source.encoded
    before = context.cost()
    source.block(index_range(0, len(rows)))
    return context.cost().since(before).delta_iterations


def shape(node):
    """Its production, with placeholders numbered by first appearance."""
    numbers = {None: None}
    return [
        (s.label, numbers.setdefault(s.placeholder, len(numbers))) for s in [node, *node.children]
    ]


def matches(first, second):
    for ours, theirs in zip(first.trees, second.trees, strict=True):
        for a, b in product(reference.nodes(ours), reference.nodes(theirs)):
            if a.children and shape(a) == shape(b):
                yield a, b


def test_figure_2_shares_37_of_49_projections():
    alpha = Tree("(X (A[a] (B[a] w) (C[b] w)) (D[d] (C[c] w) (C[d] w)))")
    beta = Tree("(X (A[1] (B[1] w) (C[2] w)) (D[3] (D[3] w) (C w)))")
    c1, c2 = {"a": "1", "b": "2", "c": "3"}, {"a": "1", "b": "2", "d": "3"}
    ours, theirs = ([node for node in reference.nodes(t) if node.children] for t in (alpha, beta))
    same = [
        reference.projection(c1, a, b) == reference.projection(c2, a, b)
        for a, b in product(ours, theirs)
    ]
    assert (sum(same), len(same)) == (37, 49)


@pytest.mark.parametrize("seed", range(3))
def test_naive_counts_each_match_for_each_c_and_fast_each_projection_once(seed):
    pairs = random_pairs(seed, 8, most_placeholders=5)
    for first, second in product(pairs, pairs):
        C, matched = list(reference.correspondences(first, second)), list(matches(first, second))
        assert counted("naive", [first], [second]) == len(C) * len(matched)
        projections = sum(len({reference.projection(c, a, b) for c in C}) for a, b in matched)
        assert counted("fast", [first], [second]) == projections


def test_exact_counts_each_distinct_subtree_once():
    pair = Pair("(S (A[1] x) (B[2] y))", "(T z)")
    assert counted("exact", [pair], [pair]) == counted("exact", [pair], [pair] * 50) == 4


@pytest.mark.parametrize("method", ["exact", "naive", "fast", "beam"])
def test_counts_do_not_depend_on_threads(method):
    pairs = random_pairs(1, 600, most_placeholders=3)
    assert counted(method, pairs[:20], pairs, 2) == counted(method, pairs[:20], pairs) > 0
