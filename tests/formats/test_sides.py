"""Which column is the text, and which the hypothesis."""

import json

import pandas as pd
import polars as pl
import pytest

from relsvm import RelationalSVC, Sentence, SentencePair
from relsvm.errors import DataWarning, InputError
from relsvm.formats.tables.frames import examples_from

TEXT, CLAIM, QUESTION = "The baker carries a basket.", "Someone has a basket.", "Who has a basket?"
FRAMES = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
NAMES = [
    ("evidence", "claim"),
    ("passage", "question"),
    ("context", "question"),
    ("document", "query"),
    ("candidate", "question"),
    ("text", "claim"),
    ("premise", "hypothesis"),
    ("answer", "question"),
]


def sides(examples):
    return [(example.text, example.hypothesis) for example in examples]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("names", NAMES, ids="-".join)
def test_names_tell_the_sides_in_a_file_and_in_a_frame(read, names, order):
    cells = dict([*zip(names, (TEXT, CLAIM), strict=True)][::order])
    table = f"{','.join(cells)},label\n{','.join(cells.values())},1\n"
    for content in (json.dumps(cells | {"label": 1}), table):
        X, _ = read(content)
        assert sides(X) == [(TEXT, CLAIM)]
        assert (X.account["columns"]["text"], X.account["columns"]["hypothesis"]) == names
    for frame in (pd.DataFrame, pl.DataFrame):
        assert sides(examples_from(frame([cells]))) == [(TEXT, CLAIM)]


@FRAMES
def test_a_frames_question_is_its_group(frame):
    X = examples_from(frame({"question": [QUESTION] * 2, "answer": [TEXT, CLAIM], "label": [1, 0]}))
    assert [SentencePair(text, QUESTION, group=QUESTION) for text in (TEXT, CLAIM)] == X


@FRAMES
def test_a_frame_by_position_warns_of_a_question_as_the_text(frame):
    with pytest.warns(DataWarning, match="the text asks a question"):
        assert sides(examples_from(frame({"a": [QUESTION], "b": [TEXT]}))) == [(QUESTION, TEXT)]


@FRAMES
def test_a_frame_of_numbers_is_a_matrix(frame):
    X = examples_from(frame({"text": [1.5, 2.0], "hypothesis": [3, 4]}))
    assert [list(example.vectors[0].values) for example in X] == [[1.5, 3], [2, 4]]


def test_the_hint_for_an_unknown_name_has_the_question_as_the_hypothesis(read):
    content = f"question,snippet,label\n{QUESTION},{TEXT},1\n"
    with pytest.raises(InputError, match="if 'snippet' is the text, name it with text_column"):
        read(content)
    assert sides(read(content, text_column="snippet")[0]) == [(TEXT, QUESTION)]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("question", [QUESTION, "who has a basket", "篮子 在 哪里 ？"])
def test_without_a_header_the_question_is_the_hypothesis(read, question, order):
    rows = [[*[question, text][::order], label] for text, label in [(TEXT, "1"), (CLAIM, "0")]]
    X, y = read("\n".join(map("\t".join, rows)), header=False)
    assert [SentencePair(text, question, group=question) for text in (TEXT, CLAIM)] == X
    assert y.tolist() == [1, 0]


def test_a_question_in_the_first_of_two_numbered_sentences_is_told(read):
    content = f"sentence1,sentence2,label\n{QUESTION},{TEXT},1\n"
    with pytest.warns(DataWarning, match="the text asks a question"):
        assert sides(read(content)[0]) == [(QUESTION, TEXT)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options", [{}, {"text_column": "premise", "hypothesis_column": "hypothesis"}]
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_table_without_a_header_has_the_order_of_the_training_file(read, options, order):
    names, row = ["premise", "hypothesis"][::order], ",".join([TEXT, CLAIM][::order]) + ",1\n"
    trained, _ = read(f"{','.join(names)},label\n{row}", **options)
    assert sides(read(row, header=False, remembered=trained.reading)[0]) == [(TEXT, CLAIM)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("pair", [(QUESTION, TEXT), (TEXT, QUESTION)])
def test_without_a_header_the_questions_are_where_training_had_them(read, pair, order):
    trained, _ = read(json.dumps({"hypothesis": pair[1], "text": pair[0], "label": 1}))
    X, _ = read(",".join(pair[::order]) + ",1\n", header=False, remembered=trained.reading)
    assert sides(X) == [pair]


def test_a_model_that_knows_nothing_of_questions_reads_by_position(read):
    with pytest.warns(DataWarning, match="the text asks a question"):
        X, _ = read(f"{QUESTION},{TEXT},1\n", header=False, remembered={})
    assert sides(X) == [(QUESTION, TEXT)]


@pytest.mark.parametrize("options", [{}, {"label_column": "answer"}])
def test_an_answer_of_yes_or_no_is_the_label(read, options):
    record = {"question": QUESTION, "answer": False, "passage": TEXT}
    for content in (json.dumps(record), f"question,answer,passage\n{QUESTION},False,{TEXT}\n"):
        X, y = read(content, **options)
        assert (sides(X), str(y[0])) == ([(TEXT, QUESTION)], "False")
    assert sides(examples_from(pd.DataFrame([record]))) == [(TEXT, QUESTION)]


@pytest.mark.filterwarnings("error")
def test_a_short_query_is_a_hypothesis_and_an_id_is_not(read):
    assert sides(read(f"query,text,label\nbasket,{TEXT},1\n")[0]) == [(TEXT, "basket")]
    assert read(f"query,text,label\nQ17,{TEXT},1\n")[0] == [Sentence(TEXT)]


@FRAMES
@pytest.mark.parametrize(
    "cells",
    [{"claim": CLAIM, "abstract": TEXT}, {"question": CLAIM, "passage": TEXT, "title": "Bread"}],
)
def test_one_known_name_places_both_sides_of_a_frame(frame, cells):
    assert sides(examples_from(frame([cells]))) == [(TEXT, CLAIM)]


@pytest.mark.parametrize(
    ("frame", "names", "was_reversed"),
    [
        (pd.DataFrame, "question passage", True),
        (pd.DataFrame, "passage question", True),
        (pd.DataFrame, "claim evidence", True),
        (pd.DataFrame, "claim abstract", True),
        (pd.DataFrame, "evidence claim", False),
        (pd.DataFrame, "claim text", False),
        (pd.DataFrame, "hypothesis abstract", False),
        (pd.DataFrame, "hypothesis premise", False),
        (pd.DataFrame, "a b", False),
        (pl.DataFrame, "hypothesis premise", True),
        (pl.DataFrame, "premise hypothesis", False),
    ],
)
def test_a_model_of_0_2_keeps_its_sides_of_a_frame(frame, names, was_reversed, recwarn):
    X = frame([dict(zip(names.split(), (f"(A {w})", "(B b)"), strict=True)) for w in "xy"])
    model = RelationalSVC().fit(X, [0, 1])
    now = sides(model.prepare(X))
    del model._knows_all_sides  # as in a pickle of 0.2
    assert sides(model.prepare(X)) == [pair[:: -1 if was_reversed else 1] for pair in now]
    assert len(recwarn) == was_reversed
