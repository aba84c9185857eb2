"""``relsvm compare``: paired tests between saved models on a labelled file."""

from argparse import Namespace
from dataclasses import asdict
from itertools import combinations
from typing import Any

from relsvm.cli import output
from relsvm.cli.accounts import described
from relsvm.cli.arguments.common import given
from relsvm.cli.evaluating import read_for, warn_of_merger
from relsvm.cli.predicting import load_model
from relsvm.errors import InputError
from relsvm.metrics import Resampling, Table
from relsvm.metrics.comparison import holm
from relsvm.metrics.tables import title_of
from relsvm.svm import Regressor
from relsvm.svm.scoring import Outcome, on_the_same_classes, outcome_of

_CORRECTED = "p (Holm) is corrected for the number of tests of each figure; the intervals are not."


def compare(args: Namespace) -> None:
    resampling = Resampling(**given(args, "confidence", "resamples", "seed"))
    paths = [args.first, args.second, *args.more]
    outcomes = _outcomes(args, paths)
    rows: list[dict[str, Any]] = []
    for (a, ours), (b, theirs) in combinations(zip(paths, outcomes, strict=True), 2):
        ours, theirs = on_the_same_classes(ours, theirs)
        warn_of_merger(a, ours)
        warn_of_merger(b, theirs)
        if ours.positive:
            output.note(args, f"against {b}, {a}'s positive class {described(ours.positive)}")
        found = ours.compare(theirs, args.ranked, resampling)
        pair = {"first_model": a, "second_model": b} if args.more else {}
        rows += [{"figure": name, **pair, **asdict(c)} for name, c in found.items()]
    if args.more:
        rows = _corrected(rows)

    style = output.table_style(args)
    if style == "json":
        about = {"examples": len(outcomes[0].gold)} | asdict(resampling)
        if args.more:
            output.print_json({"models": paths, **about, "correction": "holm", "comparisons": rows})
        else:
            figures = {row.pop("figure"): row for row in rows}
            output.print_json({"first": args.first, "second": args.second} | about | figures)
        return
    if style != "csv":
        rows = [row | {"figure": title_of(row["figure"])} for row in rows]
    first, second = ("A", "B") if args.more else paths
    level = f"{100 * resampling.confidence:g}%"
    titles = {"first": first, "second": second, "low": f"{level} from", "high": "to"}
    titles |= {"first_model": "model A", "second_model": "model B", "p_holm": "p (Holm)"}
    titles["units"] = "examples" if outcomes[0].groups is None else "groups"
    formats = dict.fromkeys(("difference", "low", "high"), "+.4f")
    formats |= dict.fromkeys(("p_value", "p_holm"), ".2g")
    output.print_tables(args, Table(rows, formats, titles))
    if args.more and style == "text":
        print(f"\n{_CORRECTED}")


def _outcomes(args: Namespace, paths: list[str]) -> list[Outcome]:
    models = [load_model(args, path) for path in paths]
    if len({isinstance(model, Regressor) for model in models}) > 1:
        raise InputError("a regressor can be compared only with another regressor")
    readings = [model.schema_.reading for model in models]
    data = [read_for(args, models[0])]
    for model, own in zip(models[1:], readings[1:], strict=True):
        if (earliest := readings.index(own)) < len(data):
            data.append(data[earliest])
            continue
        if args.data == "-":
            raise InputError("the models read their data differently, so it must be a file")
        data.append(read_for(args, model))
        if [(e.id, e.group) for e in data[0][0]] != [(e.id, e.group) for e in data[-1][0]]:
            raise InputError(
                f"the models find different examples or groups in {args.data}, since they remember "
                f"{readings[0]} and {own}: give those options here"
            )
    return [
        outcome_of(model, X, y, args.scheduler, args.none_label)
        for model, (X, y) in zip(models, data, strict=True)
    ]


def _corrected(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A family is one figure's tests, so that two models need no correction."""
    corrected = []
    for name in dict.fromkeys(row["figure"] for row in rows):
        family = [row for row in rows if row["figure"] == name]
        for row, p in zip(family, holm([row["p_value"] for row in family]), strict=True):
            units = row.pop("units")
            corrected.append(row | {"p_holm": p, "tests": len(family), "units": units})
    return corrected
