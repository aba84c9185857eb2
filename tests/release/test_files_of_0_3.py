"""Models with evidence, their pickles, and a prepared file."""

import json
import pickle

import pytest
from numpy.testing import assert_allclose
from released import FIXTURES, recorded

from relsvm import RelationalSVC, load, read_examples

V3, EXPECTED = FIXTURES / "v3", recorded("v3")
DATA = {
    "pairs": "pairs",
    "no_sentences": "pairs",
    "sentences": "sentences",
    "relations": "relations",
}
STORED = [f"{name}.h5" for name in DATA] + [f"{name}.pickle" for name in set(DATA.values())]

pytestmark = pytest.mark.filterwarnings("error::relsvm.DataWarning")


def opened(file):
    name, suffix = file.split(".")
    model = load(V3 / file) if suffix == "h5" else pickle.loads((V3 / file).read_bytes())["model"]
    return model, name


def unmarked(rules):
    """Of two words that a rule fits, 0.3 marked either."""
    return json.loads(json.dumps(rules), object_hook=lambda own: own | {"marks": None})


def assert_decides(model, X, name):
    # The encoder's last bits depend on the processor.
    assert_allclose(model.decide(X)[0].squeeze(), EXPECTED[name]["decisions"], rtol=0, atol=2e-3)


@pytest.mark.parametrize("file", sorted(STORED))
def test_a_model_decides_raw_text_as_it_did(file, english_pipeline, tmp_path):
    model, name = opened(file)
    X, _ = read_examples(V3 / f"{DATA[name]}.csv", remembered=model.schema_.reading)
    assert_decides(model, X, name)
    assert model.positive_class_ == EXPECTED[name]["positive"]
    model.save(tmp_path / "again.h5")
    assert_decides(load(tmp_path / "again.h5"), X, name)


@pytest.mark.parametrize("by", ["evidence", "weight"])
@pytest.mark.parametrize("file", sorted(STORED))
def test_a_model_shows_the_same_rules(file, by):
    model, name = opened(file)
    shown = unmarked([rule.to_dict() for rule in model.rules(top=3, by=by)])
    expected = unmarked(EXPECTED[name]["rules"][by])
    assert shown == [r | {"weight": pytest.approx(r["weight"], abs=1e-6)} for r in expected]


@pytest.mark.parametrize("file", ["pairs.h5", "pairs.pickle", "no_sentences.h5"])
def test_a_model_decides_the_prepared_file(file):
    model, name = opened(file)
    values = model.decision_function(read_examples(V3 / "prepared.jsonl")[0])
    assert_allclose(values, EXPECTED[name]["decisions"], rtol=0, atol=1e-12)


def test_the_prepared_file_trains_the_same_model(english_pipeline):
    X, y = read_examples(V3 / "prepared.jsonl")
    model = RelationalSVC(preset="auto").fit(X[:16], y[:16])
    assert model.linker_.version == 2
    assert_decides(model, X, "pairs")


def test_pickled_examples_keep_their_other_columns():
    examples = pickle.loads((V3 / "pairs.pickle").read_bytes())["examples"]
    assert examples[0].columns == {"source": "sample"}
    assert examples.reading["text_column"] == "first"
