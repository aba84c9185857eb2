"""Rebuild the paper's Tables 1 and 2, or another table of docs/accuracy.md."""

import json
import sys
from typing import Any

from experiments.accuracy.ablation import measure_ablation, report_ablation
from experiments.accuracy.any_length import measure_any_length, report_figures
from experiments.accuracy.documents import (
    measure_documents,
    measure_recogniser,
    measure_suggestions,
)
from experiments.accuracy.measure import measure
from experiments.accuracy.relations import measure_relations, report_relations
from experiments.accuracy.report import report
from experiments.accuracy.sentences import measure_sentences, report_sentences
from experiments.accuracy.transformer import measure_transformer, report_transformer
from experiments.arguments import experiment_parser
from relsvm._util.atomic import check_writable, replacing
from relsvm._util.progress import show_progress
from relsvm.errors import InputError, MissingExtraError

_TABLES: dict[str, tuple[Any, Any, str]] = {
    "accuracy": (measure, report, "the paper's systems, which is the default"),
    "sentences": (measure_sentences, report_sentences, "the preset rules"),
    "lengths": (measure_any_length, report_figures, "single sentences and passages"),
    "ablation": (measure_ablation, report_ablation, "its parts, and HANS"),
    "transformer": (measure_transformer, report_transformer, "it beside a cross-encoder"),
    "relations": (measure_relations, report_relations, "the preset relations"),
    "documents": (measure_documents, report_figures, "it on documents, and from plain text"),
    "recogniser": (measure_recogniser, report_figures, "spaCy's recogniser on their mentions"),
    "suggestions": (measure_suggestions, report_figures, "suggest against a random choice"),
}


def main() -> None:
    parser = experiment_parser("accuracy", __doc__)
    tables = parser.add_mutually_exclusive_group()
    for name, (_, _, what) in _TABLES.items():
        tables.add_argument(
            f"--{name}", dest="table", action="store_const", const=name, help=f"measure {what}"
        )
    parser.add_argument("--multilingual", metavar="ENCODER", help="for German, with --sentences")
    options = parser.parse_args()
    name = options.table or "accuracy"
    if options.multilingual and name != "sentences":
        parser.error("--multilingual goes with --sentences")
    more = {"multilingual": options.multilingual} if options.multilingual else {}
    run, spell, _ = _TABLES[name]
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        check_writable(options.out / f"{name}.json")
        with show_progress():
            results = run(options.data, **more)
        outputs = {"json": json.dumps(results, indent=1), "md": spell(results)}
        for suffix, content in outputs.items():
            with replacing(options.out / f"{name}.{suffix}") as path:
                path.write_text(content, encoding="utf-8")
    except (InputError, MissingExtraError, OSError) as error:
        sys.exit(str(error))
    print(outputs["md"])


if __name__ == "__main__":
    main()
