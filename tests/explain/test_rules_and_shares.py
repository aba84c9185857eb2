import json
import re
from itertools import permutations

import numpy as np
import pytest

from generators import random_pairs
from relsvm import Example, Pair, RelationalSVC, RelationalSVR, load
from relsvm.cli import main
from relsvm.errors import DataWarning, InputError
from relsvm.explain import heaviest_rules, top_rules
from relsvm.explain.rule_lists import trees_in
from relsvm.explain.shares import BASELINE
from relsvm.kernels import (
    FeatureKernel,
    LexicalKernel,
    PairKernel,
    RuleKernel,
    TreeKernel,
    VectorKernel,
)
from relsvm.kernels.explicit import keys_of
from relsvm.kernels.rules import GROUPS

SOLVERS = ["linear", "smo"]
NEGATION = "[X](… det(a)) ⇒ [X](… det(no))"


def determiners(nouns=("dog", "cat", "owl", "fox"), labels=("same", "denied", "all")):
    def phrase(determiner, noun):
        return f"(nsubj[1] (det (DET {determiner})) (NOUN[1] {noun}))"

    X = [
        Pair(phrase("a", noun), phrase(determiner, noun), id=f"{determiner}-{noun}")
        for noun in nouns
        for determiner in ("a", "no", "every")[: len(labels)]
    ]
    return X, list(labels) * len(nouns)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("labels", [("same", "denied"), ("same", "denied", "all")])
def test_the_heaviest_rules_are_those_that_make_the_class(solver, labels, tmp_path):
    X, y = determiners(labels=labels)
    RelationalSVC(2 * RuleKernel(), solver=solver).fit(X, y).save(
        tmp_path / "model.h5", sentences=True
    )
    model = load(tmp_path / "model.h5")
    rules = model.top_rules(8, label="denied")
    assert NEGATION in dict(rules)
    assert [weight for _, weight in rules] == sorted(dict(rules).values(), reverse=True)
    for share in model.explain(X[1], label="denied").shares:
        if share.name in dict(rules):
            assert share.contribution == pytest.approx(dict(rules)[share.name] * share.value)


def test_a_rule_has_its_count_and_an_example_of_its_class(sample):
    X, y = sample
    model = RelationalSVC(RuleKernel(), solver="linear").fit(X, y)
    features = [RuleKernel().features(pair) for pair in X]
    for sign in (1, -1):
        for rule in heaviest_rules(model.machine_, 0, sign, 30):
            assert rule.examples == sum(rule.spelling in own for own in features)
            assert rule.spelling in features[rule.position]
            assert (rule.id, y[rule.position]) == (X[rule.position].id, sign)


@pytest.mark.parametrize("group", [None, "fragments", "rules", "edits", "words"])
def test_no_heavier_rule_is_left_out(sample, group):
    model = RelationalSVC(RuleKernel(), solver="linear").fit(*sample)
    others = {name: 0 for name in GROUPS if group not in (None, name)}
    spellings = list({s: 0 for pair in sample[0] for s in RuleKernel(**others).features(pair)})
    weights = model.machine_.weights["rules"].at(keys_of(spellings))[0]
    expected = np.sort(weights[weights > 0])[::-1][:300]
    assert [w for _, w in top_rules(model.machine_, 0, 1, 300, group)] == expected.tolist()
    if group is None:
        with pytest.warns(DataWarning, match="only its 300 heaviest"):
            assert len(model.top_rules(10**6, label=1)) == 300


def test_a_model_without_rules_says_so():
    with pytest.raises(InputError, match="no RuleKernel"):
        RelationalSVC(PairKernel()).fit(*determiners()).top_rules(3, label="same")


@pytest.mark.parametrize("solver", SOLVERS)
def test_shares_add_up_to_their_terms(sample, held_out, solver):
    X, pair = sample[0], held_out[0][0].replace(vectors=Example((), [{3: 2, 900: 1}]).vectors)
    X = [own.replace(vectors=Example((), [{n % 5: 1, 7: n}]).vectors) for n, own in enumerate(X)]
    kernel = (
        RuleKernel()
        + 0.5 * FeatureKernel()
        + LexicalKernel()
        + VectorKernel(normalize=True)
        + FeatureKernel("rbf") * PairKernel("mean")
    )
    options = {"landmarks": 30} if solver == "linear" else {}
    model = RelationalSVC(kernel, solver=solver, **options).fit(X, sample[1])
    explanation = model.explain(pair, label=-1)
    for term, component in explanation.components.items():
        own = [share.contribution for share in explanation.shares if share.term == term]
        assert sum(own) == pytest.approx(component)
    total = sum(share.contribution for share in explanation.shares) + explanation.bias
    assert total == pytest.approx(-model.decision_function([pair])[0])
    assert explanation.shares[0].name in str(explanation)
    assert len(json.loads(json.dumps(explanation.to_dict()))["shares"]) > 100
    assert bool(explanation.supports) == (solver == "smo")


def test_interacting_features_get_their_shapley_values():
    points = np.random.default_rng(0).normal(size=(40, 3))

    def example(point):
        return Example("(A x)", features=dict(zip("abc", point, strict=True)))

    model = RelationalSVR(FeatureKernel("poly", degree=2), C=1)
    model.fit(list(map(example, points)), points[:, 0] * points[:, 1] + points[:, 2])
    means, expected = points[model.support_].mean(axis=0), np.zeros(3)
    for turns in map(np.array, permutations(range(3))):
        path = [example(np.where(turns < step, points[0], means)) for step in range(4)]
        expected += np.diff(model.predict(path))[turns] / 6
    found = {share.name: share.contribution for share in model.explain(example(points[0])).shares}
    assert [found[name] for name in "abc"] == pytest.approx(expected)
    assert found[BASELINE] + model.intercept_ == pytest.approx(model.predict([example(means)]))


@pytest.mark.parametrize("slots", ["matching", "all", "preference", "first"])
def test_fragments_come_from_the_slots_that_the_kernel_compares(slots):
    X = [Example(["(A (B x))", "(C y)"]), Example(["(C y)", "(A (B z))"])]
    model = RelationalSVC(TreeKernel(slots=slots)).fit(X, [1, -1])
    for support in model.explain(Example(["(A (B x))", "(C y)"])).supports:
        assert sum(f.weight for f in support.fragments) == pytest.approx(support.kernel_value)


def test_only_the_kernels_representation_is_explained():
    X = [Example({"grct": "(A unread)", "<b>": f"(B {word})"}) for word in "xy"]
    explanation = RelationalSVC(TreeKernel(representation="<b>")).fit(X, [1, -1]).explain(X[0])
    assert [(f.tree, f.brackets) for f in explanation.supports[0].fragments] == [("<b>", "(B x)")]
    assert "unread" not in str(explanation) + explanation.to_html()
    assert "<th><b>" not in explanation.to_html() and '"note"><b>' not in explanation.to_html()


def test_every_spelling_can_be_drawn():
    assert list(map(str, trees_in("text: S[X](NP[Y](DT) VP[X])"))) == [
        "(S[X] (NP[Y] DT) (VP[X] …))"
    ]
    assert list(map(str, trees_in(NEGATION))) == ["(*[X] … (det a))", "(*[X] … (det no))"]
    awkward = Pair(r"( (A[1] (B \() (… \\) (C\[X] a\ b)))", r"(A[1] (B [X]) (⇒ (D \)) e) 犬)")
    for pair in [awkward, Pair("( (A ( (B x))))", ""), *random_pairs(0, 5)]:
        for spelling in RuleKernel().features(pair):
            sides = 0 if spelling.startswith("only") else 1 if ": " in spelling else 2
            assert len(trees_in(spelling)) == sides


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_command_lists_draws_and_keeps_words_as_text(solver, tmp_path, capsys):
    hostile, model, page = "<script>\x1b[2J", str(tmp_path / "model.h5"), tmp_path / "rules.html"
    X, y = determiners([hostile], ("same", hostile))
    RelationalSVC(RuleKernel(), solver=solver).fit(X, y).save(model, sentences=True)

    assert main(["rules", model, "--top", "40", "--by", "weight", "--html", str(page)]) == 0
    printed, html = capsys.readouterr().out, page.read_text(encoding="utf-8")
    assert NEGATION in printed and "for same" in printed
    assert "\x1b" not in printed and "for <script>\\x1b[2J" in printed
    assert "<svg" in html and "<script" not in html and "&lt;script&gt;" in html
    assert not re.search(r"src=|href=|url\(|@import", html)

    assert main(["rules", model, "--label", hostile, "--by=weight", "--top=2", "--json"]) == 0
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [(r["label"], r["id"], r["position"], r["examples"]) for r in rows] == [
        (hostile, X[1].id, 1, 1)
    ] * 2

    assert main(["rules", model, "--label", "other"]) != 0
    assert main(["rules", model, "--html", model]) != 0
    errors = capsys.readouterr().err
    assert "has no class 'other'" in errors and "is also an input" in errors


def test_the_command_lists_a_regressors_rules_both_ways(tmp_path, capsys):
    X, y = determiners(labels=(5.0, 1.0))
    RelationalSVR(RuleKernel(), solver="linear").fit(X, y).save(
        tmp_path / "model.h5", sentences=True
    )
    assert main(["rules", str(tmp_path / "model.h5")]) == 0
    lower = capsys.readouterr().out.partition("for a lower score")[2]
    assert NEGATION in lower and "example: no-" in lower
