"""``relsvm compare``."""

import copy
from argparse import Namespace
from dataclasses import asdict

from relsvm.cli import output
from relsvm.cli.arguments.common import given
from relsvm.cli.predicting import load_model
from relsvm.cli.scoring import merger_note, read_for, warn_of_merger
from relsvm.errors import InputError
from relsvm.metrics import Resampling, Table
from relsvm.metrics.tables import title_of
from relsvm.svm import AnyModel, Regressor
from relsvm.svm.scoring import on_the_same_classes, outcome_of


def compare(args: Namespace) -> None:
    resampling = Resampling(**given(args, "confidence", "resamples", "seed"))
    paths = args.first, args.second
    first, second = (_load(args, path) for path in paths)
    if isinstance(first, Regressor) != isinstance(second, Regressor):
        raise InputError("a regressor can be compared only with another regressor")
    data = other = read_for(args, first)
    if first.schema_.reading != second.schema_.reading:
        if args.data == "-":
            raise InputError("the models read their data differently, so it must be a file")
        other = read_for(args, second)
        if [(e.id, e.group) for e in data[0]] != [(e.id, e.group) for e in other[0]]:
            raise InputError(
                f"the models find different examples or groups in {args.data}, since they remember "
                f"{first.schema_.reading} and {second.schema_.reading}: give those options here"
            )
    ours, theirs = on_the_same_classes(
        outcome_of(first, *data, args.scheduler), outcome_of(second, *other, args.scheduler)
    )
    for path, outcome in zip(paths, (ours, theirs), strict=True):
        if note := merger_note(outcome.merged):
            warn_of_merger(path, note)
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


def _load(args: Namespace, path: str) -> AnyModel:
    own = copy.copy(args)
    own.model = path
    return load_model(own)
