"""From records with named fields, be they JSON objects or rows of a table, to examples."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from relsvm.data.coercion import NESTED, looks_like_tree
from relsvm.data.examples import AnyExample, is_tree
from relsvm.data.labels import Label, as_number, polarity
from relsvm.errors import InputError
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Origin, Row, option, quoted, reworded
from relsvm.formats.records import (
    RIDERS,
    Record,
    checked_text,
    is_prepared,
    parsed_example,
    raw_example,
    riders_of,
)
from relsvm.formats.spellings import Spellings, listed, spelled_as_in
from relsvm.formats.tables.columns import Columns, absent_columns, find_columns, no_examples_in
from relsvm.formats.tables.sides import (
    SWAPPED,
    asking_side,
    holds_trees,
    is_prose,
    looser_sides,
    names_only_a_place,
    names_questions,
)
from relsvm.formats.tables.span_columns import SpanColumns, pooled, span_columns

SAMPLED_RECORDS = 100
_KEPT_LAYOUTS = 1000
_TAGGED_WORD = re.compile(r"\s*\(\s*(?:[^\s()a-z\[]+(?:\[\w+\])?\s+[^\s()]+\s*)?\)\s*")
_AS_SENTENCES = f"; if these are sentences, {option('content', 'sentences')} reads them"
_AS_TREES = f"if they are trees, {option('content', 'trees')} reads them"
_NAME_THE_SIDES = "text_column and hypothesis_column (--text-column, --hypothesis-column) settle it"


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
    others: dict[str, int]
    features: dict[str, str]  # each column's feature, as the user spells it in any file
    content: str
    is_guess: bool
    spans: SpanColumns | None


def keyed_rows(
    origin: Origin,
    records: Iterator[tuple[int, Record]],
    options: ReadingOptions,
    roles: Columns | None = None,
) -> Iterator[Row]:
    """``roles`` are the columns, where the reader knows them better than their names tell."""
    sample = list(islice(records, SAMPLED_RECORDS))
    builder = _ExampleBuilder(origin, [record for _, record in sample], options, roles)
    if sample:
        builder.check_sample(sample[0][0])
    rows = origin.rows(chain(sample, records), builder.build)
    yield from pooled(origin, rows) if builder.pools_spans else rows
    if sample and (absent := absent_columns(list(builder.keys_seen), options.columns.names())):
        raise InputError(f"{origin.name}: {absent}")


class _ExampleBuilder:
    def __init__(
        self, origin: Origin, sample: list[Record], options: ReadingOptions, roles: Columns | None
    ) -> None:
        self._origin, self._sample, self._roles = origin, sample, roles
        self._options, self._remembered = options, options.remembered
        # Records of one file may differ in their keys.
        self._layouts: dict[tuple[str, ...], _Layout] = {}
        self._contents: dict[tuple[str | None, str | None], tuple[str, bool]] = {}
        self._has_sentence_pairs = self._has_spans = self.pools_spans = False
        self.keys_seen: dict[str, None] = {}
        self._linker: Any = None

    def check_sample(self, line: int) -> None:
        """If no record has usable columns, the fault is the file's and not a row's."""
        layouts, errors = dict.fromkeys(map(tuple, self._sample)), []
        for keys in layouts:
            try:
                self._add_layout(keys, line)
            except InputError as error:
                errors.append(error)
        if len(errors) == len(layouts):
            raise self._origin.error(line, errors[0])

    def build(self, line: int, record: Record) -> Row:
        keys = tuple(record)
        layout = self._layouts.get(keys) or self._add_layout(keys, line)
        columns, others = layout.columns, layout.others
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
            return line, layout.spans.example(record, riders), label
        if layout.content == "trees" or (layout.is_guess and _has_tree(record, columns)):
            try:
                example = parsed_example(record, columns, riders, self._options.literal_labels)
            except InputError as error:
                raise reworded(error, f"{error}{_AS_SENTENCES * layout.is_guess}") from None
            is_empty = example.is_empty
        elif columns.hypothesis is None and self._has_sentence_pairs:
            raise InputError("the hypothesis is missing")
        elif columns.hypothesis is None and self._has_spans:
            raise InputError("the spans are missing")
        else:
            example = raw_example(record, columns, riders)
            is_empty = example.text == "" or getattr(example, "hypothesis", None) == ""
        if is_empty:
            self._origin.note(line, "the text or the hypothesis is empty")
        return line, example, label

    def _add_layout(self, keys: tuple[str, ...], line: int, pair: Columns | None = None) -> _Layout:
        columns = pair or self._roles or self._find_columns(keys, line)
        if self._roles or self._options.hypothesis_column or self._remembered.hypothesis_column:
            columns = self._grouped_by_question(columns)
        if spans := span_columns(keys, self._sample, columns, self._options):
            columns, self._has_spans = spans.columns, True
            self.pools_spans |= "mentions" not in keys or "mentions" not in spans.taken
        taken = {*columns.names(), *RIDERS, *(spans.taken if spans else ())}
        others = [key for key in keys if key not in taken]
        if columns.text is None and (others or "vectors" not in keys):
            raise InputError(no_examples_in(keys, self._options.columns))
        sides = columns.text, columns.hypothesis
        if sides not in self._contents and not spans:
            self._contents[sides] = self._content(columns, line)
            self._check_order(columns, keys, line)
        content, is_guess = ("spans", False) if spans else self._contents[sides]
        is_alone = content == "sentences" and columns.hypothesis is None and not self._roles
        if is_alone and (pair := self._with_its_partner(columns, keys, others, line)):
            return self._add_layout(keys, line, pair)
        self._has_sentence_pairs |= content == "sentences" and columns.hypothesis is not None
        roles = {**vars(columns), "spans": spans and [*spans.taken], "others": others}
        if not any(record.get(columns.id or "") is not None for record in self._sample):
            del roles["id"]
        self._origin.roles = {r: name for r, name in roles.items() if name} | self._origin.roles
        if len(self._layouts) == _KEPT_LAYOUTS:
            self._layouts.clear()
        if len(self.keys_seen) < _KEPT_LAYOUTS:
            self.keys_seen |= dict.fromkeys(keys)
        asked = self._options.feature_columns or self._remembered.feature_columns or ()
        features = {
            key: key if key in asked else spelled_as_in(asked, key) for key in columns.features
        }
        positions = {key: at for at, key in enumerate(others)}
        self._layouts[keys] = _Layout(columns, positions, features, content, is_guess, spans)
        return self._layouts[keys]

    def _find_columns(self, keys: tuple[str, ...], line: int) -> Columns:
        options = self._options
        columns = options.find_columns(keys)
        if not (options.text_column or columns.label) and self._is_yes_or_no(keys, columns):
            wanted = replace(options.columns, label=columns.text)
            columns = find_columns(keys, wanted, self._remembered.columns)
        if options.text_column or not holds_trees(columns.text or "") or options.content == "trees":
            return columns
        unparsed = options.find_columns([key for key in keys if not holds_trees(key)])
        if unparsed.text is None or (columns.hypothesis is None) != (unparsed.hypothesis is None):
            return columns
        if options.content == "sentences":
            return unparsed
        # A linker makes an empty tree of "?", and those sentences must not be linked again.
        records = [record for record in self._sample if columns.text in record]
        if not records or any(self._cells(columns)) or any(map(is_prepared, records)):
            return columns
        self._origin.note(line, f"{quoted(columns.text)} is empty, so the sentences are read")
        return unparsed

    def _is_yes_or_no(self, keys: tuple[str, ...], columns: Columns) -> bool:
        """Whether the "answer" is the label of a question about a passage, as in BoolQ."""
        others = Spellings([key for key in keys if key != columns.text])
        if not (columns.text and columns.hypothesis and any(looser_sides(others))):
            return False
        cells = (record[columns.text] for record in self._sample if columns.text in record)
        return all(isinstance(cell, str | int) and polarity(cell) is not None for cell in cells)

    def _asking_side(self, columns: Columns) -> str | None:
        if columns.text is None or columns.hypothesis is None:
            return None
        sides = columns.text, columns.hypothesis
        at = asking_side(*([record.get(side) for record in self._sample] for side in sides))
        return None if at is None else sides[at]

    def _grouped_by_question(self, columns: Columns) -> Columns:
        """Under names that say nothing, questions are known by their wording."""
        return columns if columns.group else replace(columns, group=self._asking_side(columns))

    def _check_order(self, columns: Columns, keys: tuple[str, ...], line: int) -> None:
        """Note the order of the sides, which a later table without a header is taken to have."""
        text, hypothesis = columns.text, columns.hypothesis
        if text not in keys or hypothesis not in keys or text is None or hypothesis is None:
            return
        if keys.index(hypothesis) < keys.index(text):
            self._origin.hypothesis_first = True
        if asking := self._asking_side(columns):
            self._origin.questions_in = "text" if asking == text else "hypothesis"
        is_named = self._options.text_column or self._options.hypothesis_column
        is_known = text == self._remembered.text_column or self._remembered.questions_in == "text"
        if asking == text and names_only_a_place(text) and not (is_named or is_known):
            self._origin.note(line, SWAPPED, _NAME_THE_SIDES)

    def _content(self, columns: Columns, line: int) -> tuple[str, bool]:
        """Whether these columns hold trees or sentences, and whether that is a guess."""
        if columns.text is None or self._options.content:
            return (columns.text and self._options.content) or "trees", False
        if holds_trees(columns.text) or holds_trees(columns.hypothesis or ""):
            return "trees", False
        cells = self._cells(columns)
        is_forest = not columns.hypothesis and any(isinstance(cell, list) for cell in cells)
        if is_forest or any(is_tree(cell) and not isinstance(cell, str) for cell in cells):
            return "trees", False
        # By majority: "(Applause)" among sentences is a sentence, and a broken tree is an error.
        texts = [" ".join(cell.split()) for cell in cells if isinstance(cell, str) and cell.strip()]
        bracketed = list(filter(looks_like_tree, texts))
        if 2 * len(bracketed) <= len(texts):
            return "sentences", self._remembered.content != "sentences"
        if any(text.count("(") > 1 for text in bracketed) or all(
            map(_TAGGED_WORD.fullmatch, bracketed)
        ):
            return "trees", True
        if self._remembered.content:
            return self._remembered.content, False
        self._origin.note(line, "cells in one pair of brackets are read as sentences", _AS_TREES)
        return "sentences", True

    def _cells(self, columns: Columns) -> list[Any]:
        sides = [side for side in (columns.text, columns.hypothesis) if side]
        return [record.get(side) for record in self._sample for side in sides]

    def _with_its_partner(
        self, columns: Columns, keys: tuple[str, ...], others: list[str], line: int
    ) -> Columns | None:
        """The pair that a lone sentence is part of. One under an unknown name is an error."""
        options, alone = self._options, columns.text or ""
        if options.text_column or alone == self._remembered.text_column:
            return None
        prose = [key for key in others if is_prose([r.get(key) for r in self._sample], words=3)]
        if not prose:
            if pair := next(looser_sides(Spellings([alone, *others])), None):
                doubt = (
                    f"{quoted(alone)} is read alone, since {listed(pair)} are not both sentences"
                )
                self._origin.note(line, doubt, _NAME_THE_SIDES)
            return None
        for text, hypothesis in looser_sides(Spellings([alone, *prose])):
            wanted = replace(options.columns, text=text, hypothesis=hypothesis, label=columns.label)
            return find_columns(keys, wanted, self._remembered.columns)
        role = "text" if names_questions(alone) else "hypothesis"
        raise InputError(
            f"if {quoted(prose[0])} is the {role}, name it with {role}_column (--{role}-column); "
            f"to read {quoted(alone)} alone, name that with text_column (--text-column)"
        )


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
