"""``evaluate --by``: the parts of a file that share a column's value."""

import json
import warnings
from argparse import Namespace
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from relsvm.cli import reading
from relsvm.data.examples import AnyExample
from relsvm.data.labels import as_number
from relsvm.errors import InputError
from relsvm.formats.spellings import Spellings
from relsvm.metrics import Table


def parts_of(
    args: Namespace, X: Sequence[AnyExample], **how: Any
) -> dict[str | None, Sequence[int]]:
    """The positions of each value: numbers first, then texts, then None. ``how`` X was read."""
    parts: dict[str | None, list[int]] = {}
    for at, cell in enumerate(_column(args, X, how)):
        is_empty = cell is None or cell != cell or not str(cell).strip()
        value = json.dumps(cell) if isinstance(cell, bool) else str(cell)
        parts.setdefault(None if is_empty else value, []).append(at)
    return {value: parts[value] for value in sorted(parts, key=_order)}


def table_of(rows: Sequence[Mapping[str, Any]], column: str, style: str) -> Table:
    # The fullest row has the figures in their usual order.
    fullest = max(rows, key=len)
    unnamed = None if style == "csv" else "(no value)"
    shown = [{**dict.fromkeys(fullest), **row, "value": row["value"] or unnamed} for row in rows]
    return Table(shown, titles={"value": column})


def _column(args: Namespace, X: Sequence[AnyExample], how: Mapping[str, Any]) -> list[Any]:
    names = list(dict.fromkeys(name for example in X for name in _cells(args, example)))
    if name := Spellings(names).find(args.by):
        return [_cells(args, example).get(name) for example in X]
    if args.data != "-":
        # An example forgets what its id, group and label were called, but the reader can tell.
        with suppress(InputError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            again = reading.read(args, args.data, **how, id_column=args.by)[0]
            if len(again) == len(X):
                return [example.id for example in again]
    listed = ", ".join(map(repr, names)) or "(none)"
    raise InputError(f"--by: {args.data} has no column {args.by!r} among {listed}")


def _cells(args: Namespace, example: AnyExample) -> dict[str, Any]:
    roles = [("id", example.id), ("group", example.group)]
    roles += [(args.id_column, example.id), (args.group_column, example.group)]
    return {n: cell for n, cell in roles if n and cell is not None} | dict(example.columns or {})


def _order(value: str | None) -> tuple[bool, bool, float, str]:
    number = as_number(value)
    return value is None, number is None, number or 0, value or ""
