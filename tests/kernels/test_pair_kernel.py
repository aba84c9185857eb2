import json
import math
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from generators import random_pairs, renamed
from relsvm import reference
from relsvm.data.examples import Pair
from relsvm.errors import InputError, LimitError
from relsvm.formats import read_examples
from relsvm.kernels import PairKernel

AGGREGATES = ["max", "sum", "mean", "none"]
COMBINES = ["sum", "product"]
EXACT_METHODS = ["exact", "naive", "fast"]


def comb(size, order=None):
    """A right-branching tree whose every level brings one more placeholder."""
    names = order or range(size)
    return "".join(f"(A[{n}] (B[{n}] w) " for n in names) + "(C end)" + ")" * size


@pytest.mark.parametrize("normalize", ["tree", "pair", None])
@pytest.mark.parametrize("combine", COMBINES)
@pytest.mark.parametrize("aggregate", AGGREGATES)
def test_methods_agree_with_the_reference(aggregate, combine, normalize):
    pairs = [*random_pairs(f"{aggregate}{combine}{normalize}", 7, 3), Pair("(A[a] x)", "")]
    expected = np.array(
        [
            [reference.pair_kernel(a, b, aggregate, combine, 0.7, normalize) for b in pairs]
            for a in pairs
        ]
    )
    for method in EXACT_METHODS:
        kernel = PairKernel(aggregate, combine, method, 0.7, normalize)
        assert_allclose(kernel(pairs), expected, rtol=1e-10)
        assert_allclose(kernel(pairs[2:], pairs[:5]), expected[2:, :5], rtol=1e-10)
        assert_allclose(kernel.diag(pairs), expected.diagonal(), rtol=1e-10)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("combine", COMBINES)
@pytest.mark.parametrize("aggregate", ["max", "mean"])
def test_exact_agrees_with_enumeration_on_entangled_pairs(aggregate, combine, seed):
    pairs = random_pairs(seed, 40, most_placeholders=6, depth=4)
    exact, fast = (PairKernel(aggregate, combine, m, 0.9)(pairs, pairs) for m in ("exact", "fast"))
    assert_allclose(exact, fast, rtol=1e-11)


@pytest.mark.parametrize("method", EXACT_METHODS)
def test_real_pairs_match_brute_force(data, method):
    expected = json.loads((data / "expected/pair_kernels.json").read_text())
    pairs = [Pair(*trees) for trees in expected["pairs"]]
    cases = {
        "base": ("none", "sum"),
        "max": ("max", "sum"),
        "sum": ("sum", "sum"),
        "max_product": ("max", "product"),
        "sum_product": ("sum", "product"),
    }
    for name, (aggregate, combine) in cases.items():
        values = PairKernel(aggregate, combine, method, normalize=None)(pairs)
        assert_allclose(values, expected[name], rtol=1e-10)


def test_the_worked_example_in_the_docs():
    first = Pair("(S (NP[1] dogs) (VP[2] bark))", "(S (NP[1] dogs) (VP[2] yelp))")
    second = Pair("(S (NP[a] dogs) (VP[b] run))", "(S (NP[a] cats) (VP[b] yelp))")
    values = {
        a: PairKernel(a, decay=1, normalize=None)([first], [second]).item() for a in AGGREGATES
    }
    assert values == {"max": 6, "sum": 6, "mean": 3, "none": 6}
    assert PairKernel().correspondence(first, second) == {"1": "a", "2": "b"}


@pytest.mark.parametrize("method", [*EXACT_METHODS, "beam"])
def test_values_are_symmetric_and_ignore_names(method):
    pairs = random_pairs(5, 25, most_placeholders=5)
    kernel = PairKernel(method=method, beam_width=1)
    values = kernel(pairs, pairs)
    assert_allclose(values, values.T, rtol=1e-12)
    assert_array_equal(kernel([renamed(p, at) for at, p in enumerate(pairs)], pairs), values)


@pytest.mark.parametrize("combine", COMBINES)
@pytest.mark.parametrize("start", ["assignment", "empty"])
def test_beam_is_a_lower_bound_that_a_wide_beam_attains(combine, start):
    pairs = random_pairs(6, 30, most_placeholders=5)
    exact = PairKernel(combine=combine)(pairs)
    narrow, wide = (
        PairKernel(combine=combine, method="beam", beam_width=w, beam_start=start)(pairs)
        for w in (1, 120)
    )
    assert np.all(narrow <= exact * (1 + 1e-12))
    assert start == "assignment" or np.any(narrow < exact - 1e-6)
    assert_allclose(wide, exact, rtol=1e-12)


@pytest.mark.parametrize("method", ["exact", "beam"])
def test_the_winning_correspondence_attains_the_value(method):
    kernel = PairKernel(method=method, normalize=None)
    pairs = random_pairs(7, 10, most_placeholders=5)
    for first, second in product(pairs, pairs):
        c = kernel.correspondence(first, second)
        trees = zip(first.trees, second.trees, strict=True)
        attained = sum(reference.tree_kernel(a, b, c, 0.4) for a, b in trees)
        assert attained == pytest.approx(kernel([first], [second]).item(), rel=1e-12)


def test_the_mean_is_a_valid_kernel():
    values = PairKernel("mean", normalize="pair")(random_pairs(8, 80, most_placeholders=5))
    assert np.linalg.eigvalsh(values)[0] > -1e-10


def test_placeholders_have_no_small_cap():
    flat = Pair("(S " + " ".join(f"(N[p{n}] w{n})" for n in range(150)) + ")", "(S x)")
    backwards = Pair("(T " + " ".join(f"(N[q{n}] w{149 - n})" for n in range(150)) + ")", "(T x)")
    assert PairKernel(normalize=None)([flat], [backwards]).item() == pytest.approx(150 * 0.4)
    assert PairKernel("mean", normalize=None)([flat], [backwards]).item() == pytest.approx(0.4)


@pytest.mark.parametrize("aggregate", ["max", "mean"])
def test_near_identical_trees_with_many_placeholders(aggregate):
    first, second = Pair(comb(40), "(S x)"), Pair(comb(40), "(S y)")
    kernel = PairKernel(aggregate, normalize=None)
    assert kernel([first], [second]).item() == pytest.approx(kernel.diag([first]).item() - 0.4)


@pytest.mark.parametrize("combine", COMBINES)
@pytest.mark.parametrize("aggregate", AGGREGATES)
def test_real_pairs_with_many_placeholders(data, aggregate, combine):
    pairs = read_examples(data / "linked/many_placeholders.jsonl")[0][:12]
    kernel = PairKernel(aggregate, combine)
    values = kernel(pairs[:6], pairs[6:])
    assert_allclose(values, kernel(pairs[6:], pairs[:6]).T, rtol=1e-10)
    assert np.all(kernel.diag(pairs) > 0)
    if aggregate == "max":
        beam = PairKernel(combine=combine, method="beam", beam_width=50)(pairs[:6], pairs[6:])
        assert np.all(beam <= values * (1 + 1e-12))


@pytest.mark.parametrize("method", ["naive", "fast"])
def test_enumeration_refuses_an_endless_job(method):
    pairs = [Pair(comb(20), "(S x)", id="long"), Pair(comb(2), "(S x)")]
    with pytest.raises(LimitError, match=r"\|C\| = 2.43e\+18 for example 0 \(id long\)"):
        PairKernel(method=method)(pairs)
    assert math.factorial(20) == pytest.approx(2.43e18, rel=0.01)


def test_threads_change_no_value():
    pairs = random_pairs(9, 600)
    assert_array_equal(PairKernel()(pairs, n_jobs=2), PairKernel()(pairs))


@pytest.mark.parametrize(
    "params",
    [
        {"decay": 0},
        {"decay": 1.5},
        {"decay": float("nan")},
        {"aggregate": "min"},
        {"normalize": True},
        {"beam_width": 0},
        {"method": "beam", "aggregate": "sum"},
        {"weight": -1},
    ],
)
def test_bad_parameters_are_named(params):
    with pytest.raises(InputError, match=next(iter(params))):
        PairKernel(**params)([Pair("(A a)", "(B b)")])
