import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from generators import random_pairs, renamed
from relsvm import Pair, RelationalSVC, load
from relsvm.errors import InputError, LimitError, SearchLimitWarning
from relsvm.kernels import PairKernel, TreeKernel
from relsvm.reference import nodes, same_symbol
from relsvm.reference.partial import partial_pair_kernel, partial_tree_kernel

WIDE = [
    Pair("(S (A[1] x) (A[2] x) (A x) (A[1] y))", "(A[3] (A[1] x) A (A[2] x))"),
    Pair("(S (A[1] x) (A[2] x) (A[3] x) (A x))", "(A[3] (A[2] x) (A A) (A[1] x))"),
    Pair("(S (A[1] x))", ""),
]


@pytest.mark.parametrize("aggregate", ["max", "mean", "sum", "none"])
@pytest.mark.parametrize(
    "params",
    [
        {"max_subsequence": None, "terminal_factor": 2},
        {"max_subsequence": 2, "combine": "product", "normalize": None},
        {"max_subsequence": 1, "normalize": "pair"},
    ],
)
def test_it_equals_brute_force(aggregate, params):
    pairs = [*random_pairs(len(aggregate), 4, most_placeholders=3, depth=2), *WIDE]
    params = {"aggregate": aggregate, "decay": 0.7, "mu": 0.6, **params}
    expected = np.array([[partial_pair_kernel(a, b, **params) for b in pairs] for a in pairs])
    kernel = PairKernel(kind="ptk", **params)
    assert_allclose(kernel(pairs), expected, rtol=1e-12)
    others = [renamed(pair, 0) for pair in pairs[2:]]
    assert_allclose(kernel(others, pairs[:6]), expected[2:, :6], rtol=1e-12)
    assert_allclose(kernel.diag(pairs), expected.diagonal(), rtol=1e-12)


def test_without_placeholders_it_is_the_tree_kernel():
    pairs = random_pairs(3, 10)
    assert_allclose(PairKernel("none", kind="ptk")(pairs), TreeKernel("ptk")(pairs), rtol=1e-12)


@pytest.mark.parametrize("most", [4, 12])
def test_the_correspondence_attains_the_maximum(most):
    """A correspondence always comes from the general search, and a value seldom does."""
    kernel, pairs = PairKernel(kind="ptk", normalize=None), random_pairs(7, 25, most, depth=4)
    for first, second in zip(pairs, [*pairs[1:], renamed(pairs[-1], 1)], strict=True):
        c = kernel.correspondence(first, second)
        value = sum(
            partial_tree_kernel(nodes(a), nodes(b), lambda x, y, c=c: same_symbol(x, y, c))
            for a, b in zip(first.trees, second.trees, strict=True)
        )
        assert value == pytest.approx(kernel([first], [second]).item(), rel=1e-12)


def test_a_model_on_the_sample(sample, held_out, tmp_path):
    kernel = PairKernel(kind="ptk")
    assert_array_equal(kernel(sample[0][:40], n_jobs=3), kernel(sample[0][:40]))
    model = RelationalSVC(kernel).fit(*sample)
    model.save(tmp_path / "model.h5")
    expected = kernel(held_out[0], model.machine_.support) @ model.machine_.coefficients[0]
    scores = load(tmp_path / "model.h5").decision_function(held_out[0])
    assert_allclose(scores, expected + model.machine_.intercepts, atol=1e-12)


def near_copies(count):
    """One text with 2^count sets of links, under two hypotheses."""
    text = "(S " + " ".join(f"(N{n}[{n}] w)" for n in range(count)) + ")"
    return [Pair(text, "(A a)")], [Pair(text, "(B b)")]


def test_the_mean_lists_no_sets_of_links_that_cannot_meet_again():
    assert 0 < PairKernel("mean", kind="ptk", max_subsequence=None)(*near_copies(40)).item() < 1


def test_past_the_limit_it_stops_or_takes_the_best_found():
    kernel = PairKernel(kind="ptk", max_subsequence=None)
    with pytest.raises(LimitError, match=r'example 0 and column example 0 .* on_limit="best"'):
        kernel(*near_copies(40))
    with pytest.warns(
        SearchLimitWarning, match=r"for 1 kernel value.* gap to the upper bound is 1,"
    ):
        assert kernel.set_params(on_limit="best")(*near_copies(40)).item() == pytest.approx(1)


def test_only_the_exact_method_takes_partial_trees():
    with pytest.raises(InputError, match='takes method="exact"'):
        PairKernel(kind="ptk", method="beam")(WIDE)
