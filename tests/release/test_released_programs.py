"""Programs written against earlier releases: their manuals' examples, names, flags and pickles."""

import importlib
import inspect
import pickle
from operator import attrgetter

import pytest
from numpy.testing import assert_allclose
from released import FIXTURES, OWN_KERNELS, RELEASES, X, assert_decides, recorded, y
from sklearn.base import clone

import pages
from relsvm import Example, RelationalRanker, SentencePair, load, read_examples
from relsvm.cli.parser import build_parser
from relsvm.svmlight.flags import CLASSIFY_FLAGS, LEARN_FLAGS, parse_arguments

PAGES = [f"{page.parts[-3]}/{page.name}" for page in sorted(FIXTURES.glob("v*/examples/*.md"))]
NEEDS = {"v1": ["parser_model", "wordnet_files"], "v2": ["english_pipeline"]}
PUBLIC = {release: recorded(release, "public.json") for release in RELEASES}
FLAGS = recorded("v2", "flags.json")
SVMLIGHT_FLAGS = {"learn": LEARN_FLAGS, "classify": CLASSIFY_FLAGS}


def unpickled(release, name="objects"):
    return pickle.loads((FIXTURES / release / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("page", PAGES)
def test_the_manuals_examples_run_unchanged(page, request, tmp_path, monkeypatch):
    release, name = page.split("/")
    for fixture in NEEDS[release] if name in ("text.md", "tutorial.md") else ():
        request.getfixturevalue(fixture)
    pages.lay_out_a_readers_files(tmp_path, monkeypatch)
    assert list(pages.run_blocks(FIXTURES / release / "examples" / name))


@pytest.mark.parametrize(("release", "module"), [(r, m) for r in RELEASES for m in PUBLIC[r]])
def test_names_and_their_parameters_are_still_there(release, module):
    for name, parameters in PUBLIC[release][module].items():
        found = attrgetter(name)(importlib.import_module(module))
        if parameters:
            now = inspect.signature(found).parameters
            assert set(parameters["named"]) <= set(now), name
            assert list(now)[: len(parameters["positional"])] == parameters["positional"], name


@pytest.mark.parametrize("command", FLAGS)
def test_flags_are_still_accepted(command):
    parser = build_parser()
    for flag in map(str.split, FLAGS[command]):
        if command in SVMLIGHT_FLAGS:
            _, unknown = parse_arguments(flag, SVMLIGHT_FLAGS[command])
        else:
            _, unknown = parser.parse_known_args([*command.split(), *flag])
        assert not unknown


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
