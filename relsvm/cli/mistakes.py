"""``evaluate --errors``: the file of a model's mistakes."""

import json
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from relsvm._util.atomic import replacing
from relsvm.cli import output
from relsvm.data.examples import AnyExample
from relsvm.data.wording import sentences_of
from relsvm.metrics import Table
from relsvm.svm.scoring import Outcome

_COLUMNS = ("position", "id", "gold", "predicted", "margin")


def write(args: Namespace, X: Sequence[AnyExample], outcome: Outcome) -> None:
    rows = [
        dict(zip(_COLUMNS, (at, X[at].id, *found), strict=True)) | sentences_of(X[at])
        for at, *found in outcome.mistakes()
    ]
    if Path(args.errors).suffix.lower() in (".jsonl", ".ndjson", ".json"):
        text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    else:
        text = (Table(rows).render("csv") or ",".join([*_COLUMNS, *sentences_of(X[0])])) + "\n"
    with replacing(args.errors) as path:
        path.write_bytes(text.encode(errors="backslashreplace"))
    output.note(args, f"wrote {len(rows):,} of {len(X):,} examples to {args.errors}")
