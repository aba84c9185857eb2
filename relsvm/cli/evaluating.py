"""``relsvm evaluate``: a saved model's outcome on a labelled file."""

import warnings
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from relsvm import metrics
from relsvm.cli import mistakes, output, parts, reading
from relsvm.cli.accounts import tell_reading
from relsvm.cli.destinations import check_output, sources_of
from relsvm.cli.predicting import load_model
from relsvm.data.examples import ExampleList
from relsvm.errors import DataWarning, InputError
from relsvm.metrics import Table
from relsvm.svm import AnyModel, Classifier, Ranker, Regressor
from relsvm.svm.scoring import Outcome, outcome_of


def evaluate(args: Namespace) -> None:
    if args.end_to_end or args.curve or args.plot or args.terms or args.precision is not None:
        from relsvm.cli import evaluating_relations  # late, since it loads the linker

        evaluating_relations.evaluate(args)
        return
    style = output.table_style(args)
    if args.by is not None and args.by_class and style == "csv":
        raise InputError("CSV holds one table, so it takes either --by or --by-class")
    if args.errors is not None:
        check_output(args.errors, args.model, *sources_of(args))
    model = load_model(args, args.model)
    if args.by_class and not isinstance(model, Classifier):
        raise InputError(f"--by-class needs a classifier, and {args.model} gives scores")
    if args.errors is not None and isinstance(model, Ranker):
        raise InputError(
            f"--errors needs a classifier or a regressor, and {args.model} is a ranker: "
            "--by group shows the groups that it orders badly"
        )
    X, y = read_for(args, model)
    positions = {} if args.by is None else parts.parts_of(args, X, **_reading_of(model))
    outcome = outcome_of(model, X, y, args.scheduler, args.none_label)
    if args.errors is not None:
        mistakes.write(args, X, outcome)
    figures = _figures(args, outcome)
    rows = outcome.figures_of_parts(positions, args.ranked)
    tell_reading(args, X, outcome.positive)
    if rows and style == "json":
        figures["by"] = {"column": args.by, "parts": rows}
    if not (rows and style == "csv"):
        _print_overall(args, outcome, figures)
    if rows and style != "json":
        if style != "csv":
            print()
        output.print_tables(args, parts.table_of(rows, args.by, style))


def _figures(args: Namespace, outcome: Outcome) -> dict[str, Any]:
    figures, style = outcome.figures(args.ranked), output.table_style(args)
    none = None if outcome.none_label == "" else outcome.none_label
    if outcome.positive:
        figures["positive"] = outcome.positive.label
    if none is not None:
        figures["none_label"] = none
    if (note := _merger_note(outcome.merged)) and style in ("text", "json"):
        figures["note"] = note
    elif note:
        warn_of_merger(args.model, outcome)
    return figures


def _print_overall(args: Namespace, outcome: Outcome, figures: Mapping[str, Any]) -> None:
    style = output.table_style(args)
    by_default = len(outcome.classes or ()) > 2 and style != "csv"
    if not (by_default if args.by_class is None else args.by_class):
        output.print_figures(args, figures)
        return

    classified = outcome.with_the_lost()
    by_class = [{"class": c, **own} for c, own in metrics.metrics_by_class(*classified).items()]
    counts = metrics.confusion_matrix(*classified).tolist()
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


def read_for(args: Namespace, model: AnyModel) -> tuple[ExampleList, Any]:
    """The data, read as the model's training data was."""
    return reading.read_labelled(args, args.data, **_reading_of(model))


def _reading_of(model: AnyModel) -> dict[str, Any]:
    return {"regression": isinstance(model, Regressor), "remembered": reading.of(model)}


def _merger_note(merged: Mapping[Any, Any] | None) -> str | None:
    """Says which of a model's classes were counted as one."""
    sources: dict[Any, list[str]] = {}
    for own, counted in (merged or {}).items():
        sources.setdefault(counted, []).append(str(own))
    notes = [f"{' and '.join(own)} count as {to}" for to, own in sources.items() if len(own) > 1]
    return "; ".join(notes) or None


def warn_of_merger(path: str, outcome: Outcome) -> None:
    if note := _merger_note(outcome.merged):
        warnings.warn(f"{path} is scored on fewer classes than its own: {note}", DataWarning, 1)
