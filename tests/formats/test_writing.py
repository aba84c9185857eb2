import json

import numpy as np
import pytest

from relsvm.data.examples import Example, Pair, SentencePair
from relsvm.data.trees import Node, Tree
from relsvm.errors import InputError
from relsvm.formats import csv_safe, from_record, read_examples, to_record, write_examples

AWKWARD = Tree(Node("S[x]", [Node(word) for word in ["a(b)", "c d", "\\", "狗", "\n", "\u2028"]]))
EXAMPLES = [
    Pair("(S (NP[1] a))", AWKWARD, features={"n": 0.1}, vectors=[{2**61: 1 / 3}, {}], id="=a b"),
    SentencePair(' He said "(no)".\n', "Zoë left.", id="2", group="q"),
    Example(["(A a)", ""], [[0, 1.5]], group="q"),
    Example(),
]


def records(examples):
    return [to_record(example) for example in examples]


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_record_keeps_everything(example):
    copy = from_record(json.loads(json.dumps(to_record(example))))
    assert (copy, copy.id, copy.group) == (example, example.id, example.group)


@pytest.mark.parametrize(
    "record",
    [
        [],
        {},
        {"hypothesis": "a"},
        {"trees": [1]},
        {"trees": ["(A"]},
        {"trees": [], "id": {}},
        {"trees": [], "vectors": [{"-1": 1}]},
        {"trees": [], "vectors": [{"9" * 19: 1}]},
        {"trees": [], "vectors": [[10**400]]},
        {"trees": [], "vectors": [{"1": 1, "01": 2}]},
        {"text_tree": "", "hypothesis_tree": "", "features": [1]},
        {"text_tree": "", "hypothesis_tree": "", "features": {"a": "1"}},
    ],
)
def test_a_bad_record_is_refused(record):
    with pytest.raises(InputError):
        from_record(record)


@pytest.mark.parametrize(
    "y", [[1, -1, 1, 0], ["a", "b", None, "a"], [0.1, 2.0, 3.0, 4.0], [True, False, True, True]]
)
def test_json_lines_keep_everything(tmp_path, y):
    write_examples(tmp_path / "out", EXAMPLES, np.array(y))
    X, labels = read_examples(tmp_path / "out", unlabelled="keep")
    assert (X, records(X), labels.tolist()) == (EXAMPLES, records(EXAMPLES), y)


@pytest.mark.parametrize("y", [[1, -1, None, 1], [0.25, 0.0, -3.0, 1e-30]])
def test_svmlight_keeps_everything_that_it_takes(tmp_path, y):
    examples = [
        Example([r"(S (NP[1] (NN hot\ dog)) a (# #) b)", "", "( (x))"], id="a #b|BT|", group="7"),
        Example([], [{}, {0: 1 / 3, 7: -2}], id="é", group="q 1"),
        Example([r"(A 1\\)", "(a)"], [{}]),
        Example(),
    ]
    write_examples(tmp_path / "out", examples, y, format="svmlight")
    X, labels = read_examples(tmp_path / "out", unlabelled="keep")
    assert (records(X), labels.tolist()) == (records(examples), y)


@pytest.mark.parametrize(
    ("example", "label", "message"),
    [
        (SentencePair("a", "b", id="x"), 1, r"example 1 \(id x\): .* sentences that are not"),
        (Pair("", "", features={"lexical": 1}), 1, "the named features lexical"),
        (Example(r"(A a\(s\))"), 1, r"'a\(s\)' in a tree"),
        (Example("(A |ET|)"), 1, r"'\|ET\|' in a tree"),
        (Example(r"(A a\ b c)"), 1, "'a b' in a tree"),
        (Example([], [{2**40: 1}]), 1, "the vector index 1099511627776"),
        (Example(), "yes", "the label 'yes'"),
        (Example(), 0, "the label 0"),
        (Example(), float("nan"), "the label nan"),
    ],
)
def test_what_svmlight_cannot_hold_is_refused_and_the_old_file_stays(
    tmp_path, example, label, message
):
    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(InputError, match=message):
        write_examples(path, [Example(), example], [-1, label], format="svmlight")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_unequal_lengths_are_refused(tmp_path):
    with pytest.raises(InputError, match="4 examples, but 1 labels"):
        write_examples(tmp_path / "out", EXAMPLES, [1])


def test_formulas_stay_text_and_numbers_stay_numbers():
    for cell in ["=cmd", "+a", "-1+2", "@x", "\t=1", " =1"]:
        assert csv_safe(cell) == f"'{cell}"
    for cell in ["-1", "+1", "-0.5e-3", "a=b", ""]:
        assert csv_safe(cell) == cell
