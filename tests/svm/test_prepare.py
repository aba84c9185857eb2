import pytest
from numpy.testing import assert_allclose, assert_array_equal

from relsvm import (
    DependencyLinker,
    InputError,
    Linker,
    Pair,
    RelationalRanker,
    RelationalSVC,
    RelationalSVR,
    Tree,
    load,
    tune,
    write_examples,
)
from relsvm.cli import main
from relsvm.kernels import FeatureKernel, LexicalKernel, PairKernel, TreeKernel
from relsvm.sample import sample_path


def bare(pairs, **more):
    return [Pair(*(tree.without_placeholders() for tree in p.trees), **more) for p in pairs]


@pytest.mark.parametrize(
    ("other", "name"),
    [
        (RelationalSVC(C=7), "C"),
        (RelationalSVC(class_weight="none"), "class_weight"),
        (RelationalSVC(TreeKernel()), "kernel"),
        (RelationalSVC(preset="paper"), "preset"),
        (RelationalSVR(), "task"),
    ],
)
def test_a_plan_does_not_override_a_parameter(sample, other, name):
    X, y = sample[0][:20], sample[1][:20]
    plan = RelationalSVC(preset="qa").plan(X)
    assert RelationalSVC(tol=0.01).fit(plan, y).C_ == 0.5
    for train in (other.fit, lambda *data: tune(other, *data)):
        with pytest.raises(InputError, match=f"the model's {name} is"):
            train(plan, y)


@pytest.mark.parametrize(
    "model",
    [
        RelationalSVC(preset="auto", solver="auto", landmarks=5, class_weight="none"),
        RelationalSVC(PairKernel(), class_weight={1: 2, -1: 1}, preset="none"),
        RelationalSVR.from_preset("best"),
    ],
)
def test_a_model_takes_its_own_plan(sample, model):
    X, y = sample[0][:20], sample[1][:20]
    assert_array_equal(model.fit(model.plan(X), y).decide(X)[0], model.fit(X, y).decide(X)[0])


def test_python_and_the_command_line_keep_their_defaults(sample, held_out, tmp_path):
    assert main(["train", str(sample_path("train.jsonl")), str(tmp_path / "m.h5")]) == 0
    automatic = RelationalSVC(preset="auto").fit(*sample)
    assert automatic.kernel_ == RelationalSVC.from_preset("best").kernel
    assert_array_equal(
        automatic.decision_function(held_out[0]),
        load(tmp_path / "m.h5").decision_function(held_out[0]),
    )
    assert RelationalSVC().plan(sample[0]).kernel == LexicalKernel() + PairKernel()


def test_the_table_of_defaults(sample):
    own = [Pair(*pair.trees) for pair in sample[0]]
    grouped = [pair.replace(group="q") for pair in sample[0]]
    for X, preset in [(sample[0], "best"), (grouped, "qa"), (own, "none"), (["(A a)"], "none")]:
        assert RelationalSVC(preset="auto").plan(X).preset == preset
        assert RelationalSVC().plan(X).preset == "none"
    assert RelationalSVC().plan(own).kernel == PairKernel()
    assert RelationalSVC().plan(["(A a)"]).kernel == TreeKernel()


def test_regression_on_pairs_takes_the_mean(sample):
    assert RelationalSVR().plan(sample[0]).kernel == LexicalKernel() + PairKernel("mean")
    assert RelationalSVR(preset="auto").plan(sample[0]).kernel.parts["pair"].aggregate == "mean"
    assert RelationalSVR(PairKernel()).plan(sample[0]).kernel.aggregate == "max"


@pytest.mark.usefixtures("wordnet_files")
@pytest.mark.parametrize("scores", [LexicalKernel(), FeatureKernel(names=["lexical", "mine"])])
def test_an_unrelated_feature_leaves_linking_on(sample, scores):
    plan = RelationalSVC(scores + PairKernel()).plan(bare(sample[0][:4], features={"mine": 1}))
    assert isinstance(plan.linker, Linker)
    assert any(pair.placeholders for pair in plan.examples)
    assert all(pair.features["mine"] == 1 for pair in plan.examples)


@pytest.mark.parametrize("tree", ["(S (NP (NN dogs)) (VP (VB bark)))", Tree("(NN dogs)")])
def test_a_tree_with_a_sentence_is_refused(tree):
    with pytest.raises(InputError, match="the text is a tree and the hypothesis is a sentence"):
        RelationalSVC().fit([(tree, "Dogs bark.")] * 2, [0, 1])


def as_if_linked(pairs, **more):
    made = {
        "type": "dependency",
        "version": 1,
        "language": "en",
        "model": None,
        "embeddings": None,
        **dict.fromkeys(["pipeline", "pipeline_version", "encoder_version"]),
    }
    return [pair.replace(columns={"linker": made}, **more) for pair in pairs]


@pytest.mark.parametrize(("limit", "solver"), [(150, "smo"), (149, "linear")])
@pytest.mark.parametrize(
    ("estimator", "flags"),
    [(RelationalSVC, []), (RelationalSVR, ["--regression"]), (RelationalRanker, ["--rank"])],
)
def test_every_way_to_a_preset_gives_one_model(
    sample, tmp_path, monkeypatch, limit, solver, estimator, flags
):
    monkeypatch.setattr("relsvm.svm.prepare._MOST_FOR_SMO", limit)
    X, y = as_if_linked(sample[0]), sample[1]
    more = {"groups": [str(at // 5) for at in range(150)]} if "--rank" in flags else {}
    grouped = [
        pair.replace(group=group) for pair, group in zip(X, more.get("groups", ()), strict=False)
    ]
    write_examples(tmp_path / "data.jsonl", grouped or X, y)
    assert main(["train", str(tmp_path / "data.jsonl"), str(tmp_path / "m.h5"), *flags]) == 0
    expected = load(tmp_path / "m.h5")
    assert expected.solver == solver
    for model in (
        estimator(),
        estimator(preset="auto"),
        estimator(preset="rules"),
        estimator.from_preset("rules"),
    ):
        assert_allclose(model.fit(X, y, **more).decide(X)[0], expected.decide(X)[0], atol=1e-9)
    assert (
        tune(estimator(preset="rules"), grouped or X, y, {"C": [1]}, folds=2).model.solver == solver
    )


def test_the_solver_changes_past_20000_examples(sample):
    X = as_if_linked(sample[0][:1]) * 20_001
    assert RelationalSVC(preset="rules").plan(X).solver == "linear"
    assert RelationalSVC(preset="rules").plan(X[1:]).solver == "smo"
    assert RelationalSVC(preset="rules", solver="smo").plan(X).landmarks is None


def test_a_preset_that_is_not_named_lends_only_its_linker(sample):
    plans = (RelationalSVC(PairKernel(), preset=name).plan(sample[0]) for name in ("auto", "best"))
    assert [(plan.preset, plan.C, type(plan.linker)) for plan in plans] == [
        ("none", None, Linker),
        ("best", 1, Linker),
    ]


def test_from_preset_links_new_text_as_the_data_was_linked(sample):
    made = Linker("stem", prune=False).to_dict()
    X = [pair.replace(columns={"linker": made}) for pair in sample[0]]
    linker = RelationalSVC.from_preset("best", linker__n_jobs=1).plan(X).linker
    assert (linker.to_dict(), linker.n_jobs) == (made, 1)


def test_a_subclass_of_a_linker_takes_its_parents_preset(sample):
    class Mine(DependencyLinker):
        pass

    plan = RelationalSVC(linker=Mine(embeddings=None)).plan(as_if_linked(sample[0]))
    assert (plan.preset, type(plan.linker)) == ("rules", Mine)


def test_the_summary_says_what_groups_have_changed(sample, tmp_path, capsys):
    X = as_if_linked(sample[0][:75], group="a") + as_if_linked(sample[0][75:], group="b")
    write_examples(tmp_path / "data.jsonl", X, sample[1])
    for command in (["train", str(tmp_path / "m.h5")], ["cross-validate", "--folds=2"]):
        assert main([command[0], str(tmp_path / "data.jsonl"), command[1]]) == 0
        assert capsys.readouterr().err.splitlines()[:5] == [
            "preset rules: the default for linked dependency trees",
            "solver smo: for up to 20,000 examples",
            "C 0.1: the preset's, for groups of candidates",
            "class weight balanced: the preset's, for groups of candidates",
            "derived pairs 0: they need pairs from version 2 of DependencyLinker, or a later one",
        ]
    plain = RelationalSVC(C=1, class_weight="none").fit(X, sample[1])
    ungrouped = RelationalSVC().fit(as_if_linked(sample[0]), sample[1])
    assert_array_equal(plain.dual_coef_, ungrouped.dual_coef_)
