"""The plain-JSON form of an example, as JSON Lines and model files hold it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from relsvm.data.examples import AnyExample, Example, Pair, SentencePair, named_tree
from relsvm.data.trees import Tree
from relsvm.data.vectors import SparseVector
from relsvm.errors import InputError
from relsvm.formats.columns import Columns
from relsvm.formats.limits import check_slots
from relsvm.formats.source import quoted

Record = Mapping[str, Any]

_PAIR = Columns("text_tree", "hypothesis_tree", id="id", group="group")
_SENTENCES = Columns("text", "hypothesis", id="id", group="group")
_FOREST = Columns("trees", id="id", group="group")


def to_record(example: AnyExample) -> dict[str, Any]:
    """Everything in an example, as values that ``json.dumps`` takes."""
    names = {"id": example.id, "group": example.group}
    record: dict[str, Any] = {key: name for key, name in names.items() if name is not None}
    if isinstance(example, SentencePair):
        return record | {"text": example.text, "hypothesis": example.hypothesis}
    if isinstance(example, Pair):
        record |= {"text_tree": str(example.text), "hypothesis_tree": str(example.hypothesis)}
        if example.features:
            record["features"] = dict(example.features)
    else:
        record["trees"] = [str(tree) for tree in example.trees]
    if example.vectors:
        record["vectors"] = [{str(i): value for i, value in v.items()} for v in example.vectors]
    return record


def from_record(record: Any) -> AnyExample:
    """The inverse of ``to_record``. The record need not be trusted; other keys are ignored."""
    if not isinstance(record, Mapping):
        raise InputError(f"an example is a JSON object, not {quoted(record)}")
    if _PAIR.text in record:
        return parsed_example(record, _PAIR)
    if _SENTENCES.text in record:
        return sentence_pair(record, _SENTENCES)
    if _FOREST.text in record:
        return parsed_example(record, _FOREST)
    raise InputError("an example has one of the keys text_tree, text and trees")


def sentence_pair(record: Record, columns: Columns) -> SentencePair:
    text, hypothesis = _text(record, columns.text), _text(record, columns.hypothesis)
    return SentencePair(
        text, hypothesis, id=_name(record, columns.id), group=_name(record, columns.group)
    )


def parsed_example(record: Record, columns: Columns, literal_labels: bool = False) -> Example:
    """A ``Pair`` if there is a hypothesis column, else an ``Example``."""
    vectors = _vectors(record.get("vectors"))
    id, group = _name(record, columns.id), _name(record, columns.group)
    if columns.hypothesis is None:
        forest = [] if columns.text is None else record[columns.text]
        cells = forest if isinstance(forest, list) else [forest]
        check_slots(len(cells))
        trees = [_tree(cell, columns.text, literal_labels) for cell in cells]
        return Example(trees, vectors, id=id, group=group)
    text, hypothesis = (
        _tree(_text(record, column), column, literal_labels)
        for column in (columns.text, columns.hypothesis)
    )
    features = _features(record.get("features"))
    return Pair(text, hypothesis, features=features, vectors=vectors, id=id, group=group)


def checked_text(value: Any, what: str | None) -> str:
    """A string, or a number as a string."""
    if isinstance(value, bool) or not isinstance(value, str | int | float) or value != value:
        raise InputError(f"{what} is {quoted(value)}, where text is expected")
    try:
        return str(value).encode().decode()
    except UnicodeEncodeError:
        raise InputError(f"{what} holds a lone surrogate, which is not Unicode text") from None


def _text(record: Record, column: str | None) -> str:
    if column is None or column not in record:
        raise InputError(f"{column} is missing")
    return checked_text(record[column], column)


def _name(record: Record, column: str | None) -> str | None:
    value = None if column is None else record.get(column)
    return None if value is None or value == "" else checked_text(value, column)


def _tree(cell: Any, column: str | None, literal_labels: bool) -> Tree:
    if not isinstance(cell, str):
        raise InputError(f"{column} holds {quoted(cell)}, where a bracketed tree is expected")
    return named_tree(cell, f"in {column}", literal_labels)


def _features(features: Any) -> dict[str, float]:
    if features is None:
        return {}
    if not isinstance(features, Mapping):
        raise InputError(f"features is {quoted(features)}, not an object of names and numbers")
    return {
        checked_text(name, "a feature's name"): _number(value, f"the feature {quoted(name)}")
        for name, value in features.items()
    }


def _vectors(vectors: Any) -> list[SparseVector]:
    if vectors is None or vectors == []:
        return []
    is_many = isinstance(vectors, list) and isinstance(vectors[0], Mapping | list)
    if not is_many:
        return [_vector(vectors)]
    check_slots(len(vectors))
    return [_vector(vector) for vector in vectors]


def _vector(vector: Any) -> SparseVector:
    if isinstance(vector, list):
        return SparseVector([_number(value, "a vector's value") for value in vector])
    if not isinstance(vector, Mapping):
        raise InputError(f"a vector is a list or an object of numbers, not {quoted(vector)}")
    entries = {_index(key): _number(value, "a vector's value") for key, value in vector.items()}
    if len(entries) < len(vector):
        raise InputError("a vector gives one index twice")
    return SparseVector(entries)


def _index(key: Any) -> int:
    digits = str(key)
    if not (digits.isascii() and digits.isdigit() and len(digits) < 20):
        raise InputError(f"a vector's index is {quoted(key)}, not a whole number from 0")
    return int(digits)


def _number(value: Any, what: str) -> float:
    if not isinstance(value, int | float) or not abs(value) < 1e308:
        raise InputError(f"{what} is {quoted(value)}, not a finite number")
    return float(value)
