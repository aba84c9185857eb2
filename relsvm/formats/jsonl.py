"""JSON Lines, and the same records as one JSON array or spread over several lines each."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_LINE_BYTES, MIB
from relsvm.formats.records import Record
from relsvm.formats.source import Source, quoted

_BETWEEN_RECORDS = re.compile(r"[\s,]*")


def json_records(source: Source) -> Iterator[tuple[int, Record]]:
    _, first = next(_content_lines(source), (0, "{}"))
    if first.lstrip().startswith("{") and first.endswith("}"):
        for number, line in _content_lines(source):
            yield from _records_in(source, line, number)
    elif len(source.data) <= MAX_LINE_BYTES:
        yield from _document_records(source)
    else:
        raise LimitError(
            f"{source.name}: its first line is not a whole JSON object, and JSON that is not "
            f"written one record a line has a limit of {MAX_LINE_BYTES // MIB} MiB"
        )


def _content_lines(source: Source) -> Iterator[tuple[int, str]]:
    for number, line in source.lines():
        if line.strip() and not line.lstrip().startswith(("#", "//")):
            yield number, line.rstrip()


def _document_records(source: Source) -> Iterator[tuple[int, Record]]:
    text = source.data.decode().rstrip()
    if text.lstrip().startswith("["):
        if not text.endswith("]"):
            raise source.error(text.count("\n") + 1, "the JSON array is never closed")
        text = text.replace("[", " ", 1)[:-1]
    return _records_in(source, text, 1)


def _records_in(source: Source, text: str, first_line: int) -> Iterator[tuple[int, Record]]:
    line, start, end = first_line, 0, 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            record, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = f"column {error.colno}: not valid JSON: {error.msg.removesuffix(' at')}"
            raise source.error(first_line + error.lineno - 1, cause) from None
        except RecursionError:
            raise source.error(line, LimitError("the JSON is nested too deeply")) from None
        except InputError as error:
            raise source.error(line, error) from None
        if not isinstance(record, dict):
            raise source.error(line, f"a record is a JSON object, not {quoted(record)}")
        yield line, record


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
