import random

import numpy as np
import pytest
from numpy.testing import assert_allclose

from relsvm.data.trees import Node, Tree
from relsvm.kernels import StringKernel, kernel_from_dict
from relsvm.reference.partial import string_kernel


@pytest.mark.parametrize(("longest", "match_weight"), [(5, 1), (None, 0.49), (1, 1), (2, 3)])
def test_it_agrees_with_the_definition(longest, match_weight):
    rng = random.Random(0)
    sequences = [rng.choices(["a", "b", "S", "( \\"], k=length) for length in (0, 1, 3, 6, 7, 7)]
    trees = [Tree(Node("S", [Node("X", [Node(word)]) for word in own])) for own in sequences[1:]]
    expected = np.array(
        [[string_kernel(a, b, 0.7, longest, match_weight) for b in sequences] for a in sequences]
    )
    kernel = StringKernel(0.7, longest, normalize=False, match_weight=match_weight)
    assert_allclose(kernel(["", *trees]), expected, rtol=1e-12)
    assert_allclose(kernel(trees[2:], trees[:4]), expected[3:, 1:5], rtol=1e-12)
    assert kernel_from_dict(kernel.to_dict()) == kernel


def test_cat_and_car_as_in_lodhi_et_al():
    kernel = StringKernel(0.5, 2, normalize=False, symbols="characters", match_weight=0.25)
    assert kernel(["(S cat)"], ["(S car)"]).item() == 2 * 0.5**2 + 0.5**4


def test_children_are_labels_under_any_root():
    trees = ["(S (A x) B[1] (C[1] y))", "(T A (B\\[1] z) (C[1] z))"]
    assert StringKernel(symbols="children")(trees) == pytest.approx(np.ones((2, 2)))
