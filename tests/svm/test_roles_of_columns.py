"""Columns and labels whose usual meaning is not the one that this data gives them."""

import json
import warnings

import pytest

from relsvm import RelationalSVC, load, read_examples
from relsvm.kernels import RuleKernel
from relsvm.metrics import make_folds
from relsvm.metrics.groups import groups_hold_candidates


@pytest.fixture
def read(tmp_path):
    def reading(*lines, encoding="utf-8", **options):
        (path := tmp_path / "data").write_text("\n".join(lines) + "\n", encoding=encoding)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return read_examples(path, **options)

    return reading


def labelled(labels):
    return ["text,label", *(f"sentence number {at},{label}" for at, label in enumerate(labels))]


def test_a_column_doc_that_holds_the_text_is_no_group(read):
    lines = "doc,claim,label", "A man sings loudly.,A man sings.,1", "It rains a lot.,It is dry.,0"
    X, _ = read(*lines, text_column="doc", hypothesis_column="claim")
    assert (X[0].text, X[0].group) == ("A man sings loudly.", None)
    record = {"text": "A man sings.", "label": 1, "doc": {"year": 2020}}
    assert read(json.dumps(record))[0][0].group is None


def test_a_frame_with_the_text_in_doc_gives_pairs():
    pandas = pytest.importorskip("pandas")
    from relsvm.kernels.inputs import examples_of

    frame = pandas.DataFrame({"doc": ["(S (N a) (V b))"], "claim": ["(S (N a))"]})
    assert len(examples_of(frame)[0].trees) == 2


def test_documents_and_a_shared_hypothesis_are_no_questions(read):
    trees, _ = read("tree,doc,label", *(f"(S (N w{n})),d{n // 3},{n % 2}" for n in range(12)))
    rows = (f"Sentence number {n} here,This is about people,g{n // 3},{n % 2}" for n in range(12))
    stances, _ = read("text,hypothesis,group,label", *rows)
    assert trees[0].group == "d0"
    assert not groups_hold_candidates(trees)
    assert not groups_hold_candidates(stances)


def test_one_document_is_cut_into_folds(read):
    X, y = read("text,doc_id,label", *(f"sentence number {n},7,{n % 2}" for n in range(20)))
    assert [len(held_out) for _, held_out in make_folds(X, y)] == [4] * 5


def test_minus_one_means_for_a_model_what_it_meant_in_training(read):
    graded, numbered = (read(*labelled(own))[0].reading for own in (range(-2, 3), range(-1, 3)))
    assert read(*labelled([-1, 0, 1, 2]), remembered=graded)[1].tolist() == [-1, 0, 1, 2]
    assert read(*labelled([-1, 0, 1]), remembered=numbered)[1].tolist() == [0, 1]


def test_minus_one_is_kept_for_a_prepared_file(read):
    assert read(*labelled([-1, 0, 1, 2]), unlabelled="keep")[1].tolist() == [-1, 0, 1, 2]


def test_codes_stay_apart_beside_a_padded_one(read):
    codes = ["250.1", "250.10", "250.00"]
    assert read(*labelled(codes))[1].tolist() == codes


def test_a_title_with_a_number_is_no_row(read):
    assert read("Version,2", *labelled([0, 1]))[1].tolist() == [0, 1]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_its_mark_may_start_in_chinese(read, encoding):
    X, _ = read("编号,text,label", "1,a man sings,1", encoding=encoding)
    assert X[0].text == "a man sings"


def test_a_name_in_one_text_with_three_hypotheses_is_not_saved(read, tmp_path):
    def line(name, verb, label):
        trees = f"(S (N {name}) (V sings))", f"(S (N {name}s) (V {verb}))"
        return json.dumps({"text_tree": trees[0], "hypothesis_tree": trees[1], "label": label})

    lines = [line(f"name{n}", f"verb{n % 12}", n % 2) for n in range(48)]
    X, y = read(*lines, *(line("zorblatt", f"verb{n}", 1) for n in range(4)))
    model = RelationalSVC(RuleKernel()).fit(X, y)
    model.save(tmp_path / "model.h5")
    saved = load(tmp_path / "model.h5")
    assert model.rules(search="zorblatt") and saved.rules(search="verb1")
    assert not saved.rules(search="zorblatt")
    assert not any("zorblatt" in str(own.sightings) for own in saved.machine_.weights.values())
