"""Data that a program holds, with a table read by its column names as a file is."""

import warnings
from dataclasses import replace
from datetime import date, timedelta
from numbers import Number
from typing import Any

import numpy as np

from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample, ExampleList
from relsvm.errors import DataWarning, InputError
from relsvm.formats.columns import Columns, find_columns
from relsvm.formats.keyed import SAMPLED_RECORDS, keyed_rows
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Origin
from relsvm.formats.query_lists import query_lists
from relsvm.formats.sides import SWAPPED, asking_side, looser_sides
from relsvm.formats.span_columns import span_columns
from relsvm.formats.spellings import Spellings

_NUMBERS = Number | np.bool_ | None


def examples_from(X: Any) -> list[AnyExample]:
    """``as_examples``, but the column names of a DataFrame count where they are known."""
    if (frame := _frame(X)) is None:
        return as_examples(X)
    if is_numeric_frame(X):
        return as_examples(frame.to_numpy())
    names = [str(name) for name in (X if _is_pandas(X) else frame).columns]
    cells, columns, options = _cells(frame), find_columns(names), ReadingOptions()
    if query_lists(names, options):
        raise InputError(
            "the DataFrame has several passages for each query: save it as JSON Lines or Parquet, "
            "of which read_examples makes labelled pairs"
        )
    rows = zip(*(own[:10] for own in cells), strict=True)
    sample = [dict(zip(names, map(_plain, row), strict=True)) for row in rows]
    spans = span_columns(names, sample, columns, options)
    # Two columns without roles are a text and a hypothesis, marked or not.
    if spans and (len(names) != 2 or len(spans.columns.names()) == 2):
        return _by_name(cells, names, replace(columns, label=spans.columns.label), options)
    if columns.hypothesis is not None:
        return _by_name(cells, names, columns, options)
    roles = {columns.label, columns.id, columns.group}
    roles |= {"features", "vectors"} if columns.text else set()
    sides = [at for at, name in enumerate(names) if name not in roles]
    is_text = not any(_holds_only(_NUMBERS | date | timedelta, cells[at]) for at in sides)
    # Text is not left out for want of a known name: it counts by position.
    if is_text and sides and (columns.text is None or len(sides) == len(names) > 1):
        if len(sides) == 2 and (known := next(looser_sides(Spellings(names)), None)):
            options.text_column, options.hypothesis_column = known
            return _by_name(cells, names, columns, options)
        hypothesis = Spellings(names).find(None, ["hypothesis"])
        first = {columns.text: -1, hypothesis: 1} if len(sides) == 2 else {}
        sides.sort(key=lambda at: first.get(names[at], 0))
        return _by_position([cells[at] for at in sides])
    return _by_name(cells, names, columns, options) if columns.text else _by_position(cells)


def is_numeric_frame(X: Any) -> bool:
    frame = _frame(X)
    head = None if frame is None else _cells(frame.head(SAMPLED_RECORDS))
    return head is not None and all(_holds_only(_NUMBERS, cells) for cells in head)


def _frame(X: Any) -> Any:
    """A DataFrame of pandas, Polars or any other library as narwhals's, and anything else None."""
    if not hasattr(type(X), "columns"):
        return None
    import narwhals

    if _is_pandas(X):  # whose names may be anything, and repeat
        X = X.set_axis(list(map(str, range(X.shape[1]))), axis=1)
    frame = narwhals.from_native(X, pass_through=True)
    return frame if isinstance(frame, narwhals.DataFrame) else None


def _is_pandas(X: Any) -> bool:
    return hasattr(X, "iloc")


def _cells(frame: Any) -> list[list[Any]]:
    """Each column's, with None for what is missing."""
    columns = map(frame.get_column, frame.columns)
    marked = (zip(own.to_list(), own.is_null().to_list(), strict=True) for own in columns)
    return [[None if is_null else cell for cell, is_null in own] for own in marked]


def _holds_only(kinds: Any, cells: list[Any]) -> bool:
    return all(isinstance(cell, kinds) for cell in cells[:SAMPLED_RECORDS])


def _by_position(cells: list[list[Any]]) -> list[AnyExample]:
    if len(cells) == 2 and asking_side(*(own[:SAMPLED_RECORDS] for own in cells)) == 0:
        advice = "name the columns text and hypothesis"
        warnings.warn(f"the DataFrame: {SWAPPED}; {advice}", DataWarning, stacklevel=3)
    return as_examples(zip(*cells, strict=True))


def _by_name(
    cells: list[list[Any]], names: list[str], columns: Columns, options: ReadingOptions
) -> list[AnyExample]:
    sides = columns.text, columns.hypothesis, options.text_column, options.hypothesis_column
    kept = {
        name: own if name in sides else list(map(_plain, own))
        for name, own in zip(names, cells, strict=True)
        if name != columns.label  # labels come as y
    }
    records = (dict(zip(kept, row, strict=True)) for row in zip(*kept.values(), strict=True))
    origin = Origin("the DataFrame", "row")
    rows = keyed_rows(origin, enumerate(records), options)
    examples = ExampleList(example for _, example, _ in rows)
    origin.tell()
    return examples


def _plain(value: Any) -> Any:
    """A cell as JSON would hold it, since a model saves its examples."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {str(key): _plain(part) for key, part in value.items()}
    return value if isinstance(value, str | int | float | None) else str(value)
