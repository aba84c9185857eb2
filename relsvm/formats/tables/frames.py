"""Data that a program holds, with a table read by its column names as a file is."""

import math
import warnings
from dataclasses import replace
from datetime import date, timedelta
from numbers import Number
from typing import Any

import numpy as np

from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample, ExampleList
from relsvm.errors import DataWarning, InputError
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Origin
from relsvm.formats.spellings import Spellings
from relsvm.formats.tables.columns import Columns, find_columns
from relsvm.formats.tables.keyed import SAMPLED_RECORDS, keyed_rows
from relsvm.formats.tables.query_lists import query_lists
from relsvm.formats.tables.sides import (
    SENTENCES,
    SWAPPED,
    asking_side,
    known_sides,
    looser_sides,
    names_a_hypothesis,
)
from relsvm.formats.tables.span_columns import span_columns

_NOT_TEXT = Number | np.bool_ | date | timedelta | None


def examples_from(X: Any) -> list[AnyExample]:
    """``as_examples``, but the column names of a DataFrame count where they are known."""
    if is_numeric_frame(X):
        return as_examples(np.asarray(X))
    if (frame := _frame(X)) is None:
        return as_examples(X)
    names, cells, options = _names(X, frame), _cells(frame), ReadingOptions()
    columns, rows = find_columns(names), zip(*(own[:10] for own in cells), strict=True)
    sample = [dict(zip(names, map(_plain, row), strict=True)) for row in rows]
    if query_lists(names, options, sample):
        raise InputError(
            "the DataFrame has several passages for each query: save it as JSON Lines or Parquet, "
            "of which read_examples makes labelled pairs"
        )
    spans = span_columns(names, sample, columns, options)
    # Two columns without roles are a text and a hypothesis, marked or not.
    if spans and (len(names) != 2 or len(spans.columns.names()) == 2):
        return _by_name(cells, names, replace(columns, label=spans.columns.label), options)
    if columns.hypothesis is not None:
        return _by_name(cells, names, columns, options)
    roles = {columns.label, columns.id, columns.group}
    roles |= {"features", "vectors"} if columns.text else set()
    sides = [at for at, name in enumerate(names) if name not in roles]
    is_text = all(_has_text(cells[at]) for at in sides)
    # Text is not left out for want of a known name: it counts by position.
    if is_text and sides and (columns.text is None or len(sides) == len(names) > 1):
        if known := next(looser_sides(Spellings(names)), None):
            options.text_column, options.hypothesis_column = known
            return _by_name(cells, names, columns, options)
        if len(sides) == 2:
            sides.sort(key=lambda at: (names_a_hypothesis(names[at]), names[at] != columns.text))
        return _by_position([cells[at] for at in sides])
    return _by_name(cells, names, columns, options) if columns.text else _by_position(cells)


def with_the_sides_of_0_2(X: Any, examples: list[Any]) -> list[AnyExample]:
    """For a model of relsvm 0.2, which knew fewer names of sides, and only in pandas."""
    if (frame := _frame(X)) is None or not (examples and hasattr(examples[0], "hypothesis")):
        return examples
    names = sides = _names(X, frame)
    if _is_pandas(X):
        spellings, columns = Spellings(names), find_columns(names)
        if known_sides(spellings, None, None):
            return examples
        roles = {columns.label, columns.id, columns.group} - {columns.hypothesis}
        place = {spellings.find(None, SENTENCES): -1, spellings.find(None, ["hypothesis"]): 1}
        sides = sorted((n for n in names if n not in roles), key=lambda name: place.get(name, 0))
    if len(sides) != 2:
        return examples
    cells = _cells(frame)
    old: list[Any] = as_examples(zip(*(cells[names.index(name)] for name in sides), strict=True))
    if all(then.text == now.text for then, now in zip(old, examples, strict=True)):
        return examples
    warnings.warn(
        "this model is from relsvm 0.2, which took this DataFrame's hypothesis for its text, and "
        "so it does still; name the columns text and hypothesis to settle it",
        DataWarning,
        stacklevel=4,
    )
    return old


def is_numeric_frame(X: Any) -> bool:
    if _is_pandas(X) and hasattr(X, "columns"):
        return all(getattr(dtype, "kind", "O") in "biufc" for dtype in X.dtypes)
    frame = _frame(X)
    return frame is not None and all(
        dtype.is_numeric() or str(dtype) == "Boolean" for dtype in frame.schema.dtypes()
    )


def _names(X: Any, frame: Any) -> list[str]:
    return [str(name) for name in (X if _is_pandas(X) else frame).columns]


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
    return [[None if is_null or _is_nan(cell) else cell for cell, is_null in own] for own in marked]


def _is_nan(cell: Any) -> bool:
    return isinstance(cell, float) and math.isnan(cell)


def _has_text(cells: list[Any]) -> bool:
    return not all(isinstance(cell, _NOT_TEXT) for cell in cells[:SAMPLED_RECORDS])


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
