"""Writing examples, and cells that a spreadsheet will open."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from relsvm._util.atomic import PathLike, replacing
from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample, Example, name_of
from relsvm.data.labels import Label, as_number, is_missing
from relsvm.errors import InputError, LimitError, placed
from relsvm.formats.columns import find_columns
from relsvm.formats.limits import MAX_LINE_BYTES, MIB
from relsvm.formats.records import RIDERS, to_record
from relsvm.formats.source import quoted
from relsvm.formats.svmlight import CANNOT_HOLD, marks_unlabelled_with_zero, svmlight_line


def write_examples(
    path: PathLike, X: Any, y: Iterable[Any] | None = None, *, format: str = "jsonl"
) -> None:
    """Write examples, and their labels if given, so that ``read_examples`` gives them back.

    ``format`` is ``"jsonl"`` or ``"svmlight"``; what it cannot hold is refused. A None in ``y``
    is an example without a label. The file is UTF-8, and appears whole or not at all.
    """
    if format not in _LINE_WRITERS:
        raise InputError(f"format is 'jsonl' or 'svmlight', not {format!r}")
    examples = as_examples(X)
    labels = [_plain_label(label) for label in ([None] * len(examples) if y is None else y)]
    if len(labels) != len(examples):
        raise InputError(f"there are {len(examples)} examples, but {len(labels)} labels")
    if format == "svmlight":
        _check_zeros(labels)
    with replacing(path) as temporary, temporary.open("wb") as file:
        for position, (example, label) in enumerate(zip(examples, labels, strict=True)):
            place = f"{os.fspath(path)}, {name_of(example, position)}"
            try:
                line = _LINE_WRITERS[format](example, label).encode()
            except UnicodeEncodeError:
                raise InputError(f"{place}: a lone surrogate, which is not Unicode text") from None
            except InputError as error:
                raise placed(place, error) from None
            if len(line) > MAX_LINE_BYTES:
                raise LimitError(f"{place}: longer than the limit of {MAX_LINE_BYTES // MIB} MiB")
            file.write(line)


def csv_safe(cell: str) -> str:
    """The cell, with a ``'`` in front if a spreadsheet would take it for a formula."""
    is_formula = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and as_number(cell) is None else cell


def _plain_label(label: Any) -> Label | None:
    label = label.item() if isinstance(label, np.generic) else label
    if label is None:
        return None
    is_infinite = isinstance(label, float) and math.isinf(label)
    if not isinstance(label, str | int | float) or is_missing(label) or is_infinite:
        raise InputError(f"a data file cannot hold the label {quoted(label)}; None means no label")
    return label


def _check_zeros(labels: list[Label | None]) -> None:
    zero_is_unlabelled = marks_unlabelled_with_zero(map(as_number, set(labels)))
    if zero_is_unlabelled and any(as_number(label) == 0 for label in set(labels)):
        raise InputError(f"{CANNOT_HOLD} the label 0 beside -1 or alone: there it means no label")
    if not zero_is_unlabelled and None in labels:
        raise InputError(f"{CANNOT_HOLD} examples without a label, except among 1 and -1")


def _json_line(example: AnyExample, label: Label | None) -> str:
    record = ({} if label is None else {"label": label}) | to_record(example)
    if others := record.pop("columns", None):
        for name in _harmless(tuple(record), tuple(others)):
            record[name] = others.pop(name)
        if others:
            record["columns"] = others
    try:
        return json.dumps(record, ensure_ascii=False) + "\n"
    except TypeError as error:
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


_LINE_WRITERS: dict[str, Callable[[AnyExample, Label | None], str]] = {
    "jsonl": _json_line,
    "svmlight": _svmlight_line,
}
