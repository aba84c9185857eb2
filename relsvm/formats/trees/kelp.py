"""KeLP's data format: ``labels |BT:name| tree |ET| |BV:name| word:1 |EV| |BDV| 0.5,1 |EDV|``."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

import xxhash

from relsvm.data.examples import Example
from relsvm.data.labels import as_number
from relsvm.data.trees import Tree
from relsvm.data.vectors import SparseVector
from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_KELP_SLOTS, check_slots
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row, quoted
from relsvm.formats.source import Source
from relsvm.formats.trees.svmlight import MARKED_LINE, sparse_entry, tree_at

_ONLY_IN_KELP = re.compile(
    r"""\|(?:B[A-Z]+:[^|\s]*|BDV|BS|BSQ|BG|<)\|      # a name, or a kind that SVM-light-TK lacks
      | \|ET\|[ \t]*\|BT\| | \|EV\|[ \t]*\|B[TV]\|   # each one closed on its own
      | \|BV\|[ \t]*(?!qid:)[^\s|0-9][^\s|]*:        # a feature with a name
      | \A\s*[A-Za-z_][\w:.-]*[ \t]*\|B              # a label that is no number
    """,
    re.VERBOSE,
)
_KLP = re.compile(r".*\.klp(?:\.(?:gz|bz2|xz|zst))?", re.IGNORECASE)
# What opens a representation, or opens, divides or closes a pair of examples.
_MARKER = re.compile(r"\|(?:B(?P<kind>[A-Z]{1,3})(?::(?P<name>[^|\s]*))?|(?P<pair>[<,>]))\|")
# A no-break space, as in the Penn Treebank's fractions, is part of a name.
_ENTRY = re.compile(r"[^ \t]+")
_FEATURE_NUMBER = re.compile(r"[1-9][0-9]{0,8}")
_FIRST_HASHED_INDEX = 2**61

# Which part of the line's pairs it is in, its name, its kind, and how many such came before.
Slot = tuple[int, str, str, int]


@dataclass
class _Line:
    labels: list[str]
    trees: dict[Slot, Tree] = field(default_factory=dict)
    vectors: dict[Slot, SparseVector] = field(default_factory=dict)
    has_unread_parts: bool = False


def recognises(source: Source, options: ReadingOptions) -> bool:
    """``1 |BV| 3:1 |EV|`` is SVM-light-TK's too, so there the file's name decides, or the model."""
    was_kelp = options.remembered.format == "kelp" and "|BT|" not in source.sample
    return source.shows(MARKED_LINE) and bool(
        was_kelp or _KLP.fullmatch(source.name) or _ONLY_IN_KELP.search(source.sample)
    )


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    """Representations take slots by name, in the order in which the file first gives them."""
    tree_slots, vector_slots = _slots(source)
    tree_names, vector_names = _names(tree_slots), _names(vector_slots)
    no_tree, no_vector = Tree(""), SparseVector()
    for number, line in source.rows(
        source.filled_lines("# "), lambda at, text: (at, _read_line(text, options.literal_labels))
    ):
        if not tree_slots and not vector_slots:
            raise InputError(f"{source.name} has no trees or vectors; nothing else is read")
        if line.has_unread_parts:
            source.note(number, "sequences and graphs are left out; trees and vectors are read")
        if len(line.labels) > 1:
            source.note(number, "several labels on one line are taken together as one class")
        trees = tuple([line.trees.get(slot, no_tree) for slot in tree_slots])
        example = Example(trees, [line.vectors.get(slot, no_vector) for slot in vector_slots])
        example.tree_names, example.vector_names = tree_names, vector_names
        yield number, example, _label(line.labels)


def _slots(source: Source) -> tuple[list[Slot], list[Slot]]:
    """A first pass, which reads only one line for each arrangement of markers."""
    trees: dict[Slot, None] = {}
    vectors: dict[Slot, None] = {}
    arrangements = set()
    for number, text in source.filled_lines("# "):
        if (markers := hash(tuple(_MARKER.findall(text)))) in arrangements:
            continue
        with suppress(InputError):  # the second pass reports it
            line = _read_line(text, literal_labels=True)
            trees |= dict.fromkeys(line.trees)
            vectors |= dict.fromkeys(line.vectors)
            arrangements.add(markers)
        try:
            check_slots(max(len(trees), len(vectors)), MAX_KELP_SLOTS)
        except LimitError as error:
            raise source.error(number, error) from None
    return list(trees), list(vectors)


def _names(slots: list[Slot]) -> tuple[str, ...] | None:
    names = tuple(name for _, name, _, _ in slots)
    return names if any(names) else None


def _read_line(text: str, literal_labels: bool) -> _Line:
    marker = _MARKER.search(text)
    if marker is None:
        raise InputError("no representation, such as |BT| tree |ET| or |BV| vector |EV|")
    line = _Line(text[: marker.start()].split())
    seen: dict[tuple[int, str, str], int] = {}
    parts, open_parts = 0, [0]
    while marker:
        start = end = marker.end()
        if marker["pair"]:
            if marker["pair"] != "<" and len(open_parts) > 1:
                open_parts.pop()
            if marker["pair"] != ">":
                open_parts.append(parts := parts + 1)
        else:
            kind, closer = marker["kind"], f"|E{marker['kind']}|"
            end = text.find(closer, start)
            if end < 0:
                raise InputError(f"column {marker.start() + 1}: {marker[0]} has no {closer}")
            alike = open_parts[-1], marker["name"] or "", kind
            seen[alike] = seen.get(alike, -1) + 1
            slot = (*alike, seen[alike])
            if kind == "T":
                line.trees[slot] = tree_at(text, start, end, literal_labels)
            elif kind == "V":
                line.vectors[slot] = _sparse_vector(text[start:end])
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


def _sparse_vector(text: str) -> SparseVector:
    """Of a feature that is repeated, the last value counts, as in KeLP."""
    entries = dict(map(_entry, _ENTRY.findall(text.strip())))
    indices = sorted(entries)
    return SparseVector.from_entries(indices, [entries[index] for index in indices])


@lru_cache(maxsize=2**14)
def _entry(text: str) -> tuple[int, float]:
    name, value = sparse_entry(text)
    return _index(name), value


def _dense_vector(text: str) -> SparseVector:
    if ";" in text and "," in text:
        raise InputError("a dense vector has both ; and , in it; write decimals with a point")
    entries = text.replace(",", " ").replace(";", " ").split()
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
