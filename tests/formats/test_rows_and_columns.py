import pickle

import numpy as np
import pytest

from relsvm.data.examples import Example, Pair, Sentence, SentencePair
from relsvm.data.vectors import SparseVector
from relsvm.errors import DataWarning, InputError
from relsvm.formats import (
    from_record,
    iter_examples,
    read_examples,
    to_record,
    write_examples,
)
from relsvm.text.settings import with_sentences

pytestmark = pytest.mark.filterwarnings("error")
PAIR = SentencePair("A dog runs.", "It moves.")
WORD = "1\ta\ta\tX\t_\t_\t0\troot\t_\t_\n"


def test_the_names_of_anli_and_trec_qa(read):
    assert read("context,hypothesis\nA dog runs.,It moves.\n")[0] == [PAIR]
    for header, options in (
        ("qtext,atext", {}),
        ("qtext,atext", {"text_column": "atext", "hypothesis_column": "qtext"}),
        ("ask,reply", {"text_column": "reply", "hypothesis_column": "ask"}),
    ):
        X, _ = read(f"{header}\nWho?,She.\nWho?,He.\nWhy?,So.\n", **options)
        assert [(x.text, x.group) for x in X] == [
            ("She.", "Who?"),
            ("He.", "Who?"),
            ("So.", "Why?"),
        ]


def test_empty_parse_columns_give_way_to_the_sentences(read):
    content = "sentence1_parse,sentence2_parse,sentence1,sentence2\n,,A dog runs.,It moves.\n"
    with pytest.warns(DataWarning, match="'sentence1_parse' is empty, so the sentences"):
        assert read(content)[0] == [PAIR]


def test_sentences_in_brackets(read):
    content = "premise,hypothesis\n(laughs softly),(makes a sound)\n"
    with pytest.warns(DataWarning, match='read as sentences.*content="trees"'):
        assert read(content)[0] == [SentencePair("(laughs softly)", "(makes a sound)")]
    assert read(content, content="trees")[0] == [Pair("(laughs softly)", "(makes a sound)")]
    assert read("t,h\n(A a),(B b)\n", content="sentences")[0] == [SentencePair("(A a)", "(B b)")]
    aside = "( see : List ( nominal ) )"
    assert read(f"t,h\na,b\nc,d\n{aside},e\n")[0][2].text == aside


@pytest.mark.parametrize(
    ("row", "options", "label"),
    [
        ("A dog runs.\tIt moves.\tyes", {}, "yes"),
        ("yes\tA dog runs.\tIt moves.", {}, "yes"),
        ("7,A dog runs.,It moves.,0", {}, 0),
        ("A dog runs.;It moves.;not entailed", {}, "not entailed"),
        (
            "It moves.\tx\tA dog runs.\t2",
            {"text_column": 3, "hypothesis_column": 1, "label_column": 4},
            2,
        ),
    ],
)
def test_a_table_without_a_header(read, row, options, label):
    with pytest.raises(InputError, match="header=False"):
        read(row)
    X, y = read(row, header=False, **options)
    assert (X, y.tolist()) == ([PAIR], [label])


def test_without_a_header_doubt_is_an_error(read):
    assert read("(A a)\t(B b)\t1\n", header=False)[0] == [Pair("(A a)", "(B b)")]
    assert read("1\tA fine film.\n", header=False)[0] == [Sentence("A fine film.")]
    with pytest.raises(InputError, match=r"which of the 4 columns hold the labels.*label_column"):
        read("A dog runs.\tIt moves.\t1\t4.5\n", header=False)


@pytest.mark.parametrize(
    ("start", "good", "bad", "end"),
    [
        ("text\thypothesis\tlabel\n", "a\tb\t1\n", "a\tb\n", ""),
        ("text,hypothesis,label\n", "a,b,1\n", '"a"b,c,1\n', ""),
        ("", '{"tree": "(A a)"}\n', '{"tree": "(())"}\n', ""),
        ("", '{"tree": "(A a)"}\n', '{"tree": \n', ""),
        ("", '{"text": "a", "hypothesis": "b"}\n', '{"text": "a"}\n', ""),
        ("", "1 |BT| (A a) |ET|\n", "1 |BT| (A a |ET|\n", ""),
        ("", "x |BT:t| (A(a)) |ET|\n", "x |BT:u| (A(a) |ET|\n", ""),
        ("", "(S\n (A a))\n", "(S (A a)\n", ""),
        ("", f"{WORD}\n", WORD.replace("0", "1") + "\n", ""),
        ("<c>", "<pair><t>a</t><h>b</h></pair>\n", "<pair><t>a</t></pair>\n", "</c>"),
    ],
)
def test_a_bad_row_is_refused_or_skipped(read, start, good, bad, end):
    clean = read(start + good * 2 + end)[0]
    for rows in (good + bad + good, bad + good + good):
        with pytest.raises(InputError, match=r'line \d.*on_bad_row="skip"'):
            read(start + rows + end)
        with pytest.warns(DataWarning, match=r"skipped 1 bad row \(line \d\); line"):
            assert read(start + rows + end, on_bad_row="skip")[0] == clean


def test_an_open_quote_is_never_skipped_with_the_rows_below(read):
    with pytest.raises(InputError, match="line 3: a quoted cell is never closed"):
        read('t,h\na,b\n"c,d\ne,f\n', on_bad_row="skip")


def test_in_glues_snli_the_gold_label_is_the_last_field(read):
    content = "sentence1\tsentence2\tlabel1\tlabel2\tgold_label\na\tb\tx\tx\tyes\na\tb\tx\tno\n"
    with pytest.warns(DataWarning, match=r"last field is the gold label \(line 3\)"):
        assert read(content)[1].tolist() == ["yes", "no"]


def test_single_sentences(read):
    assert read("sentence\tlabel\nA fine film.\t1\n")[0] == [Sentence("A fine film.")]
    content = "text,remark,label\nA dog runs.,It is moving.,1\n"
    with pytest.raises(InputError, match="if 'remark' is the hypothesis"):
        read(content)
    assert read(content, text_column="text")[0] == [Sentence("A dog runs.")]


def test_feature_columns(read):
    content = "text;hypothesis;overlap;score;label\na;b;0,5;2;1\n"
    [pair], y = read(content, feature_columns=["Overlap", "score"])
    assert (pair.features, y.tolist()) == ({"Overlap": 0.5, "score": 2}, [1])
    with pytest.raises(InputError, match="line 2: the feature 'overlap' is ''"):
        read(content.replace("0,5", ""), feature_columns=["overlap"])
    with pytest.raises(InputError, match="no column 'length'"):
        read(content, feature_columns=["length"])


def test_a_prepared_file_keeps_sentences_and_other_columns(read, tmp_path):
    [raw], y = read("premise,hypothesis,genre,label,score\na,b,news,x,4\n", label_column="score")
    assert pickle.loads(pickle.dumps(raw)).columns == {"genre": "news", "label": "x"}
    linked = Pair("(A a)", "(B b)", **with_sentences(raw))
    write_examples(tmp_path / "out", iter([linked]), y)
    [pair], y = read_examples(tmp_path / "out")
    assert (pair, y.tolist()) == (linked, [4])
    assert pair.columns == {"text": "a", "hypothesis": "b", "genre": "news", "label": "x"}
    assert read_examples(tmp_path / "out", label_column="genre")[1].tolist() == ["news"]
    assert read_examples(tmp_path / "out", content="sentences")[0] == [SentencePair("a", "b")]


@pytest.mark.parametrize(
    "example",
    [
        Example({"words": "(A a)"}, {"bow": {3: 1.0}, "dense": [0, 2, 0]}, features={"n": 1}),
        Example(["(A a)", "(B b)"]).replace(tree_names=("t", "t")),
        Example((), [SparseVector.from_entries([1], [2.0], 9)]),
        Example(["(A a)"], columns={"text": "a", "linker": {"language": "en"}}),
        Sentence("A fine film.", columns={"title": "The Long Way Home"}, features={"n": 1}),
        SentencePair("a", "b", vectors=[[1, 0]], columns={"score": 3, "text_tree": "x"}),
    ],
)
def test_records_and_files_hold_everything(example, tmp_path):
    write_examples(tmp_path / "out", [example])
    [read], y = read_examples(tmp_path / "out")
    assert y is None
    for copy in (read, from_record(to_record(example))):
        assert (type(copy), to_record(copy)) == (type(example), to_record(example))
        if isinstance(example, Example):
            assert (copy.tree_names, copy.vector_names) == (
                example.tree_names,
                example.vector_names,
            )
            assert [v.width for v in copy.vectors] == [v.width for v in example.vectors]


def test_batches_add_up_to_the_whole_file(read, sample, tmp_path):
    X, y = read(sample)
    batches = list(iter_examples(tmp_path / "data", 1))
    assert [to_record(part[0]) for part, _ in batches] == list(map(to_record, X))
    assert np.concatenate([labels for _, labels in batches]).tolist() == y.tolist()
    assert list(iter_examples(tmp_path / "data", labels=False)) == [(X, None)]


def test_batches_agree_on_what_a_label_means(tmp_path):
    (tmp_path / "data").write_text("0 1:1\n0 1:1\n1 1:1\n")
    assert [y.tolist() for _, y in iter_examples(tmp_path / "data", 2)] == [[0, 0], [1]]


def test_a_batch_comes_before_later_rows_are_read(tmp_path):
    (tmp_path / "data").write_text("1 1:1\n1 1:1\nbroken\n")
    batches = iter_examples(tmp_path / "data", 2, labels=False)
    assert len(next(batches)[0]) == 2
    with pytest.raises(InputError, match="line 3"):
        next(batches)
