"""The plots, the CSV file and a Markdown report, all drawn from the study file alone."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from relsvm._util.atomic import PathLike, replacing
from relsvm._util.checks import check_choice
from relsvm.metrics.tables import Table, markdown_safe
from relsvm.study.plots import PLOT_FORMATS, PLOTS, save_plot
from relsvm.study.results import Results, read_results, results_path, write_csv

_TITLES = {
    "training": "Training (the paper's Figure 3)",
    "testing": "Testing (the paper's Figure 4)",
    "placeholders": "Number of placeholders",
    "beam": "Beam width",
    "cache": "Cache size",
}
_X_NAMES = {"placeholders": "placeholders", "beam": "width", "cache": "% of the Gram matrix"}
_EXTRA_COLUMNS = {
    "beam": {
        "mean_error": "mean shortfall",
        "max_error": "largest",
        "wrong_share": "values below K_max",
    },
    "cache": {"hit_rate": "hit rate", "share_computed": "kernel evaluations, as a share of n²"},
}


def write_report(folder: PathLike, *, plots: Sequence[str] = ("png",), titles: bool = True) -> Path:
    """Write ``report.md``, ``study.csv`` and each study's plot beside ``study.h5``.

    ``plots`` lists their formats, among "png", "pdf" and "svg". ``titles=False`` draws them without
    titles, for a paper that has captions.
    """
    plots = [plots] if isinstance(plots, str) else list(dict.fromkeys(plots))
    for suffix in plots:
        check_choice("a plot's format", suffix, PLOT_FORMATS)
    results, folder = read_results(folder), results_path(folder).parent
    write_csv(folder / "study.csv", results)
    lines = _introduction(results)
    for study in results.distinct("study"):
        own = results.select(study=study)
        for suffix in plots:
            save_plot(PLOTS[study](own, titles), folder / f"{study}.{suffix}")
        lines += ["", f"## {_TITLES[study]}", "", _links(study, plots)]
        if study in _X_NAMES:
            lines += ["", *_by_x(own, study)]
        else:
            for name in own.distinct("data"):
                lines += ["", *_by_method(own.select(data=name), name)]
    with replacing(folder / "report.md") as temporary:
        temporary.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder / "report.md"


def _links(study: str, plots: list[str]) -> str:
    """The first plot that a page can show, and links to the others."""
    shown = [suffix for suffix in plots if suffix != "pdf"][:1]
    images = [f"![{_TITLES[study]}]({study}.{suffix})" for suffix in shown]
    return "\n".join(images + [f"[{s.upper()}]({study}.{s})" for s in plots if s not in shown])


def _introduction(results: Results) -> list[str]:
    description = results.description
    plan, machine = (
        {name: markdown_safe(str(value)) for name, value in description[part].items()}
        for part in ("plan", "machine")
    )
    versions = markdown_safe(", ".join(f"{n} {v}" for n, v in description["versions"].items()))
    sets = list(description["data"].items())
    if "testing" in results.distinct("study"):
        sets.append(("test pairs", description["test"]))
    return [
        "# Timing study of K_max",
        "",
        f"One thread of {machine['processor']} ({machine['system']}); {versions}.",
        f"Decay {plan['decay']}, beam width {plan['beam_width']}. Each time is the median of "
        f"{plan['repeats']} run(s) from a cold start, with the range in brackets.",
        f"The methods are compared on the pairs with at most {plan['cap']} placeholders.",
        "",
        *_table(
            ["data", "pairs", "left out by the cap"],
            ([name, about["pairs"], about["above_cap"]] for name, about in sets),
        ),
    ]


def _by_method(results: Results, name: str) -> list[str]:
    """At the largest size that was measured."""
    largest = results.select(x=max(results.distinct("x")))
    runs = {method: largest.select(method=method) for method in largest.distinct("method")}
    deltas = {method: own.runs[0]["delta_iterations"] for method, own in runs.items()}
    rows = (
        [
            method,
            own.runs[0]["examples"],
            _seconds(own),
            deltas[method],
            f"{deltas['naive'] / deltas[method]:.1f}"
            if "naive" in deltas and deltas[method]
            else "",
        ]
        for method, own in runs.items()
    )
    return _table([name, "pairs", "seconds", "Δ iterations", "naive's Δ over these"], rows)


def _by_x(results: Results, study: str) -> list[str]:
    extra = _EXTRA_COLUMNS.get(study, {})
    rows = []
    for x in results.distinct("x"):
        for method in results.select(x=x).distinct("method"):
            own = results.select(x=x, method=method)
            run = own.runs[0]
            run = run | {"share_computed": run["kernel_evaluations"] / run["examples"] ** 2}
            shares = (f"{run[column]:.2%}" for column in extra)
            rows.append([f"{x:g}", method, _seconds(own), run["delta_iterations"], *shares])
    return _table([_X_NAMES[study], "method", "seconds", "Δ iterations", *extra.values()], rows)


def _seconds(results: Results) -> str:
    series = results.series("seconds")
    return f"{series.median[0]:.3g} ({series.low[0]:.3g} to {series.high[0]:.3g})"


def _table(header: list[str], rows: Iterable[list[object]]) -> list[str]:
    # Columns go by position, since a corpus may have the name of another heading.
    titles = {str(at): title for at, title in enumerate(header)}
    table = Table([dict(zip(titles, row, strict=True)) for row in rows], titles=titles)
    return table.render("markdown").split("\n")
