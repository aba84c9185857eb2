"""Writing examples, and cells that a spreadsheet will open."""

import json
import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import numpy as np

from relsvm._util.atomic import PathLike, replacing
from relsvm.data.examples import AnyExample, Example, Sentence, name_of, reading_of
from relsvm.data.labels import Label, as_number, is_missing, is_none, marks_unlabelled_with_zero
from relsvm.data.spans import is_candidate
from relsvm.errors import DataWarning, InputError, placed
from relsvm.formats.limits import MAX_LINE_BYTES, too_long
from relsvm.formats.options import READ_WITH, for_raw_data
from relsvm.formats.origin import quoted
from relsvm.formats.records import RIDERS, to_record
from relsvm.formats.tables.frames import examples_from
from relsvm.formats.tables.names import find_columns
from relsvm.formats.trees.svmlight import CANNOT_HOLD, svmlight_line

_SURROGATE = "a lone surrogate, which is not Unicode text"


def write_examples(
    path: PathLike,
    X: Any,
    y: Iterable[Any] | None = None,
    *,
    format: str = "jsonl",
    reading: Mapping[str, Any] | None = None,
) -> None:
    """Write examples, and their labels if given, so that ``read_examples`` gives them back.

    ``format`` is ``"jsonl"`` or ``"svmlight"``; what it cannot hold is refused. A None in ``y``
    is an example without a label. The file is UTF-8, and appears whole or not at all. An iterator
    of examples is written as it comes. JSON Lines keeps ``reading``, by default ``X.reading``: the
    options that the data was read with, for a model of this file to remember.
    """
    if format not in ("jsonl", "svmlight"):
        raise InputError(f"format is 'jsonl' or 'svmlight', not {format!r}")
    labels = [_plain_label(label) for label in (() if y is None else y)]
    reading = reading_of(X) if reading is None else reading
    read_with = for_raw_data(reading)
    read_with.pop("column_map", None)  # its names are the source's, and not this file's
    # In every record, so that it outlasts splitting and shuffling.
    mark = {READ_WITH: read_with} if read_with or READ_WITH in reading else {}
    line_of = partial(_json_line, mark) if format == "jsonl" else _svmlight_line
    if format == "svmlight":
        _check_zeros(labels)
    count, example = 0, None
    with replacing(path) as temporary, temporary.open("wb") as file:
        for count, example in enumerate(_examples(X), 1):
            label = labels[count - 1] if count <= len(labels) else None
            try:
                line = line_of(example, label).encode()
                if len(line) > MAX_LINE_BYTES:
                    raise too_long("its line")
            except (InputError, UnicodeEncodeError) as error:
                cause = error if isinstance(error, InputError) else _SURROGATE
                raise placed(f"{os.fspath(path)}, {name_of(example, count - 1)}", cause) from None
            file.write(line)
        if y is not None and count != len(labels):
            raise InputError(f"there are {count} examples, but {len(labels)} labels")
    is_kept = is_none if example is not None and is_candidate(example) else lambda _: False
    marks = [m for m in set(labels) if isinstance(m, str) and is_missing(m) and not is_kept(m)]
    if marks and "no_label" not in read_with:
        what = f"the class {quoted(min(marks))} needs no_label=[] when it is read"
        warnings.warn(f"{os.fspath(path)}: {what}", DataWarning, stacklevel=2)


def _examples(X: Any) -> Iterable[AnyExample]:
    if not isinstance(X, Iterator):
        return examples_from(X)
    return (x if isinstance(x, AnyExample) else examples_from([x])[0] for x in X)


def csv_safe(cell: str) -> str:
    """The cell, with a ``'`` in front if a spreadsheet would take it for a formula."""
    is_formula = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and as_number(cell) is None else cell


def _plain_label(label: Any) -> Label | None:
    label = label.item() if isinstance(label, np.generic) else label
    if label is None:
        return None
    is_finite = not isinstance(label, float) or math.isfinite(label)
    if not (isinstance(label, str | int | float) and is_finite and str(label).strip()):
        raise InputError(f"a data file cannot hold the label {quoted(label)}; None means no label")
    return label


def _check_zeros(labels: list[Label | None]) -> None:
    zero_is_unlabelled = marks_unlabelled_with_zero(map(as_number, set(labels)))
    if zero_is_unlabelled and any(as_number(label) == 0 for label in set(labels)):
        raise InputError(f"{CANNOT_HOLD} the label 0 beside -1 or alone: there it means no label")
    if not zero_is_unlabelled and None in labels:
        raise InputError(f"{CANNOT_HOLD} examples without a label, except among 1 and -1")


def _json_line(mark: dict[str, Any], example: AnyExample, label: Label | None) -> str:
    record: dict[str, Any] = {} if label is None else {"label": label}
    record |= to_record(example)
    if others := record.pop("columns", None):
        # Beside a lone sentence, a reader would ask whether other text is its hypothesis.
        if not isinstance(example, Sentence):
            # And beside a pair, whether a longer text is its passage.
            room = len(record["text"]) if isinstance(record.get("text"), str) else math.inf
            short = (name for name, cell in others.items() if len(str(cell)) <= max(room, 20))
            for name in _harmless(tuple(record), tuple(short)):
                record[name] = others.pop(name)
        if others:
            record["columns"] = others
    try:
        return json.dumps(record | mark, ensure_ascii=False, default=str) + "\n"
    except (TypeError, ValueError) as error:
        raise InputError(f"its columns are not plain JSON: {error}") from None


@lru_cache(maxsize=64)
def _harmless(keys: tuple[str, ...], others: tuple[str, ...]) -> list[str]:
    """The other columns that can stand beside these keys, and take no role from a reader."""
    roles, kept = find_columns(keys), list(keys)
    for name in others:
        with suppress(InputError):
            is_free = isinstance(name, str) and name not in RIDERS and name not in kept
            if is_free and find_columns([*kept, name]) == roles:
                kept.append(name)
    return kept[len(keys) :]


def _svmlight_line(example: AnyExample, label: Label | None) -> str:
    if not isinstance(example, Example):
        raise InputError(f"{CANNOT_HOLD} sentences that are not parsed")
    if example.features:
        raise InputError(f"{CANNOT_HOLD} the named features {', '.join(example.features)}")
    if isinstance(label, str | bool):
        raise InputError(f"{CANNOT_HOLD} the label {quoted(label)}; its labels are numbers")
    return svmlight_line(repr(label or 0), example)
