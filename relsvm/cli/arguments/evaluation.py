"""``relsvm evaluate``, ``compare``, ``cross-validate``, ``tune`` and ``audit``."""

from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from relsvm.cli.arguments.common import add_json, add_number, add_running, command
from relsvm.cli.arguments.linking import add_resources
from relsvm.cli.arguments.models import MODEL, add_precision, add_sentences, add_terms, add_training
from relsvm.cli.arguments.reading import DATA, add_reading

_F1S = ("f1", "micro_f1", "macro_f1", "official_f1")
_METRICS = ("accuracy", *_F1S, "auc", "map", "mrr", "mse", "pearson")


def add_commands(commands: Any) -> None:
    _add_evaluate(commands)
    _add_compare(commands)
    _add_cross_validate(commands)
    _add_tune(commands)
    _add_audit(commands)


def _add_evaluate(commands: Any) -> None:
    parser = command(
        commands, "evaluate", "evaluating:evaluate", "score a model on labelled examples"
    )
    parser.add_argument("model", metavar="MODEL", help=MODEL)
    parser.add_argument("data", metavar="DATA", help=DATA)
    parser.add_argument(
        "--by-class",
        action=BooleanOptionalAction,
        help="each class's figures, and the confusion matrix (default: for over two classes)",
    )
    parser.add_argument("--by", metavar="COLUMN", help="also the figures for each of its values")
    parser.add_argument(
        "--errors",
        metavar="FILE",
        help="write the mistakes, the surest first, as CSV or as .jsonl (not for a ranker)",
    )
    _add_end_to_end(parser)
    add_terms(parser)
    add_precision(parser)
    parser.add_argument(
        "--curve", action="store_true", help="the relations' precision and recall by probability"
    )
    parser.add_argument("--plot", metavar="FILE", help="draw that curve, as .png, .pdf or .svg")
    _add_scoring(parser)
    _add_predicting(parser)


def _add_compare(commands: Any) -> None:
    parser = command(
        commands, "compare", "comparing:compare", "test whether one model beats another"
    )
    parser.add_argument("first", metavar="MODEL_A", help=MODEL)
    parser.add_argument("second", metavar="MODEL_B", help="the baseline; differences are A minus B")
    parser.add_argument(
        "more",
        metavar="MODEL",
        nargs="*",
        default=[],
        help="with more models, every pair is tested, and p is corrected by Holm's method",
    )
    parser.add_argument("data", metavar="DATA", help=DATA)
    add_number(parser, "--confidence", float, "of the interval (default: 0.95)")
    add_number(parser, "--resamples", int, "(default: 10000)")
    add_number(parser, "--seed", int, "for the resamples (default: 0)")
    _add_scoring(parser)
    _add_predicting(parser)


def _add_cross_validate(commands: Any) -> None:
    parser = command(
        commands,
        "cross-validate",
        "validating:cross_validate",
        "score a configuration on folds that keep groups and repeated texts together",
    )
    parser.add_argument("data", metavar="DATA", help=DATA)
    parser.add_argument(
        "--ablate", action="store_true", help="also without each term of the kernel's sum"
    )
    _add_end_to_end(parser)
    _add_folds(parser, "that --ablate tests", "--ablate")


def _add_end_to_end(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--end-to-end",
        action="store_true",
        help="score the mentions and relations that are found in the documents' plain text",
    )


def _add_tune(commands: Any) -> None:
    parser = command(
        commands, "tune", "validating:tune", "cross-validate many settings, and save the best model"
    )
    parser.add_argument("data", metavar="DATA", help=DATA)
    parser.add_argument("model", metavar="MODEL", help="the HDF5 file to write")
    parser.add_argument(
        "--grid",
        action="append",
        metavar="NAME[=V,V,...]",
        help="a setting to vary, such as C=0.1,1,10 or pair__weight=0.5,2; repeat it for more. "
        "C, decay, weights and a few more have default values "
        "(default: C, decay and weights, except any that an option has set)",
    )
    parser.add_argument(
        "--search",
        choices=["grid", "halving"],
        default="grid",
        help="halving starts on a part of the data, and keeps the best third (default: grid)",
    )
    parser.add_argument(
        "--trials",
        metavar="FILE",
        help="for the table of all trials: .csv, .json, .tex, .md or .txt "
        "(default: MODEL, ending in .trials.csv)",
    )
    add_sentences(parser)
    _add_folds(parser, "to choose by", "--grid")


def _add_audit(commands: Any) -> None:
    summary = "find a data set's likely wrong labels, artefacts, rules and duplicates"
    parser = command(commands, "audit", "auditing:audit", summary)
    parser.add_argument("data", metavar="DATA", help=DATA)
    parser.add_argument("--html", metavar="PAGE", help="also write a page that can be searched")
    parser.add_argument("--csv", metavar="FILE", help="also write the suspects, likeliest first")
    parser.add_argument("--against", metavar="TEST", help="also find what this file shares")
    _add_shuffle(parser)
    add_training(parser, "--html", "--csv", "--against", "--folds")


def _add_shuffle(parser: ArgumentParser) -> None:
    add_number(parser, "--folds", int, "(default: 5)", default=5)
    add_number(parser, "--seed", int, "for the shuffle (default: 0)", default=0)


def _add_folds(parser: ArgumentParser, purpose: str, leading: str) -> None:
    _add_shuffle(parser)
    parser.add_argument(
        "--metric",
        choices=_METRICS,
        help=f"the figure {purpose} (default: mse for scores; for relations official_f1 where "
        "there is one, else micro_f1 or f1; map for candidate answers; else accuracy)",
    )
    _add_scoring(parser)
    add_training(parser, leading, "--folds")


def _add_scoring(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--ranked",
        choices=["mixed", "answered", "all"],
        default="mixed",
        help="the groups that MAP and MRR count: those with both labels (default), "
        "those with a right answer, or all, as trec_eval does",
    )
    parser.add_argument(
        "--none-label",
        metavar="LABEL",
        help="the class that micro and macro F1 leave out (default: none, no_relation, NA, Other "
        'or the like; "" for no class)',
    )
    parser.add_argument(
        "--table",
        choices=["text", "json", "csv", "latex", "markdown"],
        help="how to print the results (default: text)",
    )


def _add_predicting(parser: ArgumentParser) -> None:
    add_json(parser)
    add_resources(parser)
    add_reading(parser)
    add_running(parser, cluster=True)
