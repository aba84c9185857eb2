"""Columns that training would ignore, though they look like the point of the data."""

import re
from collections.abc import Sequence
from typing import Any

from relsvm.data.coercion import looks_like_tree
from relsvm.data.labels import as_number
from relsvm.errors import InputError
from relsvm.formats.origin import quoted
from relsvm.formats.records import Record
from relsvm.formats.spellings import listed, plain
from relsvm.formats.tables.passages import joined
from relsvm.formats.tables.sides import holds_trees, is_prose
from relsvm.formats.tables.span_cells import STARTS, literal

_OFFSET = re.compile(r"start|begin|offset|end$|^end|pos$|.idx")
_OF_SPANS = re.compile(r"span|entit|mention|ner|relation|triple|spo|vertex|annotation|arg|^[ht]$")
# Beside the longer of the two sides. A pair's other columns may say the same in other words.
_CLEARLY_LONGER = 1.25


class IgnoredDataError(InputError):
    """``seen`` is the message without the options that settle it."""

    def __init__(self, seen: str, advice: str = "") -> None:
        super().__init__(f"{seen}; {advice}" if advice else seen)
        self.seen = seen


def check_no_spans(others: Sequence[str], sample: Sequence[Record], text: str | None) -> None:
    """Of data that would be read as plain sentences."""
    offsets = [name for name in others if _holds_offsets(name, sample, text)]
    found = [name for name in others if any(_is_of_spans(name, r.get(name)) for r in sample)]
    words = [name for name in others if _holds_words(name, sample, text)]
    # One such column is a keyword or a target.
    for pair in (offsets, words):
        found += pair if len(pair) > 1 else []
    if found:
        alone = f", or name {quoted(text)} with text_column (--text-column)" if text else ""
        raise IgnoredDataError(
            f"the columns {listed(found)} look like spans or relations, in no form that relsvm "
            "knows: a relation needs a sentence with head and tail, or with e1_start, e1_end and "
            "so on, or an annotation tool's export with its relations (Label Studio's JSON-MIN "
            "and CSV lack them)",
            f"to read plain sentences, give those to ignore_columns (--ignore-columns){alone}",
        )


def check_no_longer_text(
    others: Sequence[str], sample: Sequence[Record], sides: tuple[str, str]
) -> None:
    def cells(name: str) -> list[Any]:
        return [joined(record.get(name)) for record in sample]

    def length(name: str) -> int:
        return sum(len(cell) for cell in cells(name) if isinstance(cell, str))

    most = _CLEARLY_LONGER * max(map(length, sides))
    for name in others:
        is_longer = length(name) > most and is_prose(cells(name), words=4)
        if is_longer and not (holds_trees(name) or looks_like_tree(str(cells(name)[0]))):
            raise IgnoredDataError(
                f"the column {quoted(name)} has longer texts than {listed(sides)}, which would "
                "be paired without it",
                "name the two to pair with text_column and hypothesis_column (--text-column, "
                "--hypothesis-column), or give it to ignore_columns (--ignore-columns)",
            )


def _is_of_spans(name: str, cell: Any) -> bool:
    """Records with offsets, or lists under a name such as entities."""
    cell = literal(cell)
    first = cell[0] if isinstance(cell, list) and cell else cell
    if isinstance(first, dict) and not {*map(str.lower, map(str, first))}.isdisjoint(
        (*STARTS, "pos")
    ):
        return True
    if isinstance(first, list) and first[:2] and all(type(own) is int for own in first[:2]):
        return bool(_OF_SPANS.search(plain(name))) or isinstance(first[-1], str)
    return isinstance(cell, list) and bool(cell) and bool(_OF_SPANS.search(plain(name)))


def _holds_offsets(name: str, sample: Sequence[Record], text: str | None) -> bool:
    """Whole numbers that lie within the text, under a name such as gene_start."""
    rows = [record for record in sample if record.get(name) not in (None, "")]
    if not (rows and _OFFSET.search(plain(name))):
        return False
    numbers = ((as_number(row[name]), len(str(row.get(text or "", "")))) for row in rows)
    return all(n is not None and n.is_integer() and 0 <= n <= most for n, most in numbers)


def _holds_words(name: str, sample: Sequence[Record], text: str | None) -> bool:
    """A part of the text in nearly every row, and not the same in all."""
    rows = [(r.get(name), r.get(text or "")) for r in sample]
    parts = [
        cell
        for cell, whole in rows
        if isinstance(cell, str) and isinstance(whole, str) and 2 < len(cell) < len(whole) / 2
        if cell in whole and not cell.isdecimal()
    ]
    return len(parts) >= 0.9 * len(rows) and len(set(parts)) > 1
