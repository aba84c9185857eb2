import pickle
import random
import xml.etree.ElementTree as ElementTree

import nltk
import numpy as np
import pandas as pd
import pytest

from relsvm import Example, InputError, Pair, SentencePair, Tree
from relsvm.data.coercion import as_examples
from relsvm.data.trees import Node
from relsvm.errors import TreeSyntaxError


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("( (S (A a)))", "( (S (A a)))"),
        ("(S\n\t(A a)\r\n  (B b) )", "(S (A a) (B b))"),
        ("(NN (dog))", "(NN dog)"),
        ("(NN(dog))", "(NN dog)"),
        (
            "(S (# #) (: :) (PRP$[1] his) (-LRB- -LRB-))",
            "(S (# #) (: :) (PRP$[1] his) (-LRB- -LRB-))",
        ),
        (r"(CD 1\/2)", r"(CD 1\/2)"),
        ("(名 café 狗)", "(名 café 狗)"),
        ("()", ""),
        (" ", ""),
    ],
)
def test_spellings(written, canonical):
    assert str(Tree(written)) == canonical


def test_only_labels_have_placeholders():
    tree = Tree("(S[x_1] (A[2] [1]) (B w[3]) (C (v[4])) (D[a-b] d))")
    assert tree.placeholders == ("x_1", "2")
    assert tree.words() == ["[1]", "w[3]", "v[4]", "d"]
    assert str(tree.without_placeholders()) == "(S (A [1]) (B w[3]) (C v[4]) (D[a-b] d))"


def test_literal_labels_survive_a_round_trip():
    tree = Tree(str(Tree("(S[dcl] (Subscript[0] x))", literal_labels=True)))
    assert tree.placeholders == ()
    assert [node.label for node in tree.to_node().walk()] == ["S[dcl]", "Subscript[0]", "x"]


def test_any_word_or_label_survives_writing_and_reading():
    rng = random.Random(0)
    for _ in range(2000):
        label, word = ("".join(rng.choices("()[]\\ \n1é", k=rng.randint(1, 5))) for _ in "ab")
        placeholder = rng.choice([None, "p"])
        root = Tree(str(Tree(Node(label, [Node(word)], placeholder)))).to_node()
        assert (root.label, root.placeholder, root.words()) == (label, placeholder, [word])


def test_nltk_trees():
    tree = nltk.Tree("S[1]", [nltk.Tree("NN", ["hot dog(s)"]), "x"])
    assert str(Pair(tree, tree).text) == r"(S[1] (NN hot\ dog\(s\)) x)"
    assert as_examples([tree]) == [Example([Tree(tree)])]


@pytest.mark.parametrize(
    ("written", "line", "column", "cause"),
    [
        ("(NP (NN cat(s)) (NN toy))", 1, 12, "inside a word"),
        ("(NP (NN x) (HYPH ) (NN y))", 1, 12, "no word"),
        ("(S (A é)\n (B b)", 1, 1, "never closed"),
        ("(S (A é)\n é))", 2, 4, "closes nothing"),
        ("(A a)(B b)", 1, 6, "second tree"),
        ("dogs bark", 1, 1, "starts with"),
        ("(A \ud800)", 1, 4, "surrogate"),
        ("(A " * 10_001 + "x" + ")" * 10_001, 1, 30_001, "deeper than the limit"),
    ],
    ids=range(8),
)
def test_errors_name_the_place(written, line, column, cause):
    with pytest.raises(TreeSyntaxError, match=f"hypothesis tree.*{cause}") as caught:
        Pair("(A a)", written)
    assert (caught.value.line, caught.value.column) == (line, column)


def test_an_empty_word_is_refused():
    with pytest.raises(InputError):
        Tree(Node("A", [Node("")]))


def test_deep_trees_need_no_recursion():
    tree = Tree("(A[1] " * 9000 + "x" + ")" * 9000)
    assert Tree(tree.to_node()) == tree
    pair = Pair(tree, tree)
    assert pickle.loads(pickle.dumps(pair)) == pair
    assert pair._repr_svg_().count("A[1]") == 18_000


def test_forms_of_X():
    trees, sentences = ("(A a)", "(B b)"), ("(AP) Dogs bark.", "Animals bark.")
    assert as_examples([trees, sentences]) == [Pair(*trees), SentencePair(*sentences)]
    assert as_examples(pd.DataFrame([trees])) == as_examples(np.array([trees])) == [Pair(*trees)]
    assert as_examples(np.array([[0, 2.5]])) == [Example(vectors={1: 2.5})]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("(A a)", "a list of examples"),
        ([("(A a)", "(B (b)")], "example 0: hypothesis tree, column 1"),
        (["(A a)", None], "example 1: .*NoneType"),
        ([[1, np.nan]], "example 0: .*nan at index 1"),
        (pd.DataFrame([["a b", "c"], ["a b", None]]), "example 1"),
    ],
)
def test_bad_X_names_the_example(X, message):
    with pytest.raises(InputError, match=message):
        as_examples(X)


def test_a_pair_draws_itself_with_words_as_text():
    svg = ElementTree.fromstring(Pair("(A[1] <script>&\x01)", "(B[1] (C[2] c))")._repr_svg_())
    assert "<script>&\ufffd" in [element.text for element in svg.iter()]
    first, second, third = (box.get("fill") for box in svg.iter() if box.get("rx"))
    assert first == second != third
