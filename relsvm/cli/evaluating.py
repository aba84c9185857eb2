"""``relsvm evaluate``."""

from argparse import Namespace
from typing import Any

from relsvm import metrics
from relsvm.cli import output
from relsvm.cli.predicting import load_model
from relsvm.cli.scoring import merger_note, read_for, warn_of_merger
from relsvm.errors import InputError
from relsvm.metrics import Table
from relsvm.svm import Classifier
from relsvm.svm.scoring import Outcome, outcome_of


def evaluate(args: Namespace) -> None:
    model = load_model(args)
    if args.by_class and not isinstance(model, Classifier):
        raise InputError(f"--by-class needs a classifier, and {args.model} gives scores")
    outcome = outcome_of(model, *read_for(args, model), args.scheduler)
    figures, style = outcome.figures(args.ranked), output.table_style(args)
    if (note := merger_note(outcome.merged)) and style in ("text", "json"):
        figures["note"] = note
    elif note:
        warn_of_merger(args.model, note)
    by_default = len(outcome.classes or ()) > 2 and style != "csv"
    if not (by_default if args.by_class is None else args.by_class):
        output.print_figures(args, figures)
        return

    by_class, counts = _by_class(outcome)
    if style == "json":
        output.print_json({**figures, "classes": by_class, "confusion": counts})
        return
    by_class = [row | {"class": str(row["class"])} for row in by_class]
    names = [f"predicted {row['class']}" for row in by_class]
    confusion = [
        {"class": row["class"], **dict(zip(names, own, strict=True))}
        for row, own in zip(by_class, counts, strict=True)
    ]
    if style == "csv":  # which holds one table
        output.print_tables(args, Table([a | b for a, b in zip(by_class, confusion, strict=True)]))
        return
    titles = {name: row["class"] for name, row in zip(names, by_class, strict=True)}
    output.print_figures(args, figures)
    print()
    titles["class"] = "gold / predicted"
    output.print_tables(args, Table(by_class), Table(confusion, titles=titles))


def _by_class(outcome: Outcome) -> tuple[list[dict[str, Any]], list[list[int]]]:
    classified = outcome.classified()
    rows = [{"class": label, **own} for label, own in metrics.metrics_by_class(*classified).items()]
    return rows, metrics.confusion_matrix(*classified).tolist()
