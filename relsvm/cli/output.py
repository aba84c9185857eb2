"""What the commands print."""

import json
import sys
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from relsvm._util.terminal import terminal_safe
from relsvm.kernels.context import Stats
from relsvm.metrics.tables import Spread, Table, title_of


def table_style(args: Namespace) -> str:
    return "json" if args.json else getattr(args, "table", None) or "text"


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def print_figures(args: Namespace, figures: Mapping[str, Any]) -> None:
    """One line for each as text, and one row of a table in the other styles."""
    style = table_style(args)
    if style == "json":
        print_json(figures)
    elif style == "text":
        width = max(map(len, figures))
        for name, value in figures.items():
            shown = f"{value:.4f}" if isinstance(value, float | Spread) else terminal_safe(value)
            print(f"{title_of(name).replace('_', ' '):<{width}}  {shown}")
    else:
        print_tables(args, Table([figures]))


def print_tables(args: Namespace, *tables: Table) -> None:
    print("\n\n".join(table.render(table_style(args)) for table in tables))


def note(args: Namespace, text: str) -> None:
    """Say what was done, on standard error, so that standard output holds only results."""
    if not args.quiet:
        print(terminal_safe(text, keep="\n"), file=sys.stderr)


def report_work(args: Namespace, done: str, stats: Stats, **figures: Any) -> None:
    if table_style(args) == "json":
        print_json({**figures, **asdict(stats)})
        return
    stored = f", {stats.store_hits:,} values from the store" if stats.store_hits else ""
    note(
        args,
        f"{done} in {stats.seconds:.2f} s: {stats.kernel_evaluations:,} kernel evaluations, "
        f"{stats.delta_iterations:,} Δ iterations{stored}",
    )
