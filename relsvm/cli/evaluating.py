"""``relsvm evaluate`` and ``relsvm compare``: saved models' outcomes on a labelled file."""

import warnings
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from relsvm import metrics
from relsvm.cli import output, reading
from relsvm.cli.arguments.common import given
from relsvm.cli.predicting import load_model
from relsvm.data.examples import ExampleList
from relsvm.errors import DataWarning, InputError
from relsvm.metrics import Resampling, Table
from relsvm.metrics.scores import positive_class
from relsvm.metrics.tables import title_of
from relsvm.svm import AnyModel, Classifier, Regressor
from relsvm.svm.scoring import on_the_same_classes, outcome_of


def evaluate(args: Namespace) -> None:
    model = load_model(args, args.model)
    if args.by_class and not isinstance(model, Classifier):
        raise InputError(f"--by-class needs a classifier, and {args.model} gives scores")
    outcome = outcome_of(model, *_read_for(args, model), args.scheduler, args.none_label)
    figures, style = outcome.figures(args.ranked), output.table_style(args)
    none = None if outcome.none_label == "" else outcome.none_label
    if outcome.classes and len(outcome.classes) == 2:
        figures["positive"] = positive_class(outcome.classes, none)
    if none is not None:
        figures["none_label"] = none
    if (note := _merger_note(outcome.merged)) and style in ("text", "json"):
        figures["note"] = note
    elif note:
        _warn_of_merger(args.model, note)
    by_default = len(outcome.classes or ()) > 2 and style != "csv"
    if not (by_default if args.by_class is None else args.by_class):
        output.print_figures(args, figures)
        return

    classified = outcome.classified()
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


def compare(args: Namespace) -> None:
    resampling = Resampling(**given(args, "confidence", "resamples", "seed"))
    paths = args.first, args.second
    first, second = (load_model(args, path) for path in paths)
    if isinstance(first, Regressor) != isinstance(second, Regressor):
        raise InputError("a regressor can be compared only with another regressor")
    data = other = _read_for(args, first)
    if first.schema_.reading != second.schema_.reading:
        if args.data == "-":
            raise InputError("the models read their data differently, so it must be a file")
        other = _read_for(args, second)
        if [(e.id, e.group) for e in data[0]] != [(e.id, e.group) for e in other[0]]:
            raise InputError(
                f"the models find different examples or groups in {args.data}, since they remember "
                f"{first.schema_.reading} and {second.schema_.reading}: give those options here"
            )
    ours, theirs = on_the_same_classes(
        outcome_of(first, *data, args.scheduler, args.none_label),
        outcome_of(second, *other, args.scheduler, args.none_label),
    )
    for path, outcome in zip(paths, (ours, theirs), strict=True):
        if note := _merger_note(outcome.merged):
            _warn_of_merger(path, note)
    found = ours.compare(theirs, args.ranked, resampling)

    style = output.table_style(args)
    if style == "json":
        about = {"first": paths[0], "second": paths[1], "examples": len(ours.gold)}
        output.print_json(about | asdict(resampling) | {n: asdict(c) for n, c in found.items()})
        return
    rows = [{"figure": n if style == "csv" else title_of(n), **asdict(c)} for n, c in found.items()]
    level = f"{100 * resampling.confidence:g}%"
    titles = {"first": paths[0], "second": paths[1], "low": f"{level} from", "high": "to"}
    titles["units"] = "examples" if ours.groups is None else "groups"
    formats = dict.fromkeys(("difference", "low", "high"), "+.4f") | {"p_value": ".2g"}
    output.print_tables(args, Table(rows, formats, titles))


def _read_for(args: Namespace, model: AnyModel) -> tuple[ExampleList, Any]:
    """The data, read as the model's training data was."""
    return reading.read_labelled(
        args, args.data, regression=isinstance(model, Regressor), remembered=model.schema_.reading
    )


def _merger_note(merged: Mapping[Any, Any] | None) -> str | None:
    """Says which of a model's classes were counted as one."""
    sources: dict[Any, list[str]] = {}
    for own, counted in (merged or {}).items():
        sources.setdefault(counted, []).append(str(own))
    parts = [f"{' and '.join(own)} count as {to}" for to, own in sources.items() if len(own) > 1]
    return "; ".join(parts) or None


def _warn_of_merger(path: str, note: str) -> None:
    warnings.warn(f"{path} is scored on fewer classes than its own: {note}", DataWarning, 1)
