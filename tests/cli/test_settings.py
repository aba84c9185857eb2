import json
from pathlib import Path

import pytest

from relsvm import Example, load, write_examples
from relsvm.cli import main
from relsvm.svm import prepare


def test_set_reaches_any_parameter(run):
    run(
        "train train.jsonl m.h5 --set interactions__gamma=0.5 --set pair.weight=2 --set decay=0.2 "
        "--set kernel__pair__normalize=none --set C=3 --set class-weight=balanced",
        '--set=features__names=["lexical"]',
    )
    model = load("m.h5")
    changed = {"interactions__gamma": 0.5, "pair__weight": 2, "pair__decay": 0.2}
    changed |= {"pair__normalize": None, "features__names": ["lexical"], "features__gamma": 1}
    assert changed.items() <= model.kernel_.get_params().items()
    assert (model.C_, model.class_weight) == (3, "balanced")


def test_a_path_wins_over_a_bare_name(run):
    run("train train.jsonl m.h5 --set interactions__gamma=0.2 --set gamma=3")
    assert [load("m.h5").kernel_.parts[n].gamma for n in ("interactions", "features")] == [0.2, 3]


def test_set_equals_the_old_flags(run):
    line = "cross-validate train.jsonl --folds 2 --json --kernel pair"
    assert (
        run(line, "--set=pair__decay=0.2", "--set=C=2.5")
        == run(line, "--decay=0.2", "-C2.5")
        != run(line)
    )


@pytest.mark.parametrize(
    ("by_flags", "by_set"),
    [
        ("--kernel tree --kind sptk --embeddings v.txt", "--set kind=sptk --embeddings v.txt"),
        ("--kernel tree --kind sptk --embeddings v.txt", "--kind sptk --set embeddings=v.txt"),
        ("--kernel pair --kind ptk --mu 0.7", "--set pair__kind=ptk --mu 0.7"),
    ],
)
def test_set_works_together_with_the_old_flags(run, by_flags, by_set):
    Path("v.txt").write_text("is 1 0.1\nwas 1 0.2\n")
    run(f"train train.jsonl flags.h5 {by_flags}")
    run(f"train train.jsonl set.h5 --kernel {by_flags.split()[1]} {by_set}")
    ours, theirs = load("set.h5"), load("flags.h5")
    assert ours.kernel_.to_dict() == theirs.kernel_.to_dict()
    assert ours.linker_.to_dict() == theirs.linker_.to_dict()


@pytest.mark.filterwarnings("default")
def test_set_warns_of_a_smoothed_kernel_without_vectors(run, capsys):
    assert main(["train", "train.jsonl", "m.h5", "--kernel=tree", "--set=kind=sptk"]) == 0
    assert "has no word vectors" in capsys.readouterr().err


def test_tune_leaves_alone_what_is_set(run):
    found = run("tune train.jsonl m.h5 --folds 2 --json --set pair__decay=0.3 --set pair__weight=2")
    assert list(json.loads(found)["best"]) == ["C"]
    assert load("m.h5").kernel_.parts["pair"].decay == 0.3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "train train.jsonl m.h5 --set gama=1",
            "no setting 'gama' to change; there are C, class_w",
        ),
        ("train train.jsonl m.h5 --set decay", "needs a value"),
        ("train train.jsonl m.h5 --set decay=2", "decay must be"),
        ("train train.jsonl m.h5 --set C=0", "C must be"),
        ("train train.jsonl m.h5 --set epsilon=1", "no setting 'epsilon'"),
        ("train train.jsonl m.h5 --set C=1 --set C=2", "names C twice"),
        ("train train.jsonl m.h5 --set C=1 -C 2", "given twice"),
        ("train train.jsonl m.h5 --set names=[a", "a list is JSON"),
        (
            "tune train.jsonl m.h5 --set pair__decay=0.3 --grid decay",
            "would undo --set pair__decay",
        ),
        ("tune train.jsonl m.h5 --set pair__decay=0.3 --grid decay=0.1,0.2", "would undo"),
        ("tune train.jsonl m.h5 --set C=3 --grid C=1,2", "would undo --set C"),
    ],
)
def test_a_bad_setting_is_named(run, line, message):
    assert message in run(line, status=1)


@pytest.mark.parametrize(
    ("line", "idle"),
    [
        ("train --set features__gamma=2", "--set features__gamma"),
        ("tune --folds 2 --grid mu=0.2,0.4", "mu"),
        ("tune --folds 2 --kernel tree --grid mu=0.2,0.4 --grid kind=sst,ptk", None),
        ("train --beam-width 9 --method beam", None),
        ("train --beam-width 9 --set method=beam", None),
        ("train --set gamma=2", None),
    ],
)
@pytest.mark.filterwarnings("default")
def test_a_setting_that_does_nothing_is_warned_of(run, capsys, line, idle):
    assert main([*line.split(), "train.jsonl", "m.h5", "-q"]) == 0
    said = capsys.readouterr().err
    assert said.startswith(f"relsvm: warning: {idle} does nothing in ") if idle else not said


@pytest.mark.parametrize(
    "line", ["train m.h5", "tune m.h5 --folds=2 --grid=C=1,2 --grid=decay=.1,.2"]
)
def test_the_data_is_prepared_once(run, monkeypatch, line):
    made, plan = [], prepare.TrainingPlan
    monkeypatch.setattr(prepare, "TrainingPlan", lambda *a, **k: made.append(1) or plan(*a, **k))
    run(line.replace(" ", " train.jsonl ", 1))
    assert len(made) == 1


def test_help_leads_with_a_dozen_flags(run, capsys):
    with pytest.raises(SystemExit):
        main(["train", "--help"])
    leading = capsys.readouterr().out.split("what most runs need:")[1].split("\n\n")[0]
    flags = [line.split()[0] for line in leading.splitlines() if line.startswith("  -")]
    assert len(flags) == 12
    assert {"--preset", "--set"} < set(flags)


def test_a_flag_may_stand_before_the_data(run):
    run("train train.jsonl m.h5")
    assert run("predict m.h5 --scores test.jsonl") == run("predict m.h5 test.jsonl --scores")
    assert run("explain m.h5 --index 3 test.jsonl") == run("explain m.h5 test.jsonl --index 3")
    assert "unrecognized arguments: more" in run("predict m.h5 --scores test.jsonl more", status=2)


@pytest.mark.parametrize("order", [1, -1])
def test_predictions_do_not_depend_on_where_a_batch_ends(run, sample, monkeypatch, order):
    linked = sample[0][:20]
    bare = [p.replace(trees=tuple(t.without_placeholders() for t in p.trees)) for p in linked]
    full, short = ([Example("(A a)", [[n, 1]] * slots) for n in range(20)] for slots in (2, 1))
    for usual, odd, message in [
        (linked, bare, "none of these 20 has"),
        (full, short, "has 1 vectors"),
    ]:
        write_examples("usual.jsonl", usual, [0, 1] * 10)
        write_examples("mixed.jsonl", (usual + odd)[::order])
        write_examples("odd.jsonl", odd)
        run("train usual.jsonl m.h5 --preset none")
        whole = run("predict m.h5 mixed.jsonl --scores")
        with monkeypatch.context() as patch:
            patch.setattr("relsvm.cli.predicting._BATCH", 10)
            assert run("predict m.h5 mixed.jsonl --scores") == whole
            assert message in run("predict m.h5 odd.jsonl", status=1)


@pytest.mark.parametrize(
    "flags", ["--kernel tree --mu 0.9", "--beam-width 9", "--aggregate mean --on-limit best"]
)
def test_a_flag_that_would_do_nothing_is_refused(run, flags):
    assert f"{flags.split()[-2]} does not apply" in run(f"train train.jsonl m.h5 {flags}", status=1)
