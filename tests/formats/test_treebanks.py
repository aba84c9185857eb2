import json

import pytest

from relsvm.data.examples import Example
from relsvm.errors import DataWarning, InputError
from relsvm.formats import from_record, read_conllu, to_record

pytestmark = pytest.mark.filterwarnings("error")


def conllu(comments, *words):
    lines = [f"# {name} = {value}" for name, value in comments.items()]
    for word in words:
        id, form, lemma, pos, head, relation, misc = word.split()
        lines.append("\t".join([id, form, lemma, pos, "_", "_", head, relation, "_", misc]))
    return "\n".join(lines) + "\n\n"


CATS = "1 Cats cat NOUN 2 nsubj _", "2 purr purr VERB 0 root _"
SNOW = (
    "1 It it PRON 4 nsubj _",
    "2-3 can't _ _ _ _ _",
    "2 ca can AUX 4 aux _",
    "3 n't not PART 4 advmod _",
    "3.1 x x X _ _ _",
    "4 snow _ VERB 0 root SpaceAfter=No",
    "5 . . PUNCT 4 punct _",
)
CATS_TREE = "(ROOT (root (nsubj (NOUN cat)) (VERB purr)))"


def test_bare_trees(read):
    expected = [Example("( (S (NN Snow) (. .)))"), Example(r"(A \()")]
    assert read("*x* a notice *x*\n( (S\n    (NN Snow)\n    (. .) ))\n\n(A \\()\n") == (
        expected,
        None,
    )
    assert read("( (S\n(NN Snow)\n(. .) ))\n(A \\()")[0] == expected


def test_trees_may_share_a_line(read):
    expected = [Example(tree) for tree in ("(A a)", "(S (A a))", r"(B \))", "(C c)")]
    with pytest.warns(DataWarning, match=r"share a line are separate examples \(line 3\)"):
        assert read("(A a)\n(S\n (A a))(B \\)) (C c)\n")[0] == expected
    with pytest.raises(InputError, match=r"line 3, column 1[0-9]: "):
        read("(A a)\n(S\n (A a))(B (b ))\n")


def test_a_tab_parts_trees_only_in_a_treebank(read):
    """Elsewhere they may be the two sides of a pair."""
    content = "(A a)\t(B b)\n"
    assert read(content, name="wsj.mrg")[0] == [Example("(A a)"), Example("(B b)")]
    with pytest.raises(InputError, match="line 1"):
        read(content)


def test_a_title_in_brackets_is_no_tree(read):
    assert read("(second draft)\ntree,label\n(A a),1\n")[1].tolist() == [1]


def test_labels_at_the_root_are_hidden_from_the_kernel(read):
    content = "(4 (NP (NN fun)))\n(0 (NP (NN mud)))\n"
    with pytest.warns(DataWarning, match="label_at_root=True"):
        assert read(content)[1] is None
    X, y = read(content, label_at_root=True)
    assert (X[0], y.tolist()) == (Example("(ROOT (NP (NN fun)))"), [4, 0])
    with pytest.warns(DataWarning, match="nodes below the root bear labels too"):
        read("(3 (2 a) (3 b))", label_at_root=True)


def test_lone_sentences_of_conllu(read, tmp_path):
    X, y = read(conllu({"sent_id": "s1", "label": "x"}, *CATS) + conllu({"label": "y"}, *SNOW))
    assert (X[0], X[0].id, X[0].tree_names) == (Example(CATS_TREE), "s1", ("dependency",))
    assert str(X[1].trees[0]) == (
        "(ROOT (root (nsubj (PRON it)) (aux (AUX can)) (advmod (PART not)) (VERB snow)))"
    )
    assert y.tolist() == ["x", "y"]
    assert list(map(str, read_conllu(tmp_path / "data"))) == ["Cats purr", "It can't snow."]


def test_any_comment_can_be_the_label(read):
    assert read(conllu({"genre": "news"}, *CATS), label_column="genre")[1].tolist() == ["news"]


def test_pairs_of_conllu(read):
    first = conllu({"pair_id": 1, "label": "no"}, *CATS) + conllu({"pair_id": 1}, *SNOW)
    second = "".join(
        conllu({"pair_id": 2, "role": role, "label": "yes"}, *CATS)
        for role in ("hypothesis", "text", "text")
    )
    X, y = read(first + second)
    assert (str(X[0].text), str(X[0].hypothesis), X[0].id) == ("Cats purr", "It can't snow.", "1")
    assert [token.head for token in X[1].text.tokens] == [1, -1, 3, -1]
    assert y.tolist() == ["no", "yes"]
    assert from_record(json.loads(json.dumps(to_record(X[1])))) == X[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            conllu({}, "1 a a X 2 dep _", "2 b b X 1 dep _"),
            "line 1: the heads of word 1 lead to no",
        ),
        (conllu({}, "1 a a X 0 root _", "2 b b X 9 dep _"), "line 2: the heads of word 2"),
        (conllu({}, "1 a a X _ _ _"), "line 1: .*the head '_' is not a number"),
        (conllu({}, *CATS, *CATS), "line 3: word 3 is numbered '1'"),
        (conllu({}, *CATS) + "1\tCats\n", "line 4: a word has 10 fields"),
        (conllu({"pair_id": 1}, *CATS), "the pair '1' needs two sentences"),
        ("".join(conllu({"pair_id": 1, "label": n}, *CATS) for n in "ab"), "different labels"),
    ],
)
def test_conllu_errors(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
