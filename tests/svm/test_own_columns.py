"""A model reads a table by the columns that it was trained on."""

import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from relsvm import (
    DependencyLinker,
    RelationalRanker,
    RelationalSVC,
    RelationalSVR,
    load,
    read_examples,
)

pytestmark = pytest.mark.filterwarnings("error::relsvm.DataWarning")


@pytest.fixture
def table(sample):
    X, y = sample[0][:40], sample[1][:40]
    sides = {"src": [str(p.text) for p in X], "tgt": [str(p.hypothesis) for p in X]}
    return pd.DataFrame(sides | {"group": [at // 4 for at in range(40)]}), y


def saved(model, folder):
    model.save(folder / "m.h5")
    return load(folder / "m.h5")


@pytest.mark.parametrize("estimator", [RelationalSVC, RelationalSVR, RelationalRanker])
def test_a_frames_columns_may_come_in_another_order(table, estimator, tmp_path):
    frame, y = table
    model = estimator().fit(frame, y)
    expected, turned = model.decide(frame)[0], frame[["tgt", "group", "src"]]
    turned.to_csv(tmp_path / "turned.csv", index=False)
    file, _ = read_examples(tmp_path / "turned.csv", remembered=model.schema_.reading)
    for X in (
        turned,
        pl.DataFrame(turned.to_dict("list")),
        turned.rename(columns={"src": "a"}),
        file,
    ):
        assert_array_equal(saved(model, tmp_path).decide(X)[0], expected)
    assert model.score(turned, y) == model.score(frame, y)


def test_three_columns_of_trees_keep_their_slots(table):
    frame, y = table[0].assign(third="(A a)")[["src", "tgt", "third"]], table[1]
    model = RelationalSVC().fit(frame, y)
    assert model.prepare(frame[["third", "tgt", "src"]]) == model.prepare(frame)


def test_a_files_options_apply_to_a_frame(table, tmp_path):
    frame = table[0].rename(columns={"src": "sentence2", "tgt": "sentence1"}).assign(label=table[1])
    frame.to_csv(tmp_path / "data.csv", index=False)
    X, y = read_examples(
        tmp_path / "data.csv", text_column="sentence2", hypothesis_column="sentence1"
    )
    for part, labels in ((X, y), (X[:30], y[:30]), train_test_split(X, y, random_state=0)[::2]):
        assert saved(RelationalSVC().fit(part, labels), tmp_path).prepare(frame) == X


def test_a_column_that_training_lacked_takes_no_role(table):
    frame = table[0].rename(columns={"src": "premise", "tgt": "hypothesis"})
    model = RelationalSVC().fit(frame, table[1])
    assert model.prepare(frame.assign(text="(A a)")) == model.prepare(frame)


def test_a_linker_in_a_pipeline_keeps_its_columns(english_pipeline):
    frame = pd.DataFrame(
        {"src": ["A big dog runs.", "A cat sits."], "tgt": ["A dog runs.", "No cat."]}
    )
    pipeline = make_pipeline(DependencyLinker(embeddings=None), RelationalSVC()).fit(frame, [1, 0])
    turned = pipeline.decision_function(frame[["tgt", "src"]])
    assert_array_equal(turned, pipeline.decision_function(frame))
