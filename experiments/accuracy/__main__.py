"""Rebuild the paper's Tables 1 and 2, and print them beside the published figures."""

import argparse
import json
import os
import sys
from pathlib import Path

from experiments.accuracy.measure import measure
from experiments.accuracy.report import report
from relsvm.atomic import check_writable, replacing
from relsvm.errors import InputError, MissingExtraError
from relsvm.progress import show_progress


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.accuracy", description=__doc__)
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("RELSVM_DATA") or None,
        help="the folder that holds parsed/ and ave/ (default: RELSVM_DATA)",
    )
    parser.add_argument(
        "--out", type=Path, default="results", help="where accuracy.json and accuracy.md go"
    )
    options = parser.parse_args()
    if options.data is None:
        parser.error("name the folder of corpora with --data or RELSVM_DATA")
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
