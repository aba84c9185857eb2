"""What a saved model holds of its training data."""

import json

import h5py
import numpy as np
import pytest

from generators import as_answers
from relsvm import (
    InputError,
    RelationalRanker,
    RelationalSVC,
    RelationalSVR,
    SentencePair,
    load,
    read_examples,
)
from relsvm.cli import main
from relsvm.kernels import Kernel, PairKernel, RuleKernel
from relsvm.presets import get_preset
from relsvm.sample import sample_path

NAME, ID = "Zorbulax", "patient-4711"


def content_of(path):
    """The bytes, and each dataset on its own."""
    with h5py.File(path) as file:
        return (path.read_bytes() + b"".join(own[()].tobytes() for own in file.values())).lower()


@pytest.fixture(scope="module")
def planted(english_pipeline):
    """One row has a name, in a sentence that gives derived pairs."""
    X, y = read_examples(sample_path("sentences.csv"))
    row = SentencePair(f"{NAME} fed a goat near a barn.", f"A goat fed {NAME}.", id=ID)
    others = [pair for pair in X if " is " in pair.text][:39]
    labels = [-1] + [y[X.index(pair)] for pair in others]
    return get_preset("rules").linker.transform([row, *others]), np.array(labels)


@pytest.mark.parametrize("solver", ["smo", "linear"])
@pytest.mark.parametrize("estimator", [RelationalSVC, RelationalSVR, RelationalRanker])
def test_a_planted_name_is_nowhere_in_a_model_of_rules(planted, estimator, solver, tmp_path):
    X, y = as_answers(planted[0], size=8), planted[1]
    model, path = estimator(preset="rules", solver=solver, C=100), tmp_path / "m.h5"
    if estimator is RelationalSVC:
        model.set_params(derived=True)
    model.fit(X, y).save(path, sentences=True)
    assert NAME.lower().encode() in content_of(path)
    for source in (load(path), model):
        source.save(path)
        for secret in (NAME, ID, X[5].id, X[5].columns["text"], "what is 0"):
            assert secret.lower().encode() not in content_of(path)
        assert load(path).decide(X)[0] == pytest.approx(model.decide(X)[0], abs=1e-9)
        assert set(load(path).support_) <= {-1}


def test_rules_and_explain_say_that_they_have_no_sentences(tmp_path, capsys):
    data, model = str(sample_path("train.jsonl")), str(tmp_path / "m.h5")
    for flags in ([], ["--sentences"]):
        assert main(["train", data, model, "--kernel", "rules", "-q", *flags]) == 0
        for command in (["rules", model], ["explain", model, data, "--index", "0"]):
            assert main(command) == 0
            assert ("train with --sentences" in capsys.readouterr().out) == (not flags)
        assert main(["rules", model, "--by", "weight", "--json"]) == 0
        rules = list(map(json.loads, capsys.readouterr().out.splitlines()))
        assert rules and all((rule["id"] is None) == (not flags) for rule in rules)
        assert flags or all(rule["position"] is None and rule["examples"] >= 3 for rule in rules)


def test_a_tree_kernel_keeps_only_its_trees(sample, tmp_path):
    model = RelationalSVC(PairKernel() + RuleKernel()).fit(*sample)
    model.save(tmp_path / "m.h5")
    support = load(tmp_path / "m.h5").support_vectors_
    assert support == model.support_vectors_
    assert {(example.id, example.columns) for example in support} == {(None, None)}


def test_a_model_of_relations_keeps_only_the_tree_that_it_compares(english_pipeline, tmp_path):
    X, y = read_examples(sample_path("places.csv"))
    RelationalSVC().fit(X[:30], y[:30]).save(tmp_path / "m.h5")
    for example in load(tmp_path / "m.h5").support_vectors_:
        trees = zip(example.tree_names, example.trees, strict=True)
        assert [name for name, tree in trees if tree.brackets] == ["subtree"]


class SameTown(Kernel):
    def compute(self, X, Y):
        return np.array([[x.columns["town"] == y.columns["town"] for y in Y] for x in X], float)


class DeclaredTown(SameTown):
    reads_columns = ("town",)


@pytest.mark.parametrize("sentences", [False, True])
def test_a_column_is_kept_only_for_a_kernel_that_names_it(sample, tmp_path, sentences):
    X = [
        pair.replace(columns={"town": f"town {at % 3}", "address": "1 Elm Row"})
        for at, pair in enumerate(sample[0][:30])
    ]
    y, path = sample[1][:30], tmp_path / "m.h5"
    with pytest.raises(InputError, match=r"'SameTown' reads a column.*reads_columns"):
        RelationalSVC(PairKernel() + SameTown()).fit(X, y).save(path, sentences=sentences)
    model = RelationalSVC(PairKernel() + DeclaredTown()).fit(X, y)
    model.save(path, sentences=sentences)
    assert b"town 1" in content_of(path) and b"elm row" not in content_of(path)
    loaded = load(path, kernels={"SameTown": DeclaredTown})
    assert (loaded.decision_function(X) == model.decision_function(X)).all()
