"""JSON Lines, and the same records as one JSON array or spread over several lines each."""

import json
import re
from collections import Counter
from collections.abc import Generator, Iterator
from itertools import chain, islice
from typing import Any

from relsvm.data.spans import has_marks
from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_LINE_BYTES, too_long
from relsvm.formats.options import READ_WITH, ReadingOptions
from relsvm.formats.origin import Row, quoted
from relsvm.formats.records import Record, is_prepared
from relsvm.formats.source import Source
from relsvm.formats.tables.query_lists import rows_of_records

_START = re.compile(r"\s*(?:\{|\[\s*(?:[\[\]{]|$))")
_RECORD_LINE = re.compile(r'\{\s*"[^"]*"\s*:')
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_WHOLE_LINE = re.compile(r"\{.*\}\s*")


def recognises(source: Source, options: ReadingOptions) -> bool:
    first = source.sample.lstrip().partition("\n")[0]
    if first.startswith("[[") and has_marks(first):
        return False
    return bool(_START.match(source.sample)) or source.shows(_RECORD_LINE)


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    found = records(source)
    head = list(islice(found, 1))
    if head and is_prepared(first := head[0][1]):
        try:
            options.meet_prepared(first.get(READ_WITH, {}))
        except InputError as error:
            raise source.error(head[0][0], error) from None
    return rows_of_records(source, chain(head, found), options)


def records(source: Source) -> Iterator[tuple[int, Record]]:
    first = [line.strip() for _, line in islice(source.filled_lines("#", "//"), 2)]
    # The second line counts too, since the first may be the bad row.
    if any(map(_WHOLE_LINE.fullmatch, first)) and first[0][0] != "[":
        for number, line in source.filled_lines("#", "//"):
            yield from _records_in(source, line.strip(), number, is_one_row=True)
        return
    yield from _spread_records(source)


def _spread_records(source: Source) -> Iterator[tuple[int, Record]]:
    """Through a window, in which a record that is within the limit ends before the window does."""
    text, line, column, is_array = "", 1, 0, None
    for block in chain(source.blocks(), [None]):
        text += block or ""
        if block is not None and len(text) < MAX_LINE_BYTES * 5 // 4:
            continue
        if is_array is None and (is_array := text.lstrip().startswith("[")):
            text = text.replace("[", " ", 1)
        if block is None and is_array:
            if not (text := text.rstrip()).endswith("]"):
                raise source.error(line + text.count("\n"), "the JSON array is never closed")
            text = text[:-1]
        stop = None if block is None else len(text) - MAX_LINE_BYTES
        end = yield from _records_in(source, text, line, column, stop, is_one_row=False)
        breaks = text.count("\n", 0, end)
        column = end - text.rfind("\n", 0, end) - 1 if breaks else column + end
        text, line = text[end:], line + breaks


def _records_in(
    source: Source,
    text: str,
    line: int,
    column: int = 0,
    stop: int | None = None,
    *,
    is_one_row: bool,
) -> Generator[tuple[int, Record], None, int]:
    """Those that start before ``stop``, if the text goes on. It returns where the next starts."""
    first_line, start, end, last = line, 0, 0, stop or len(text)
    while end < last and (gap := _BETWEEN_RECORDS.match(text, end)):
        if gap.end() >= last:
            return gap.end()
        line += text.count("\n", start, gap.end())
        start = gap.end()
        cause: str | InputError
        try:
            record, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            if stop and (error.pos > len(text) - 10 or error.msg.startswith("Unterminated")):
                raise source.error(line, too_long("a JSON record")) from None
            line, column = first_line + error.lineno - 1, error.colno + column * (error.lineno == 1)
            cause = f"column {column}: not valid JSON: {error.msg.removesuffix(' at')}"
        except RecursionError:
            cause = LimitError("the JSON is nested too deeply")
        except InputError as error:
            cause = error
        else:
            if isinstance(record, dict):
                yield line, record
                continue
            cause = f"a record is a JSON object, not {quoted(record)}"
        if not is_one_row:
            raise source.error(line, cause)
        source.bad_row(line, cause)
        break
    return end


def _object(entries: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(entries)
    if len(result) < len(entries):
        [(key, _)] = Counter(key for key, _ in entries).most_common(1)
        raise InputError(f"the key {quoted(key)} is given twice")
    return result


def _integer(digits: str) -> int:
    # Converting digits takes quadratic time, and no float has more than these.
    if len(digits) > 310:
        raise InputError(f"a number has {len(digits):,} digits")
    return int(digits)


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_int=_integer, strict=False)
