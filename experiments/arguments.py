"""The arguments that every experiment takes."""

import argparse
import os
from pathlib import Path


def experiment_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"python -m experiments.{name}", description=description)
    from_environment = os.environ.get("RELSVM_DATA") or None
    parser.add_argument(
        "--data",
        type=Path,
        default=from_environment,
        required=from_environment is None,
        help="the folder of corpora (default: RELSVM_DATA)",
    )
    parser.add_argument("--out", type=Path, default="results", help="the folder for results")
    return parser
