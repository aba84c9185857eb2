"""``relsvm cross-validate`` and ``relsvm tune``."""

import math
import os
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from relsvm._util.atomic import replacing
from relsvm._util.progress import progress
from relsvm.cli import inputs, output, reading
from relsvm.cli.accounts import tell_choices
from relsvm.cli.arguments.common import given
from relsvm.cli.destinations import check_model_output, check_output, sources_of
from relsvm.cli.settings import fixed_by, grid_of
from relsvm.cli.training import describe, tell_of
from relsvm.errors import InputError
from relsvm.metrics import Resampling, Table
from relsvm.metrics.tables import title_of
from relsvm.svm import grids, tuning
from relsvm.svm.prepare import TrainingPlan
from relsvm.svm.validation import Validation, choose_metric, without_each_term

_STYLES = {".csv": "csv", ".json": "json", ".tex": "latex", ".md": "markdown", ".txt": "text"}
_TRIALS_SHOWN = 10


def cross_validate(args: Namespace) -> None:
    if args.end_to_end:
        from relsvm.cli import evaluating_relations  # late, since it loads the linker

        evaluating_relations.cross_validate(args)
        return
    if args.metric and not args.ablate:
        raise InputError("--metric names the figure that --ablate tests, so it needs --ablate")
    model, (X, y) = inputs.estimator(args), reading.read_for_training(args)
    plan = model.plan(X, y)
    _note_a_small_cache(args, plan)
    validation = Validation(
        model,
        plan.examples,
        y,
        args.folds,
        args.seed,
        args.ranked,
        shares=args.ablate,
        none_label=args.none_label,
    )
    choices = tell_choices(args, plan.choices(), X, plan.positive)
    if args.ablate:
        output.print_tables(args, _ablation(args, plan, validation))
        return
    (outcome,) = validation.run(plan, [plan.C])
    summary = validation.summary(outcome)
    named = {} if outcome.none_label == "" else {"none_label": outcome.none_label}
    if outcome.positive:
        named = {"positive": outcome.positive.label, **named}
    if output.table_style(args) == "json":
        means = {name: spread.mean for name, spread in summary.items()}
        output.print_json(
            {**means, **named, "folds": validation.by_fold(outcome), "choices": choices}
        )
    else:
        output.print_figures(args, {"folds": args.folds, **summary, **named})


def tune(args: Namespace) -> None:
    trials, style = _trials_file(args)
    grid = grid_of(args)
    model, (X, y) = inputs.estimator(args), reading.read_for_training(args)
    plan = model.plan(X, y)
    if not grid:
        names = grids.default_names(plan.kernel)
        free = [name for name in names if vars(args).get(name) is None and not fixed_by(args, name)]
        if not free:
            raise InputError("the options fix all that is tuned by default: name more with --grid")
        grid = dict.fromkeys(free)
    options = given(args, "search", "folds", "metric", "ranked", "none_label", "seed")
    _note_a_small_cache(args, plan)
    found = tuning.tune(model, plan, y, grid, **options)
    found.model.save(args.model, sentences=args.sentences)
    with replacing(trials) as temporary:
        temporary.write_text(found.table().render(style) + "\n", encoding="utf-8")

    if output.table_style(args) == "text":
        table = found.table([found.metric])
        print(Table(table.rows[:_TRIALS_SHOWN], table.formats))
    elif output.table_style(args) != "json":
        output.print_tables(args, found.table(None if args.table == "csv" else [found.metric]))
    _note_an_extreme_C(args, found)
    choices = tell_of(args, found.model, X)
    best = ", ".join(f"{name}={value}" for name, value in found.best.settings.items())
    output.report_work(
        args,
        f"wrote {args.model} ({describe(found.model)}; {best}) and {trials}: the best of "
        f"{len(found.trials)} trials by {title_of(found.metric)}, found",
        found.stats,
        metric=found.metric,
        best=found.best.settings,
        trials=found.table().records(),
        **choices,
    )


def _note_a_small_cache(args: Namespace, plan: TrainingPlan) -> None:
    triangle_mb = 4 * len(plan.sources) ** 2 / 2**20
    if plan.solver == "smo" and triangle_mb > (plan.cache_mb or 0):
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


def _ablation(args: Namespace, plan: TrainingPlan, validation: Validation) -> Table:
    metric = choose_metric(
        validation.model, validation.X, validation.y, args.metric, args.none_label
    )
    kernels = {f"without {n}": kernel for n, kernel in without_each_term(plan.kernel).items()}
    outcomes = {}
    with progress("cross-validating", len(kernels) + 1, "kernels") as advance:
        for name, kernel in {"all terms": plan.kernel, **kernels}.items():
            (outcomes[name],) = validation.run(replace(plan, kernel=kernel), [plan.C])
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
    check_model_output(args.model, *sources_of(args))
    path = args.trials or str(Path(args.model).with_suffix(".trials.csv"))
    style = _STYLES.get(Path(path).suffix.lower())
    if style is None:
        raise InputError(f"--trials must end in one of {', '.join(_STYLES)}, got {path}")
    if os.path.realpath(path) == os.path.realpath(args.model):
        raise InputError(f"{path} cannot hold both the model and the trials")
    check_output(path, *sources_of(args))
    return path, style
