"""The options of ``read_examples``."""

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction

from relsvm.formats.catalog import FORMATS, TITLES

DATA = f"a file or a folder of examples: {TITLES}; - is standard input"
_ROLES = ("text", "hypothesis", "label", "id", "group")
_SWITCHES = {
    "header": "without one, a table's columns are named by number, from 1",
    "literal_labels": "read S[dcl] as a label, not a placeholder",
    "label_at_root": "in a file of trees, the root's label is the class",
    "zero_based": "SVM-light feature numbers count from 0",
}


def add_reading(parser: ArgumentParser) -> None:
    """Every flag is None unless it is given, so that it can override what a model remembers."""
    group = parser.add_argument_group(
        "reading data", "Formats and columns are found from the content. In a list, \\, is a comma."
    )
    add = group.add_argument
    add("--format", choices=FORMATS)
    for role in _ROLES:
        add(f"--{role}-column", metavar="NAME", help=f"the column that holds the {role}")
    add(
        "--feature-columns",
        metavar="NAME,...",
        type=_listed,
        action="extend",
        help="columns of numbers to take as features",
    )
    add(
        "--ignore-columns",
        metavar="NAME,...",
        type=_listed,
        action="extend",
        help="columns that are neither spans nor a passage, whatever they look like",
    )
    add(
        "--span-ends", choices=["included", "excluded"], help="whether offsets include a span's end"
    )
    add("--content", choices=["trees", "sentences"], help="what the text and hypothesis are")
    for name, meaning in _SWITCHES.items():
        add(f"--{name.replace('_', '-')}", action=BooleanOptionalAction, help=meaning)
    add(
        "--label-names",
        metavar="OLD=NEW,...",
        type=_renamings,
        action="extend",
        help="respell labels, as in 0=entailment,1=not_entailment; names alone are for 0, 1, ...",
    )
    add(
        "--no-label",
        metavar="LABEL,...",
        type=_listed,
        action="extend",
        help='what means "no label", in place of -, NA and their like: --no-label=-1, or ""',
    )
    add("--positive-label", metavar="LABEL", help="the positive one of two classes")
    add("--on-bad-row", choices=["error", "skip"], help="skip leaves bad rows out, and counts them")
    add("--encoding", metavar="NAME", help="such as latin-1")


def _listed(text: str) -> list[str]:
    """Parted at commas, except that of Cause-Effect(e1,e2), and one after a backslash."""
    items = map(str.strip, re.findall(r"(?:\\,|\([\w\s,]*\)|[^,])+", text))
    return [item.replace("\\,", ",") for item in items if item not in ("", "[]")]


def _renamings(text: str) -> list[tuple[str, str]]:
    items = [item.partition("=") for item in _listed(text)]
    if not any(equals for _, equals, _ in items) and len(items) > 1:
        return [(str(number), name) for number, (name, _, _) in enumerate(items)]
    if not all(old and new for old, _, new in items):
        raise ArgumentTypeError(f"expected OLD=NEW,... or a name for each class, got {text!r}")
    return [(old.strip(), new.strip()) for old, _, new in items]
