import csv
import io

import pytest

from relsvm.data.examples import Example, Pair, SentencePair
from relsvm.errors import DataWarning, InputError

TEXT, HYPOTHESIS = "A dog runs.", "It moves."


def tsv(*rows):
    return "".join("\t".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("header", "row", "label", "id", "group"),
    [
        ("index|sentence1|sentence2|label", "3|T|H|not_entailment", "not_entailment", "3", None),
        ("index|question|sentence|label", "3|H|T|entailment", "entailment", "3", HYPOTHESIS),
        ("Quality|#1 ID|#2 ID|#1 String|#2 String", "1|70|71|T|H", 1, None, None),
        ("id|qid1|qid2|question1|question2|is_duplicate", "3|1|2|T|H|0", 0, "3", None),
        ("index|genre|sentence1|sentence2|score", "3|news|T|H|4.25", 4.25, "3", None),
        (
            "pair_ID|sentence_A|sentence_B|relatedness_score|entailment_judgment",
            *("3|T|H|4.5|NEUTRAL", "NEUTRAL", "3", None),
        ),
        (
            "QuestionID|Question|DocumentID|DocumentTitle|SentenceID|Sentence|Label",
            *("Q1|H|D1|Dogs|D1-0|T|1", 1, "D1-0", "Q1"),
        ),
        ("Question|Answer|Label", "H|T|yes", "yes", None, HYPOTHESIS),
        ("label| Premise |HYPOTHESIS|extra", "+1|T|H", 1, None, None),
    ],
)
def test_known_layouts(read, header, row, label, id, group):
    cells = [{"T": TEXT, "H": HYPOTHESIS}.get(cell, cell) for cell in row.split("|")]
    [example], y = read(tsv(header.split("|"), cells))
    assert example == SentencePair(TEXT, HYPOTHESIS)
    assert (y.tolist(), example.id, example.group) == ([label], id, group)


def test_snli_parse_columns_are_trees_and_binary_parses_are_not(read):
    names = ["gold_label", "sentence1_binary_parse", "sentence2_binary_parse"]
    names += ["sentence1_parse", "sentence2_parse", "sentence1", "sentence2", "pairID", "label1"]
    cells = ["( a b )", "( c d )", "(S (A a) (B b))", "(S (C c) (D d))", "a b", "c d", "p", "x"]
    content = tsv(names, ["neutral", *cells], ["-", *cells])
    with pytest.warns(DataWarning, match=r"skipped 1 of 2 examples without a label \(line 3\)"):
        X, y = read(content)
    assert (X, y.tolist()) == ([Pair("(S (A a) (B b))", "(S (C c) (D d))")], ["neutral"])
    X, y = read(content, unlabelled="keep", text_column="sentence1")
    assert (X, y.tolist()) == ([SentencePair("a b", "c d")] * 2, ["neutral", None])


def test_stray_quotes_in_unquoted_tsv_join_no_rows(read):
    rows = [['"Stop, he said', "a", "1"], ['he said stop"', '"b"', "0"], ['a "c" d', "e", "1"]]
    X, _ = read(tsv(["sentence1", "sentence2", "label"], *rows))
    assert [[x.text, x.hypothesis] for x in X] == [row[:2] for row in rows]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("text", ['She said "no", twice; then left.', "two\nlines\tand a tab"])
def test_what_a_spreadsheet_writes(read, separator, quoting, text):
    file = io.StringIO()
    rows = [["My pairs"], [], ["label", "hypothesis", "text"], ["1", "b", text], ["", "", ""]]
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([*rows, ["0", "d", "c"]])
    X, y = read(file.getvalue())
    assert (X, y.tolist()) == ([SentencePair(text, "b"), SentencePair("c", "d")], [1, 0])


def test_a_row_that_looks_like_a_vector_is_still_a_row(read):
    X, _ = read(tsv(["id", "text", "hypothesis"], ["1", "10:30 is late", "b"]))
    assert X[0].text == "10:30 is late"


def test_decimal_commas_and_a_repeated_header(read):
    content = "text;hypothesis;score\na;b;3,5\n"
    assert read(f"sep=;\n{content}\ufeff{content}")[1].tolist() == [3.5, 3.5]


def test_options_name_other_columns(read):
    content = "n,topic,left,right,verdict,label\n7,pets,a,b,ja,x\n"
    options = {"label_column": "Verdict", "id_column": "n", "group_column": "topic"}
    [example], y = read(content, text_column="right", hypothesis_column="left", **options)
    assert (example, example.id, example.group) == (SentencePair("b", "a"), "7", "pets")
    assert y.tolist() == ["ja"]


def test_cells_are_trees_or_sentences_by_majority(read):
    assert read("text,hypothesis\n(A a),(B b)\n(A a),\n") == (
        [Pair("(A a)", "(B b)"), Pair("(A a)", "")],
        None,
    )
    X, _ = read("text,hypothesis\n(Applause),(Laughter)\n(AP) Oil fell.,b\nc,d\n")
    assert X[0] == SentencePair("(Applause)", "(Laughter)")
    assert read("label,tree\n1,(A a)\n")[0] == [Example("(A a)")]
    assert read("label,code\n1,(A a)\n", text_column="code")[0] == [Example("(A a)")]


def test_a_large_tree_fits_a_cell(read):
    tree = f"(S {' '.join(['(X word)'] * 20_000)})"
    assert read(f'tree,label\n"{tree}",1\n')[0] == [Example(tree)]


def test_an_empty_sentence_is_kept_and_told(read):
    with pytest.warns(DataWarning, match=r"text or the hypothesis is empty \(line 2\)"):
        assert read("text,hypothesis\na,\n")[0] == [SentencePair("a", "")]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            "text,hypothesis,label\na,b,1\na,b,c,1\n",
            {},
            "line 3: .* has 3 cells, but this row 4",
        ),
        ("text\thypothesis\tlabel\n\na\tb\n", {}, "line 3: .* but this row 2"),
        ('text,hypothesis\n"a\nb",c\n"d,e\nf,g\n', {}, "line 4: a quoted cell is never closed"),
        ("text,Text,hypothesis\na,b,c\n", {}, "line 1: the columns 'text', 'Text' have the same"),
        ("left,right\na,b\n", {}, "line 1: no text and hypothesis among the columns 'left', 'r"),
        ("text,hypothesis\na,b\n", {"label_column": "gold"}, "line 1: no column 'gold' among"),
        ("text,hypothesis\na,b\n", {"hypothesis_column": "h2"}, "line 1: no column 'h2' among"),
        ("t,h\n(A a),(B b)\n(A a)(B b),(B b)\n", {}, "line 3: in t, column 6: a second tree"),
        ("t,h\na,b\nc,d\n(S (A a)),e\n", {}, r"line 4: in h, column 1: a tree starts with"),
    ],
)
def test_errors_name_the_line_and_the_cause(read, content, options, message):
    with pytest.raises(InputError, match=f"data, {message}"):
        read(content, **options)


STS = 'news\t2015\t1\t3.5\tA dog runs.\tIt moves.\nnews\t2015\t2\t1.0\tA "b.\tC d.\tsource\tCC\n'


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("order", [1, -1])
def test_cells_past_the_numbered_columns_do_no_harm(read, order):
    content = "".join(STS.splitlines(keepends=True)[::order])
    X, y = read(content, header=False, text_column=5, hypothesis_column=6, label_column=4)
    rows = [(pair.text, pair.hypothesis, score) for pair, score in zip(X, y, strict=True)]
    assert rows[::order] == [("A dog runs.", "It moves.", 3.5), ('A "b.', "C d.", 1)]
    assert X.account["format"] == "tsv"


@pytest.mark.parametrize("mark", ",\t")
def test_one_further_cell_may_be_part_of_a_sentence(read, mark):
    content = "1,a b,c d\n0,a b,c, d\n".replace(",", mark)
    with pytest.warns(DataWarning, match=r"more cells than the first \(line 2\)"):
        read(content, header=False, text_column=2, hypothesis_column=3)


@pytest.mark.parametrize(
    ("cells", "scores"),
    [
        (["1,5", "1.200,5"], [1.5, 1200.5]),
        (["1.5", "1,200.5"], [1.5, 1200.5]),
        (["1.200", "0.5"], [1.2, 0.5]),
        (["1,200", "0,5"], [1.2, 0.5]),
        (["1,5", "1.200"], None),
        (["1.200", "1,5"], None),
        (["1.5", "1,200"], None),
    ],
)
def test_a_mark_that_may_group_thousands(read, cells, scores):
    content = "text;hypothesis;score\n" + "".join(f"a;b;{cell}\n" for cell in cells)
    if scores:
        assert read(content, regression=True)[1].tolist() == scores
        return
    with pytest.raises(InputError, match=r"line 3: 'score' has .* may thus be 1200 or a fraction"):
        read(content, regression=True)


@pytest.mark.parametrize("above", [1, 2, 40])
def test_rows_above_the_header_are_no_title(read, above):
    rows = [f"a {n},b {n},{n % 2}\n" for n in range(above + 2)]
    with pytest.raises(
        InputError, match=f"line 1: .*like data, but the header is on line {above + 1}"
    ):
        read("".join([*rows[:above], "text,hypothesis,label\n", *rows[above:]]))


@pytest.mark.parametrize("title", ["Pairs", "Pairs,,", "Pairs, second batch, in May"])
def test_a_title_is_counted(read, title):
    X, _ = read(f"{title}\ntext,hypothesis,label\na,b,1\n")
    assert (len(X), X.account["skipped"]) == (1, {"lines above the header": 1})


def features_in(read, separator, cells):
    rows = [("text", "n"), *(("a", cell) for cell in cells)]
    X, _ = read("\n".join(map(separator.join, rows)), feature_columns=["n"])
    return [example.features["n"] for example in X]


@pytest.mark.parametrize(
    ("separator", "cells"),
    [("\t", ["950", "1,200", "34,000"]), (";", ["1,200"]), (";", ["950", "1.200"])],
)
def test_a_mark_that_may_part_thousands_is_ambiguous(read, separator, cells):
    with pytest.raises(InputError, match=r"'n' has '1[.,]200', which is ambiguous"):
        features_in(read, separator, cells)


def test_a_later_cell_shows_that_a_mark_is_decimal(read):
    assert features_in(read, "\t", ["950", "1,200", *["3"] * 200, "0,5"])[:2] == [950, 1.2]
    assert features_in(read, "\t", ["950", "1.200"]) == [950, 1.2]
