"""From records with named fields, be they JSON objects or rows of a table, to examples."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from typing import Any

from relsvm.data.coercion import NESTED
from relsvm.data.examples import AnyExample
from relsvm.data.labels import Label, as_number
from relsvm.errors import InputError
from relsvm.formats.columns import Columns
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Origin, Row, option, quoted, reworded
from relsvm.formats.records import (
    RIDERS,
    Record,
    checked_text,
    parsed_example,
    raw_example,
    riders_of,
)
from relsvm.formats.spellings import plain
from relsvm.formats.tables.ignored import IgnoredDataError
from relsvm.formats.tables.mapping import SAMPLED_RECORDS, ColumnMap, map_columns
from relsvm.formats.tables.names import absent_columns, two_label_columns
from relsvm.formats.tables.passages import joined
from relsvm.formats.tables.span_columns import pooled

_KEPT_LAYOUTS = 1000
_AS_SENTENCES = f"; if these are sentences, {option('content', 'sentences')} reads them"

Keys = tuple[str, ...]
Records = Iterator[tuple[int, Record]]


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


def table_rows(
    origin: Origin, records: Records, options: ReadingOptions, columns: ColumnMap
) -> Iterator[Row]:
    """For records that all have the same columns."""
    builder = _ExampleBuilder(origin, options, lambda keys: columns)
    rows = origin.rows(records, builder.build)
    return pooled(origin, rows) if _lacks_mentions(columns) else rows


def keyed_rows(
    origin: Origin, records: Records, options: ReadingOptions, fixed: Columns | None = None
) -> Iterator[Row]:
    """For records that may differ in their keys. ``fixed`` is as for ``map_columns``."""
    if not (head := list(islice(records, SAMPLED_RECORDS))):
        return
    sample, first_line = [record for _, record in head], head[0][0]
    # Of records with different keys, the first and the fullest are checked for ignored data.
    checked = {tuple(sample[0]), max(map(tuple, sample), key=len)}
    builder = _ExampleBuilder(
        origin,
        options,
        lambda keys: map_columns(keys, sample, options, fixed=fixed, checks=keys in checked),
    )
    maps, errors = [], []
    for keys in dict.fromkeys(map(tuple, sample)):
        try:
            maps.append(builder.layout(keys, first_line)[0])
        except InputError as error:
            errors.append(error)
    if ignored := next((own for own in errors if isinstance(own, IgnoredDataError)), None):
        raise origin.error(first_line, ignored)
    if not maps:  # the fault is then the file's, and not a row's
        raise origin.error(first_line, errors[0])
    rows = origin.rows(chain(head, records), builder.build)
    yield from pooled(origin, rows) if any(map(_lacks_mentions, maps)) else rows
    if absent := absent_columns(list(builder.keys_seen), options.columns.names()):
        raise InputError(f"{origin.name}: {absent}")


class _ExampleBuilder:
    def __init__(
        self, origin: Origin, options: ReadingOptions, map_of: Callable[[Keys], ColumnMap]
    ) -> None:
        self._origin, self._options, self._map_of = origin, options, map_of
        self._layouts: dict[Keys, tuple[ColumnMap, dict[str, int]]] = {}
        self._doubts: set[tuple[str, str]] = set()
        self._has_sentence_pairs = self._has_spans = False
        self.keys_seen: dict[str, None] = {}
        self._linker: Any = None
        self._label: str | None = None

    def layout(self, keys: Keys, line: int) -> tuple[ColumnMap, dict[str, int]]:
        """The map for records with these keys, and the position of each of their other columns."""
        found = self._map_of(keys)
        self._label = self._label or found.roles.label
        if (label := found.roles.label) and plain(label) != plain(self._label or ""):
            raise InputError(two_label_columns(self._label or "", label))
        self._origin.meet(found)
        for doubt in found.doubts:
            if doubt not in self._doubts:
                self._doubts.add(doubt)
                self._origin.note(line, *doubt)
        self._has_spans |= found.spans is not None
        self._has_sentence_pairs |= found.content == "sentences" and bool(found.roles.hypothesis)
        if len(self._layouts) == _KEPT_LAYOUTS:
            self._layouts.clear()
        if len(self.keys_seen) < _KEPT_LAYOUTS:
            self.keys_seen |= dict.fromkeys(keys)
        taken = {*found.roles.names(), *RIDERS, *(found.spans.taken if found.spans else ())}
        others = [key for key in keys if key not in taken]
        self._layouts[keys] = found, {key: at for at, key in enumerate(others)}
        return self._layouts[keys]

    def build(self, line: int, record: Record) -> Row:
        keys = tuple(record)
        layout, others = self._layouts.get(keys) or self.layout(keys, line)
        columns = layout.roles
        label = record.get(columns.label)  # type: ignore[arg-type]  # no column is named None
        if type(label) is not str or not label.isascii():
            label = _label(label, columns.label)
        if isinstance(settings := record.get("linker"), dict):
            # Each row of a prepared file repeats them, so one object serves all.
            self._linker = self._linker if settings == self._linker else settings
            record = {**record, "linker": self._linker}
        cells = OtherColumns(others, tuple(map(record.get, others))) if others else None
        riders = riders_of(
            record, columns, _with_nested(cells, record) if "columns" in record else cells
        )
        if columns.features:
            named = {name: _feature(record[key], key) for key, name in layout.features.items()}
            riders["features"] = riders.get("features", {}) | named
        example: AnyExample
        if layout.spans:
            example = layout.spans.example(record, riders, partial(self._origin.note, line))
            return line, example, label
        if layout.content == "trees" or (layout.content_is_guess and _has_tree(record, columns)):
            try:
                example = parsed_example(record, columns, riders, self._options.literal_labels)
            except InputError as error:
                advice = _AS_SENTENCES if layout.content_is_guess else ""
                raise reworded(error, f"{error}{advice}") from None
            is_empty = example.is_empty
        elif columns.hypothesis is None and self._has_sentence_pairs:
            raise InputError("the hypothesis is missing")
        elif columns.hypothesis is None and self._has_spans:
            raise InputError("the spans are missing")
        else:
            if layout.has_lists:
                record = {**record, columns.text or "": joined(record[columns.text or ""])}
            example = raw_example(record, columns, riders)
            is_empty = example.text == "" or getattr(example, "hypothesis", None) == ""
        if is_empty:
            self._origin.note(line, "the text or the hypothesis is empty")
        return line, example, label


def _lacks_mentions(columns: ColumnMap) -> bool:
    return columns.spans is not None and "mentions" not in columns.spans.taken


def _with_nested(others: Record | None, record: Record) -> Record:
    nested = record["columns"] or {}
    return {**(others or {}), **(nested if isinstance(nested, dict) else {"columns": nested})}


def _has_tree(record: Record, columns: Columns) -> bool:
    """Among sentences, what is plainly a tree must not be sent to a parser."""
    for column in (columns.text, columns.hypothesis):
        cell = column and record[column]
        if type(cell) is str and "(" in cell and NESTED.fullmatch(cell):
            return True
    return False


def _feature(value: Any, column: str) -> float:
    number = float(value) if isinstance(value, bool) else as_number(value)
    if number is None or abs(number) >= 1e150:
        raise InputError(f"the feature {quoted(column)} is {quoted(value)}, not a finite number")
    return number


def _label(value: Any, column: str | None) -> Label | None:
    if value is None or isinstance(value, bool):
        return value
    return str(value) if isinstance(value, float) else checked_text(value, column)
