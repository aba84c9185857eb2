"""Columns that training would ignore, though they look like the point of the data."""

import re
from collections.abc import Sequence
from typing import Any

from relsvm.data.coercion import looks_like_tree
from relsvm.data.labels import as_number
from relsvm.errors import InputError
from relsvm.formats.origin import quoted
from relsvm.formats.records import Record
from relsvm.formats.spellings import listed
from relsvm.formats.tables.passages import length_of
from relsvm.formats.tables.sides import holds_trees, is_prose
from relsvm.formats.tables.span_cells import ENDS, STARTS, literal

_OF_OFFSETS = {"start", "begin", "offset", "end", "pos"}
_OF_SPANS = {
    *"span spans entity entities ents mention mentions ner relation relations rel triple".split(),
    *"triples triplets spo vertex annotations args h t".split(),
}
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
    found = [
        name
        for name in others
        if any(_is_of_spans(name, r.get(name), r.get(text or "")) for r in sample)
    ]
    words = [name for name in others if _holds_words(name, sample, text)]
    # One such column is a keyword or a target.
    for pair in (offsets, words):
        if len(pair) > 1:
            found += pair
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
        return [record.get(name) for record in sample]

    most = _CLEARLY_LONGER * max(length_of(cells(side)) for side in sides)
    for name in others:
        spelled = [str(cell) for cell in cells(name) if cell]
        is_longer = length_of(cells(name)) > most and is_prose(spelled, words=5)
        if is_longer and not (holds_trees(name) or looks_like_tree(spelled[0])):
            raise IgnoredDataError(
                f"the column {quoted(name)} has longer texts than {listed(sides)}, which would "
                "be paired without it",
                "name the two to pair with text_column and hypothesis_column (--text-column, "
                "--hypothesis-column), or give it to ignore_columns (--ignore-columns)",
            )


def _is_of_spans(name: str, cell: Any, text: Any) -> bool:
    """Records with offsets, or lists of offsets or of the text's words under a name of spans."""
    cell, is_named = literal(cell), not _OF_SPANS.isdisjoint(_words_in(name))
    first = cell[0] if isinstance(cell, list) and cell else cell
    if isinstance(first, dict):
        keys = {str(key).lower(): value for key, value in first.items()}
        if "pos" in keys and isinstance(keys["pos"], list):
            return True
        if all(any(type(keys.get(key)) is int for key in own) for own in (STARTS, ENDS)):
            return True
        first = list(first.values())
    if not isinstance(first, list):
        return False
    if first[1:] and all(type(own) is int for own in first[:2]):
        return is_named or isinstance(first[-1], str)
    return is_named and any(isinstance(own, str) and own and own in str(text) for own in first)


def _holds_offsets(name: str, sample: Sequence[Record], text: str | None) -> bool:
    """Whole numbers that lie within the text, under a name such as gene_start."""
    rows = [record for record in sample if record.get(name) not in (None, "")]
    if not rows or _OF_OFFSETS.isdisjoint(_words_in(name)):
        return False
    numbers = ((as_number(row[name]), len(str(row.get(text or "", "")))) for row in rows)
    return all(n is not None and n.is_integer() and 0 <= n <= most for n, most in numbers)


def _holds_words(name: str, sample: Sequence[Record], text: str | None) -> bool:
    """A part of the text in nearly every row, and not the same in all."""
    rows = [(str(r.get(name) or "").casefold(), str(r.get(text or "")).casefold()) for r in sample]
    parts = [cell for cell, whole in rows if 1 < len(cell) < len(whole) / 2 and cell in whole]
    are_words = len({cell for cell in parts if not cell.isdecimal()}) > 1
    return are_words and len(parts) >= 0.9 * len(rows)


def _words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]
