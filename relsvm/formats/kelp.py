"""KeLP's data format: ``labels |BT:name| tree |ET| |BV:name| word:1 |EV| |BDV| 0.5,1 |EDV|``."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import xxhash

from relsvm.data.examples import Example
from relsvm.data.labels import as_number
from relsvm.data.trees import Tree
from relsvm.data.vectors import SparseVector
from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_KELP_SLOTS, check_slots
from relsvm.formats.source import Row, Source, quoted
from relsvm.formats.svmlight import sparse_vector, tree_at

# What opens a representation, or opens, divides or closes a pair of examples.
_MARKER = re.compile(r"\|(?:B(?P<kind>[A-Z]{1,3})(?::(?P<name>[^|\s]*))?|(?P<pair>[<,>]))\|")
_FEATURE_NUMBER = re.compile(r"[1-9][0-9]{0,8}")
_FIRST_HASHED_INDEX = 2**61

_SIDES = {"<": "left:", ",": "right:"}


@dataclass
class _Line:
    number: int
    labels: list[str]
    trees: dict[str, Tree] = field(default_factory=dict)
    vectors: dict[str, SparseVector] = field(default_factory=dict)
    has_unread_parts: bool = False


def kelp_rows(source: Source, literal_labels: bool) -> Iterator[Row]:
    """Representations take slots by name, in the order in which the file first gives them."""
    lines = []
    tree_slots: dict[str, None] = {}
    vector_slots: dict[str, None] = {}
    for number, text in source.lines():
        if not text.strip() or text.lstrip().startswith("# "):
            continue
        try:
            lines.append(_read_line(number, text, literal_labels))
            tree_slots |= dict.fromkeys(lines[-1].trees)
            vector_slots |= dict.fromkeys(lines[-1].vectors)
            check_slots(max(len(tree_slots), len(vector_slots)), MAX_KELP_SLOTS)
        except InputError as error:
            raise source.error(number, error) from None
    if lines and not tree_slots and not vector_slots:
        raise InputError(f"{source.name} has no trees or vectors; nothing else of KeLP's is read")
    unread = [line.number for line in lines if line.has_unread_parts]
    source.warn(unread, "sequences and graphs are left out; only trees and vectors are read")
    several = [line.number for line in lines if len(line.labels) > 1]
    source.warn(several, "several labels on one line are taken together as one class")
    no_tree, no_vector = Tree(""), SparseVector()
    tree_names, vector_names = _names(tree_slots), _names(vector_slots)
    for line in lines:
        trees = [line.trees.get(slot, no_tree) for slot in tree_slots]
        example = Example(trees, [line.vectors.get(slot, no_vector) for slot in vector_slots])
        example.tree_names, example.vector_names = tree_names, vector_names
        yield line.number, example, _label(line.labels)


def _names(slots: dict[str, None]) -> tuple[str, ...] | None:
    is_named = any(not slot.rpartition(":")[2].startswith("#") for slot in slots)
    return tuple(slots) if is_named else None


def _read_line(number: int, text: str, literal_labels: bool) -> _Line:
    marker = _MARKER.search(text)
    if marker is None:
        raise InputError("no representation, such as |BT| tree |ET| or |BV| vector |EV|")
    line = _Line(number, text[: marker.start()].split())
    seen: Counter[tuple[str, bool]] = Counter()
    sides: list[str] = []
    while marker:
        start = end = marker.end()
        if marker["pair"]:
            if marker["pair"] != "<":
                del sides[-1:]
            if marker["pair"] != ">":
                sides.append(_SIDES[marker["pair"]])
            if len(sides) > MAX_KELP_SLOTS:
                raise LimitError(f"pairs are nested deeper than the limit of {MAX_KELP_SLOTS}")
        else:
            kind, closer = marker["kind"], f"|E{marker['kind']}|"
            end = text.find(closer, start)
            if end < 0:
                raise InputError(f"column {marker.start() + 1}: {marker[0]} has no {closer}")
            slot = "".join(sides) + (marker["name"] or "")
            if kind in ("T", "V", "DV"):
                seen[slot, kind == "T"] += 1
                if (count := seen[slot, kind == "T"]) > 1 or not marker["name"]:
                    slot += f"#{count}"
            if kind == "T":
                line.trees[slot] = tree_at(text, start, end, literal_labels)
            elif kind == "V":
                line.vectors[slot] = sparse_vector(text[start:end], _index)
            elif kind == "DV":
                line.vectors[slot] = _dense_vector(text[start:end])
            elif kind != "S":  # a string is a comment
                line.has_unread_parts = True
            check_slots(max(len(line.trees), len(line.vectors)), MAX_KELP_SLOTS)
            end += len(closer)
        following = _MARKER.search(text, end)
        gap = text[end : following.start() if following else None].strip()
        # The examples inside a pair may have labels of their own.
        if gap and marker["pair"] not in ("<", ","):
            raise InputError(f"column {end + 1}: {quoted(gap)} is in no representation")
        marker = following
    return line


def _dense_vector(text: str) -> SparseVector:
    entries = text.replace(",", " ").split()
    values = [as_number(entry) for entry in entries]
    if None in values:
        raise InputError(f"{quoted(entries[values.index(None)])} is not a finite number")
    return SparseVector(values)


def _index(name: str) -> int:
    """An index that depends on the name alone, so that all files agree on it."""
    if _FEATURE_NUMBER.fullmatch(name):
        return int(name) - 1
    return _FIRST_HASHED_INDEX + xxhash.xxh3_64_intdigest(name.encode()) % _FIRST_HASHED_INDEX


def _label(labels: list[str]) -> str:
    if len(labels) == 1:
        # A regression target is written property:value.
        value = labels[0].rpartition(":")[2]
        if as_number(value) is not None:
            return value
    return " ".join(sorted(labels))
