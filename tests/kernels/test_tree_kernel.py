import json
import math
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose

from generators import random_pairs, random_tree
from relsvm import read_examples
from relsvm.compute.machine import Machine
from relsvm.data.coercion import as_examples
from relsvm.data.examples import Example
from relsvm.data.trees import Tree
from relsvm.errors import InputError, LimitError
from relsvm.kernels import PairKernel, TreeKernel
from relsvm.reference import nodes, same_production
from relsvm.reference.partial import partial_tree_kernel

KINDS = ["st", "st_v12", "sst", "sst_bow", "st_bow", "ptk"]
DECAY, MU = 0.7, 0.6


def by_definition(kind, first, second, longest, terminal_factor):
    ours, theirs = nodes(Tree(first)), nodes(Tree(second))
    if kind == "ptk":
        weights = DECAY, MU, terminal_factor, longest
        return partial_tree_kernel(ours, theirs, lambda a, b: a.label == b.label, *weights)

    def delta(a, b):
        if a.is_word and b.is_word:
            return DECAY * (kind.endswith("_bow") and a.label == b.label)
        if not same_production(a, b, {}):
            return 0
        pairs = zip(a.children, b.children, strict=True)
        below = [delta(x, y) for x, y in pairs if not (x.is_word or y.is_word)]
        if kind in ("st_v12", "st_bow"):
            return DECAY * math.prod(d or 1 for d in below)
        return DECAY * math.prod(below if kind == "st" else [1 + d for d in below])

    return sum(delta(a, b) for a in ours for b in theirs)


@pytest.mark.parametrize(
    ("kind", "longest", "terminal"),
    [*((k, 5, 1) for k in KINDS), ("ptk", 1, 1), ("ptk", 2, 0.2), ("ptk", None, 5)],
)
def test_every_path_agrees_with_the_definition(kind, longest, terminal):
    rng = random.Random(1)
    trees = [random_tree(rng, depth=2, width=3) for _ in range(8)]
    trees += [random_tree(rng, depth=1, width=7) for _ in range(3)]
    trees += ["(A A (B x))", "(A (A x) B)", "(A (A x) (B x))", "(A)", ""]
    expected = np.array(
        [[by_definition(kind, a, b, longest, terminal) for b in trees] for a in trees]
    )
    kernel = TreeKernel(kind, DECAY, MU, False, longest, terminal_factor=terminal)
    assert_allclose(kernel(trees), expected, rtol=1e-12)
    assert_allclose(kernel(trees[3:], trees[:9]), expected[3:, :9], rtol=1e-12)
    assert_allclose(kernel.diag(trees), expected.diagonal(), rtol=1e-12)

    weights = np.random.default_rng(0).normal(size=(2, len(trees)))
    folded = Machine(kernel, as_examples(trees), weights, np.zeros(2)).decide(as_examples(trees))
    assert_allclose(folded, expected @ weights.T, rtol=1e-10)


@pytest.mark.parametrize("kind", ["st", "sst", "sst_bow", "ptk"])
def test_values_match_svm_light_tk(data, kind):
    expected = json.loads((data / "expected/tree_kernels.json").read_text())
    for name, normalize in [("raw", False), ("normalised", True)]:
        values = TreeKernel(kind, normalize=normalize)(expected["trees"])
        assert_allclose(values, expected[kind][name], rtol=1e-10)


@pytest.mark.parametrize(
    ("kind", "scores"), [("st_bow", "stk"), ("sst_bow", "sstk"), ("ptk", "ptk"), ("sptk", "ptk")]
)
def test_values_match_kelp(data, kind, scores):
    X, _ = read_examples(data / "kelp/TREC_10.coarse.klp.gz")
    kernel = TreeKernel(kind, max_subsequence=None, terminal_factor=5, representation="grct")
    expected = np.loadtxt(data / f"expected/kelp/{scores}_scores.txt")
    assert_allclose(kernel(X).diagonal(1), expected, atol=1e-6, rtol=0)


@pytest.mark.parametrize("slots", ["matching", "all", "preference", "first"])
def test_slots_combine_as_documented(slots):
    rng = random.Random(2)
    forests = [[random_tree(rng, depth=2) for _ in range(n)] for n in (2, 4, 0, 2, 6)]
    single = TreeKernel()

    def expected(a, b):
        values = single(a, b)
        if slots == "preference":
            i, j = len(a) // 2, len(b) // 2
            same, crossed = [values[:i, :j], values[i:, j:]], [values[:i, j:], values[i:, :j]]
            return sum(map(np.trace, same)) - sum(map(np.trace, crossed))
        return {"matching": values.trace(), "all": values.sum(), "first": values[:1, :1].sum()}[
            slots
        ]

    wanted = np.array([[expected(a, b) for b in forests] for a in forests])
    kernel, examples = TreeKernel(slots=slots), [Example(trees) for trees in forests]
    assert_allclose(kernel(examples), wanted, atol=1e-12)
    assert_allclose(kernel(examples[:2], examples[1:]), wanted[:2, 1:], atol=1e-12)
    assert_allclose(kernel.diag(examples), wanted.diagonal(), atol=1e-12)
    weights = np.arange(5.0)[None]
    folded = Machine(kernel, examples, weights, np.zeros(1)).decide(examples)
    assert_allclose(folded, wanted @ weights.T, atol=1e-12)


def test_on_pairs_it_is_the_base_kernel():
    pairs = random_pairs(3, 10)
    assert_allclose(TreeKernel()(pairs), PairKernel("none")(pairs), rtol=1e-12)


def test_lone_trees_keep_their_labels():
    assert TreeKernel()(["(S[dcl] x)"], ["(S[dcl] x)", "(S[ng] x)"]).round(12).tolist() == [[1, 0]]


def wide(children):
    return "(S " + " ".join(f"(X w{n})" for n in range(children)) + ")"


def test_a_very_wide_node():
    assert TreeKernel(normalize=False)([wide(300)]).item() == pytest.approx(2.757e43, rel=1e-3)


def test_overflow_names_the_example():
    with pytest.raises(InputError, match=r"example 1: .*overflows"):
        TreeKernel()(["(A a)", wide(3000)])


@pytest.mark.parametrize("kind", ["sst", "ptk"])
def test_a_very_deep_chain(kind):
    assert TreeKernel(kind)(["(A " * 5000 + "x" + ")" * 5000]).item() == pytest.approx(1)


def test_too_many_matching_nodes_are_refused():
    with pytest.raises(LimitError, match="example 0 is past a limit"):
        TreeKernel("ptk")([wide(11_000)])
