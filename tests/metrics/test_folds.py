"""Without groups, a fold never holds out what it has trained on."""

import numpy as np
import pytest

from relsvm import (
    DataWarning,
    Example,
    Pair,
    RelationalSVC,
    RelationalSVR,
    SentencePair,
    SpanPair,
    audit,
    read_examples,
    tune,
)
from relsvm.kernels import TreeKernel
from relsvm.metrics import make_folds

KINDS = {
    "one text": lambda n: [SentencePair(f"Text {n}.", "a"), SentencePair(f"text {n}", "b")],
    "reverse": lambda n: [SentencePair(f"a{n}", f"b{n}"), SentencePair(f"b{n}", f"a{n}")],
    "other links": lambda n: [Pair(f"(A[1] a{n})", "(B[1] b)"), Pair(f"(A a{n})", "(C c)")],
    "candidates": lambda n: [SpanPair(f"a b c {n}", (0, 1), (at, at + 1)) for at in (2, 4)],
    "vectors": lambda n: [Example((), [[n, 1]])] * 2,
    "groups of one": lambda n: [SentencePair(f"a{n}", "b", group=f"{n}.{k}") for k in (0, 1)],
}


@pytest.mark.parametrize("kind", KINDS)
def test_related_examples_stay_in_one_fold(kind):
    X = [example for n in range(20) for example in KINDS[kind](n)]
    for _, held_out in make_folds(X, [0, 1] * 20):
        assert {*held_out.tolist()} == {at ^ 1 for at in held_out.tolist()}


def test_with_one_text_only_repeats_stay_together():
    X = [SentencePair("The report.", f"Claim {at // 2}.") for at in range(40)]
    with pytest.warns(DataWarning, match="too few distinct texts.*only repeats"):
        folds = make_folds(X, None)
    assert all({*held.tolist()} == {at ^ 1 for at in held.tolist()} for _, held in folds)


def test_random_labels_are_not_learnt_from_repeated_rows():
    X = [f"(S (A w{n}) (B v{n}))" for n in range(200)] * 2
    y = np.tile(np.random.RandomState(0).randint(2, size=200), 2)
    model = RelationalSVC(TreeKernel(), C=100)
    assert tune(model, X, y, {"C": [100]}).best.figures["accuracy"].mean < 0.6
    assert audit(X, y, model).baselines["the full model"]["accuracy"] < 0.6
    assert model.set_params(probability=True).fit(X, y).predict_proba(X).max() < 0.8
    assert tune(RelationalSVR(TreeKernel()), X, y, {"C": [100]}).best.figures["mse"].mean > 0.2


@pytest.mark.parametrize("name", ["doc", "PMID", "article_id"])
def test_a_document_is_a_group_where_no_question_is(tmp_path, name):
    for header, group in ((f"text,hypothesis,{name}", "7"), (f"answer,question,{name}", "Who?")):
        (tmp_path / "data.csv").write_text(f"{header}\nShe did.,Who?,7\n")
        assert read_examples(tmp_path / "data.csv")[0][0].group == group


def test_an_audit_names_a_class_of_one():
    X, y = [f"(A w{n})" for n in range(11)], ["a", "z"] * 5 + ["rare"]
    with pytest.warns(DataWarning, match="all of the class 'rare'"):
        audit(X, y)
