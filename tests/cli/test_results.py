"""evaluate, compare, cross-validate and tune."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score

from relsvm import Example, Pair, RelationalSVC, load, read_examples, write_examples
from relsvm.cli import main
from relsvm.cli.arguments.reading import _renamings
from relsvm.data.spans import RELATION_TREES
from relsvm.formats import to_record
from relsvm.kernels import LexicalKernel, PairKernel
from relsvm.metrics import make_folds, ranking_metrics


def three_way(y):
    return [
        "entailment" if label > 0 else ("neutral", "contradiction")[at % 2]
        for at, label in enumerate(y)
    ]


def grouped(X):
    return [Pair(*p.trees, features=p.features, group=n // 3) for n, p in enumerate(X)]


@pytest.fixture
def nli(run, sample, held_out):
    write_examples("nli.jsonl", sample[0], three_way(sample[1]))
    write_examples("nli_test.jsonl", held_out[0], three_way(held_out[1]))
    run("train nli.jsonl nli.h5")
    return load("nli.h5").predict(held_out[0])


def test_each_class_and_the_confusion_matrix(run, nli, held_out):
    found, gold = json.loads(run("evaluate nli.h5 nli_test.jsonl --json")), three_way(held_out[1])
    names = [row["class"] for row in found["classes"]]
    expected = [[int(np.sum((np.array(gold) == g) & (nli == p))) for p in names] for g in names]
    assert found["confusion"] == expected and len(names) == 3
    assert found["f1"] == pytest.approx(np.mean([row["f1"] for row in found["classes"]]))
    last = run("evaluate nli.h5 nli_test.jsonl").splitlines()[-1]
    assert last.split() == ["neutral", *map(str, expected[2])]
    assert len(run("evaluate nli.h5 nli_test.jsonl --no-by-class").splitlines()) == 5
    assert run("evaluate nli.h5 nli_test.jsonl --table latex").count(r"\toprule") == 3
    rows = csv.DictReader(run("evaluate nli.h5 nli_test.jsonl --table csv --by-class").splitlines())
    assert [[int(row[f"predicted {name}"]) for name in names] for row in rows] == expected


def test_a_three_way_model_on_two_way_labels(run, nli, held_out):
    X, y = held_out
    write_examples("two.jsonl", X, np.where(y > 0, "entailment", "not_entailment"))
    found = json.loads(run("evaluate nli.h5 two.jsonl --json"))
    assert found["accuracy"] == pytest.approx(np.mean((nli == "entailment") == (y > 0)))
    assert found["note"] == "contradiction and neutral count as not_entailment"
    assert found["note"] in run("evaluate nli.h5 two.jsonl")


@pytest.mark.parametrize("labels", [None, [-1] * 50])
def test_a_file_without_labels_gets_no_figures(run, nli, held_out, labels):
    write_examples("none.jsonl", held_out[0], labels)
    assert "no labels" in run("evaluate nli.h5 none.jsonl", status=1)
    assert "no labels" in run("compare nli.h5 nli.h5 none.jsonl", status=1)


def test_labels_stay_text(run, sample):
    write_examples("odd.jsonl", sample[0], np.where(sample[1] > 0, "=a_b", "\x1b[1m"))
    run("train odd.jsonl m.h5")
    for style, written in {"text": "=a_b", "csv": "'=a_b", "latex": r"=a\_b"}.items():
        printed = run(f"evaluate m.h5 odd.jsonl --by-class --table {style}")
        assert written in printed and "\x1b" not in printed


def test_a_model_remembers_its_label_column(run, sample, tmp_path):
    rows = [to_record(pair) | {"label": 1, "mine": int(y)} for pair, y in zip(*sample, strict=True)]
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run("train own.jsonl m.h5 --label-column mine -C 10")
    run("train train.jsonl other.h5")
    assert json.loads(run("evaluate m.h5 own.jsonl --json"))["accuracy"] > 0.9
    for models in ("m.h5 other.h5", "other.h5 m.h5"):
        assert "do not read the labels alike" in run(f"compare {models} own.jsonl", status=1)


def test_compare_gives_mcnemars_test(run, held_out):
    run("train train.jsonl a.h5")
    run("train train.jsonl b.h5 --preset paper")
    a, b = (load(path).predict(held_out[0]) == held_out[1] for path in ("a.h5", "b.h5"))
    found = json.loads(run("compare a.h5 b.h5 test.jsonl --json"))["accuracy"]
    assert (found["first"], found["second"]) == pytest.approx((a.mean(), b.mean()))
    expected = stats.binomtest(int(np.sum(a & ~b)), int(np.sum(a != b))).pvalue
    assert found["p_value"] == pytest.approx(expected)
    assert found["low"] < found["difference"] < found["high"]
    assert f"{found['difference']:+.4f}" in run("compare a.h5 b.h5 test.jsonl")


def test_compare_meets_models_of_other_spellings_and_classes(run, nli, sample):
    write_examples("named.jsonl", sample[0], np.where(sample[1] > 0, "TRUE", "false"))
    run("train train.jsonl numbers.h5")
    run("train named.jsonl names.h5")
    same = json.loads(run("compare numbers.h5 names.h5 named.jsonl --json"))
    assert same["accuracy"]["difference"] == same["f1"]["difference"] == 0
    two_way = json.loads(run("evaluate nli.h5 named.jsonl --json"))
    for data in ("named.jsonl", "nli.jsonl"):
        found = json.loads(run(f"compare nli.h5 names.h5 {data} --json"))
        assert [found[name]["first"] for name in ("accuracy", "f1")] == pytest.approx(
            [two_way["accuracy"], two_way["f1"]]
        )


def test_a_ranker_is_evaluated_and_compared_with_a_classifier(run, sample, held_out):
    X, y = grouped(held_out[0]), held_out[1]
    write_examples("qa.jsonl", grouped(sample[0]), sample[1])
    write_examples("qa_test.jsonl", X, y)
    run("train qa.jsonl ranker.h5 --rank")
    run("train qa.jsonl classifier.h5")
    scores, groups = load("ranker.h5").predict(X), [pair.group for pair in X]
    for ranked in ("mixed", "answered", "all"):
        expected = ranking_metrics(y > 0, scores, groups, ranked=ranked)
        found = json.loads(run(f"evaluate ranker.h5 qa_test.jsonl --json --ranked {ranked}"))
        assert found == pytest.approx({"examples": 50, **expected})
    both = json.loads(run("compare ranker.h5 classifier.h5 qa_test.jsonl --json --ranked all"))
    assert (both["map"]["first"], both["map"]["units"]) == (found["map"], 17)
    assert "accuracy" not in both
    assert "--group-column" in run("evaluate ranker.h5 test.jsonl", status=1)
    assert "MRR" in run("cross-validate qa.jsonl --rank")


def test_regressors_are_compared_with_each_other(run, sample):
    write_examples("scores.jsonl", sample[0], [pair.features["lexical"] for pair in sample[0]])
    run("train scores.jsonl a.h5 --regression --epsilon 0.01")
    run("train scores.jsonl b.h5 --regression --epsilon 0.3")
    found = json.loads(run("compare a.h5 b.h5 scores.jsonl --json"))
    assert found["mse"]["high"] < 0 < found["pearson"]["low"]
    run("train train.jsonl c.h5")
    assert "another regressor" in run("compare a.h5 c.h5 test.jsonl", status=1)


def test_ablation_is_cross_validation_without_each_term(run, sample):
    options = "train.jsonl --preset paper --aggregate mean -C 1 --tol 1e-8 --json"
    rows = json.loads(run(f"cross-validate {options} --ablate"))
    kernels = {
        "all terms": LexicalKernel() + PairKernel("mean"),
        "without lexical": PairKernel("mean"),
        "without pair": LexicalKernel(),
    }
    expected = {
        name: cross_val_score(RelationalSVC(k, C=1, tol=1e-8), *sample, cv=make_folds(*sample))
        for name, k in kernels.items()
    }
    assert {row["kernel"]: row["accuracy"] for row in rows} == pytest.approx(
        {name: scores.mean() for name, scores in expected.items()}
    )
    assert rows[2]["accuracy_change"] == pytest.approx(rows[2]["accuracy"] - rows[0]["accuracy"])
    assert rows[0]["p_value"] is None and 0 < rows[2]["p_value"] <= 1
    folds = json.loads(run(f"cross-validate {options}"))["folds"]
    assert [fold["accuracy"] for fold in folds] == pytest.approx(expected["all terms"])


@pytest.mark.parametrize("others", ["ab", "a"])
def test_cross_validation_survives_a_class_of_one_member(run, sample, others):
    write_examples("rare.jsonl", sample[0][:31], ["rare", *(others * 30)[:30]])
    found = json.loads(run("cross-validate rare.jsonl --json"))
    assert sum(fold["examples"] for fold in found["folds"]) == 31 and found["accuracy"] < 1


def test_tune_saves_the_best_model_and_all_trials(run, tmp_path):
    grid = "--grid C=0.01,1 --grid pair.weight=0.5,2 --grid class-weight=none,balanced"
    found = json.loads(run(f"tune train.jsonl m.h5 {grid} --json"))
    rows = list(csv.DictReader((tmp_path / "m.trials.csv").read_text().splitlines()))
    assert [float(row["accuracy"]) for row in rows] == [t["accuracy"] for t in found["trials"]]
    assert len(rows) == 8 and found["trials"][0]["accuracy"] > found["trials"][-1]["accuracy"]
    model, best = load("m.h5"), found["best"]
    assert (model.C_, model.kernel.parts["pair"].weight) == (best["C"], best["pair__weight"])
    assert json.loads(run("evaluate m.h5 test.jsonl --json"))["accuracy"] > 0.7


def test_an_option_takes_its_setting_out_of_the_default_grid(run, tmp_path):
    printed = run("tune train.jsonl m.h5 -C 2 --decay 0.3 --trials t.tex")
    assert printed.split()[:3] == ["pair__weight", "examples", "accuracy"]
    assert (load("m.h5").C_, load("m.h5").kernel.parts["pair"].decay) == (2, 0.3)
    assert r"pair\_\_weight" in (tmp_path / "t.tex").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tune train.jsonl train.jsonl", "also an input"),
        ("tune train.jsonl m.csv --trials m.csv", "both the model and the trials"),
        ("tune train.jsonl m.h5 --trials t.xls", "must end in"),
        ("tune train.jsonl m.h5 --trials nowhere/t.csv", "cannot write"),
        ("tune train.jsonl m.h5 --grid C=1 --grid C=2", "twice"),
        ("tune train.jsonl m.h5 --grid C=1;2", "C must be"),
        ("cross-validate train.jsonl --metric f1", "--ablate"),
        ("compare a.h5 b.h5 test.jsonl --confidence 95", "below 1"),
    ],
)
def test_a_mistake_writes_nothing(run, tmp_path, line, message):
    before = set(tmp_path.iterdir())
    assert message in run(line, status=1)
    assert set(tmp_path.iterdir()) == before


def test_scoring_does_without_scikit_learn_and_scipys_statistics(run):
    run("train train.jsonl m.h5 --preset none")
    script = (
        "import sys; from relsvm.cli import main\n"
        "assert main('evaluate m.h5 test.jsonl --by-class'.split()) == 0\n"
        "assert main('compare m.h5 m.h5 test.jsonl'.split()) == 0\n"
        "assert not {'sklearn', 'scipy.stats'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_tune_says_when_its_grid_or_its_cache_is_too_small(run, capsys):
    line = "tune train.jsonl m.h5 --preset none --folds 2 --grid C=0.001,0.01,1 --cache-mb 0.05"
    assert main(line.split()) == 0
    said = capsys.readouterr().err
    assert "the best C is the largest" in said and "--cache-mb 1 would hold them all" in said


def write_candidates(classes):
    trees = [dict.fromkeys(RELATION_TREES, f"(S (V w{at % 7}) (N n{at % 5}))") for at in range(60)]
    X = [Example(own, group=at // 4) for at, own in enumerate(trees)]
    write_examples("c.jsonl", X, [classes[(at % 7 + (at > 50)) % len(classes)] for at in range(60)])


@pytest.mark.parametrize(
    ("classes", "flags", "metric"),
    [
        (["binds", "none"], "", "f1"),
        (["binds", "zilch"], "--none-label zilch", "f1"),
        (["a", "b", "false"], "", "micro_f1"),
        (["a(e1,e2)", "a(e2,e1)", "NA"], "", "official_f1"),
    ],
)
def test_candidates_get_the_fields_figures_and_no_ranking(run, classes, flags, metric):
    write_candidates(classes)
    folds = f"--preset none --kernel tree --folds 2 --json {flags}"
    assert json.loads(run(f"tune c.jsonl m.h5 --grid C=1,10 {folds}"))["metric"] == metric
    found = json.loads(run(f"evaluate m.h5 c.jsonl --json {flags}"))
    compared = json.loads(run(f"compare m.h5 m.h5 c.jsonl --json --resamples 20 {flags}"))
    validated = json.loads(run(f"cross-validate c.jsonl {folds}"))
    assert found["none_label"] == validated["none_label"] == classes[-1]
    for figures in (found, compared, validated):
        assert {metric, "micro_f1", "macro_f1"} <= figures.keys() and "map" not in figures
        assert ("auc" in figures) == (len(classes) == 2)
    assert compared[metric]["first"] == pytest.approx(found[metric])
    assert compared[metric]["units"] == 15
    if len(classes) == 2:
        assert found["positive"] == "binds" and found["f1"] == found["micro_f1"]
        X, y = read_examples("c.jsonl")
        expected = roc_auc_score(y == classes[1], load("m.h5").decision_function(X))
        assert found["auc"] == pytest.approx(expected)


def test_a_ranker_of_candidates_ranks(run):
    write_candidates([1, 0])
    run("train c.jsonl r.h5 --preset none --kernel tree --rank")
    assert "MAP" in run("evaluate r.h5 c.jsonl")
    assert "only to a classifier" in run("evaluate r.h5 c.jsonl --none-label 0", status=1)


@pytest.mark.parametrize(
    ("train", "test", "name", "value"),
    [
        ("one_relation_train", "one_relation_test", "f1", 0.4),
        ("relations_train", "relations_mostly_none", "micro_f1", 0.6),
    ],
)
def test_trees_with_a_class_of_no_relation(run, data, train, test, name, value):
    run("train", str(data / f"inputs/{train}.jsonl"), "m.h5")
    found = json.loads(run("evaluate m.h5 --json", str(data / f"inputs/{test}.jsonl")))
    assert found[name] == pytest.approx(value)


def test_only_a_comma_among_words_in_brackets_is_part_of_a_label():
    renamings = [("Cause(e1,e2)", "Other"), (":(", "sad"), (":)", "glad")]
    assert _renamings(",".join(map("=".join, renamings))) == renamings
