import json
import re

import numpy as np
import pytest

from generators import random_pairs
from relsvm import Pair, RelationalSVC, RelationalSVR, reference
from relsvm.explain.fragments import shared_fragments
from relsvm.kernels import PairKernel, RuleKernel, TreeKernel


def rule(noun, verb, name="1"):
    sentence = f"(S (NP[{name}] (DT all) (NNS[{name}] {noun})) (VP (VBP {verb})))"
    return Pair(sentence, sentence, id=noun)


def test_links_and_fragments():
    model = RelationalSVC().fit(
        [rule("leaves", "fall", "a"), Pair("(X x)", "(Y y)")], ["yes", "no"]
    )
    explanation = model.explain(rule("companies", "file"), top=1)
    (support,) = explanation.supports
    assert [str(link) for link in support.links] == ["companies ↔ leaves"]
    assert str(support.fragments[0]) == "(S (NP[X] (DT all) NNS[X]) (VP VBP))"
    assert sum(f.weight for f in support.fragments) == pytest.approx(support.kernel_value)
    assert "companies ↔ leaves" in str(explanation)
    assert (explanation.label, explanation.predicted) == ("yes", "yes")


def test_fragments_make_up_the_tree_kernel():
    pairs = random_pairs(0, 12)
    for first, second in zip(pairs, pairs[::-1], strict=True):
        c = PairKernel().correspondence(first, second)
        names = {a: a for a in c}, {b: a for a, b in c.items()}
        weights = shared_fragments(first.text, second.text, names, 0.4).values()
        assert sum(weights) == pytest.approx(reference.tree_kernel(first.text, second.text, c, 0.4))


@pytest.mark.parametrize(
    "kernel",
    [None, PairKernel("none"), PairKernel("mean") * TreeKernel("ptk") + 2 * TreeKernel()],
    ids=repr,
)
def test_the_parts_add_up_to_the_decision_value(sample, held_out, kernel):
    model = RelationalSVC(kernel).fit(*sample)
    for pair, value in zip(held_out[0][:3], model.decision_function(held_out[0][:3]), strict=True):
        explanation = model.explain(pair, top=1000)
        contributions = [support.contribution for support in explanation.supports]
        assert sum(explanation.components.values()) + explanation.bias == pytest.approx(value)
        assert sum(contributions) + explanation.bias == pytest.approx(value)
        assert contributions == sorted(contributions, key=abs, reverse=True)
        assert model.explain(pair, label=-1).score == pytest.approx(-value)


def test_several_classes_and_regression(sample):
    X, y = sample[0], np.arange(150) % 3
    classifier, regressor = RelationalSVC().fit(X, y), RelationalSVR().fit(X, y)
    assert classifier.explain(X[1]).score == pytest.approx(
        classifier.decision_function(X[1:2]).max()
    )
    assert json.loads(json.dumps(regressor.explain(X[1]).to_dict()))["score"] == pytest.approx(
        regressor.predict(X[1:2])[0]
    )


def test_the_page_is_self_contained_and_words_stay_text():
    hostile = "<script>alert\x1b</script>"
    model = RelationalSVC().fit([rule(hostile, "fall"), Pair("(X x)", "(Y y)")], [hostile, "<b>"])
    explanation = model.explain(rule(hostile, "file"))
    page = explanation.to_html()
    assert "<script" not in page and "&lt;script&gt;" in page
    assert not re.search(r"src=|href=|url\(|@import", page)
    assert page.count("<svg") == 3
    assert "\x1b" not in str(explanation)


def test_the_score_is_the_positive_classs(sample):
    X, y = sample[0], np.where(sample[1] > 0, "entailment", "not_entailment")
    model = RelationalSVC(RuleKernel()).fit(X, y)
    explanation = model.explain(X[0])
    assert explanation.label == "entailment"
    assert explanation.score == pytest.approx(-model.decision_function(X[:1])[0])
    assert model.top_rules(3) == model.top_rules(3, label="entailment")
