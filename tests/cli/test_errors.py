"""evaluate --by and --errors, and compare with more than two models."""

import csv
import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score

from relsvm import Example, Pair, load, write_examples
from relsvm.data.examples import SentencePair
from relsvm.data.spans import RELATION_TREES, SpanPair
from relsvm.data.wording import sentences_of
from relsvm.metrics.comparison import holm
from relsvm.svm import Classifier

KINDS = ["=one", None, "10", "10", *["9"] * 46]


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def parts(run, line):
    return json.loads(run(f"evaluate {line} --json"))["by"]["parts"]


@pytest.fixture
def data(run, held_out):
    run("train train.jsonl m.h5")
    X, y = held_out
    X = [x.replace(columns={"kind": kind}) for x, kind in zip(X, KINDS, strict=True)]
    write_examples("d.jsonl", X, y)
    return X, y


@pytest.fixture
def applied(monkeypatch):
    calls, decide = [], Classifier.decide
    monkeypatch.setattr(Classifier, "decide", lambda *a, **k: calls.append(1) or decide(*a, **k))
    return calls


def test_the_figures_of_each_value(run, data):
    (X, y), found = data, json.loads(run("evaluate m.h5 d.jsonl --by kind --json"))
    rows, guess = found.pop("by")["parts"], load("m.h5").predict(X)
    assert found == json.loads(run("evaluate m.h5 d.jsonl --json"))
    assert [row["value"] for row in rows] == ["9", "10", "=one", None]
    assert rows[0]["f1"] == pytest.approx(f1_score(y[4:], guess[4:]))
    assert rows[3] == {"value": None, "examples": 1, "accuracy": float(guess[1] == y[1])}
    for style in ("text", "latex", "markdown"):
        assert "(no value)" in run(f"evaluate m.h5 d.jsonl --by kind --table {style}")
    table = csv.DictReader(run("evaluate m.h5 d.jsonl --by kind --table csv").splitlines())
    assert [row["value"] for row in table] == ["9", "10", "'=one", ""]
    assert "'kind'" in run("evaluate m.h5 d.jsonl --by qid", status=1)
    assert "one table" in run("evaluate m.h5 d.jsonl --by kind --by-class --table csv", status=1)


def test_a_ranker_counts_whole_groups(run, held_out):
    X, y = held_out
    with open("qa.csv", "w", newline="") as file:
        rows = [[x.text, x.hypothesis, y[n], f"q{n // 25}", n < 30] for n, x in enumerate(X)]
        csv.writer(file).writerows([["text", "hypothesis", "label", "qid", "early"], *rows])
    run("train qa.csv r.h5 --rank --preset none")
    scores = np.array(run("predict r.h5 qa.csv").split(), dtype=float)
    expected = pytest.approx(average_precision_score(y[:25] > 0, scores[:25]))
    for column in ("qid", "group"):
        assert parts(run, f"r.h5 qa.csv --by {column}")[0]["map"] == expected
    late, early = parts(run, "r.h5 qa.csv --by early")
    assert (early["map"], early["groups"], late["groups"]) == (expected, 1, 0)
    assert "ranker" in run("evaluate r.h5 qa.csv --errors e.csv", status=1)


def test_the_surest_mistake_comes_first(run, data, applied):
    X, y = data
    run("evaluate m.h5 d.jsonl --by kind --errors e.jsonl")
    assert len(applied) == 1
    lead, rows = -y * load("m.h5").decision_function(X), lines("e.jsonl")
    order = [at for at in np.argsort(-lead, kind="stable") if lead[at] > 0]
    assert order and [row["position"] for row in rows] == order
    for row, at in zip(rows, order, strict=True):
        assert (row["id"], row["gold"], row["predicted"]) == (X[at].id, y[at], -y[at])
        assert row["margin"] == pytest.approx(lead[at])
        assert row["text"] == " ".join(X[at].text.words())


def test_margins_of_three_classes(run, sample, held_out):
    for name, (X, _) in {"a": sample, "b": held_out}.items():
        write_examples(f"{name}.jsonl", X, ["abc"[at % 3] for at in range(len(X))])
    run("train a.jsonl m.h5")
    run("evaluate m.h5 b.jsonl --errors e.jsonl")
    values = load("m.h5").decision_function(held_out[0])
    leads = [max(own) - own[at % 3] for at, own in enumerate(values)]
    expected = sorted(filter(None, leads), reverse=True)
    assert [row["margin"] for row in lines("e.jsonl")] == pytest.approx(expected)


def test_a_regressor(run, data):
    X, y = data[0], np.arange(50) / 10
    write_examples("s.jsonl", X, y)
    run("train s.jsonl s.h5 --regression")
    rows = parts(run, "s.h5 s.jsonl --by kind --errors e.jsonl")
    errors = abs(load("s.h5").predict(X) - y)
    assert rows[1] == {
        "value": "10",
        "examples": 2,
        "mse": pytest.approx(np.mean(errors[2:4] ** 2)),
    }
    assert [row["margin"] for row in lines("e.jsonl")] == pytest.approx(sorted(errors)[::-1])


def test_text_stays_text_and_no_mistakes_leave_a_header(run, data):
    X = [x.replace(id="@id", columns={"text": '=1+1, "a"'}) for x in data[0]]
    guess = load("m.h5").predict(X)
    write_examples("wrong.jsonl", X, -guess)
    run("evaluate m.h5 wrong.jsonl --errors e.csv")
    rows = csv.DictReader(Path("e.csv").read_text().splitlines())
    assert [(row["id"], row["text"]) for row in rows] == [("'@id", '\'=1+1, "a"')] * 50
    write_examples("right.jsonl", X, guess)
    run("evaluate m.h5 right.jsonl --errors e.csv")
    assert Path("e.csv").read_text() == "position,id,gold,predicted,margin,text,hypothesis\n"


def test_the_path_is_checked_first(run):
    for data in ("test.jsonl", "."):
        assert "also an input" in run(f"evaluate absent.h5 {data} --errors test.jsonl", status=1)
    assert "cannot write" in run("evaluate absent.h5 test.jsonl --errors no/e.csv", status=1)


def test_sentences():
    marked = "<e1>Ann</e1> met <e2>Bo</e2>"
    columns = {"text": "Ann met Bo", "spans": [[[0, 3]], [[8, 10]]]}
    linked = Example(dict.fromkeys(RELATION_TREES, "(S x)"), columns=columns)
    assert (
        sentences_of(linked) == sentences_of(SpanPair.from_marked(marked)) == {"sentence": marked}
    )
    for pair in (SentencePair("a b", "c"), Pair("(S (A a) (B b))", "(S c)")):
        assert sentences_of(pair) == {"text": "a b", "hypothesis": "c"}


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.6]) == [1, 1]


def test_every_pair_is_compared(run, data, applied):
    run("train train.jsonl p.h5 --preset paper")
    run("train train.jsonl c.h5 -C 0.01")
    applied.clear()
    found = json.loads(run("compare m.h5 p.h5 --resamples 200 c.h5 --json d.jsonl"))
    assert len(applied) == 3 and found["correction"] == "holm"
    rows = [row for row in found["comparisons"] if row["figure"] == "accuracy"]
    for row, (a, b) in zip(rows, combinations(found["models"], 2), strict=True):
        alone = json.loads(run(f"compare {a} {b} d.jsonl --resamples 200 --json"))["accuracy"]
        assert row == row | alone | {"first_model": a, "second_model": b, "tests": 3}
    least = min(rows, key=lambda row: row["p_value"])
    assert least["p_holm"] == pytest.approx(min(1, 3 * least["p_value"]))
    assert "p (Holm) is corrected" in run("compare m.h5 p.h5 c.h5 d.jsonl --resamples 200")
