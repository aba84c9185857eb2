"""The benchmarks' pairs."""

import gzip
import json
import random
from pathlib import Path
from typing import Any

import numpy as np

from relsvm import Pair, read_examples

ALL_RTE = ("rte1_dev", "rte1_test", "rte2_dev", "rte2_test")


def linked(data: Path, *names: str) -> tuple[list[Pair], Any]:
    read = [read_examples(data / "linked" / f"{name}.jsonl") for name in names]
    pairs = [example for X, _ in read for example in X if isinstance(example, Pair)]
    return pairs, np.concatenate([np.asarray(y) for _, y in read])


def recombined(data: Path, count: int) -> tuple[list[Pair], Any]:
    """Distinct pairs of one RTE pair's text and another's hypothesis, with the text's label."""
    pairs, labels = linked(data, *ALL_RTE)
    rng = random.Random(0)
    made: dict[Pair, int] = {}
    while len(made) < count:
        at = rng.randrange(len(pairs))
        made[Pair(pairs[at].text, rng.choice(pairs).hypothesis)] = labels[at]
    return list(made), np.array(list(made.values()))


def write_recombined(data: Path, path: Path, count: int, source: Path | None = None) -> None:
    """Distinct pairs of one SNLI pair's text and another's hypothesis, with the latter's label.

    ``source`` is another compressed file to take them from.
    """
    with gzip.open(source or data / "linked" / "snli_dev.jsonl.gz") as lines:
        records = list(map(json.loads, lines))
    texts = list(dict.fromkeys(record["text_tree"] for record in records))
    others = list({record["hypothesis_tree"]: record for record in records}.values())
    with path.open("w", encoding="utf-8") as file:
        for number in random.Random(0).sample(range(len(texts) * len(others)), count):
            text, other = divmod(number, len(others))
            record = others[other] | {"id": str(number), "text_tree": texts[text]}
            print(json.dumps(record), file=file)
