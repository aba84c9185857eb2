"""Data that a program holds, with a table read by its column names as a file is."""

import math
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from relsvm.data.coercion import as_examples
from relsvm.data.documents import is_of_documents
from relsvm.data.examples import AnyExample, ExampleList, is_tree
from relsvm.data.spacy_docs import is_parse
from relsvm.errors import DataWarning, InputError, placed
from relsvm.formats.annotated.candidates import labelled_candidates
from relsvm.formats.columns import ROLES
from relsvm.formats.labelling import Labelling
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Origin
from relsvm.formats.spellings import Spellings
from relsvm.formats.tables.ignored import IgnoredDataError
from relsvm.formats.tables.keyed import table_rows
from relsvm.formats.tables.mapping import SAMPLED_RECORDS, map_columns
from relsvm.formats.tables.names import find_columns
from relsvm.formats.tables.parquet import class_names, with_class_names
from relsvm.formats.tables.query_lists import query_lists
from relsvm.formats.tables.sides import SENTENCES, known_sides


def examples_from(X: Any, remembered: Mapping[str, Any] | None = None) -> list[AnyExample]:
    """``as_examples``, but a table is read as a file with its columns would be.

    Documents give their candidates. ``remembered`` is as for ``read_examples``.
    """
    if is_of_documents(X):
        return labelled_candidates(X, (remembered or {}).get("language"), is_training=False)[0]
    if is_numeric_frame(X):
        return as_examples(np.asarray(X))
    table = _table(X)
    return as_examples(X) if table is None else _read(*table, remembered)[0]


def with_own_labels(X: Any, y: Any, language: str | None = None) -> tuple[Any, Any]:
    """Documents, and a table with a column of labels, need no y."""
    if is_of_documents(X):
        if y is not None:
            raise InputError("Documents have their own labels, so give no y")
        return labelled_candidates(X, language)
    if y is not None or is_numeric_frame(X) or (table := _table(X)) is None:
        return X, y
    return _read(*table, None, labelled=True)


def _table(X: Any) -> tuple[list[str], list[Any]] | None:
    """The names and the records of a DataFrame, or of a Hugging Face ``Dataset``."""
    if isinstance(X, dict) and hasattr(X, "column_names"):
        raise InputError(f"this DatasetDict holds the splits {', '.join(X)}: give one of them")
    if hasattr(X, "column_names") and hasattr(X, "features"):
        classes = class_names(X.features)
        return list(X.column_names), [with_class_names(_plain(dict(row)), classes) for row in X]
    if (frame := _frame(X)) is None:
        return None
    if len(set(names := _names(X, frame))) < len(names):
        raise InputError("two columns of the DataFrame have the same name")
    return names, [dict(zip(names, row, strict=True)) for row in zip(*_cells(frame), strict=True)]


def _read(
    names: list[str],
    records: list[Any],
    remembered: Mapping[str, Any] | None,
    labelled: bool = False,
) -> tuple[ExampleList, Any]:
    options, origin = _options(remembered), Origin("the DataFrame", "row")
    if not (sample := records[:SAMPLED_RECORDS]):
        return ExampleList(), None
    if query_lists(names, options, sample):
        raise InputError(
            "the DataFrame has several passages for each query: save it as JSON Lines or Parquet, "
            "of which read_examples makes labelled pairs"
        )
    try:
        columns = map_columns(names, sample, options, "frame")
    except IgnoredDataError as error:
        advice = "rename or drop columns, or save annotated documents as JSON Lines or Parquet"
        raise InputError(f"{origin.name}: {error.seen}; {advice}") from None
    except InputError as error:
        raise placed(origin.name, error) from None
    if not labelled:
        for record in records:
            record.pop(columns.roles.label, None)
    labelling = Labelling(origin, regression=False)
    found = labelling.with_one_label(
        table_rows(origin, enumerate(records), options, columns), options
    )
    rows = list(labelling.counted(found) if labelled else found)
    origin.tell()
    if labelled:
        labelling.settle(options, skip=True)
    if labelling.classes:
        rows = [row for row in rows if row[2] in labelling.classes]
    examples = ExampleList(example for _, example, _ in rows)
    examples.remember(columns.for_a_model(has_order=False))
    return examples, labelling.array(row[2] for row in rows) if labelling.classes else None


def _options(remembered: Mapping[str, Any] | None) -> ReadingOptions:
    options = ReadingOptions(remembered)
    if options.remembered.header:
        return options
    # A file's columns are numbered from 1, and a DataFrame's from 0 or not at all.
    return options.assuming(feature_columns=None, **{f"{role}_column": None for role in ROLES})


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
    return [[None if is_null else _plain(cell) for cell, is_null in own] for own in marked]


def _plain(value: Any) -> Any:
    """A cell as JSON would hold it, unless it is a tree or a parse."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if isinstance(value, int | None) or is_tree(value) or is_parse(value):
        return value
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {str(key): _plain(part) for key, part in value.items()}
    return str(value)
