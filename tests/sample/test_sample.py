import csv
import json

import pytest

from relsvm.errors import InputError
from relsvm.sample import sample_path
from relsvm.sample.rebuild import linked_sample
from relsvm.text.constituency.features import FEATURE_NAMES


def test_the_sample_is_balanced_and_has_no_repeats():
    with sample_path("sentences.csv").open(newline="") as table:
        rows = list(csv.DictReader(table))
    assert len({(row["text"], row["hypothesis"]) for row in rows}) == len(rows) == 200
    for split, size in (("train", 150), ("test", 50)):
        records = list(map(json.loads, sample_path(f"{split}.jsonl").read_text().splitlines()))
        assert [r["id"] for r in records] == [row["id"] for row in rows if row["split"] == split]
        assert (len(records), sum(r["label"] for r in records)) == (size, 0)
        assert {tuple(r["features"]) for r in records} == {FEATURE_NAMES}


@pytest.mark.parametrize("split", ["train", "test"])
def test_the_sample_is_what_the_linker_makes_today(parser_model, wordnet_files, split):
    shipped = sample_path(f"{split}.jsonl").read_text()
    assert linked_sample(split).splitlines() == shipped.splitlines()


def test_an_unknown_file_is_refused():
    with pytest.raises(InputError, match=r"only sentences\.csv"):
        sample_path("dev.jsonl")
