"""CSV and TSV files with a header."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from relsvm.errors import InputError, LimitError
from relsvm.formats.columns import Columns, absent_columns, find_columns, no_examples_in
from relsvm.formats.limits import MAX_LINE_BYTES, MIB
from relsvm.formats.records import RIDERS, Record
from relsvm.formats.source import Source

_SEPARATORS = "\t,;|"
_LINES_SEARCHED_FOR_HEADER = 50
_LONGEST_HEADER = 100_000
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9]+,[0-9]+")

Cells = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    names: list[str]
    is_quoted: bool


def table_records(
    source: Source, wanted: Columns, remembered: Columns
) -> Iterator[tuple[int, Record]]:
    header, columns = _find_header(source, wanted, remembered)
    if absent := absent_columns(header.names, wanted.names()):
        raise source.error(header.line, absent)
    positions = {name: header.names.index(name) for name in columns.names()}
    needed, width = max(positions.values()) + 1, len(header.names)
    positions |= {n: at for at, n in enumerate(header.names) if n and n not in RIDERS}
    is_quoted = header.separator != "\t" or _is_quoted_tsv(source, header)
    for line, cells in (_quoted_cells if is_quoted else _plain_cells)(source, header):
        cells = [cell.strip() for cell in cells]
        # Tables that were joined with cat repeat their header.
        if not any(cells) or cells == header.names:
            continue
        if len(cells) < needed or any(cells[width:]):
            raise source.error(line, f"the header has {width} cells, but this row {len(cells)}")
        record = {name: cells[at] for name, at in positions.items() if at < len(cells)}
        label = columns.label
        if label and header.separator != "," and _DECIMAL_COMMA.fullmatch(record[label]):
            record[label] = record[label].replace(",", ".")
        yield line, record


def _find_header(source: Source, wanted: Columns, remembered: Columns) -> tuple[_Header, Columns]:
    """The first line that names the needed columns; what stands above it is a title."""
    candidates = [
        _Header(number, separator, _names(line, separator), line.startswith('"'))
        for number, line in islice(source.lines(), _LINES_SEARCHED_FOR_HEADER)
        if len(line) < _LONGEST_HEADER
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True)
    ]
    for header in candidates:
        try:
            columns = find_columns(header.names, wanted, remembered)
        except InputError as error:
            raise source.error(header.line, error) from None
        if columns.text is not None:
            return header, columns
    for header in candidates:
        if sum(map(bool, header.names)) > 1:
            raise source.error(header.line, no_examples_in(header.names, wanted))
    raise InputError(
        f"{source.name} is not in a known format: JSON Lines, CSV or TSV with a header, "
        "RTE or AVE XML, SVM-light-TK or KeLP"
    )


def _names(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _is_quoted_tsv(source: Source, header: _Header) -> bool:
    """Whether quotes wrap cells, as spreadsheets write, or are text, as in GLUE."""
    if header.is_quoted or b'"' not in source.data:
        return header.is_quoted
    width = len(header.names)
    if all(len(cells) == width for _, cells in _plain_cells(source, header)):
        with_quotes = (c for _, cells in _plain_cells(source, header) for c in cells if '"' in c)
        return all(map(_is_wrapped, with_quotes))
    # Uneven lines are right only if quotes explain them: cells that hold tabs or line breaks.
    try:
        return all(len(cells) == width for _, cells in _quoted_cells(source, header) if any(cells))
    except InputError:
        return False


def _is_wrapped(cell: str) -> bool:
    inner = cell[1:-1]
    is_well_formed = cell == f'"{inner}"' and '"' not in inner.replace('""', "")
    return is_well_formed and any(reason in inner for reason in '",;')


def _plain_cells(source: Source, header: _Header) -> Cells:
    for number, line in islice(source.lines(), header.line, None):
        if line.strip():
            yield number, line.removesuffix("\n").split(header.separator)


def _quoted_cells(source: Source, header: _Header) -> Cells:
    # The module's limit is global, and by default less than a large tree.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    lines = (line for _, line in islice(source.lines(), header.line, None))
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            cause = LimitError(f"a cell is longer than the limit of {MAX_LINE_BYTES // MIB} MiB")
            raise source.error(line, cause) from None
        raise source.error(
            line, 'a quoted cell is never closed, or text follows it; write " inside one as ""'
        ) from None
