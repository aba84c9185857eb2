"""What the commands print."""

import json
import sys
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from relsvm.kernels.context import Stats

_SPELLED = {"f1": "F1", "map": "MAP", "mrr": "MRR", "mse": "MSE"}


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def print_figures(args: Namespace, figures: Mapping[str, Any]) -> None:
    if args.json:
        print_json(figures)
        return
    width = max(map(len, figures))
    for name, value in figures.items():
        shown = f"{value:.4f}" if isinstance(value, float) else value
        print(f"{_SPELLED.get(name, name.replace('_', ' ')):<{width}}  {shown}")


def note(args: Namespace, text: str) -> None:
    """Say what was done, on standard error, so that standard output holds only results."""
    if not args.quiet:
        print(text, file=sys.stderr)


def report_work(args: Namespace, done: str, stats: Stats, **figures: Any) -> None:
    if args.json:
        print_json({**figures, **asdict(stats)})
        return
    stored = f", {stats.store_hits:,} values from the store" if stats.store_hits else ""
    note(
        args,
        f"{done} in {stats.seconds:.2f} s: {stats.kernel_evaluations:,} kernel evaluations, "
        f"{stats.delta_iterations:,} Δ iterations{stored}",
    )
