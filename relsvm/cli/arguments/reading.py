"""The options of ``read_examples``."""

from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Sequence

DATA = "examples, as JSON Lines, CSV, TSV, XML, or SVM-light-TK or KeLP data; - is standard input"


READING_OPTIONS = (
    "format",
    "text_column",
    "hypothesis_column",
    "label_column",
    "id_column",
    "group_column",
    "feature_columns",
    "literal_labels",
    "encoding",
)


def add_reading(parser: ArgumentParser, extra_formats: Sequence[str] = ()) -> None:
    group = parser.add_argument_group(
        "reading data", "Formats and columns are found from the content."
    )
    group.add_argument(
        "--format", choices=["jsonl", "csv", "tsv", "xml", "svmlight", "kelp", *extra_formats]
    )
    for role in ("text", "hypothesis", "label", "id", "group"):
        group.add_argument(
            f"--{role}-column", metavar="NAME", help=f"the column that holds the {role}"
        )
    group.add_argument(
        "--literal-labels",
        action=BooleanOptionalAction,
        help="read S[dcl] as a label, not a placeholder",
    )
    group.add_argument(
        "--feature-columns",
        metavar="NAME,...",
        type=lambda text: text.split(","),
        help="columns of numbers to take as features",
    )
    group.add_argument("--encoding", metavar="NAME", help="such as latin-1")
