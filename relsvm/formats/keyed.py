"""From records with named fields, be they JSON objects or rows of a table, to examples."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from relsvm.data.coercion import looks_like_tree
from relsvm.data.examples import AnyExample, SentencePair
from relsvm.data.labels import Label, as_number
from relsvm.errors import InputError
from relsvm.formats.columns import (
    Columns,
    absent_columns,
    find_columns,
    holds_trees,
    no_examples_in,
)
from relsvm.formats.records import (
    RIDERS,
    Record,
    checked_text,
    parsed_example,
    raw_example,
    riders_of,
)
from relsvm.formats.source import Row, Source, quoted

_SAMPLED_RECORDS = 100
_NESTED_BRACKETS = re.compile(r"\s*\([^()]*\(.*\)\s*\)\s*", re.DOTALL)


class OtherColumns(Mapping[str, Any]):
    """A row's other cells. All rows share ``positions``, so each costs a third of a dict."""

    __slots__ = ("_cells", "_positions")

    def __init__(self, positions: dict[str, int], cells: tuple[Any, ...]) -> None:
        self._positions, self._cells = positions, cells

    def __getitem__(self, name: str) -> Any:
        return self._cells[self._positions[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._cells)

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True)
class _Layout:
    columns: Columns
    is_parsed: bool
    others: dict[str, int]


def keyed_rows(
    source: Source,
    records: Iterator[tuple[int, Record]],
    wanted: Columns,
    remembered: Columns,
    literal_labels: bool,
) -> Iterator[Row]:
    sample = list(islice(records, _SAMPLED_RECORDS))
    builder = _ExampleBuilder([record for _, record in sample], wanted, remembered, literal_labels)
    empty = []
    for line, record in chain(sample, records):
        try:
            example, label = builder.build(record)
        except InputError as error:
            raise source.error(line, error) from None
        if isinstance(example, SentencePair) and not (example.text and example.hypothesis):
            empty.append(line)
        yield line, example, label
    if sample and (absent := absent_columns(builder.keys_seen(), wanted.names())):
        raise InputError(f"{source.name}: {absent}")
    for layout in builder.layouts.values():
        if layout.columns.label:
            source.found.setdefault("label_column", layout.columns.label)
    source.warn(empty, "the text or the hypothesis is empty")


class _ExampleBuilder:
    def __init__(
        self, sample: list[Record], wanted: Columns, remembered: Columns, literal_labels: bool
    ) -> None:
        self._sample, self._wanted, self._literal_labels = sample, wanted, literal_labels
        self._remembered = remembered
        # Records of one file may differ in their keys.
        self.layouts: dict[tuple[str, ...], _Layout] = {}
        self._is_parsed: dict[Columns, bool] = {}

    def build(self, record: Record) -> tuple[AnyExample, Label | None]:
        keys = tuple(record)
        layout = self.layouts.get(keys) or self._add_layout(keys)
        columns = layout.columns
        label = None if columns.label is None else _label(record[columns.label], columns.label)
        riders = riders_of(record, columns, _others(record, layout.others))
        if columns.features:
            named = {name: _feature(record[name], name) for name in columns.features}
            riders["features"] = (riders["features"] or {}) | named
        if layout.is_parsed or _are_nested(_cells(record, columns)):
            return parsed_example(record, columns, riders, self._literal_labels), label
        return raw_example(record, columns, riders), label

    def keys_seen(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(self.layouts)))

    def _add_layout(self, keys: tuple[str, ...]) -> _Layout:
        columns = find_columns(keys, self._wanted, self._remembered)
        taken = {*columns.names(), *RIDERS}
        others = [key for key in keys if key not in taken]
        if columns.text is None and (others or "vectors" not in keys):
            raise InputError(no_examples_in(keys, self._wanted))
        if columns not in self._is_parsed:
            self._is_parsed[columns] = self._holds_trees(columns)
        positions = {key: at for at, key in enumerate(others)}
        self.layouts[keys] = _Layout(columns, self._is_parsed[columns], positions)
        return self.layouts[keys]

    def _holds_trees(self, columns: Columns) -> bool:
        if columns.text is None or columns.text.lower() == "trees":
            return True
        if holds_trees(columns.text) or holds_trees(columns.hypothesis or ""):
            return True
        # By majority: "(Applause)" among sentences is a sentence, and a broken tree is an error.
        cells = [cell for record in self._sample for cell in _cells(record, columns)]
        if columns.hypothesis is None and any(isinstance(cell, list) for cell in cells):
            return True
        texts = [" ".join(cell.split()) for cell in cells if isinstance(cell, str) and cell.strip()]
        return 2 * sum(map(looks_like_tree, texts)) > len(texts)


def _others(record: Record, positions: dict[str, int]) -> Record | None:
    others = (
        OtherColumns(positions, tuple([record[key] for key in positions])) if positions else None
    )
    nested = record.get("columns")
    if nested is None:
        return others
    return {**(others or {}), **(nested if isinstance(nested, dict) else {"columns": nested})}


def _cells(record: Record, columns: Columns) -> list[Any]:
    return [record.get(column) for column in (columns.text, columns.hypothesis) if column]


def _are_nested(cells: list[Any]) -> bool:
    """Whether a cell is so plainly a tree that it must not be parsed as a sentence."""
    return any(isinstance(cell, str) and _NESTED_BRACKETS.fullmatch(cell) for cell in cells)


def _feature(value: Any, column: str) -> float:
    number = float(value) if isinstance(value, bool) else as_number(value)
    if number is None:
        raise InputError(f"the feature {quoted(column)} is {quoted(value)}, not a finite number")
    return number


def _label(value: Any, column: str) -> Label | None:
    if value is None or isinstance(value, bool):
        return value
    return str(value) if isinstance(value, float) else checked_text(value, column)
