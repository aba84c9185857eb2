"""Rebuild the paper's Tables 1 and 2, or the table of the preset rules or relations."""

import json
import sys

from experiments.accuracy.measure import measure
from experiments.accuracy.relations import measure_relations, report_relations
from experiments.accuracy.report import report
from experiments.accuracy.sentences import measure_sentences, report_sentences
from experiments.arguments import experiment_parser
from relsvm._util.atomic import check_writable, replacing
from relsvm._util.progress import show_progress
from relsvm.errors import InputError, MissingExtraError


def main() -> None:
    parser = experiment_parser("accuracy", __doc__)
    parser.add_argument("--sentences", action="store_true", help="measure the preset rules")
    parser.add_argument("--relations", action="store_true", help="measure the preset relations")
    options = parser.parse_args()
    name, run, spell = "accuracy", measure, report
    if options.sentences:
        name, run, spell = "sentences", measure_sentences, report_sentences
    elif options.relations:
        name, run, spell = "relations", measure_relations, report_relations
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        check_writable(options.out / f"{name}.json")
        with show_progress():
            results = run(options.data)
        outputs = {"json": json.dumps(results, indent=1), "md": spell(results)}
        for suffix, content in outputs.items():
            with replacing(options.out / f"{name}.{suffix}") as path:
                path.write_text(content, encoding="utf-8")
    except (InputError, MissingExtraError, OSError) as error:
        sys.exit(str(error))
    print(outputs["md"])


if __name__ == "__main__":
    main()
