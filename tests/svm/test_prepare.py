import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from generators import as_answers
from relsvm import (
    DataWarning,
    DependencyLinker,
    InputError,
    Linker,
    Pair,
    RelationalRanker,
    RelationalSVC,
    RelationalSVR,
    SentencePair,
    Tree,
    load,
    read_examples,
    tune,
    write_examples,
)
from relsvm.cli import main
from relsvm.kernels import FeatureKernel, LexicalKernel, PairKernel, RuleKernel, TreeKernel
from relsvm.sample import sample_path
from relsvm.svm.prepare import choose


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
    grouped = as_answers(sample[0])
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


@pytest.mark.parametrize(("limit", "solver"), [(150, "smo"), (149, "averaged")])
@pytest.mark.parametrize(
    ("estimator", "flags"),
    [(RelationalSVC, []), (RelationalSVR, ["--regression"]), (RelationalRanker, ["--rank"])],
)
def test_every_way_to_a_preset_gives_one_model(
    sample, tmp_path, monkeypatch, limit, solver, estimator, flags
):
    monkeypatch.setattr("relsvm.svm.prepare.PART_SIZE", limit)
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


def test_the_solver_changes_past_32000_examples(sample):
    X = as_if_linked(sample[0][:1]) * 32_001
    plan = RelationalSVC(preset="rules").plan(X)
    assert (plan.solver, plan.part_size, plan.landmarks) == ("averaged", 32_000, None)
    assert "2 parts" in plan.summary()
    assert RelationalSVC(preset="rules").plan(X[1:]).solver == "smo"
    assert RelationalSVC(preset="rules", landmarks=100).plan(X).solver == "linear"
    assert RelationalSVC(RuleKernel(), solver="auto").plan(X).solver == "linear"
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
    X = as_answers(as_if_linked(sample[0]))
    write_examples(tmp_path / "data.jsonl", X, sample[1])
    for command in (["train", str(tmp_path / "m.h5")], ["cross-validate", "--folds=2"]):
        assert main([command[0], str(tmp_path / "data.jsonl"), command[1]]) == 0
        assert capsys.readouterr().err.splitlines()[:5] == [
            "preset rules: the default for linked dependency trees",
            "solver smo: for up to 32,000 examples",
            "C 0.1: the preset's, for groups of candidates",
            "class weight balanced: the preset's, for groups of candidates",
            "derived pairs 0: they need pairs from version 2 of DependencyLinker, or a later one",
        ]
    plain = RelationalSVC(C=1, class_weight="none").fit(X, sample[1])
    ungrouped = RelationalSVC().fit(as_if_linked(sample[0]), sample[1])
    assert_array_equal(plain.dual_coef_, ungrouped.dual_coef_)


@pytest.mark.parametrize("size", [1, 5, 75])
@pytest.mark.parametrize("linked", [as_if_linked, list])
def test_groups_that_are_no_questions_change_no_setting(sample, size, linked):
    X = linked(sample[0])
    grouped = [pair.replace(group=at // size) for at, pair in enumerate(X)]
    model = RelationalSVC(preset="auto")
    assert model.plan(grouped).summary() == model.plan(X).summary()
    assert tune(model, grouped, sample[1], {"C": [1]}, folds=2).metric == "accuracy"


def test_questions_with_one_candidate_each_change_no_setting(sample):
    assert RelationalSVC().plan(as_answers(as_if_linked(sample[0]), size=1)).C == 1


@pytest.mark.parametrize("estimator", [RelationalSVC, RelationalSVR, RelationalRanker])
def test_a_keyword_changes_only_what_it_names(sample, estimator):
    X, y = as_answers(as_if_linked(sample[0])), sample[1]
    X = [pair.replace(vectors=[[label, 1]]) for pair, label in zip(X, y, strict=True)]
    plain = estimator.from_preset("rules").fit(X, y)
    same = clone(estimator.from_preset("rules", kernel__rules__weight=0.35)).fit(X, y)
    assert_array_equal(same.decide(X)[0], plain.decide(X)[0])
    same.set_params(kernel__rules__weight=2, linker__n_jobs=1).fit(X, y)
    assert (same.kernel_.terms()["rules"].weight, same.linker_.n_jobs) == (2, 1)
    assert (same.kernel_.terms().keys(), same.C_) == (plain.kernel_.terms().keys(), plain.C_)
    assert same.get_params()["kernel__rules__weight"] == 2


def test_a_misspelt_change_fails_before_any_sentence_is_parsed():
    model = RelationalSVC.from_preset("rules", kernel__rule__weight=2, linker__model="nowhere")
    with pytest.raises(InputError, match="no setting 'rule__weight'"):
        model.fit([("A dog runs.", "It moves.")] * 2, [0, 1])


@pytest.mark.parametrize("preset", [None, "auto"])
def test_raw_pairs_take_rules_whatever_is_installed(parser_model, preset):
    X = [SentencePair("A dog runs.", "It moves.")]
    assert choose(X, "classification", preset).preset == "rules"
    assert choose(X, "classification", preset, kernel=LexicalKernel()).linker.similarity


def test_a_loaded_model_fits_again_as_it_did(sample, tmp_path):
    model = RelationalSVC(preset="auto").fit(as_answers(sample[0]), sample[1])
    model.save(tmp_path / "m.h5")
    again = clone(load(tmp_path / "m.h5")).fit(as_answers(sample[0]), sample[1])
    assert_array_equal(again.dual_coef_, model.dual_coef_)


def test_a_tuned_default_C_is_the_one_that_is_saved(sample, tmp_path):
    arguments = ["tune", str(sample_path("train.jsonl")), str(tmp_path / "m.h5"), "--folds=3"]
    assert main([*arguments, "--grid", "C=0.0001,none", "--metric", "f1", "-q"]) == 0
    saved = load(tmp_path / "m.h5")
    assert saved.C_ == RelationalSVC(saved.kernel).fit(*sample).C_ > 0.01


def test_landmarks_that_the_solver_leaves_out_are_told(sample):
    with pytest.warns(DataWarning, match="landmarks .* does nothing, since the solver is smo"):
        RelationalSVC(solver="auto", landmarks=10).plan(sample[0])


def test_sentences_are_linked_as_the_ready_made_training_pairs_were(english_pipeline, recwarn):
    raw, y = read_examples(sample_path("sentences.csv"))
    linked = DependencyLinker(embeddings=None, version=2).transform(raw[:20])
    model = RelationalSVC(PairKernel(), preset="none").fit(linked, y[:20])
    assert_array_equal(model.decide(raw[:20])[0], model.decide(linked)[0])
    assert not recwarn


def test_a_sentence_is_refused_where_no_linker_makes_the_models_trees():
    model = RelationalSVC().fit(["(S (NN rain))", "(S (NN snow))"], [0, 1])
    with pytest.raises(InputError, match="parse these as the training data was parsed"):
        model.predict(["It rains."])
