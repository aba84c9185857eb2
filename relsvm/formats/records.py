"""The plain-JSON form of an example, as JSON Lines and model files hold it."""

import base64
from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import copysign
from sys import intern
from typing import Any

from relsvm.data.dependencies import DependencyParse, Token
from relsvm.data.examples import (
    AnyExample,
    Example,
    Pair,
    Sentence,
    SentencePair,
    is_tree,
    named_tree,
)
from relsvm.data.spacy_docs import is_parse
from relsvm.data.spans import SpanPair
from relsvm.data.trees import Tree
from relsvm.data.vectors import MOST_EXPONENT, ByteVector, SparseVector
from relsvm.errors import InputError
from relsvm.formats.columns import Columns
from relsvm.formats.limits import check_slots
from relsvm.formats.options import READ_WITH
from relsvm.formats.origin import quoted

Record = Mapping[str, Any]

# The keys that hold no text, label or name, and yet are no other column.
RIDERS = ("features", "vectors", "columns", "tree_names", "vector_names", READ_WITH)
# What a SpanPair has beyond its text.
SPAN_KEYS = ("spans", "types", "mentions", "marked")

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}

# A linker rounds its features, so a corpus repeats them; sharing the objects saves a fifth of it.
_SEEN_VALUES: dict[float, float] = {}
_MOST_SEEN_VALUES = 100_000

_PAIR = Columns("text_tree", "hypothesis_tree", id="id", group="group")
_FOREST = Columns("trees", id="id", group="group")
_SENTENCES = Columns("text", "hypothesis", id="id", group="group")
_SENTENCE = Columns("text", id="id", group="group")


def to_record(example: AnyExample) -> dict[str, Any]:
    """Everything in an example, as values that ``json.dumps`` takes."""
    names = {"id": example.id, "group": example.group}
    record: dict[str, Any] = {key: name for key, name in names.items() if name is not None}
    if isinstance(example, Example):
        parts = example
        if isinstance(example, Pair):
            record |= {"text_tree": str(example.text), "hypothesis_tree": str(example.hypothesis)}
        else:
            record |= _slots("tree", example.tree_names, [str(tree) for tree in example.trees])
    else:
        parts = Example((), example.vectors, features=example.features)
        record["text"] = _plain_sentence(example.text)
        if isinstance(example, SentencePair):
            record["hypothesis"] = _plain_sentence(example.hypothesis)
        elif isinstance(example, SpanPair):
            record["spans"] = [list(map(list, end.pieces)) for end in example.ends]
            record["types"] = example.types and list(example.types)
            record["mentions"] = [[list(map(list, m.pieces)), m.type] for m in example.mentions]
            if example.marked is not None:
                record["marked"] = example.marked
    if parts.features:
        record["features"] = dict(parts.features)
    if parts.vectors:
        record |= _slots("vector", parts.vector_names, [_plain_vector(v) for v in parts.vectors])
    if example.columns:
        record["columns"] = dict(example.columns)
    return record


def from_record(record: Any) -> AnyExample:
    """The inverse of ``to_record``. The record need not be trusted; other keys are ignored."""
    if not isinstance(record, Mapping):
        raise InputError(f"an example is a JSON object, not {quoted(record)}")
    others = record.get("columns") if isinstance(record.get("columns"), Mapping) else None
    if _PAIR.text in record:
        return parsed_example(record, _PAIR, riders_of(record, _PAIR, others))
    if _FOREST.text in record and _SENTENCES.hypothesis not in record:
        return parsed_example(record, _FOREST, riders_of(record, _FOREST, others))
    if _SENTENCE.text in record and "spans" in record and _SENTENCES.hypothesis not in record:
        return span_pair(record, riders_of(record, _SENTENCE, others))
    if _SENTENCES.text in record:
        columns = _SENTENCES if _SENTENCES.hypothesis in record else _SENTENCE
        return raw_example(record, columns, riders_of(record, columns, others))
    raise InputError("an example has one of the keys text_tree, text and trees")


def is_prepared(record: Record) -> bool:
    """Whether relsvm wrote it, of data that it had read with options, or had linked."""
    return READ_WITH in record or isinstance(record.get("linker"), dict)


def riders_of(record: Record, columns: Columns, others: Record | None) -> dict[str, Any]:
    """The keyword arguments that every kind of example takes."""
    riders: dict[str, Any] = {"columns": others}
    if columns.id:
        riders["id"] = _name(record.get(columns.id), columns.id)
    if columns.group:
        riders["group"] = _name(record.get(columns.group), columns.group)
    if (features := record.get("features")) is not None:
        riders["features"] = _features(features)
    if (vectors := record.get("vectors")) is not None:
        riders["vectors"] = _vectors(vectors)
    return riders


def raw_example(
    record: Record, columns: Columns, riders: dict[str, Any]
) -> Sentence | SentencePair:
    """A ``SentencePair`` if there is a hypothesis column, else a ``Sentence``."""
    assert columns.text is not None
    text = _sentence(record, columns.text)
    if columns.hypothesis is None:
        return Sentence(text, **riders)
    return SentencePair(text, _sentence(record, columns.hypothesis), **riders)


def span_pair(record: Record, riders: dict[str, Any], column: str = "text") -> SpanPair:
    spans, types, mentions, marked = map(record.get, SPAN_KEYS)
    if not (isinstance(spans, list) and len(spans) == 2):
        raise InputError(f"spans is {quoted(spans)}, not a list of two spans")
    if not isinstance(types, list | None) or not isinstance(mentions, list | None):
        raise InputError("types and mentions are lists")
    marked = None if marked is None else checked_text(marked, "marked")
    text = checked_text(record[column], column)
    return SpanPair(text, *spans, types=types, mentions=mentions or (), marked=marked, **riders)


def parsed_example(
    record: Record, columns: Columns, riders: dict[str, Any], literal_labels: bool = False
) -> Example:
    """A ``Pair`` if there is a hypothesis column, else an ``Example``."""
    if columns.hypothesis is not None:
        text = _tree(_cell(record, columns.text), columns.text, literal_labels)
        hypothesis = _tree(_cell(record, columns.hypothesis), columns.hypothesis, literal_labels)
        return _with_names(Pair(text, hypothesis, **riders), record)
    forest = record[columns.text] if columns.text else [record[name] for name in columns.forest]
    if type(forest) not in (list, dict):
        forest = [forest]
    check_slots(len(forest))
    cells = forest.values() if isinstance(forest, dict) else forest
    trees = [_tree(cell, columns.text or "a column", literal_labels) for cell in cells]
    example = Example(tuple(trees), **riders)
    if isinstance(forest, dict) and forest:
        example.tree_names = _slot_names(forest)
    return _with_names(example, record)


def checked_text(value: Any, what: str | None) -> str:
    """A string, or a number as a string."""
    if type(value) is str and value.isascii():
        return value
    if isinstance(value, bool) or not isinstance(value, str | int | float) or value != value:
        raise InputError(f"{what} is {quoted(value)}, where text is expected")
    try:
        str(value).encode()
    except UnicodeEncodeError:
        raise InputError(f"{what} holds a lone surrogate, which is not Unicode text") from None
    return str(value)


def plain_token(token: Any) -> str:
    return _BRACKETS.get(word := checked_text(token, "a token"), word)


def _slots(kind: str, names: tuple[str, ...] | None, values: list[Any]) -> dict[str, Any]:
    if names is None:
        return {f"{kind}s": values}
    if len(set(names)) == len(names):
        return {f"{kind}s": dict(zip(names, values, strict=True))}
    # The two halves of a KeLP pair use the same names.
    return {f"{kind}s": values, f"{kind}_names": list(names)}


def _with_names(example: Example, record: Record) -> Example:
    if "tree_names" in record or "vector_names" in record:
        for key, slots in (("tree_names", example.trees), ("vector_names", example.vectors)):
            if (names := record.get(key)) is not None:
                if not isinstance(names, list) or len(names) != len(slots):
                    raise InputError(f"{key} is not a list of {len(slots)} names")
                setattr(example, key, _slot_names(names))
    return example


def _slot_names(names: Iterable[Any]) -> tuple[str, ...]:
    return tuple([intern(checked_text(name, "a name")) for name in names])


def _plain_sentence(text: Any) -> str | dict[str, Any]:
    if isinstance(text, DependencyParse):
        return {"tokens": [list(token) for token in text.tokens]}
    return str(text)


def _plain_vector(vector: SparseVector) -> list[float] | dict[str, Any]:
    if isinstance(vector, ByteVector):
        return {"bytes": base64.b64encode(vector.codes).decode(), "exponent": vector.exponent}
    if vector.dense and vector.width:
        values = [0.0] * vector.width
        for index, value in vector.items():
            values[index] = value
        return values
    entries: dict[str, float] = {str(index): value for index, value in vector.items()}
    return entries if vector.width is None else entries | {"width": vector.width}


def _cell(record: Record, column: str | None) -> Any:
    if column is None or column not in record:
        raise InputError(f"{column} is missing")
    return record[column]


def _sentence(record: Record, column: str) -> Any:
    value = record[column]
    if type(value) is str and value.isascii():
        return value
    if isinstance(value, dict) and isinstance(value.get("tokens"), list):
        return _parse(value["tokens"], column)
    return value if is_parse(value) else checked_text(value, column)  # a DataFrame may hold one


def _parse(rows: list[Any], column: str | None) -> DependencyParse:
    types = [str, str, str, int, str, str, bool]
    for row in rows:
        if not isinstance(row, list) or list(map(type, row)) != types:
            raise InputError(f"a token in {column} is a list of {', '.join(Token._fields)}")
        checked_text("".join(map(str, row)), column)
    if (astray := first_without_root([row[3] for row in rows])) is not None:
        raise InputError(f"the heads of token {astray} in {column} lead to no root")
    return DependencyParse(tuple(Token(*row) for row in rows))


def first_without_root(heads: list[int]) -> int | None:
    """The first position from which the heads never lead to -1."""
    dependents: dict[int, list[int]] = {}
    for position, head in enumerate(heads):
        dependents.setdefault(head, []).append(position)
    reached = [-1]
    for position in reached:
        reached += dependents.get(position, ())
    return min(set(range(len(heads))) - set(reached), default=None)


def _name(value: Any, column: str) -> str | None:
    if type(value) is str and value.isascii():
        return value or None
    return None if value is None else checked_text(value, column)


def _tree(cell: Any, column: str | None, literal_labels: bool) -> Tree:
    if not is_tree(cell):
        raise InputError(f"{column} holds {quoted(cell)}, where a bracketed tree is expected")
    return named_tree(cell, f"in {column}", literal_labels)


def _features(features: Any) -> dict[str, float]:
    if not isinstance(features, Mapping):
        raise InputError(f"features is {quoted(features)}, not an object of names and numbers")
    names = _feature_names(tuple(features))
    if {*map(type, features.values())} == {float} and sum(map(abs, features.values())) < 1e308:
        if len(_SEEN_VALUES) > _MOST_SEEN_VALUES:
            _SEEN_VALUES.clear()
        shared = _SEEN_VALUES.setdefault
        values = [shared(v, v) if v or copysign(1, v) > 0 else v for v in features.values()]
        return dict(zip(names, values, strict=True))
    return {name: _number(v, name) for name, v in zip(names, features.values(), strict=True)}


@lru_cache(maxsize=8)
def _feature_names(names: tuple[Any, ...]) -> tuple[str, ...]:
    """Checked and interned once, since every record of a corpus spells the same few."""
    return tuple(intern(checked_text(name, "a feature's name")) for name in names)


def _vectors(vectors: Any) -> tuple[SparseVector, ...] | dict[str, SparseVector]:
    if not isinstance(vectors, list | Mapping):
        return (_vector(vectors),)
    parts = list(vectors.values()) if isinstance(vectors, Mapping) else vectors
    if not (parts and isinstance(parts[0], Mapping | list)):
        return () if vectors == [] else (_vector(vectors),)
    check_slots(len(parts))
    if isinstance(vectors, Mapping):
        return dict(zip(_slot_names(vectors), map(_vector, parts), strict=True))
    return tuple(map(_vector, parts))


def _vector(vector: Any) -> SparseVector:
    if isinstance(vector, list):
        return SparseVector([_number(value) for value in vector])
    if not isinstance(vector, Mapping):
        raise InputError(f"a vector is a list or an object of numbers, not {quoted(vector)}")
    if "bytes" in vector:
        return _byte_vector(vector["bytes"], vector.get("exponent"))
    entries = {_index(key): _number(value) for key, value in vector.items() if key != "width"}
    if len(entries) + ("width" in vector) < len(vector):
        raise InputError("a vector gives one index twice")
    result = SparseVector(entries)
    if "width" in vector:
        result.width = width = vector["width"]
        if type(width) is not int or not max(entries, default=-1) < width < 2**63:
            raise InputError(f"a vector's width is {quoted(width)}, not a number above its indices")
    return result


def _byte_vector(text: Any, exponent: Any) -> ByteVector:
    if type(exponent) is not int or abs(exponent) > MOST_EXPONENT:
        raise InputError(
            f"a vector's exponent is {quoted(exponent)}, not a whole number within ±{MOST_EXPONENT}"
        )
    try:
        return ByteVector(base64.b64decode(text, validate=True), exponent)
    except (TypeError, ValueError):
        raise InputError(f"a vector's bytes are {quoted(text)}, not base64") from None


def _index(key: Any) -> int:
    digits = str(key)
    if not (digits.isascii() and digits.isdigit() and len(digits) < 20):
        raise InputError(f"a vector's index is {quoted(key)}, not a whole number from 0")
    return int(digits)


def _number(value: Any, feature: str | None = None) -> float:
    if not isinstance(value, int | float) or not abs(value) < 1e308:
        what = "a vector's value" if feature is None else f"the feature {quoted(feature)}"
        raise InputError(f"{what} is {quoted(value)}, not a finite number")
    return float(value)
