"""Records of a query with its right and its wrong passages."""

import json

import pandas as pd
import pytest

from relsvm import SentencePair
from relsvm.errors import DataWarning, InputError, LimitError
from relsvm.formats import iter_examples
from relsvm.formats.limits import MAX_QUERY_PASSAGES
from relsvm.formats.tables.frames import examples_from

Q, RIGHT, WRONG, OTHER = "Who bakes?", "Ann bakes.", "Rain fell.", "It was dry."
PAIRS = [SentencePair(text, Q, group=Q) for text in (RIGHT, WRONG, OTHER)]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    "record",
    [
        {"query": Q, "positive": [RIGHT], "negative": [WRONG, OTHER]},
        {"neg": [WRONG, OTHER], "pos": [RIGHT], "query": Q},
        {"anchor": Q, "positive": RIGHT, "negative_1": WRONG, "negative_2": OTHER},
        {"Question": Q, "positives": [RIGHT], "negatives": WRONG, "hard_negatives": [OTHER]},
    ],
)
def test_each_passage_is_a_pair(read, record):
    X, y = read(lines(record))
    assert (X, y.tolist()) == (PAIRS, [1, 0, 0])


def test_a_table_of_triples(read):
    X, y = read(f"query,positive,negative\n{Q},{RIGHT},{WRONG}\n")
    assert (X, y.tolist()) == (PAIRS[:2], [1, 0])


def test_passages_keep_their_ids_and_titles(read):
    right, wrong = {"docid": "d1", "title": "Ann", "text": RIGHT}, {"docid": "d2", "text": WRONG}
    record = {"query_id": 7, "query": Q, "positive_passages": [right], "negative_passages": [wrong]}
    X, _ = read(lines(record))
    assert [(pair.id, pair.group, pair.text) for pair in X] == [
        ("d1", "7", RIGHT),
        ("d2", "7", WRONG),
    ]
    assert X[0].columns["title"] == "Ann"


def test_batches_may_divide_a_query(read, tmp_path):
    X, _ = read(lines(*[{"query": Q, "pos": RIGHT, "neg": [WRONG, OTHER]}] * 3))
    assert [pair for batch, _ in iter_examples(tmp_path / "data", 2) for pair in batch] == X


def test_scores_are_no_passages(read):
    X, y = read(f"question,pos,neg\n{Q},0.7,0.3\n")
    assert ([sentence.text for sentence in X], y) == ([Q], None)


def test_a_label_column_keeps_its_meaning(read):
    X, y = read(f"question,answer,pos,neg,label\n{Q},{RIGHT},3,4,yes\n")
    assert ([pair.text for pair in X], y.tolist()) == ([RIGHT], ["yes"])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"query": Q, "pos": [], "neg": []}, "the query has no passages"),
        ({"pos": [RIGHT], "neg": []}, "query is missing"),
        ({"query": Q, "pos": [{"title": "a"}], "neg": []}, "an object in pos has no key 'text'"),
        ({"query": Q, "pos": "['a', 'b']", "neg": []}, "pos holds a list that is spelled as text"),
        ({"query": Q, "pos": [[RIGHT]], "neg": []}, "pos holds a list, where a passage"),
        ({"query": Q, "pos": [100], "neg": [200]}, "pos holds 100, where a passage"),
    ],
)
def test_a_bad_record_names_its_line(read, bad, cause):
    content = lines({"query": Q, "pos": RIGHT, "neg": WRONG}, bad)
    with pytest.raises(InputError, match=f"line 2: {cause}"):
        read(content)
    with pytest.warns(DataWarning, match="skipped 1 bad row"):
        assert read(content, on_bad_row="skip")[0] == PAIRS[:2]


def test_a_small_record_cannot_make_a_vast_number_of_pairs(read):
    with pytest.raises(LimitError, match="line 1: the query passes the limit"):
        read(lines({"query": Q, "pos": ["a"] * MAX_QUERY_PASSAGES, "neg": "b"}))


def test_a_frame_is_refused_since_its_labels_could_not_be_given():
    with pytest.raises(InputError, match="several passages for each query"):
        examples_from(pd.DataFrame([{"query": Q, "pos": RIGHT, "neg": WRONG}]))
