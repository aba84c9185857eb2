import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from relsvm import load, write_examples


@pytest.fixture
def grouped(run, sample):
    X = [pair.replace(group=f"question {at // 6}") for at, pair in enumerate(sample[0])]
    write_examples("grouped.jsonl", X, sample[1])
    return X, sample[1]


@pytest.mark.parametrize("how", ["", "--rank", "--rank --kernel rules --solver linear"])
def test_trec_eval_reads_a_run_file_and_agrees_with_evaluate(run, grouped, how):
    pytrec_eval = pytest.importorskip("pytrec_eval")
    run(f"train grouped.jsonl m.h5 --preset none -C 0.02 {how}")
    ranked = pytrec_eval.parse_run(
        run("predict m.h5 grouped.jsonl --output-format trec").splitlines()
    )
    judged = {}
    for pair, label in zip(*grouped, strict=True):
        judged.setdefault(pair.group.replace(" ", "_"), {})[pair.id] = int(label > 0)
    judged = {group: own for group, own in judged.items() if len(set(own.values())) == 2}
    theirs = pytrec_eval.RelevanceEvaluator(judged, {"map"}).evaluate(ranked)
    ours = json.loads(run("evaluate m.h5 grouped.jsonl --json"))
    assert ours["map"] == pytest.approx(np.mean([found["map"] for found in theirs.values()]))


def test_a_run_file_needs_groups(run):
    run("train train.jsonl m.h5")
    assert "needs groups" in run("predict m.h5 test.jsonl --output-format trec", status=1)


def test_json_lines_give_ids_labels_scores_and_probabilities(run, held_out):
    run("train train.jsonl m.h5 --probability")
    model, X = load("m.h5"), held_out[0]
    records = [*map(json.loads, run("predict m.h5 test.jsonl --output-format jsonl").splitlines())]
    assert [r["id"] for r in records] == [pair.id for pair in X]
    assert [r["label"] for r in records] == model.predict(X).tolist()
    assert [r["score"] for r in records] == pytest.approx(model.decision_function(X))
    assert [r["probabilities"]["1"] for r in records] == pytest.approx(model.predict_proba(X)[:, 1])


def test_format_names_the_input_of_a_file_without_a_suffix(run):
    run("train train.jsonl m.h5")
    shutil.copy("test.jsonl", "pairs")
    assert run("predict m.h5 pairs --format jsonl") == run("predict m.h5 test.jsonl")
    assert run("predict m.h5 pairs --output-format jsonl") == run("predict m.h5 test.jsonl --json")


def test_batches_change_no_prediction(run, monkeypatch):
    run("train train.jsonl m.h5")
    whole = run("predict m.h5 test.jsonl --scores")
    monkeypatch.setattr("relsvm.cli.predicting._BATCH", 7)
    assert run("predict m.h5 test.jsonl --scores") == whole


def test_a_label_is_printed_as_it_is(run):
    Path("signs.csv").write_text("tree,label\n(A a),+ve\n(B b),=ve  two\n")
    run("train signs.csv m.h5")
    assert run("predict m.h5 signs.csv") == "+ve\n=ve  two\n"
