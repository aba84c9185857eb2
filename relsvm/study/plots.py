"""One figure for each study. Lines are medians, and bands span the repeats."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from relsvm._util.atomic import replacing
from relsvm._util.terminal import terminal_safe
from relsvm.study.plan import ASSIGNED_BEAM, EXACT_ON_ALL
from relsvm.study.results import Results

# Okabe and Ito's palette, with markers that tell the methods apart in grey too.
_STYLES = {
    "naive": ("#D55E00", "s", "-"),
    "fast": ("#E69F00", "^", "-"),
    "beam": ("#009E73", "D", "-"),
    ASSIGNED_BEAM: ("#CC79A7", "v", "-"),
    "exact": ("#0072B2", "o", "-"),
    EXACT_ON_ALL: ("#56B4E9", "", "--"),
}
_LABELS = {"seconds": "seconds", "delta_iterations": "Δ iterations"}
# Publishers refuse Type 3 fonts. The salt and the missing dates make a redrawn file the same.
_SETTINGS: Any = {"pdf.fonttype": 42, "svg.hashsalt": "relsvm"}
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}
PLOT_FORMATS = tuple(_METADATA)


def save_plot(figure: Figure, path: Path) -> None:
    """In the format that the path's suffix names."""
    suffix = path.suffix[1:]
    with matplotlib.rc_context(_SETTINGS), replacing(path) as temporary:
        figure.savefig(temporary, format=suffix, dpi=110, metadata=_METADATA[suffix])


def plot_against_size(title: str, results: Results, titles: bool = True) -> Figure:
    names = results.distinct("data")
    figure, rows = _panels(len(names))
    for name, panels in zip(names, rows, strict=True):
        for axes, (column, label) in zip(panels, _LABELS.items(), strict=True):
            _draw(axes, results.select(data=name), column, label)
            # Without titles, the axis tells the corpora apart.
            whose = "the pairs" if titles or len(names) == 1 else terminal_safe(name)
            axes.set_xlabel(f"share of {whose} (%)", parse_math=False)
            if titles:
                axes.set_title(title.format(terminal_safe(name)), fontsize=11, parse_math=False)
            _log_scale(axes)
    lines, methods = rows[0][0].get_legend_handles_labels()
    figure.legend(lines, methods, loc="outside lower center", ncols=len(methods), frameon=False)
    return figure


def plot_placeholders(results: Results, titles: bool = True) -> Figure:
    figure, (panels,) = _panels(1)
    evaluations = results.runs[0]["kernel_evaluations"]
    _draw(panels[0], results, "seconds", "µs for one kernel value", 1e6 / evaluations)
    _draw(
        panels[1], results, "delta_iterations", "Δ iterations for one kernel value", 1 / evaluations
    )
    for axes in panels:
        axes.set(xlabel="placeholders in each pair")
        _log_scale(axes)
    panels[0].legend(frameon=False)
    if titles:
        figure.suptitle("The cost of K_max against the number of placeholders")
    return figure


def plot_beam(results: Results, titles: bool = True) -> Figure:
    figure, ((error, time),) = _panels(1)
    beam = Results(results.description, [run for run in results.runs if run["method"] != "exact"])
    _draw(error, beam, "mean_error", "mean shortfall from K_max (%)", 100)
    _draw(time, beam, "seconds", "seconds")
    for exact in results.select(method="exact").series("seconds").median:
        time.axhline(exact, color=_STYLES["exact"][0], label="exact")
    for axes in (error, time):
        axes.set(xlabel="beam width", xscale="log")
        axes.set_xticks(beam.distinct("x"), [f"{width:g}" for width in beam.distinct("x")])
    _log_scale(time)
    time.legend(frameon=False)
    if titles:
        figure.suptitle("Beam width against error and time")
    return figure


def plot_cache(results: Results, titles: bool = True) -> Figure:
    figure, (panels,) = _panels(1)
    matrix = results.runs[0]["examples"] ** 2
    _draw(panels[0], results, "kernel_evaluations", "kernel evaluations over n²", 1 / matrix)
    _draw(panels[1], results, "seconds", "seconds")
    for axes in panels:
        axes.set(xlabel="cache size (% of the Gram matrix)", ylim=(0, None))
    if titles:
        figure.suptitle("Cache size against kernel evaluations and training time")
    return figure


plot_training = partial(plot_against_size, "Training on {}")
plot_testing = partial(plot_against_size, "Testing a model from {}")
PLOTS: dict[str, Callable[[Results, bool], Figure]] = {
    "training": plot_training,
    "testing": plot_testing,
    "placeholders": plot_placeholders,
    "beam": plot_beam,
    "cache": plot_cache,
}


def _panels(rows: int) -> tuple[Figure, list[list[Axes]]]:
    # A bare Figure, so that no display or global backend is involved.
    figure = Figure(figsize=(10, 3.9 * rows), layout="constrained")
    grid = figure.subplots(rows, 2, squeeze=False)
    for axes in grid.flat:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure, grid.tolist()


def _draw(axes: Axes, results: Results, column: str, label: str, unit: float = 1) -> None:
    for method in results.distinct("method"):
        series = results.select(method=method).series(column)
        colour, marker, line = _STYLES[method]
        axes.plot(
            series.x,
            unit * series.median,
            line,
            color=colour,
            marker=marker,
            markersize=4,
            label=method,
        )
        axes.fill_between(
            series.x, unit * series.low, unit * series.high, color=colour, alpha=0.2, linewidth=0
        )
    axes.set_ylabel(label)


def _log_scale(axes: Axes) -> None:
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    if high > 20 * low:
        axes.yaxis.set_minor_formatter(NullFormatter())
    if high < 1e6:
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
