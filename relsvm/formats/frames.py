"""Data that a program holds, with a table read by its column names as a file is."""

from dataclasses import replace
from typing import Any

import numpy as np

from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample, ExampleList
from relsvm.formats.columns import Columns, find_columns, hypothesis_among
from relsvm.formats.keyed import keyed_rows
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Origin
from relsvm.formats.span_columns import span_columns


def examples_from(X: Any) -> list[AnyExample]:
    """``as_examples``, but the column names of a DataFrame count where they are known."""
    is_frame = hasattr(X, "iloc") and hasattr(X, "columns")
    if not is_frame or X.empty or all(dtype.kind in "biuf" for dtype in X.dtypes):
        return as_examples(X)
    names = [str(name) for name in X.columns]
    columns = find_columns(names)
    sample = [dict(zip(names, map(_plain, row), strict=True)) for row in X.iloc[:10].to_numpy()]
    spans = span_columns(names, sample, columns, ReadingOptions())
    # Two columns without roles are a text and a hypothesis, marked or not.
    if spans and (len(names) != 2 or len(spans.columns.names()) == 2):
        return _by_name(X, names, replace(columns, label=spans.columns.label))
    if columns.hypothesis is None:
        roles = {
            columns.label,
            columns.id,
            columns.group,
            *({"features", "vectors"} if columns.text else ()),
        }
        sides = [at for at, name in enumerate(names) if name not in roles]
        is_text = all(X.dtypes.iloc[at].kind == "O" for at in sides)
        # Text is not left out for want of a known name: it counts by position.
        if is_text and sides and (columns.text is None or len(sides) == len(names) > 1):
            first = {columns.text: -1, hypothesis_among(names): 1} if len(sides) == 2 else {}
            return as_examples(X.iloc[:, sorted(sides, key=lambda at: first.get(names[at], 0))])
        if columns.text is None:
            return as_examples(X)
    return _by_name(X, names, columns)


def _by_name(X: Any, names: list[str], columns: Columns) -> list[AnyExample]:
    sides = columns.text, columns.hypothesis
    cells = {}
    for at, name in enumerate(names):
        if name != columns.label:  # labels come as y
            column = X.iloc[:, at].astype(object)
            values = column.where(column.notna(), None).tolist()
            cells[name] = values if name in sides else list(map(_plain, values))
    records = (dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True))
    origin = Origin("the DataFrame", "row")
    rows = keyed_rows(origin, enumerate(records), ReadingOptions())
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
