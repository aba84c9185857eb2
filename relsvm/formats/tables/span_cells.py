"""One span, from the cells of a row: offsets, a record, or only its words."""

import ast
import json
import re
import warnings
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from relsvm.data.spans import Pieces
from relsvm.errors import InputError
from relsvm.formats.annotated.fields import field, has, items, optional_text, whole_number
from relsvm.formats.offsets import fits, fitted
from relsvm.formats.origin import quoted
from relsvm.formats.records import Record, checked_text

STARTS = ("start", "begin", "start_char", "start_idx", "start_index", "start_offset", "offset")
ENDS = ("end", "end_char", "end_idx", "end_index", "end_offset")
WORDS = ("text", "word", "span", "entity", "name", "mention")
_LONGEST_LITERAL = 2**17
_MOST_OCCURRENCES = 100


class SpanCells(NamedTuple):
    """The names of a span's columns. ``words`` may hold a whole record of it instead."""

    start: Any = None
    end: Any = None
    type: Any = None
    words: Any = None


class Written(NamedTuple):
    """What a row says of a span. ``excludes_end`` is there if the form of the cell tells."""

    start: int | None
    end: int | None
    type: str | None
    words: str | None
    excludes_end: bool = False
    pieces: Any = None


def literal(cell: Any) -> Any:
    """A list or a record that a table holds as text, in JSON or as Python prints it."""
    is_spelled = isinstance(cell, str) and cell[:1] + cell[-1:] in ("[]", "{}")
    if is_spelled and len(cell) < _LONGEST_LITERAL:
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        errors = ValueError, SyntaxError, TypeError, MemoryError, RecursionError
        with suppress(*errors), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd escapes
            # numpy prints an array without commas, and Python would join its strings.
            found = ast.literal_eval(re.sub(r"""(['"])\s+(?=['"])""", r"\1, ", cell))
            is_plain = isinstance(found, list) or all(isinstance(key, str) for key in found)
            return found if is_plain and isinstance(found, list | dict) else cell
    return cell


def written(record: Record, cells: SpanCells) -> Written:
    kind = checked_text(record.get(cells.type) or "", cells.type) or None
    if isinstance(cell := literal(record.get(cells.words)), dict) and not cells.start:
        kind, words = optional_text(cell, "type", "label") or kind, optional_text(cell, *WORDS)
        if has(cell, "pos"):  # OpenNRE's, whose name need not be the words
            if len(place := items(cell, "pos")) != 2:
                raise InputError(f"the pos of {cells.words} is not [start, end]")
            return Written(
                whole_number(place[0], "pos"), whole_number(place[1], "pos"), kind, None, True
            )
        start, end = (_offset(field(cell, *names), names[0]) for names in (STARTS, ENDS))
        return Written(start, end, kind, words, pieces=items(cell, "pieces"))
    cell = record.get(cells.words)
    words = None if cell in (None, "") else checked_text(cell, cells.words)
    start, end = (name and whole_number(record[name], name) for name in (cells.start, cells.end))
    return Written(start, end, kind, words)


def in_characters(span: Written, text: str, includes_end: bool) -> list[Pieces]:
    """Its place, or each place that it may have where there are only its words."""
    start, end, words = span.start, span.end, span.words
    if span.pieces:
        return [span.pieces]
    if start is not None and end is not None:
        plain = ((start, end + (includes_end and not span.excludes_end)),)
        return [plain if words is None else fitted(text, [(start, end)], words)]
    if not (words and words.strip()):
        raise InputError("a span has neither words nor offsets")
    if start is not None:
        if not fits(text, piece := ((start, start + len(words)),), words):
            raise InputError(
                f"the text has {quoted(text[slice(*piece[0])])} at {start}, not {quoted(words)}"
            )
        return [piece]
    spelled = r"\s+".join(map(re.escape, words.split()))
    for pattern in (rf"(?<!\w){spelled}(?!\w)", rf"(?i)(?<!\w){spelled}(?!\w)", spelled):
        if found := list(islice(re.finditer(pattern, text), _MOST_OCCURRENCES)):
            return [(own.span(),) for own in found]
    raise InputError(f"the text lacks {quoted(words)}")


def in_tokens(span: Written, text: str, starts: list[int], includes_end: bool) -> list[Pieces]:
    """``starts`` has each token's, and one more. A span's words settle whether its end counts."""
    start, end, words = span.start, span.end, span.words
    if start is None or end is None:
        return in_characters(span._replace(start=None), text, False)
    includes_end = includes_end and not span.excludes_end
    for after in (end + includes_end,) if words is None else (end + 1, end):
        if start < after < len(starts):
            pieces = ((starts[start], starts[after] - 1),)
            if words is None or fits(text, pieces, words):
                return [pieces]
    what = "a span" if words is None else quoted(words)
    raise InputError(
        f"the tokens {start} to {end} are not {what} among {len(starts) - 1} tokens; they count "
        f"from 0, and {'include' if includes_end else 'exclude'} the end (span_ends, --span-ends)"
    )


def _offset(value: Any, what: str) -> int | None:
    return None if value is None else whole_number(value, what)
