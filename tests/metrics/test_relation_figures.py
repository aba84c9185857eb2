"""The figures of relation extraction, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from relsvm.data.labels import choose_positive, match_labels, none_class
from relsvm.errors import InputError
from relsvm.metrics import (
    Resampling,
    auc,
    classification_metrics,
    compare_auc,
    compare_classification,
)
from relsvm.svm.ranker import relevance

CLASSES = ["A(e1,e2)", "A(e2,e1)", "B", "B(e2,e1)", "Other", "Unmet(e1,e2)"]


def test_each_f1_and_its_comparison():
    rng = np.random.default_rng(0)
    gold, *noise = rng.choice(CLASSES[:5], (3, 300))
    first, second = (
        np.where(rng.random(300) < p, gold, n) for p, n in zip((0.8, 0.3), noise, strict=True)
    )
    found = classification_metrics(gold, first, CLASSES)
    for kind in ("micro", "macro"):
        expected = f1_score(gold, first, labels=CLASSES[:4], average=kind)
        assert found[f"{kind}_f1"] == pytest.approx(expected)
    assert found["f1"] == pytest.approx(f1_score(gold, first, average="macro"))
    compared = compare_classification(gold, first, second, CLASSES, np.arange(300) // 5)
    for name in ("micro_f1", "macro_f1", "official_f1"):
        own = compared[name]
        assert own.first == pytest.approx(found[name]) and own.units == 60
        assert 0 < own.low < own.difference < own.high and own.p_value < 0.001


def test_a_wrong_direction_is_predicted_but_wrong():
    gold = ["A(e1,e2)", "A(e2,e1)", "A(e2,e1)", "B", "Other", "Other"]
    said = ["A(e1,e2)", "A(e1,e2)", "Other", "B", "B(e2,e1)", "Unmet(e1,e2)"]
    expected = np.mean([2 * 1 / (3 + 2), 2 * 1 / (1 + 2)])
    assert classification_metrics(gold, said, CLASSES)["official_f1"] == pytest.approx(expected)


def test_the_none_class():
    assert none_class(["Other", "No relation", "a"]) == "No relation"
    assert none_class(["false", "a", "b"]) is none_class([0, 1, 2], candidates=True) is None
    assert none_class(["false", "a", "b"], candidates=True) == "false"
    assert none_class([0, 1, 2], "0") == none_class([0, 1], candidates=True) == 0
    assert none_class(["none", "a"], "") is None
    with pytest.raises(InputError, match="not among the classes: a, b"):
        none_class("ab", "c")
    assert choose_positive(["maker_of", "no_relation"]).label == "maker_of"
    assert choose_positive(["negative", "other"]).label == "other"
    assert match_labels(["NA", "a"], ["a", "none"]).tolist() == ["none", "a"]
    assert classification_metrics("aab", "abb", "ab", none_label="b")["recall"] == 0.5
    assert "micro_f1" not in classification_metrics("abc", "abb", "abc")


def test_the_auc_and_its_bootstrap():
    rng = np.random.default_rng(0)
    gold = rng.random(400) < 0.3
    first, second = np.round(gold + rng.normal(size=400), 1), 9 * gold + rng.normal(0, 15, 400)
    found = compare_auc(gold, first, second, resampling=Resampling(resamples=2000))
    expected = roc_auc_score(gold, first), roc_auc_score(gold, second)
    assert (found.first, found.second) == pytest.approx(expected)
    assert auc(gold, first) == pytest.approx(expected[0])
    draws = rng.integers(400, size=(1000, 400))
    gaps = [auc(gold[at], first[at]) - auc(gold[at], second[at]) for at in draws]
    assert (found.low, found.high) == pytest.approx(np.quantile(gaps, [0.025, 0.975]), abs=0.012)
    assert (found.p_value < 0.05) == (found.low > 0)
    assert compare_auc(gold, first, 3 * first).p_value == 1
    with pytest.raises(InputError, match="a positive and a negative"):
        auc([1, 1], [0, 1])


def test_only_the_none_class_is_matched_to_the_models():
    assert match_labels(["NA", "other"], ["none", "other"]).tolist() == ["none", "other"]
    with pytest.raises(InputError, match="'other' matches none"):
        match_labels(["none", "other"], ["cause", "none"])


def test_the_class_beside_none_is_relevant():
    assert relevance(["PPI", "none", "PPI"]).tolist() == [1, 0, 1]
    with pytest.raises(InputError, match="neither a grade"):
        relevance(["low", "none", "high"])
