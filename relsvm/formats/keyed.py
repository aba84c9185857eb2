"""From records with named fields, be they JSON objects or rows of a table, to examples."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from relsvm.data.coercion import looks_like_tree
from relsvm.data.examples import AnyExample, Pair, SentencePair
from relsvm.data.labels import Label
from relsvm.errors import InputError
from relsvm.formats.columns import (
    Columns,
    absent_columns,
    find_columns,
    holds_trees,
    no_examples_in,
)
from relsvm.formats.records import Record, checked_text, parsed_example, sentence_pair
from relsvm.formats.source import Row, Source

_SAMPLED_RECORDS = 100
_NESTED_BRACKETS = re.compile(r"\s*\([^()]*\(.*\)\s*\)\s*", re.DOTALL)


def keyed_rows(
    source: Source, records: Iterator[tuple[int, Record]], wanted: Columns, literal_labels: bool
) -> Iterator[Row]:
    sample = list(islice(records, _SAMPLED_RECORDS))
    builder = _ExampleBuilder([record for _, record in sample], wanted, literal_labels)
    left_out, empty = [], []
    for line, record in chain(sample, records):
        try:
            example, label = builder.build(record)
        except InputError as error:
            raise source.error(line, error) from None
        if (record.get("features") and not isinstance(example, Pair)) or (
            record.get("vectors") and isinstance(example, SentencePair)
        ):
            left_out.append(line)
        if isinstance(example, SentencePair) and not (example.text and example.hypothesis):
            empty.append(line)
        yield line, example, label
    if sample and (absent := absent_columns(builder.keys_seen(), wanted.names())):
        raise InputError(f"{source.name}: {absent}")
    source.warn(left_out, "features need a pair of trees, and vectors need trees; both left out")
    source.warn(empty, "the text or the hypothesis is empty")


class _ExampleBuilder:
    def __init__(self, sample: list[Record], wanted: Columns, literal_labels: bool) -> None:
        self._sample, self._wanted, self._literal_labels = sample, wanted, literal_labels
        # Records of one file may differ in their keys.
        self._layouts: dict[tuple[str, ...], Columns] = {}
        self._is_parsed: dict[Columns, bool] = {}

    def build(self, record: Record) -> tuple[AnyExample, Label | None]:
        keys = tuple(record)
        columns = self._layouts.get(keys) or self._add_layout(keys)
        label = None if columns.label is None else _label(record[columns.label], columns.label)
        if self._is_parsed[columns] or _are_nested(_cells(record, columns)):
            return parsed_example(record, columns, self._literal_labels), label
        return sentence_pair(record, columns), label

    def keys_seen(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(self._layouts)))

    def _add_layout(self, keys: tuple[str, ...]) -> Columns:
        columns = self._layouts[keys] = find_columns(keys, self._wanted)
        if columns.text is None and set(keys) - set(columns.names()) != {"vectors"}:
            raise InputError(no_examples_in(keys, self._wanted))
        if columns not in self._is_parsed:
            self._is_parsed[columns] = self._holds_trees(columns)
        return columns

    def _holds_trees(self, columns: Columns) -> bool:
        if columns.text is None or columns.hypothesis is None:
            return True
        if holds_trees(columns.text) or holds_trees(columns.hypothesis):
            return True
        # By majority: "(Applause)" among sentences is a sentence, and a broken tree is an error.
        cells = [cell for record in self._sample for cell in _cells(record, columns)]
        texts = [" ".join(cell.split()) for cell in cells if isinstance(cell, str) and cell.strip()]
        return 2 * sum(map(looks_like_tree, texts)) > len(texts)


def _cells(record: Record, columns: Columns) -> list[Any]:
    return [record.get(column) for column in (columns.text, columns.hypothesis) if column]


def _are_nested(cells: list[Any]) -> bool:
    """Whether a cell is so plainly a tree that it must not be parsed as a sentence."""
    return any(isinstance(cell, str) and _NESTED_BRACKETS.fullmatch(cell) for cell in cells)


def _label(value: Any, column: str) -> Label | None:
    if value is None or isinstance(value, bool):
        return value
    return str(value) if isinstance(value, float) else checked_text(value, column)
