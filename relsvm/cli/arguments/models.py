"""``relsvm train``, ``predict``, ``explain``, ``extract``, ``suggest`` and ``rules``."""

from argparse import ArgumentParser
from typing import Any

from relsvm.cli.arguments.common import add_json, add_number, add_running, command, lead_with
from relsvm.cli.arguments.kernel import add_kernel
from relsvm.cli.arguments.linking import add_resources
from relsvm.cli.arguments.reading import DATA, add_reading
from relsvm.cli.arguments.solver import add_solver

MODEL = "a model of relsvm or of SVM-light-TK"
_MOST_NEEDED = (
    *("--preset", "--language", "--text-column", "--hypothesis-column", "--label-column"),
    *("--group-column", "--regression", "--rank", "-C", "--class-weight", "--kernel", "--set"),
)


def add_commands(commands: Any) -> None:
    train = command(commands, "train", "training:train", "train a model and save it")
    train.add_argument("data", metavar="DATA", help=DATA)
    train.add_argument("model", metavar="MODEL", help="the HDF5 file to write")
    add_sentences(train)
    add_training(train, cluster=True)

    predict = command(commands, "predict", "predicting:predict", "print one label for each example")
    explain = command(
        commands, "explain", "predicting:explain", "show why a model decides as it does"
    )
    for parser in (predict, explain):
        parser.add_argument("model", metavar="MODEL", help=MODEL)
        parser.add_argument("data", metavar="DATA", nargs="?", help=DATA)
        parser.add_argument("--text", help="a sentence or a tree, in place of DATA")
        parser.add_argument("--hypothesis", help="the second sentence or tree of that pair")
        add_json(parser)
        add_resources(parser)
        add_reading(parser)
    predict.add_argument(
        "--output-format",
        choices=["text", "jsonl", "trec"],
        help="a label a line; ids, labels and scores; or a run file for trec_eval",
    )
    add_running(predict, cluster=True)
    predict.add_argument(
        "--scores",
        action="store_true",
        help="after each label, its decision value: above 0 for the positive class",
    )
    chosen = explain.add_mutually_exclusive_group()
    chosen.add_argument("--id", help="the example of DATA to explain")
    add_number(chosen, "--index", int, "or its position, from 0")
    add_number(explain, "--top", int, "support vectors or rules to show (default: 3)", default=3)
    explain.add_argument("--label", help="explain this class's score: why not this one?")
    explain.add_argument("--html", metavar="PAGE", help="also write a page with the trees drawn")
    _add_extract(commands)
    _add_rules(commands)


def _add_extract(commands: Any) -> None:
    extract = command(commands, "extract", "extracting:extract", "find the relations in documents")
    summary = "pick the sentences most worth annotating next, and write them pre-annotated"
    suggest = command(commands, "suggest", "extracting:suggest", summary)
    for parser in (extract, suggest):
        parser.add_argument("model", metavar="MODEL", help="a model of the preset relations")
        parser.add_argument("data", metavar="DATA", help="a file or folder of texts or documents")
        parser.add_argument(
            "--output", metavar="PATH", help="a file, or brat's folder (default: standard output)"
        )
        add_terms(parser)
    extract.add_argument(
        "--output-format",
        choices=["jsonl", "csv", "html", "brat", "label-studio"],
        help="(default: csv or html if --output ends so, and else jsonl)",
    )
    add_precision(extract)
    extract.add_argument("--none-label", metavar="LABEL", help="the class that is no relation")
    suggest.add_argument(
        "--output-format",
        choices=["label-studio", "brat"],
        default="label-studio",
        help="(default: label-studio)",
    )
    add_number(suggest, "--top", int, "sentences to pick (default: 50)", default=50)
    suggest.add_argument("--exclude", metavar="DATA", help="what is annotated already")
    for parser in (extract, suggest):
        add_resources(parser)
        add_reading(parser)
        add_running(parser)
        lead_with(parser, "--output", "--output-format", "--terms", "--text-column")


def add_terms(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--terms", metavar="FILE", help="a CSV of names and their types, to take as mentions"
    )


def add_precision(parser: ArgumentParser) -> None:
    meaning = "keep only relations as probable as those that reached this precision in training"
    add_number(parser, "--precision", float, meaning)


def _add_rules(commands: Any) -> None:
    rules = command(commands, "rules", "rules:rules", "list the rules that go with each class")
    rules.add_argument("model", metavar="MODEL", help="a model whose kernel has rules as a term")
    add_number(rules, "--top", int, "rules for each class (default: 10)", default=10)
    rules.add_argument("--label", help="only the rules for this class")
    rules.add_argument("--search", metavar="WORDS", help="only rules with these words or relations")
    rules.add_argument(
        "--by",
        choices=["evidence", "weight"],
        default="evidence",
        help="order them by how well the training data bears them out, or by what they add to a "
        "score (default: evidence; a regressor and a ranker have only weights)",
    )
    add_number(rules, "--examples", int, "to print for each rule, up to 3 (default: 1)", default=1)
    rules.add_argument(
        "--group", help="only this kind of rule, such as edits, words, paths or swaps"
    )
    rules.add_argument("--html", metavar="PAGE", help="also write a page with the rules drawn")
    add_json(rules)


def add_sentences(parser: ArgumentParser) -> None:
    held = parser.add_mutually_exclusive_group()
    held.add_argument(
        "--sentences",
        action="store_true",
        help="also save training sentences and ids, for rules and explain to show as examples",
    )
    held.add_argument(
        "--no-sentences",
        action="store_true",
        help="refuse a kernel that needs trees, so that no training sentence or tree is saved",
    )


def add_training(parser: ArgumentParser, *leading: str, cluster: bool = False) -> None:
    add_json(parser)
    add_kernel(parser)
    add_solver(parser)
    add_running(parser, cluster=cluster)
    add_reading(parser)
    lead_with(parser, *leading, *_MOST_NEEDED)
