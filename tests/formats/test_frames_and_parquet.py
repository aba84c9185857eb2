import io
import json
import sys

import numpy as np
import pandas as pd
import pytest

from relsvm import RelationalSVC, load
from relsvm.data.examples import Example, Pair, Sentence, SentencePair
from relsvm.data.trees import Tree
from relsvm.errors import DataWarning, InputError, MissingExtraError
from relsvm.formats import to_record
from relsvm.formats.options import positive_for
from relsvm.formats.tables.frames import examples_from

T, H = "A dog runs.", "It is moving."
PAIR = SentencePair(T, H)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"hypothesis": H, "label": 1, "premise": T}, PAIR),
        ({"question": H, "answer": T}, PAIR),
        ({"hypothesis": Tree("(B b)"), "text": Tree("(A a)")}, Pair("(A a)", "(B b)")),
        (
            {"text": T, "hypothesis": H, "text_tree": "(A a)", "hypothesis_tree": "(B b)"},
            Pair("(A a)", "(B b)"),
        ),
        ({"label": "x", "sentence": T}, Sentence(T)),
        ({"vectors": np.array([0, 2.0]), "tree": "(A a)"}, Example("(A a)", [[0, 2]])),
        ({"left": T, "right": H}, PAIR),
        ({0: T, 1: H}, PAIR),
        ({"text": T, "claim": H}, PAIR),
        ({"hypothesis": H, "passage": T}, PAIR),
        ({"left": T, "label": "yes", "right": H}, PAIR),
        (
            {"tree": "(A a)", "other": "(B b)", "third": "(C c)"},
            Example(["(A a)", "(B b)", "(C c)"]),
        ),
        ({"h": 1, "t": 2.5, "y": 3}, Example((), [[1, 2.5, 3]])),
    ],
)
def test_a_frame_is_read_by_its_known_names_else_by_position(cells, expected):
    assert examples_from(pd.DataFrame([cells])) == [expected]


def test_a_frame_keeps_ids_groups_and_other_columns():
    cells = {"id": np.int64(7), "qid": "q", "text": T, "hypothesis": H, "n": pd.NA}
    [pair] = examples_from(pd.DataFrame([cells | {"when": pd.Timestamp(2020, 1, 2)}]))
    assert (pair.id, pair.group) == ("7", "q")
    assert json.dumps(to_record(pair)["columns"]) == '{"n": null, "when": "2020-01-02 00:00:00"}'


def test_a_missing_cell_of_a_frame_is_named():
    with pytest.raises(InputError, match="DataFrame, row 1: hypothesis is null"):
        examples_from(pd.DataFrame({"text": [T, T], "hypothesis": [H, np.nan]}))


def parquet(labels, names=None, text=T, hypothesis=H):
    arrow = pytest.importorskip("pyarrow")
    count = len(labels)
    table = arrow.table(
        {"premise": [text] * count, "hypothesis": [hypothesis] * count, "label": labels}
    )
    if names:
        info = {"info": {"features": {"label": {"names": names, "_type": "ClassLabel"}}}}
        table = table.replace_schema_metadata({"huggingface": json.dumps(info)})
    file = io.BytesIO()
    pytest.importorskip("pyarrow.parquet").write_table(table, file)
    return file.getvalue()


def test_parquet_takes_class_names_from_its_metadata(read):
    names = ["entailment", "not_entailment"]
    with pytest.warns(DataWarning, match=r"skipped 1 of 3 .*\(row 2\)"):
        X, y = read(parquet([0, -1, 1], names))
    assert (X, y.tolist()) == ([PAIR] * 2, names)
    assert read(parquet([-1, -1], names))[1] is None
    assert read(parquet([0, 1]))[1].tolist() == [0, 1]
    assert read(parquet([0, 1], names), label_names=["a", "b"])[1].tolist() == ["a", "b"]


def test_parquet_from_standard_input(read, monkeypatch):
    from relsvm.formats import read_examples

    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(parquet([0, 1]))))
    assert read_examples("-")[0] == [PAIR] * 2


def test_parquet_errors(read, monkeypatch):
    content = parquet([0, 1])
    with pytest.raises(InputError, match="not a whole Parquet file"):
        read(content[:-9])
    monkeypatch.setattr("relsvm.formats.limits.ANY_RATIO_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacked: larger than"):
        read(parquet([0] * 2000, text="a" * 10_000))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(MissingExtraError, match=r"relsvm\[parquet\]"):
        read(content)


@pytest.mark.parametrize("names", [["unacceptable", "acceptable"], ["a", "b"]])
def test_the_later_of_parquets_two_classes_is_positive(read, names):
    X, y = read(parquet([0, 1], names))
    assert positive_for(y.tolist(), X.reading).label == names[1]


def test_names_that_tell_the_positive_class_beat_their_order(read):
    X, y = read(parquet([0, 1], ["entailment", "not_entailment"]))
    assert positive_for(y.tolist(), X.reading).label == "entailment"


def test_any_part_of_parquets_examples_has_its_positive_class(read, tmp_path):
    X, y = read(
        parquet([0, 1, 0, 1], ["unacceptable", "acceptable"], text="(A a)", hypothesis="(B b)")
    )
    for part in (X[:2], [X[2], X[3]]):
        RelationalSVC().fit(part, y[:2]).save(tmp_path / "m.h5")
        assert load(tmp_path / "m.h5").positive_class_ == "acceptable"
