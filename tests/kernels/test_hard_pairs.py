"""Texts like a league table, whose many like rows make the search for K_max hard."""

import pickle
import random
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from generators import random_pairs
from relsvm import Pair, RelationalSVC, reference
from relsvm.errors import LimitError, SearchLimitWarning
from relsvm.kernels import PairKernel
from relsvm.kernels.registry import kernel_from_dict


def results(seed, teams=45, shuffled=True):
    """Each team beats the next. The hypothesis tells of the same teams, in another order or not."""
    rng = random.Random(seed)
    names = rng.sample(range(teams), teams)

    def table(order):
        team = "(NP[{0}] (NNP[{0}] t{1}))".format
        rows = (
            f"(S {team(a, names[a])} (VP (VBD beat) {team(b, names[b])}))"
            for a, b in zip(order, order[1:] + order[:1], strict=True)
        )
        return f"(ROOT {' '.join(rows)})"

    order = list(range(teams))
    hypothesis = table(rng.sample(order, teams) if shuffled else order)
    return Pair(table(order), hypothesis, id=f"table{seed}")


def attained(first, second, c):
    plain = reference.tree_kernel
    return sum(
        plain(a, b, c, 0.4) / np.sqrt(plain(a, a, same, 0.4) * plain(b, b, same, 0.4))
        for a, b in zip(first.trees, second.trees, strict=True)
        for same in [{name: name for name in first.placeholders}]
    )


@pytest.fixture(scope="module")
def hard():
    """Two tables, and what the correspondence that aligns their texts is worth."""
    first, second = results(0), results(1)
    return first, second, attained(first, second, {name: name for name in first.placeholders})


def test_the_error_names_the_examples_and_the_option(hard):
    with pytest.raises(LimitError, match=r'table0.*table1.*search steps; on_limit="best"'):
        PairKernel()(hard[:2])


def test_best_goes_on_with_one_warning_and_leaves_other_values_exact(hard):
    first, second, aligned = hard
    others = random_pairs(0, 5)
    with pytest.warns(SearchLimitWarning, match="for 2 kernel values.*table0.*table1") as caught:
        values = PairKernel(on_limit="best")([first, *others], [second, second, *others], n_jobs=2)
    assert len(caught) == 1
    assert values[0, 0] == values[0, 1] >= aligned * (1 - 1e-9)
    assert_array_equal(values[1:], PairKernel()(others, [second, second, *others]))
    gap = float(str(caught[0].message).split("bound is ")[1].split(",")[0])
    assert 0 < gap < 2 - values[0, 0]


def test_best_reports_the_correspondence_behind_its_value(hard):
    first, second, aligned = hard
    with pytest.warns(SearchLimitWarning):
        c = PairKernel(on_limit="best").correspondence(first, second)
    assert attained(first, second, c) >= aligned * (1 - 1e-9)


def test_one_hard_pair_ends_neither_a_fit_nor_a_prediction(hard):
    X = [*hard[:2], *random_pairs(1, 6)]
    with pytest.warns(SearchLimitWarning) as caught:
        model = RelationalSVC(PairKernel(on_limit="best")).fit(X, [0, 1] * 4)
    assert sum(issubclass(w.category, SearchLimitWarning) for w in caught) == 1
    with pytest.warns(SearchLimitWarning, match="1 kernel value,") as caught:
        assert model.predict(X[:1]) == [0]
    assert len(caught) == 1


def test_the_beam_starts_from_the_assignment(hard):
    first, second, aligned = hard
    beam = PairKernel(method="beam")
    assert beam([first], [second]).item() >= aligned * (1 - 1e-9)
    assert replace(beam, beam_start="empty")([first], [second]).item() < aligned / 1000


def test_inexact_values_have_keys_of_their_own():
    kernels = [PairKernel(), PairKernel(on_limit="best"), PairKernel(method="beam")]
    kernels.append(PairKernel(method="beam", beam_start="empty"))
    assert len({kernel.family() for kernel in kernels}) == 4
    for kernel in kernels:
        assert kernel_from_dict(kernel.to_dict()).get_params() == kernel.get_params()
        assert pickle.loads(pickle.dumps(kernel)).get_params() == kernel.get_params()


def test_a_beam_saved_without_its_start_is_the_papers():
    papers = PairKernel(method="beam", beam_start="empty")
    assert "beam_start" not in papers.family() + PairKernel().family()
    assert kernel_from_dict({"type": "pair", "method": "beam"}) == papers
    older = PairKernel(method="beam")
    del vars(older)["beam_start"]
    assert pickle.loads(pickle.dumps(older)) == papers


@pytest.mark.parametrize("shuffled", [False, True])
def test_the_mean_of_a_product_of_large_trees_agrees_with_enumeration(shuffled):
    def padded(pair):
        """Rows twice over, so that the roots' terms are too many to write out."""
        return Pair(*(f"(ROOT {2 * tree.brackets[5:-1]})" for tree in pair.trees))

    pairs = [padded(results(seed, 5, shuffled)) for seed in range(3)]
    exact, naive = (PairKernel("mean", "product", m)(pairs) for m in ("exact", "naive"))
    assert_allclose(exact, naive, rtol=1e-10)


def test_the_mean_of_a_product_passes_on_a_table():
    first, second = (results(seed, shuffled=False) for seed in range(2))
    product = PairKernel("mean", "product")([first], [second]).item()
    # Both trees are the same, so this is a mean of squares.
    assert product > (PairKernel("mean")([first], [second]).item() / 2) ** 2 > 0
