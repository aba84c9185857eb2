"""Which of given, remembered and recorded options decides, in Python and on the command line."""

import json
from pathlib import Path

import numpy as np
import pytest

from relsvm import Pair, RelationalSVC, iter_examples, read_examples, write_examples
from relsvm.cli import main
from relsvm.errors import DataWarning, InputError
from relsvm.formats import to_record
from relsvm.kernels import FeatureKernel

V2 = Path(__file__).parents[1] / "fixtures" / "v2"
BAD_ROW = "text,hypothesis,label\na,b,1\nc\n"
TWO_LABELS = "text,hypothesis,label,gold\na,b,0,x\nc,d,1,y\n"
TREES = "first;second;grade;label;BM25\n" + "".join(
    f"(S (N[1] w{n % 3}) (V v{n % 2}));(S (N[1] w{n % 3}));{n % 2};x;{n % 2},{n}\n"
    for n in range(12)
)
COLUMNS = "--text-column first --hypothesis-column second --label-column grade --preset none"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run_command(command, status=0):
        assert main(command.split()) == status, capsys.readouterr().err
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run_command


def outcome(reader):
    try:
        X, y = reader()
    except InputError as error:
        return str(error)
    return list(map(to_record, X)), y if y is None else y.tolist()


@pytest.mark.filterwarnings("ignore::relsvm.DataWarning")
@pytest.mark.parametrize(
    ("name", "old", "default", "content"),
    [
        ("on_bad_row", "skip", "error", BAD_ROW),
        ("header", False, True, "A dog runs.\tIt moves.\t1\n"),
        ("literal_labels", True, False, "(S[dcl] (A a))\n"),
        ("label_at_root", True, False, "(good (A a))\n"),
        ("zero_based", True, False, "1 1:1\n"),
        ("label_column", "gold", None, TWO_LABELS),
        ("label_names", {"0": "no", "1": "yes"}, None, TWO_LABELS),
        ("label_names", {"0": "no", "1": "yes"}, {}, TWO_LABELS),
        ("no_label", [0], None, TWO_LABELS),
        ("feature_columns", ["n"], [], "text,hypothesis,n\na,b,2\n"),
        ("encoding", "cp1251", None, "text,hypothesis\nкот,пёс\n"),
        ("format", "kelp", None, "1 |BV| 2:1 |EV|\n"),
        ("content", "trees", None, "t,h\n(laughs softly),(makes a sound)\n"),
    ],
)
def test_a_given_default_beats_what_is_remembered_but_none_does_not(
    tmp_path, name, old, default, content
):
    path, given = tmp_path / "data", {name: default, "remembered": {name: old}}
    path.write_bytes(content.encode("cp1251"))
    plain = outcome(lambda: read_examples(path))
    recalled = outcome(lambda: read_examples(path, remembered={name: old}))
    assert recalled != plain
    assert outcome(lambda: read_examples(path, **given | {name: None})) == recalled
    expected = recalled if default is None else plain
    assert outcome(lambda: read_examples(path, **given)) == expected
    assert outcome(lambda: next(iter_examples(path, **given))) == expected


def test_a_flag_beats_what_a_model_remembers(run):
    Path("trees.csv").write_text(TREES + "short\n")
    run(f"train trees.csv m.h5 {COLUMNS} --on-bad-row skip --literal-labels")
    assert len(run("predict m.h5 trees.csv").splitlines()) == 12
    assert "line 14" in run("predict m.h5 trees.csv --on-bad-row error", status=1)

    typed = "explain m.h5 --json --text (N[1](w0)) --hypothesis (N[1](w0))"
    assert json.loads(run(typed))["example"]["text_tree"] == r"(N\[1] w0)"
    assert json.loads(run(f"{typed} --no-literal-labels"))["example"]["text_tree"] == "(N[1] w0)"


def test_a_typed_tree_is_read_as_the_models_were(run):
    Path("trees").write_text("1 |BT| (S[dcl] (A a)) |ET|\n-1 |BT| (S[q] (A a)) |ET|\n")
    run("train trees m.h5 --literal-labels")
    assert [run(f"predict m.h5 --text (S[{x}](A(a)))") for x in ("dcl", "q")] == ["1\n", "-1\n"]


def test_a_model_of_a_prepared_file_reads_raw_files_as_prepare_did(run):
    Path("raw.csv").write_text(TREES)
    run(f"prepare raw.csv ready.jsonl {COLUMNS} --feature-columns bm25 --label-names 0=1,1=0")
    run("train ready.jsonl m.h5 --preset none --kernel pair,features -C 100")
    for command in ("predict m.h5 {} --scores", "explain m.h5 {} --index 3", "evaluate m.h5 {}"):
        assert run(command.format("raw.csv")) == run(command.format("ready.jsonl"))
    assert run("predict m.h5 raw.csv").split() == ["1", "0"] * 6
    assert json.loads(run("evaluate m.h5 raw.csv --json"))["accuracy"] == 1


def test_prepared_sentences_keep_their_feature_columns(run, english_pipeline):
    raw = V2 / "sentences.csv"
    run(f"prepare {raw} ready.jsonl --preset rules --embeddings none --feature-columns words")
    run("train ready.jsonl m.h5")
    assert run(f"predict m.h5 {raw} --scores") == run("predict m.h5 ready.jsonl --scores")


def test_a_prepared_file_of_version_0_2_needs_no_record(run, english_pipeline):
    run(f"train {V2}/prepared.jsonl m.h5")
    scores = [
        run(f"predict m.h5 {V2 / name} --scores") for name in ("sentences.csv", "prepared.jsonl")
    ]
    assert scores[0] == scores[1]


def test_a_feature_is_taken_from_a_column_of_its_name(read):
    X = [Pair("(A a)", "(B b)", features={"bm25": n}) for n in (0, 1)]
    model = RelationalSVC(FeatureKernel()).fit(X, [0, 1])
    rows = "text_tree,hypothesis_tree,bm25\n(A a),(B b),0\n(A a),(B b),{}\n"
    np.testing.assert_array_equal(model.decide(read(rows.format(1))[0])[0], model.decide(X)[0])
    with pytest.raises(InputError, match=r"example 1 lacks features.*'bm25'"):
        model.predict(read(rows.format("high"))[0])


@pytest.mark.parametrize(
    ("options", "content"),
    [
        ({"label_names": {0: 1, 1: 0}}, TWO_LABELS),
        ({"text_column": "hypothesis", "hypothesis_column": "text"}, TWO_LABELS),
        ({"label_column": "gold"}, TWO_LABELS),
        ({"no_label": []}, "text,hypothesis,label\na,b,NA\nc,d,x\n"),
        ({"header": False, "encoding": "cp1251"}, "А б.\tВ г.\t1\n"),
        ({"label_at_root": True, "literal_labels": True}, "(good (S[dcl] a))\n"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_written_files_pass_options_on_and_apply_none_twice(read, tmp_path, options, content):
    X, y = read(content.encode("cp1251"), **options)
    write_examples(tmp_path / "once", X, y)
    write_examples(tmp_path / "twice", *read_examples(tmp_path / "once"))
    ready, _ = read_examples(tmp_path / "twice")
    for remembered in (json.loads(json.dumps(ready.reading)), X.reading):
        for name in ("data", "once", "twice"):
            again, same_y = read_examples(tmp_path / name, remembered=remembered)
            assert (again, same_y.tolist()) == (X, y.tolist())
            assert [x.columns for x in again] == [x.columns for x in X]


def test_names_given_to_both_steps_apply_in_turn(read, tmp_path):
    X, y = read(TWO_LABELS, label_names={0: 1, 1: 0})
    write_examples(tmp_path / "ready", list(X), y, reading=X.reading)
    ready, named = read_examples(tmp_path / "ready", label_names=["no", "yes"])
    for name in ("data", "ready"):
        _, same = read_examples(tmp_path / name, remembered=ready.reading)
        assert same.tolist() == named.tolist() == ["yes", "no"]


def test_an_option_given_to_both_steps_is_kept_for_prepared_files(read, tmp_path):
    write_examples(tmp_path / "ready", *read(TWO_LABELS, label_names={0: 1, 1: 0}))
    ready, y = read_examples(tmp_path / "ready", label_names={0: 1, 1: 0})
    for name in ("data", "ready"):
        _, same = read_examples(tmp_path / name, remembered=ready.reading)
        assert same.tolist() == y.tolist() == [0, 1]


def test_a_regression_keeps_the_label_column_of_the_raw_file(read, tmp_path):
    write_examples(tmp_path / "ready", *read("t,h,label,sim\na,b,1,2.5\n", label_column="sim"))
    ready, _ = read_examples(tmp_path / "ready", regression=True)
    for name in ("data", "ready"):
        assert read_examples(tmp_path / name, remembered=ready.reading)[1].tolist() == [2.5]


@pytest.mark.parametrize("record", ["3", '{"header": "no"}', '{"label_names": {"a": []}}'])
def test_a_damaged_record_of_options_is_placed(read, record):
    with pytest.raises(InputError, match=r"data, line 1: (read_with|header|label_names) "):
        read(f'{{"text": "a", "hypothesis": "b", "read_with": {record}}}\n')


def test_empty_trees_of_a_prepared_file_are_read(run, english_pipeline):
    Path("dots.csv").write_text("text,hypothesis\n...,?\n")
    run("prepare dots.csv ready.jsonl --preset rules --embeddings none")
    with pytest.warns(DataWarning, match="the text or the hypothesis is empty"):
        [pair], _ = read_examples("ready.jsonl")
    assert (pair.text.brackets, pair.hypothesis.brackets, pair.columns["text"]) == ("", "", "...")
    run(f"train {V2}/sentences.csv m.h5 --preset rules --embeddings none")
    assert run("predict m.h5 ready.jsonl --scores") == run("predict m.h5 dots.csv --scores")
