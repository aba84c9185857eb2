import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics.pairwise import pairwise_kernels

from relsvm import InputError, Pair
from relsvm.kernels import (
    FeatureKernel,
    LexicalKernel,
    PairKernel,
    Sum,
    TreeKernel,
    VectorKernel,
    kernel_from_dict,
)


def test_sums_products_and_weights(sample):
    X = sample[0][:12]
    lexical, pair, tree = LexicalKernel(), PairKernel(), TreeKernel("ptk")
    kernel = np.float64(2) * (lexical + 0.5 * pair) * tree + pair * 3 + pair
    expected = 2 * (lexical(X) + 0.5 * pair(X)) * tree(X) + 4 * pair(X)
    assert_allclose(kernel(X), expected)
    assert_allclose(kernel(X[:3], X), expected[:3])
    assert_allclose(kernel.diag(X), expected.diagonal())
    assert pair.weight == 1
    assert sum([lexical, pair]) == lexical + pair


def test_parts_have_names_for_nested_parameters():
    kernel = LexicalKernel() + 0.5 * PairKernel() + PairKernel("mean")
    kernel.set_params(pair__decay=0.1, pair_2__weight=3)
    assert repr(kernel) == (
        "LexicalKernel() + PairKernel(decay=0.1, weight=0.5) + "
        "PairKernel(aggregate='mean', weight=3)"
    )
    assert Sum(words=LexicalKernel()).get_params()["words__weight"] == 1
    with pytest.raises(InputError, match=r"no parameter 'decay'.*pair__decay"):
        kernel.set_params(decay=0.2)


def test_clones_and_json_copies_are_equal_and_separate():
    kernel = (
        FeatureKernel("rbf", names=("a", "b")) + PairKernel(decay=np.float32(0.5))
    ) * TreeKernel()
    for copy in (clone(kernel), kernel_from_dict(json.loads(json.dumps(kernel.to_dict())))):
        assert copy == kernel
        assert copy.set_params(sum__pair__decay=0.9) != kernel


@pytest.mark.parametrize(
    "description", [[], {"type": "os"}, {"type": "pair", "x": 1}, {"type": "sum", "a": 1}]
)
def test_bad_descriptions_are_refused(description):
    with pytest.raises(InputError):
        kernel_from_dict(description)


@pytest.mark.parametrize("density", [0.05, 0.6])
@pytest.mark.parametrize("kind", ["linear", "poly", "rbf", "sigmoid"])
def test_vector_kernels_match_scikit_learn(kind, density):
    X, Y = (sparse.random(n, 40, density, "csr", random_state=n) for n in (15, 9))
    params = {"degree": 2, "gamma": 0.3, "coef0": 0.5}
    kernel = VectorKernel(kind, **params)
    assert_allclose(kernel(X, Y), pairwise_kernels(X, Y, kind, filter_params=True, **params))
    assert_allclose(kernel(X.toarray()), pairwise_kernels(X, X, kind, filter_params=True, **params))


def test_lexical_and_feature_kernels():
    pairs = [Pair("(A a)", "(B b)", features={"lexical": s, "other": 1}) for s in (0.5, 0.2)]
    assert_allclose(LexicalKernel()(pairs), [[0.25, 0.1], [0.1, 0.04]])
    assert_allclose(FeatureKernel()(pairs), [[1.25, 1.1], [1.1, 1.04]])
    with pytest.raises(InputError, match=r"example 2 lacks features \(other\)"):
        FeatureKernel()([*pairs, Pair("(A a)", "(B b)", features={"lexical": 1})])


def test_the_lexical_kernel_scores_pairs_that_lack_a_score(wordnet_files):
    same, other = Pair("(S (NN dog))", "(S (NN dog))"), Pair("(S (NN dog))", "(S (NN algebra))")
    assert_allclose(LexicalKernel()([same, other]), [[1, 0], [0, 0]])


@pytest.mark.parametrize(
    "kernel", [PairKernel(), TreeKernel(), FeatureKernel(), VectorKernel()], ids=repr
)
def test_no_examples_give_an_empty_matrix(kernel, sample):
    assert kernel([]).shape == (0, 0)
    assert kernel([], sample[0][:2]).shape == (0, 2)
    assert kernel(sample[0][:2], []).shape == (2, 0)


def test_the_wrong_kind_of_example_is_named():
    with pytest.raises(InputError, match="example 0 has 1 trees"):
        PairKernel()(["(A a)"])
    with pytest.raises(InputError, match="example 0 holds sentences"):
        PairKernel()([("Dogs bark.", "Animals bark.")])
