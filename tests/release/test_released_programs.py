"""Programs written against version 0.1: its manual's examples, its imports and its pickles."""

import importlib
import inspect
import json
import pickle
from pathlib import Path

import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import pages
from relsvm import Example, SentencePair, load, read_examples

V1 = Path(__file__).parents[1] / "fixtures" / "v1"
PUBLIC = json.loads((V1 / "public.json").read_text())
X, y = read_examples(V1 / "pairs.jsonl")


@pytest.mark.parametrize("page", sorted(V1.glob("examples/*.md")), ids=lambda page: page.name)
def test_the_manuals_examples_run_unchanged(page, request, tmp_path, monkeypatch):
    if page.name in ("text.md", "tutorial.md"):
        request.getfixturevalue("parser_model")
        request.getfixturevalue("wordnet_files")
    pages.lay_out_a_readers_files(tmp_path, monkeypatch)
    assert list(pages.run_blocks(page))


@pytest.mark.parametrize("module", PUBLIC)
def test_names_and_their_parameters_are_still_there(module):
    for name, parameters in PUBLIC[module].items():
        found = getattr(importlib.import_module(module), name)
        if parameters:
            now = inspect.signature(found).parameters
            assert set(parameters["named"]) <= set(now), name
            assert list(now)[: len(parameters["positional"])] == parameters["positional"], name


def test_pickles_load(tmp_path):
    held = pickle.loads((V1 / "objects.pickle").read_bytes())
    for name in ("classifier", "regressor"):
        model = held[name]
        assert_allclose(model.decide(X)[0][:, 0], held["decisions"][name], atol=1e-12)
        model.save(tmp_path / "model.h5")
        assert_allclose(load(tmp_path / "model.h5").decide(X)[0], model.decide(X)[0], atol=1e-12)
        assert clone(model).fit(X, y).stats_.kernel_evaluations > 0
    assert held["examples"] == [X[0], SentencePair("A b.", "C d."), Example("(A a)", {3: 0.5})]
    assert (held["examples"][1].id, held["examples"][2].features) == ("7", {})


def test_its_kernels_give_the_same_values():
    held = pickle.loads((V1 / "objects.pickle").read_bytes())
    for kernel, gram in held["grams"]:
        assert_allclose(kernel(X[:8], X[8:16]), gram, rtol=1e-12, err_msg=repr(kernel))
