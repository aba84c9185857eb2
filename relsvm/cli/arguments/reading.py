"""The options of ``read_examples``."""

from argparse import ArgumentParser

DATA = "examples, as JSON Lines, CSV, TSV, XML, or SVM-light-TK or KeLP data; - is standard input"


READING_OPTIONS = (
    "format",
    "text_column",
    "hypothesis_column",
    "label_column",
    "id_column",
    "group_column",
    "literal_labels",
    "encoding",
)


def add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading data", "Formats and columns are found from the content."
    )
    group.add_argument("--format", choices=["jsonl", "csv", "tsv", "xml", "svmlight", "kelp"])
    for role in ("text", "hypothesis", "label", "id", "group"):
        group.add_argument(
            f"--{role}-column", metavar="NAME", help=f"the column that holds the {role}"
        )
    group.add_argument(
        "--literal-labels", action="store_true", help="read S[dcl] as a label, not a placeholder"
    )
    group.add_argument("--encoding", metavar="NAME", help="such as latin-1")
