"""JSON Lines, and the same records as one JSON array or spread over several lines each."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from relsvm.errors import InputError, LimitError, placed
from relsvm.formats.keyed import keyed_rows
from relsvm.formats.limits import MAX_LINE_BYTES, too_long
from relsvm.formats.options import READ_WITH, ReadingOptions
from relsvm.formats.origin import Row, quoted
from relsvm.formats.records import Record, is_prepared
from relsvm.formats.source import Source

_START = re.compile(r"\s*(?:\{|\[\s*(?:[\[\]{]|$))")
_RECORD_LINE = re.compile(r'\{\s*"[^"]*"\s*:')
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_WHOLE_LINE = re.compile(r"\{.*\}\s*")


def recognises(source: Source, options: ReadingOptions) -> bool:
    return bool(_START.match(source.sample)) or source.shows(_RECORD_LINE)


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    records = _records(source)
    head = list(islice(records, 1))
    if head and is_prepared(first := head[0][1]):
        try:
            options.meet_prepared(first.get(READ_WITH, {}))
        except InputError as error:
            raise source.error(head[0][0], error) from None
    return keyed_rows(source, chain(head, records), options)


def _records(source: Source) -> Iterator[tuple[int, Record]]:
    first = [line.strip() for _, line in islice(source.filled_lines("#", "//"), 2)]
    # The second line counts too, since the first may be the bad row.
    if any(map(_WHOLE_LINE.fullmatch, first)) and first[0][0] != "[":
        for number, line in source.filled_lines("#", "//"):
            yield from _records_in(source, line.strip(), number, is_one_row=True)
        return
    text = ""
    for block in source.blocks():
        text += block
        if len(text) > MAX_LINE_BYTES:
            raise placed(source.name, too_long("JSON that is not written one record a line"))
    text = text.rstrip()
    if text.lstrip().startswith("["):
        if not text.endswith("]"):
            raise source.error(text.count("\n") + 1, "the JSON array is never closed")
        text = text.replace("[", " ", 1)[:-1]
    yield from _records_in(source, text, 1, is_one_row=False)


def _records_in(
    source: Source, text: str, line: int, *, is_one_row: bool
) -> Iterator[tuple[int, Record]]:
    first_line, start, end = line, 0, 0
    while end < len(text) and (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        cause: str | InputError
        try:
            record, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            line = first_line + error.lineno - 1
            cause = f"column {error.colno}: not valid JSON: {error.msg.removesuffix(' at')}"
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
        return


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
