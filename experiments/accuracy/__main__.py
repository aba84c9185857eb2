"""Rebuild the paper's Tables 1 and 2, and print them beside the published figures."""

import json
import sys

from experiments.accuracy.measure import measure
from experiments.accuracy.report import report
from experiments.arguments import experiment_parser
from relsvm._util.atomic import check_writable, replacing
from relsvm._util.progress import show_progress
from relsvm.errors import InputError, MissingExtraError


def main() -> None:
    options = experiment_parser("accuracy", __doc__).parse_args()
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        check_writable(options.out / "accuracy.json")
        with show_progress():
            results = measure(options.data)
        outputs = {"json": json.dumps(results, indent=1), "md": report(results)}
        for suffix, content in outputs.items():
            with replacing(options.out / f"accuracy.{suffix}") as path:
                path.write_text(content, encoding="utf-8")
    except (InputError, MissingExtraError, OSError) as error:
        sys.exit(str(error))
    print(outputs["md"])


if __name__ == "__main__":
    main()
