"""Pickles of versions 0.1 and 0.2."""

import pickle

import pytest
from numpy.testing import assert_allclose
from released import FIXTURES, OWN_KERNELS, RELEASES, X, assert_decides, recorded, y
from sklearn.base import clone

from relsvm import Example, RelationalRanker, SentencePair, load, read_examples


def unpickled(release, name="objects"):
    return pickle.loads((FIXTURES / release / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("release", RELEASES)
def test_pickled_models_decide_save_and_refit(release, tmp_path):
    held = unpickled(release)
    for name, decisions in held["decisions"].items():
        model = held[name]
        assert_decides(model, X, decisions)
        model.save(tmp_path / "model.h5")
        loaded = load(tmp_path / "model.h5", kernels=OWN_KERNELS if name == "own" else None)
        assert_decides(loaded, X, decisions)
        groups = {"groups": [0] * len(X)} if isinstance(model, RelationalRanker) else {}
        assert clone(model).fit(X, y, **groups).decide(X)[0].std() > 0


@pytest.mark.parametrize("release", RELEASES)
def test_pickled_examples_load(release):
    examples = unpickled(release)["examples"]
    assert examples[:3] == [X[0], SentencePair("A b.", "C d."), Example("(A a)", {3: 0.5})]
    assert (examples[1].id, examples[2].features) == ("7", {})


@pytest.mark.parametrize("release", RELEASES)
def test_pickled_kernels_give_the_same_values(release):
    for kernel, gram in unpickled(release)["grams"]:
        assert_allclose(kernel(X[:8], X[8:16]), gram, rtol=1e-12, err_msg=repr(kernel))


def test_pickled_linkers_link_as_they_did(preset):
    held = unpickled("v2", preset)
    sentences, _ = read_examples(FIXTURES / "v2" / "sentences.csv", feature_columns=["words"])
    assert held["linker"].transform(sentences[12:]) == held["linked"]
    assert_decides(held["model"], sentences, recorded("v2")[preset]["decisions"])
