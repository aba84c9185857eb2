"""``evaluate`` and ``cross-validate``, where they score what ``extract`` would find."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from relsvm.cli import inputs, output, reading
from relsvm.cli.arguments.common import given
from relsvm.cli.destinations import check_output, sources_of
from relsvm.cli.extracting import load_relations_model, terms_of
from relsvm.errors import InputError
from relsvm.formats import read_documents
from relsvm.metrics import Spread, Table
from relsvm.svm.extraction_scoring import Curve, end_to_end, end_to_end_by_fold
from relsvm.svm.relations.extraction import Extractor
from relsvm.svm.scoring import outcome_of

_PROBABILITIES = (0.0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_PLOTS = (".png", ".pdf", ".svg")


def evaluate(args: Namespace) -> None:
    _refuse(args, "by", "by_class", "errors", "scheduler")
    if args.plot:
        if Path(args.plot).suffix not in _PLOTS:
            raise InputError(f"--plot must end in one of {', '.join(_PLOTS)}, got {args.plot}")
        check_output(args.plot, args.model, *sources_of(args))
    model = load_relations_model(args)
    extractor = Extractor(model, args.none_label, args.precision)
    if (args.curve or args.plot) and not extractor.has_probabilities:
        raise InputError(f"{args.model} gives no probabilities, so it has no curve: train it again")
    if args.end_to_end:
        documents = read_documents(args.data, **reading.given(args), remembered=reading.of(model))
        figures, curve = end_to_end(
            model, documents, args.precision, terms_of(args), args.none_label
        )
    else:
        if args.terms:
            raise InputError("--terms finds mentions, so it needs --end-to-end")
        least = args.precision and extractor.least_probability(args.precision, is_found=False)
        X, y = reading.read_labelled(args, args.data, remembered=reading.of(model))
        curve = Curve.of_candidates(model, outcome_of(model, X, y, none_label=args.none_label))
        figures = curve.at(least or 0)
    if args.plot:
        _plot(curve, Path(args.plot))
    rows = [{"least_probability": own, **curve.at(own)} for own in _PROBABILITIES]
    style = output.table_style(args)
    if not args.curve or style == "json":
        output.print_figures(args, figures | ({"curve": rows} if args.curve else {}))
        return
    if style != "csv":  # which holds one table
        output.print_figures(args, figures)
        print()
    titles = {"least_probability": "probability from"}
    output.print_tables(args, Table(rows, {"least_probability": ".2f"}, titles))


def cross_validate(args: Namespace) -> None:
    _refuse(args, "ablate", "metric", "regression", "rank")
    documents = read_documents(args.data, **reading.given(args))
    folds = end_to_end_by_fold(
        inputs.estimator(args), documents, args.folds, args.seed, args.none_label
    )
    names = [name for name, value in folds[0].items() if isinstance(value, float)]
    summary: dict[str, Any] = {name: Spread.of([own[name] for own in folds]) for name in names}
    if output.table_style(args) == "json":
        output.print_json({name: own.mean for name, own in summary.items()} | {"folds": folds})
    else:
        output.print_figures(args, {"folds": args.folds, **summary})


def _refuse(args: Namespace, *names: str) -> None:
    for name, value in given(args, *names).items():
        if value:
            raise InputError(
                f"--{name.replace('_', '-')} does not go with --end-to-end, --precision, --curve "
                "or --plot"
            )


def _plot(curve: Curve, path: Path) -> None:
    from matplotlib.figure import Figure  # slow to import

    from relsvm.study.plots import save_plot

    figure = Figure(figsize=(5, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
    axes.plot(*curve.points())
    axes.grid(alpha=0.3)
    for least in (0.5, 0.7, 0.9):
        if (own := curve.at(least))["relations"]:
            point = own["recall"], own["precision"]
            axes.plot(*point, "ko", markersize=4)
            axes.annotate(
                f"p ≥ {least}", point, xytext=(-4, -13), textcoords="offset points", ha="right"
            )
    save_plot(figure, path)
