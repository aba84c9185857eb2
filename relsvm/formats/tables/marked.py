"""A sentence with marks on each line: SemEval-2010's files, and plain lists."""

import re
from collections.abc import Iterator

from relsvm.data.coercion import NESTED
from relsvm.data.spans import has_marks
from relsvm.formats.columns import Columns
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row, quoted
from relsvm.formats.records import Record
from relsvm.formats.source import Source, is_remark
from relsvm.formats.tables.keyed import keyed_rows

_ROLES = Columns("text", label="label", id="id")
_NUMBERED = re.compile(r'([0-9]+)\s+"([^\t]*)"')
# A last or a first cell of one word, where prose would have a space beside its comma.
_CELL = re.compile(r'.*[,;|]"?[^\s<\[]*[^\s.!?"”]"?|"?[^\s<\[]*[,;|][^\s0-9].*|.*",.*')


def recognises(source: Source, options: ReadingOptions) -> bool:
    """Lines in quotes, or of more cells than a sentence and its label, are a table's."""
    lines = [line.strip() for line in source.sample.split("\n", 50)[:50] if line.strip()]
    if not (lines and has_marks(lines[0])) or NESTED.fullmatch(lines[0]) or options.columns.names():
        return False
    sentence, *others = lines[0].split("\t")
    if _NUMBERED.fullmatch(lines[0]):
        return True
    if all(line.startswith('"') and line.split("\t")[0].endswith('"') for line in lines):
        return False
    if others:
        return options.header and len(others) == 1 and has_marks(sentence) > has_marks(others[0])
    return not all(_CELL.fullmatch(line[:1000]) for line in lines)


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    is_semeval = _NUMBERED.fullmatch(source.sample.partition("\n")[0].strip())
    lines = ((n, line.strip()) for n, line in source.lines() if has_marks(line) >= is_remark(line))
    records = _semeval(source, lines) if is_semeval else _plain(lines)
    return keyed_rows(source, records, options, _ROLES)


def _plain(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, Record]]:
    for number, line in lines:
        text, _, label = line.partition("\t")
        yield number, {"text": text.strip(), "label": label.strip() or None}


def _semeval(source: Source, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, Record]]:
    """A numbered sentence in quotes, then its label and a comment, if the file has those."""
    start = 0
    record: dict[str, str] = {}
    for number, line in lines:
        if line.startswith("Comment"):
            continue
        if (found := _NUMBERED.fullmatch(line)) or has_marks(line):
            if "text" in record:
                yield start, record
            start, record = number, {"id": found[1], "text": found[2]} if found else {}
            if not found:
                source.bad_row(number, "expected a number, a tab, and a sentence in quotes")
        elif "label" in record:
            source.bad_row(number, f"{quoted(line)} is no sentence, and the last has its label")
        else:
            record["label"] = line
    if "text" in record:
        yield start, record
