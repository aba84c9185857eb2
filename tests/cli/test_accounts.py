"""What the commands say of how they read a file, and of its positive class."""

import json
from pathlib import Path

import pytest

from relsvm import load
from relsvm.cli import main

TREES = {"acceptable": "(S (N dogs) (V bark))", "odd": "(S (V bark) (X the))", "new": "(S (A a))"}


def write(name, *labels):
    records = ({"tree": TREES.get(label, "(A b)"), "label": label} for label in labels)
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture
def told(run, capsys):
    """What a command says on standard error."""

    def told(line):
        assert main(line.split()) == 0
        return capsys.readouterr().err

    return told


def test_inspect(run):
    Path("qa.tsv").write_text(
        "question\tanswer\tlabel\tsource\n"
        "Who bakes?\tAnn \x1b[2Jbakes.\tyes\tweb\nWho bakes?\tRain fell.\tno\tweb\n"
        "Who sings?\tBo sings.\t-\tweb\nbroken\n"
    )
    shown = run("inspect qa.tsv --on-bad-row skip --examples 1 --rank").splitlines()
    assert [" ".join(line.split()) for line in shown[:10]] == [
        "format tsv",
        "examples 2 pairs of sentences",
        "text column 'answer'",
        "hypothesis column 'question'",
        "label column 'label'",
        "group column 'question'",
        "other columns 'source'",
        "classes yes (1), no (1)",
        "groups 1; the least has 2, the largest 2",
        "skipped 1 bad rows, 1 examples without a label",
    ]
    assert "Ann" in shown[-2] and "\x1b" not in shown[-2]


@pytest.mark.parametrize("flags", ["", "--regression"])
def test_inspect_names_the_preset_that_train_takes(run, flags):
    found = json.loads(run(f"inspect train.jsonl --json {flags}"))
    trained = json.loads(run(f"train train.jsonl model.h5 --json {flags}"))
    assert found["preset"] == trained["preset"]
    assert (found["examples"], len(found["first"])) == ({"pairs of trees": 150}, 3)


def test_train_and_evaluate_name_the_sides_and_the_positive_class(told):
    for line in ("train train.jsonl model.h5", "evaluate model.h5 test.jsonl"):
        said = told(line)
        assert "columns: text 'text_tree', hypothesis 'hypothesis_tree', label 'label'" in said
        assert "positive class 1: the greater number" in said


def test_a_named_positive_class_is_kept_by_the_model(run, told):
    write("a.jsonl", *["acceptable", "odd"] * 5)
    assert "positive class odd: the later in the alphabet" in told("train a.jsonl guessed.h5")
    run("train a.jsonl named.h5 --positive-label ACCEPTABLE")
    assert load("named.h5").positive_class_ == "acceptable"
    for line in ("named.h5 a.jsonl", "guessed.h5 a.jsonl --positive-label acceptable"):
        assert json.loads(run(f"evaluate {line} --json"))["positive"] == "acceptable"
        label, score = run(f"predict {line} --scores").split()[:2]
        assert label == "acceptable" and float(score) > 0
    folds = json.loads(run("cross-validate a.jsonl --positive-label acceptable --json"))
    assert folds["positive"] == "acceptable"
    write("b.jsonl", "odd", "new")
    run("evaluate guessed.h5 b.jsonl --positive-label acceptable")
    assert "named.h5's positive class acceptable" in told("compare named.h5 guessed.h5 a.jsonl")
    both = "evaluate named.h5 a.jsonl --positive-label odd --none-label odd"
    assert "cannot be both" in run(both, status=1)
    assert "not among its classes" in run("train a.jsonl m.h5 --positive-label good", status=1)


def test_a_label_that_training_never_saw_counts_as_wrong(run, told):
    write("a.jsonl", *["acceptable", "odd"] * 5)
    run("train a.jsonl model.h5")
    write("b.jsonl", "acceptable", "odd", "odd", "new")
    assert "1 example(s) count as wrong" in told("evaluate model.h5 b.jsonl")
    assert json.loads(run("evaluate model.h5 b.jsonl --json"))["accuracy"] == 0.75
    write("c.jsonl", "new", "newer")
    assert "matches none of the model's classes" in run("evaluate model.h5 c.jsonl", status=1)


def test_a_verdict_of_neither_is_not_taken_for_a_refutation(run, told):
    write("a.jsonl", *["SUPPORTS", "REFUTES"] * 2)
    run("train a.jsonl model.h5")
    write("b.jsonl", "SUPPORTS", "REFUTES", "NOT ENOUGH INFO")
    assert "1 example(s) count as wrong" in told("evaluate model.h5 b.jsonl")


def test_a_comma_in_a_label_name(run):
    write("a.jsonl", "Cause(e1,e2)", "a,b", "odd")
    found = run("inspect a.jsonl --json --label-names", r"Cause(e1,e2)=Other,a\,b=c\,d")
    assert [own["class"] for own in json.loads(found)["classes"]] == ["Other", "c,d", "odd"]


def test_an_empty_hypothesis_is_told_at_prediction(run):
    run("train train.jsonl model.h5 --preset none --kernel pair")
    with pytest.warns(UserWarning, match=r"1 example\(s\) have an empty text or hypothesis"):
        load("model.h5").predict([("(S (N[1] a))", "")])


def test_format_names_only_the_inputs_format(run):
    run("train train.jsonl model.h5")
    assert run("predict model.h5 test.jsonl --format jsonl") == run("predict model.h5 test.jsonl")
