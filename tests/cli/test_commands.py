import json
import subprocess
import sys
from pathlib import Path

import h5py
import pytest

from generators import as_answers
from relsvm import RelationalSVC, __version__, load, read_examples, write_examples
from relsvm.kernels import PairKernel, TreeKernel
from relsvm.text.constituency.resources import PARSER_MODEL


def test_train_predict_evaluate(run, sample, held_out):
    expected = RelationalSVC.from_preset("best").fit(*sample)
    assert json.loads(run("train train.jsonl m.h5 --json"))["support_vectors"] == len(
        expected.support_
    )
    assert run("predict m.h5 test.jsonl").split() == list(map(str, expected.predict(held_out[0])))
    figures = json.loads(run("evaluate m.h5 test.jsonl --json"))
    assert figures.keys() == {
        "examples",
        "accuracy",
        "precision",
        "recall",
        "f1",
        "auc",
        "positive",
    }
    assert figures["accuracy"] == expected.score(*held_out) > 0.7
    assert f"accuracy   {figures['accuracy']:.4f}" in run("evaluate m.h5 test.jsonl")


def test_a_gram_file_takes_the_settings_of_training(run, sample):
    run("gram train.jsonl g.h5 --kernel pair --set decay=0.2")
    with h5py.File("g.h5") as file:
        assert file["gram"][()] == pytest.approx(PairKernel(decay=0.2)(sample[0]))
    assert "changes no kernel value" in run("gram train.jsonl g.h5 --set C=5", status=1)


def test_real_rte_pairs(run, data):
    run("train", str(data / "linked/rte2_dev.jsonl"), "m.h5")
    assert load("m.h5").kernel == PairKernel()
    figures = json.loads(run("evaluate --json m.h5", str(data / "linked/rte2_test.jsonl")))
    assert figures["examples"] == 800 and figures["accuracy"] > 0.55


def test_options_reach_the_model(run):
    run(
        "train train.jsonl m.h5 --preset paper --aggregate mean --normalize none "
        "-C 2 --class-weight balanced"
    )
    model = load("m.h5")
    assert model.kernel.parts["pair"] == PairKernel("mean", normalize=None)
    assert (model.C_, model.class_weight) == (2, "balanced")


def test_labels_and_scores_come_back_as_the_user_means_them(run, sample):
    X, y = sample
    write_examples(
        "named.jsonl", X, ["entailment" if label > 0 else "not_entailment" for label in y]
    )
    write_examples("bare.jsonl", X[:20])
    run("train named.jsonl m.h5")
    lines = [line.split("\t") for line in run("predict m.h5 bare.jsonl --scores").splitlines()]
    assert {(label, float(score) > 0) for label, score in lines} == {
        ("entailment", True),
        ("not_entailment", False),
    }
    assert json.loads(run("explain m.h5 bare.jsonl --index 3 --json"))["score"] == pytest.approx(
        float(lines[3][1])
    )
    assert run("evaluate m.h5 train.jsonl") == run("evaluate m.h5 named.jsonl")


def test_groups_bring_ranking_and_balanced_weights(run, sample):
    write_examples("qa.jsonl", as_answers(sample[0]), sample[1])
    run("train qa.jsonl m.h5")
    assert load("m.h5").class_weight == "balanced"
    assert json.loads(run("evaluate m.h5 qa.jsonl --json"))["map"] > 0.8
    assert len(json.loads(run("cross-validate qa.jsonl --folds 3 --json"))["folds"]) == 3
    assert "MRR" in run("cross-validate qa.jsonl")


def test_regression(run, sample):
    write_examples("scores.jsonl", sample[0], [pair.features["lexical"] * 5 for pair in sample[0]])
    assert "--regression" in run("train scores.jsonl m.h5", status=1)
    run("train scores.jsonl m.h5 --regression --epsilon 0.01")
    assert json.loads(run("evaluate m.h5 scores.jsonl --json"))["pearson"] > 0.95


def test_single_trees(run, tmp_path):
    (tmp_path / "trees.dat").write_text("1 |BT| (S (A a)) |ET|\n-1 |BT| (S (B b)) |ET|\n")
    run("train trees.dat m.h5 --kind ptk")
    run("learn -t 5 trees.dat m.txt")
    assert load("m.h5").kernel == TreeKernel("ptk")
    assert (
        run("predict m.h5 --text", "(S (B b))")
        == run("predict m.txt --text", "(S (B b))")
        == "-1\n"
    )
    assert "(B b)" in run("explain m.txt --text", "(S (B b))")


def test_preparing_first_gives_the_same_model(run, sample):
    write_examples(
        "bare.jsonl", [[t.without_placeholders() for t in p.trees] for p in sample[0]], sample[1]
    )
    run("prepare bare.jsonl linked.jsonl --linker stem")
    assert any(pair.placeholders for pair in read_examples("linked.jsonl")[0])
    run("train bare.jsonl direct.h5 --linker stem")
    run("train linked.jsonl staged.h5")
    assert run("predict direct.h5 bare.jsonl --scores") == run(
        "predict staged.h5 linked.jsonl --scores"
    )


def test_the_store_commands(run, tmp_path):
    run("store fill kept train.jsonl")
    assert json.loads(run("train train.jsonl m.h5 --store kept --json"))["delta_iterations"] == 0
    assert json.loads(run("store info kept --json"))["blocks"] == 3
    assert "sound" in run("store verify kept")
    next(tmp_path.glob("kept/*/*.h5")).write_bytes(b"")
    assert "damaged" in run("store verify kept", status=1)
    assert run("store clean kept") == "removed 3 files\n"


def test_the_study_commands(run, tmp_path):
    run("study run train.jsonl out --test test.jsonl --studies testing --steps 2 --repeats 1")
    (tmp_path / "out/testing.png").unlink()
    run("study report out")
    assert (tmp_path / "out/testing.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train missing.jsonl new.h5", "missing.jsonl"),
        ("train train.jsonl no/such/folder.h5", "cannot write no/such/folder.h5"),
        ("train train.jsonl train.jsonl", "also an input"),
        ("train train.jsonl .", "folder"),
        ("train train.jsonl m.h5 -C 0", "C must"),
        ("train train.jsonl m.h5 --decay 7", "decay must"),
        ("train train.jsonl m.h5 --kernel rules --decay 0.2", "--decay does not apply"),
        ("train train.jsonl m.h5 --epsilon 1", "only to --regression"),
        ("train train.jsonl m.h5 --preset nice", "no preset"),
        ("train train.jsonl m.h5 --preset none --aggregate sum --solver qp", "indefinite"),
        ("train m.h5 train.jsonl", "train.jsonl exists and is not a model"),
        ("predict test.jsonl m.h5", "not a relsvm model"),
        ("predict m.h5", "either DATA"),
        ("predict m.h5 --text words", "--hypothesis"),
        ("explain m.h5 test.jsonl", "--id or --index"),
        ("explain m.h5 test.jsonl --id nobody", "0 examples with the id"),
        ("cross-validate train.jsonl --folds 1", "cannot make 1 folds"),
        ("store info nowhere", "no store"),
        ("study report nowhere", "cannot read"),
    ],
)
def test_a_mistake_is_one_line_and_harms_no_file(run, tmp_path, line, message):
    run("train train.jsonl m.h5")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    (printed,) = run(line, status=1).splitlines()
    assert printed.startswith("relsvm: error: ") and message in printed
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_version_and_usage(run):
    assert run("--version") == f"relsvm {__version__}\n"
    assert "unrecognized arguments: --nonsense" in run("train a b --nonsense", status=2)


@pytest.mark.parametrize(
    ("absent", "command", "extra"),
    [
        ("distributed", "gram train.jsonl g.h5 --scheduler 127.0.0.1:1", "relsvm[dask]"),
        ("bllipparser", "train sentences.csv m.h5 --linker stem --resources .", "relsvm[text]"),
    ],
)
def test_a_missing_extra_is_named(run, absent, command, extra):
    Path(PARSER_MODEL, "parser").mkdir(parents=True)
    Path(PARSER_MODEL, "parser/pSgT.txt").write_text("so that only the library is missing")
    script = f"import sys, relsvm.cli; sys.modules[{absent!r}] = None; sys.exit(relsvm.cli.main())"
    done = subprocess.run(
        [sys.executable, "-c", script, *command.split()], capture_output=True, text=True
    )
    assert done.returncode == 1 and extra in done.stderr and "Traceback" not in done.stderr
