"""Makes the sample's JSON Lines files from its sentences: ``python -m relsvm.sample.rebuild``."""

import csv
import json

from relsvm._util.atomic import replacing
from relsvm.data.examples import SentencePair
from relsvm.sample import sample_path
from relsvm.text import Linker


def linked_sample(split: str) -> str:
    """The content of ``train.jsonl`` or ``test.jsonl``."""
    with sample_path("sentences.csv").open(encoding="utf-8", newline="") as table:
        rows = [row for row in csv.DictReader(table) if row["split"] == split]
    # Pairs that name no linker, as these do not, are taken for version 1's.
    linker = Linker(version=1)
    pairs = linker.transform([SentencePair(row["text"], row["hypothesis"]) for row in rows])
    records = (
        {
            "id": row["id"],
            "label": int(row["label"]),
            "text": row["text"],
            "hypothesis": row["hypothesis"],
            "text_tree": str(pair.text),
            "hypothesis_tree": str(pair.hypothesis),
            "features": pair.features,
        }
        for row, pair in zip(rows, pairs, strict=True)
    )
    return "".join(json.dumps(record) + "\n" for record in records)


if __name__ == "__main__":
    for split in ("train", "test"):
        with replacing(sample_path(f"{split}.jsonl")) as path:
            path.write_text(linked_sample(split), encoding="utf-8")
