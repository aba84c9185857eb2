"""``relsvm cross-validate`` and ``relsvm tune``."""

import copy
import math
import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from relsvm._util.atomic import replacing
from relsvm._util.progress import progress
from relsvm.cli import inputs, output, reading
from relsvm.cli.training import describe, plan_in_place, planned_model
from relsvm.data.labels import as_number
from relsvm.errors import InputError
from relsvm.metrics import Resampling, Table
from relsvm.metrics.tables import title_of
from relsvm.svm import grids, tuning
from relsvm.svm.validation import Validation, choose_metric, without_each_term

_STYLES = {".csv": "csv", ".json": "json", ".tex": "latex", ".md": "markdown", ".txt": "text"}
_TRIALS_SHOWN = 10


def cross_validate(args: Namespace) -> None:
    if args.metric and not args.ablate:
        raise InputError("--metric names the figure that --ablate tests, so it needs --ablate")
    X, y = reading.read_labelled(args, args.data, regression=args.regression)
    model = planned_model(args, plan_in_place(args, X))
    _note_a_small_cache(args, model, len(X))
    validation = Validation(model, X, y, args.folds, args.seed, args.ranked, shares=args.ablate)
    if args.ablate:
        output.print_tables(args, _ablation(args, model, validation))
        return
    (outcome,) = validation.run(model, [model.C])
    summary = validation.summary(outcome)
    if output.table_style(args) == "json":
        means = {name: spread.mean for name, spread in summary.items()}
        output.print_json({**means, "folds": validation.by_fold(outcome)})
    else:
        output.print_figures(args, {"folds": args.folds, **summary})


def tune(args: Namespace) -> None:
    trials, style = _trials_file(args)
    grid = _grid(args.grid) if args.grid else None
    X, y = reading.read_labelled(args, args.data, regression=args.regression)
    plan = plan_in_place(args, X)
    if grid is None:
        free = [name for name in grids.default_names(plan.kernel) if vars(args).get(name) is None]
        if not free:
            raise InputError("the options fix all that is tuned by default: name more with --grid")
        grid = dict.fromkeys(free)
    options = {
        name: getattr(args, name) for name in ("search", "folds", "metric", "ranked", "seed")
    }
    model = planned_model(args, plan)
    _note_a_small_cache(args, model, len(X))
    found = tuning.tune(model, X, y, grid, **options)
    found.model.save(args.model)
    with replacing(trials) as temporary:
        temporary.write_text(found.table().render(style) + "\n", encoding="utf-8")

    if output.table_style(args) == "text":
        table = found.table([found.metric])
        print(Table(table.rows[:_TRIALS_SHOWN], table.formats))
    elif output.table_style(args) != "json":
        output.print_tables(args, found.table(None if args.table == "csv" else [found.metric]))
    _note_an_extreme_C(args, found)
    best = ", ".join(f"{name}={value}" for name, value in found.best.settings.items())
    output.report_work(
        args,
        f"wrote {args.model} ({describe(plan)}; {best}) and {trials}: the best of "
        f"{len(found.trials)} trials by {title_of(found.metric)}, found",
        found.stats,
        preset=plan.preset,
        metric=found.metric,
        best=found.best.settings,
        trials=found.table().records(),
    )


def _note_a_small_cache(args: Namespace, model: Any, examples: int) -> None:
    triangle_mb = 4 * examples**2 / 2**20
    if model.solver == "smo" and triangle_mb > model.cache_mb:
        output.note(
            args,
            f"the kernel's values do not fit in the cache, so the folds will compute many of them "
            f"again; --cache-mb {math.ceil(1.1 * triangle_mb)} would hold them all",
        )


def _note_an_extreme_C(args: Namespace, found: tuning.Tuning) -> None:
    tried = sorted({trial.settings["C"] for trial in found.trials if trial.settings.get("C")})
    best = found.best.settings.get("C")
    if len(tried) > 2 and best in (tried[0], tried[-1]):
        end = "least" if best == tried[0] else "largest"
        output.note(args, f"the best C is the {end} that was tried, so try a wider --grid C=...")


def _ablation(args: Namespace, model: Any, validation: Validation) -> Table:
    metric = choose_metric(model, validation.X, validation.y, args.metric)
    kernels = {f"without {n}": kernel for n, kernel in without_each_term(model.kernel).items()}
    outcomes = {}
    with progress("cross-validating", len(kernels) + 1, "kernels") as advance:
        for name, kernel in {"all terms": model.kernel, **kernels}.items():
            variant = copy.copy(model)
            variant.kernel = kernel
            (outcomes[name],) = validation.run(variant, [model.C])
            advance(1)

    whole, rows = outcomes["all terms"], []
    baseline, resampling = validation.summary(whole), Resampling(seed=args.seed)
    for name, outcome in outcomes.items():
        summary = validation.summary(outcome)
        change = p_value = None
        if outcome is not whole and metric in summary and metric in baseline:
            change = summary[metric].mean - baseline[metric].mean
            tested = outcome.compare(whole, args.ranked, resampling).get(metric)
            p_value = tested and tested.p_value
        if output.table_style(args) not in ("csv", "json"):
            summary = {metric: summary[metric]} if metric in summary else {}
        rows.append({"kernel": name, **summary, f"{metric}_change": change, "p_value": p_value})
    formats = {f"{metric}_change": "+.4f", "p_value": ".2g"}
    return Table(rows, formats, {f"{metric}_change": "change"})


def _trials_file(args: Namespace) -> tuple[str, str]:
    """Its path and its style, once it is clear that it and the model can be written."""
    inputs.check_output(args.model, args.data)
    path = args.trials or str(Path(args.model).with_suffix(".trials.csv"))
    style = _STYLES.get(Path(path).suffix.lower())
    if style is None:
        raise InputError(f"--trials must end in one of {', '.join(_STYLES)}, got {path}")
    if os.path.realpath(path) == os.path.realpath(args.model):
        raise InputError(f"{path} cannot hold both the model and the trials")
    inputs.check_output(path, args.data)
    return path, style


def _grid(arguments: list[str]) -> dict[str, list[Any] | None]:
    grid: dict[str, list[Any] | None] = {}
    for argument in arguments:
        spelled, has_values, values = argument.partition("=")
        name = spelled.strip().replace("-", "_").replace(".", "__")
        if name in grid:
            raise InputError(f"--grid names {name} twice: list all its values at once")
        words = [word.strip() for word in values.split(",") if word.strip()]
        grid[name] = [_value(word) for word in words] if has_values else None
    return grid


def _value(word: str) -> Any:
    constants = {"none": None, "true": True, "false": False}
    number = as_number(word)
    if number is None:
        return constants.get(word.lower(), word)
    return int(number) if word.isdigit() else number
