import json
import pickle
from collections import Counter

import h5py
import numpy as np
import pytest

from generators import random_pairs
from relsvm import (
    DependencyLinker,
    Pair,
    RelationalSVC,
    RelationalSVR,
    SpanPair,
    load,
    read_examples,
)
from relsvm.cli import main
from relsvm.errors import DataWarning, InputError
from relsvm.explain.excerpts import linked_and_changed, of_candidate
from relsvm.explain.phrases import feature_phrase
from relsvm.explain.readings import Sighted, plain_reading
from relsvm.kernels import FeatureKernel, Kernel, PatternKernel, RuleKernel
from relsvm.reference.rules import rule_features
from relsvm.sample import sample_path
from relsvm.svm.model_file import write_datasets
from relsvm.text.dependency.features import PAIR_FEATURES
from relsvm.text.dependency.role_features import ROLE_FEATURES

ALL = {"paths": True, "swaps": True}
PASSIVE = Pair(
    "(root[2] (nsubj[1] (NOUN[1] dog)) (aux (AUX be)) (VERB[2] chase) (dobj[3] (det (DET a)) "
    "(NOUN[3] cat)))",
    "(root[2] (nsubjpass[3] (det (DET no)) (NOUN[3] cat)) (auxpass (AUX be)) (VERB[2] chase) "
    "(agent (ADP by) (pobj[1] (NOUN[1] hound))))",
    columns={"text": "Dogs are chasing a cat.", "hypothesis": "No cat was chased by hounds!"},
)


@pytest.fixture(scope="module")
def snli(data):
    X, y = read_examples(data / "linked/snli_dev.jsonl.gz")
    return X[:2500], y[:2500]


@pytest.fixture(scope="module")
def sentences(english_pipeline):
    X, y = read_examples(sample_path("sentences.csv"))
    return DependencyLinker().transform(X), y


@pytest.mark.parametrize("solver", ["smo", "linear"])
@pytest.mark.parametrize("by", ["evidence", "weight"])
def test_counts_equal_brute_force_and_each_example_has_its_rule(snli, solver, by, tmp_path):
    X, y = snli
    kernel = RuleKernel(**ALL)
    model = RelationalSVC(kernel, solver=solver).fit(X, y)
    features = [kernel.features(pair) for pair in X]
    model.save(tmp_path / "m.h5", sentences=True)
    rules = load(tmp_path / "m.h5").rules(by=by)
    assert len(rules) == 60
    assert [(r.reading, r.counts, r.examples) for r in rules] == [
        (r.reading, r.counts, r.examples) for r in pickle.loads(pickle.dumps(model)).rules(by=by)
    ]
    heaviest = {c: dict(model.top_rules(300, label=c)) for c in model.classes_}
    for rule in rules:
        having = [at for at, own in enumerate(features) if rule.spelling in own]
        assert +Counter(rule.counts) == Counter(y[having].tolist())
        assert 1 <= len(rule.examples) <= 3
        for example in rule.examples:
            assert example.position in having and example.label == y[example.position]
            assert any(text.marks for text in example.texts.values())
        assert rule.weight == pytest.approx(
            heaviest[rule.label].get(rule.spelling, rule.weight), 1e-4
        )
        for name in (rule.spelling, rule.reading):
            assert len(set(name.split(" ⇒ "))) == name.count(" ⇒ ") + 1


def test_snli_shows_a_swap_for_contradiction_and_can_be_searched(snli):
    model = RelationalSVC(RuleKernel(**ALL), solver="linear").fit(*snli)
    assert "man ⇒ woman" in [rule.reading for rule in model.rules("contradiction")]
    found = model.rules(search="sleeping")
    assert "the hypothesis adds “sleep”" in [rule.reading for rule in found]
    assert all("sleep" in rule.spelling for rule in found)
    by_label, by_name = (model.rules(search=own, top=1000) for own in ("amod", "adjective"))
    assert by_label and all("amod" in rule.spelling for rule in by_label)
    assert by_label[0].spelling in [rule.spelling for rule in by_name]
    assert model.rules(search="xylophonist") == []


def lone(word, extra="z"):
    return Pair("(S (N a))", f"(S (N a) (N {word}) (N {extra}))")


def test_many_examples_outrank_a_few_and_twins_are_folded():
    X = [lone("few")] * 2 + [lone("many", "twin")] * 11 + [lone("many"), *[lone("other")] * 14]
    y = ["yes"] * 13 + ["no"] * 15
    model = RelationalSVC(RuleKernel(0, rules=False, edits=False)).fit(X, y)
    first, second = model.rules("yes")
    assert (first.reading, first.seen) == ("the hypothesis adds “twin”", "11 of 11")
    assert first.folded == ["only in the hypothesis: many"]
    assert second.counts == {"no": 0, "yes": 2}


@pytest.mark.parametrize(
    ("spelling", "group", "reading", "marked"),
    [
        (
            "X ←dobj _ →nsubj Y ⇒ X ←nsubjpass _ →agent by →pobj Y",
            "paths",
            "Y are ‹verbing› X ⇒ X was ‹verbed› by Y",
            ["«Dogs» are «chasing» a «cat».", "No «cat» was «chased by hounds»!"],
        ),
        ("dog ⇒ hound", "swaps", "dog ⇒ hound", ["«Dogs» are chasing a cat.", None]),
        ("added as det: no", "swaps", "the hypothesis adds “no” as a determiner", [None, "«No» "]),
        ("only in the text: a", "words", "the hypothesis drops “a”", ["chasing «a» cat", None]),
        (
            "[X](… det(a)) ⇒ [X](… det(no))",
            "edits",
            "X has the determiner “a” ⇒ the determiner “no”",
            [],
        ),
        ("[X](…) ⇒ [X](… agent)", "edits", "X gains a by-phrase", []),
        ("hypothesis: det(DET(no))", "fragments", "the hypothesis has a determiner “no”", []),
        ("dobj[X](det NOUN[X]) ⇒ nsubjpass[X](det NOUN[X])", "rules", None, []),
        ("dobj[X](det NOUN[X]) ⇒ NOUN[X](cat)", "rules", None, []),
    ],
)
def test_a_rule_is_read_and_marked_in_the_original_sentences(spelling, group, reading, marked):
    kernel = RuleKernel(**ALL)
    sighted = Sighted(PASSIVE, kernel)
    assert spelling in kernel.features(PASSIVE)
    assert sighted.reading(spelling, group) == reading
    for expected, shown in zip(marked, sighted.excerpts(spelling, group).values(), strict=False):
        assert expected is None or expected in str(shown)


@pytest.mark.parametrize(
    ("spelling", "group", "reading"),
    [
        ("X caused by", "words", "the sentence has “X caused by”"),
        ("whole path: X ←nsubj hit →foo Y", "whole", "the path is X ←‹subject› hit →‹foo› Y"),
        ("in X: fire", "lemmas", "in X: fire"),
    ],
)
def test_a_pattern_is_read(spelling, group, reading):
    assert plain_reading(PatternKernel(), spelling, group) == reading


def test_linked_and_changed_words_are_marked_in_any_script():
    assert list(map(str, linked_and_changed(PASSIVE).values())) == [
        "Dogs² are chasing¹ «a» cat³.",
        "«No» cat³ was chased¹ «by» hounds²!",
    ]
    chinese = Pair(
        "(S (N[1] 学生) (V 唱歌))",
        "(S (N[1] 学生) (D 不) (V 唱歌))",
        columns={"text": "学生唱歌。", "hypothesis": "学生不唱歌。"},
    )
    assert str(linked_and_changed(chinese)["hypothesis"]) == "学生¹«不»唱歌。"


@pytest.mark.parametrize(
    "exclude",
    [["only in the hypothesis: a"], ["text: *"], ["*⇒*(…)", "*b*b*"], ["*"], ["", "x*"]],
)
def test_excluded_rules_are_left_out_as_the_oracle_has_it(exclude):
    for pair in random_pairs(5, 40):
        found = RuleKernel(exclude=exclude, **ALL).features(pair)
        assert found == pytest.approx(rule_features(pair, exclude=exclude, **ALL))


def test_a_vetoed_rule_is_not_learnt_and_a_misspelt_one_is_warned_of(sample, tmp_path):
    (best, *_) = RelationalSVC(RuleKernel()).fit(*sample).rules(1, group="words")
    RelationalSVC(RuleKernel(exclude=[best.spelling])).fit(*sample).save(tmp_path / "m.h5")
    assert best.spelling not in dict(load(tmp_path / "m.h5").top_rules(10**6))
    for name in (best.reading, "*xylophonist*"):
        with pytest.warns(DataWarning, match="no training example has a rule"):
            RelationalSVC(RuleKernel(exclude=name)).fit(*sample)
    with pytest.raises(InputError, match="exclude must be a list"):
        RuleKernel(exclude=[3]).check()


def test_an_explanation_has_each_feature_once_and_sums_to_the_score(sentences, tmp_path):
    X, y = sentences
    RelationalSVC().fit(X, y).save(tmp_path / "m.h5", sentences=True)
    explanation = load(tmp_path / "m.h5").explain(("A man is sleeping.", "Nobody is sleeping."))
    names = [reason.name for reason in explanation.reasons]
    assert len(set(names)) == len(names)
    for reasons in (explanation.reasons, explanation.heaviest_reasons):
        assert sum(reason.contribution for reason in reasons) == pytest.approx(explanation.score)
    phrases = {reason.name: reason.phrase for reason in explanation.reasons}
    assert phrases["hypothesis_negations"] == "the hypothesis has a negation"
    assert phrases["text_negations"] == "the text has no negation"
    assert "«Nobody» is sleeping¹." in str(explanation)
    labels = dict(zip((pair.id for pair in X), y, strict=True))
    assert [s.label for s in explanation.supports] == [
        labels[s.example.id] for s in explanation.supports
    ]


def test_every_feature_of_the_linker_has_two_phrases():
    for name in (*PAIR_FEATURES, *ROLE_FEATURES):
        high, low = (feature_phrase(name, value, 0.5) for value in (1, 0))
        assert high != low and not {*"{|}_"} & {*high, *low}


@pytest.mark.parametrize(
    ("name", "value", "mean", "phrase"),
    [
        ("text_lone_names", 0.69, 1.2, "the text has a name that the hypothesis lacks"),
        ("text_punctuated", 1, 1, "the text ends in punctuation"),
        ("added_alternative", 0, -0.01, "the hypothesis adds no “or”"),
        ("text_anchored", 0.7, 0.8, "fewer of the text's words than usual are linked"),
    ],
)
def test_a_phrase_is_true_whatever_the_mean(name, value, mean, phrase):
    assert feature_phrase(name, value, mean) == phrase


@pytest.mark.parametrize("solver", ["smo", "linear"])
def test_a_model_without_sentences_holds_none_and_decides_alike(sentences, solver, tmp_path):
    X, y = sentences
    X = [pair.replace(group=pair.columns["text"]) for pair in X]  # as a question is its answers'
    model, path = RelationalSVC(solver=solver).fit(X, y), tmp_path / "m.h5"
    model.save(path, sentences=True)
    assert any(pair.columns["text"].encode() in path.read_bytes() for pair in X)
    model.save(path)
    content, bare = path.read_bytes(), load(path)
    assert b"(ROOT" not in content.replace(b"ROOT(", b"")
    assert not any(
        e.columns[side].encode() in content for e in X for side in ("text", "hypothesis")
    )
    assert bare.decision_function(X) == pytest.approx(model.decision_function(X), abs=1e-9)
    assert [(r.reading, r.counts, []) for r in model.rules()] == [
        (r.reading, r.counts, r.examples) for r in bare.rules()
    ]
    assert bare.explain(X[0]).score == pytest.approx(model.explain(X[0]).score)


def test_a_model_that_needs_its_trees_refuses_before_training(tmp_path, capsys):
    assert main(
        ["train", str(sample_path("train.jsonl")), str(tmp_path / "m.h5"), "--no-sentences"]
    )
    assert "its term pair compares with the training examples" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_relations_have_evidence(english_pipeline, tmp_path):
    X, y = read_examples(sample_path("places.csv"))
    RelationalSVC().fit(X, y).save(tmp_path / "m.h5", sentences=True)
    (rule, *_) = load(tmp_path / "m.h5").rules("borders", search="border")
    assert rule.counts["borders"] == max(rule.counts.values())
    shown = str(rule.examples[0].texts["sentence"])
    assert "«border" in shown and "ˣ" in shown and "ʸ" in shown


@pytest.mark.parametrize(
    ("pattern", "shown"),
    [
        ("path: X contain", "The jarˣ, very conveniently there, «contains» jamʸ in the end."),
        ("after the spans: the", "The jarˣ, very conveniently there, contains jamʸ in «the» end."),
        ("tags: X VERB", "The jarˣ, very conveniently there, contains jamʸ in the end."),
    ],
)
def test_a_pattern_marks_only_its_own_words(pattern, shown):
    text = "The jar, very conveniently there, contains jam in the end."
    assert str(of_candidate(SpanPair(text, (4, 7), (43, 46)), pattern)["sentence"]) == shown


class Letters(Kernel):
    def features(self, example):
        return Counter("".join(example.hypothesis.words()))


def test_a_kernel_of_ones_own_has_evidence(sample):
    X, y = sample
    for rule in RelationalSVC(Letters() + FeatureKernel()).fit(X, y).rules():
        having = [rule.spelling in Letters().features(pair) for pair in X]
        assert +Counter(rule.counts) == Counter(y[having].tolist())


class FirstWord(Kernel):
    def features(self, example):
        return {example.hypothesis.words()[0]: 1}


def test_a_kernel_of_ones_own_never_sees_an_emptied_example(sample, tmp_path):
    X, y = sample
    model = RelationalSVC(FirstWord() + FeatureKernel(kind="rbf")).fit(X, y)
    model.save(tmp_path / "m.h5", sentences=False)
    bare = load(tmp_path / "m.h5", kernels={"FirstWord": FirstWord})
    assert bare.decision_function(X) == pytest.approx(model.decision_function(X))


def test_the_command_keeps_its_keys_and_explains_another_class(sample, tmp_path, capsys):
    path = str(tmp_path / "m.h5")
    RelationalSVC(RuleKernel()).fit(*sample).save(path, sentences=True)
    old = {"label", "spelling", "group", "weight", "examples", "position", "id", "term"}
    for order in ("evidence", "weight"):
        assert not main(["rules", path, "--json", "--by", order, "--label", "+1"])
        for record in map(json.loads, capsys.readouterr().out.splitlines()):
            assert record.keys() >= old | {"reading", "counts", "sentences"}
            assert (record["label"], type(record["examples"])) == (1, int)
    scores = []
    for label in ("1", "-1"):
        command = ["explain", path, str(sample_path("test.jsonl")), "--index=0", "--json"]
        assert not main([*command, f"--label={label}"])
        scores.append(json.loads(capsys.readouterr().out)["score"])
    assert scores[0] == -scores[1] != 0
    RelationalSVR(RuleKernel()).fit(*sample).save(path)
    assert not main(["rules", path, "--top=1"])
    assert capsys.readouterr().out.startswith("for a higher score\n")


@pytest.mark.parametrize("damage", ["[]", "{", '{"sizes": [1, 1], "examples": [], "rules": [[1]]}'])
def test_malformed_evidence_is_refused(sample, damage, tmp_path):
    RelationalSVC(RuleKernel()).fit(*sample).save(tmp_path / "m.h5", sentences=True)
    with h5py.File(tmp_path / "m.h5") as file:
        arrays = {name: file[name][()] for name in file}
    write_datasets(tmp_path / "m.h5", arrays | {"evidence": np.frombuffer(damage.encode(), "u1")})
    with pytest.raises(InputError, match="evidence for its rules is malformed"):
        load(tmp_path / "m.h5").rules()
