"""Files as users have reported them, from the folder of public data."""

import json

import pytest

STS = "--no-header --text-column 6 --hypothesis-column 7 --label-column 5 --regression"


@pytest.fixture
def inputs(data):
    return data / "inputs"


@pytest.mark.parametrize(
    ("file", "flags", "count", "sides", "groups"),
    [
        ("question_candidate_label.tsv", "--no-header", 36, ["2", "1"], 12),
        ("scores_with_trailing_notes.csv", STS, 12, ["6", "7"], None),
        ("query_with_lists.jsonl", "", 36, ["positive and negative", "query"], 12),
        ("plus_columns.conllup", "", 2, ["trees", None], None),
        ("claims.jsonl", "", 36, ["evidence", "claim"], None),
        ("question_and_passage.jsonl", "", 6, ["passage", "question"], 6),
        ("pairs_with_similarity.xml", "--label-column similarity", 6, ["t", "h"], None),
        ("marked_entities.txt", "", 6, ["text", None], None),
    ],
)
def test_how_each_is_read(run, inputs, file, flags, count, sides, groups):
    found = json.loads(run(f"inspect --json {flags}", str(inputs / file)))
    assert sum(found["examples"].values()) == count
    assert [found["columns"].get(role) for role in ("text", "hypothesis")] == sides
    assert (found["groups"] or {}).get("count") == groups


@pytest.mark.usefixtures("english_pipeline")
def test_queries_train_a_ranker(run, inputs):
    file = str(inputs / "query_with_lists.jsonl")
    run("train --rank --preset rules", file, "ranker.h5")
    found = json.loads(run("evaluate --json ranker.h5", file))
    assert (found["groups"], found["map"]) == (12, 1)


@pytest.mark.usefixtures("english_pipeline")
def test_supports_means_entailed(run, inputs, tmp_path):
    run("train --preset rules", str(inputs / "claims.jsonl"), "model.h5")
    renamed = "SUPPORTS=entailment,REFUTES=not_entailment,NOT ENOUGH INFO=not_entailment"
    found = run("evaluate --json model.h5", str(inputs / "claims.jsonl"), "--label-names", renamed)
    assert (json.loads(found)["positive"], json.loads(found)["accuracy"]) == ("entailment", 1)
