"""CSV and TSV files."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, takewhile

from relsvm.data.labels import as_number
from relsvm.data.spans import has_marks
from relsvm.errors import InputError, LimitError
from relsvm.formats.catalog import TITLES
from relsvm.formats.columns import Columns
from relsvm.formats.limits import MAX_COLUMNS, MAX_LINE_BYTES, too_long
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row
from relsvm.formats.records import RIDERS, Record
from relsvm.formats.source import Source
from relsvm.formats.spellings import Spellings
from relsvm.formats.tables.decimals import Decimals
from relsvm.formats.tables.keyed import Records, table_rows
from relsvm.formats.tables.mapping import SAMPLED_RECORDS, map_columns
from relsvm.formats.tables.names import absent_columns, named_roles, no_examples_in
from relsvm.formats.tables.positions import given_numbers
from relsvm.formats.tables.query_lists import query_lists, rows_of_records
from relsvm.formats.tables.sides import holds_trees
from relsvm.formats.tables.span_columns import RELATION_LABELS, has_offsets

_SEPARATORS = "\t,;|"
_LINES_SEARCHED_FOR_HEADER = 50
_TOO_MANY_FOR_A_TITLE = 3
_LONGEST_HEADER = 100_000
_ANNOTATORS_THEN_GOLD = re.compile(r"(?:\tlabel[0-9]){1,9}\tgold_label\Z")
_NO_HEADER = (
    "if the file has no header, header=False (--no-header) reads it as a table, and "
    'format="lines" (--format lines) as one text on each line'
)

Cells = Iterator[tuple[int, list[str]]]
OnFault = Callable[[int, str | InputError], None]


@dataclass(frozen=True)
class Header:
    """How a file's rows are laid out. Without a header ``line`` is 0.

    Where the user has numbered the columns, a row may have any cells after the ``last_numbered``.
    """

    line: int
    separator: str
    names: list[str]
    is_quoted: bool
    skips_spaces: bool = True
    last_numbered: int | None = None
    keeps_line_ends: bool = False

    def fits(self, cells: int) -> bool:
        return cells >= self.last_numbered if self.last_numbered else cells == len(self.names)


def recognises(source: Source, options: ReadingOptions) -> bool:
    """Whatever is nothing else is a table, if a header is found."""
    return True


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    header = find_header(source, options)
    source.formats = ["tsv" if header.separator == "\t" else "csv"]
    names, first_line = header.names, header.line or next(source.filled_lines())[0]
    if absent := absent_columns(names, options.columns.names()):
        raise source.error(first_line, absent)
    header = replace(
        header,
        is_quoted=header.separator != "\t" or _is_quoted_tsv(source, header),
        # Offsets count the spaces that a text starts with, and its line ends.
        skips_spaces=header.skips_spaces or not has_offsets(names),
        keeps_line_ends=bool(header.line) and has_offsets(names),
    )
    sample = list(islice(_unchecked_records(source, header), SAMPLED_RECORDS))
    if header.line and query_lists(names, options, sample):
        roles = named_roles(names, options)
        _check_title(source, header, None, sample)
        return rows_of_records(source, _records(source, header, roles, roles.names()), options)
    try:
        columns = map_columns(names, sample, options, "header" if header.line else "numbers")
    except InputError as error:
        raise source.error(first_line, error) from None
    _check_title(source, header, columns.roles.label, sample)
    records = _records(source, header, columns.roles, columns.needed())
    return table_rows(source, records, options, columns)


def find_header(source: Source, options: ReadingOptions) -> Header:
    top = list(islice(source.filled_lines(), _LINES_SEARCHED_FOR_HEADER))
    if not options.header or (top and has_marks(top[0][1])):
        return _without_header(source, top, options)
    headers, found = [], []
    for header in (_header(*row) for row in top if len(row[1]) < _LONGEST_HEADER):
        headers.append(header)
        try:
            if query_lists(header.names, options):
                return header
            columns = named_roles(header.names, options)
        except InputError as error:
            raise source.error(header.line, error) from None
        if columns.text is None:
            if has_offsets(header.names) and Spellings(header.names).find(
                None, ["token", "tokens"]
            ):
                return header
            continue
        if columns.hypothesis or holds_trees(columns.text):
            return header
        # One known word is weak evidence: it may be a title, or a cell of a row.
        label = columns.label or Spellings(header.names).find(None, RELATION_LABELS)
        if header is headers[0] or options.text_column or label or columns.id:
            found.append(header)
    if found:
        return max(found[:2], key=lambda header: len(header.names))
    if not options.remembered.header:
        return _without_header(source, top, options)
    for header in headers:
        if sum(map(bool, header.names)) > 1:
            cause = no_examples_in(header.names, options.columns)
            raise source.error(header.line, f"{cause}; {_NO_HEADER}")
    raise InputError(f"{source.name} is not in a known format ({TITLES}); {_NO_HEADER}")


def _check_title(source: Source, header: Header, label: str | None, sample: list[Record]) -> None:
    """Sorting a file leaves its header among the rows, and those above it are no title."""
    above = list(takewhile(lambda line: line[0] < header.line, source.filled_lines("#")))
    rows = [(number, _split(line, header.separator)) for number, line in above]
    # A spreadsheet pads a title with empty cells.
    full = [
        (n, row) for n, row in rows if len(row) >= len(header.names) and sum(map(bool, row)) > 1
    ]
    if len(header.names) == 1:
        full = rows
    if label and len(full) < _TOO_MANY_FOR_A_TITLE:
        at, known = header.names.index(label), {record.get(label) for record in sample}
        numbers = [as_number(own) for own in known]
        are_scores = None not in numbers and any(number % 1 for number in numbers if number)
        full = [
            (number, row)
            for number, row in full
            if row[at] in known or (are_scores and as_number(row[at]) is not None)
        ]
    if full:
        raise source.error(
            full[0][0],
            f"this looks like data, but the header is on line {header.line}: move the header to "
            "the top, or remove the lines above it",
        )
    source.title_lines = len(above)


def _unchecked_records(source: Source, header: Header) -> Iterator[Record]:
    """For a look at the cells. Faults are told by the pass that reads the examples."""
    for _, written in _cells(source, header, lambda line, cause: None):
        cells = list(map(str.strip, written))
        if any(cells) and cells != header.names:
            cells = [own.rstrip() for own in written] if header.keeps_line_ends else cells
            yield dict(zip(header.names, cells, strict=False))


def _records(source: Source, header: Header, columns: Columns, wanted: list[str]) -> Records:
    names, width = header.names, len(header.names)
    needed = max(map(names.index, wanted), default=0) + 1
    # A cell cannot hold what a record does under these keys.
    unkept = {"", *RIDERS}.intersection(names).difference(columns.names())

    def cells_of(name: str) -> Iterator[str]:
        return (record.get(name, "") for record in _unchecked_records(source, header))

    numbers = [
        (name, Decimals(name, partial(cells_of, name), doubts_points=header.separator == ";"))
        for name in (columns.label, *columns.features)
        if name
    ]
    # GLUE's SNLI has one field for each annotator of the row, then the gold label.
    annotators = _ANNOTATORS_THEN_GOLD.search("\t".join(names))
    fewest = width - annotators[0].count("\t") + 2 if annotators else width
    exact = columns.text if not columns.hypothesis and has_offsets(names) else None
    for line, written in _cells(source, header, source.bad_row):
        cells = list(map(str.strip, written))
        # Tables that were joined with cat repeat their header.
        if not any(cells) or (cells == names and header.line):
            continue
        if fewest <= len(cells) < width:
            source.note(line, "in rows with fewer annotators, the last field is the gold label")
            cells[-1:-1] = [""] * (width - len(cells))
        has_more = any(cells[width:])
        if len(cells) < needed or (has_more and not header.last_numbered):
            model = "the header has" if header.line else "the first row has"
            source.bad_row(line, f"{model} {width} cells, but this row {len(cells)}")
            continue
        record = dict(zip(names, cells))  # noqa: B905  # the keyword costs a tenth of the time
        if has_more:
            record |= _further_cells(source, header, line, cells)
        if exact:
            record[exact] = written[names.index(exact)].rstrip()
        for name in unkept:
            record.pop(name, None)
        if header.separator != ",":
            for name, decimals in numbers:
                if "," in (cell := record[name]) or "." in cell:
                    try:
                        record[name] = decimals.with_point(cell)
                    except InputError as error:
                        raise source.error(line, error) from None
        yield line, record


def _further_cells(source: Source, header: Header, line: int, cells: list[str]) -> Record:
    if len(cells) > MAX_COLUMNS:
        raise source.error(line, LimitError(f"more columns than the limit of {MAX_COLUMNS:,}"))
    # A corpus's notes, such as STS-B's, are several cells; a stray tab makes just one.
    if header.separator != "\t" or len(cells) == len(header.names) + 1:
        advice = f"if a {header.separator!r} is part of a sentence, that has shifted them"
        source.note(line, "rows have more cells than the first", advice)
    return {str(at + 1): cells[at] for at in range(len(header.names), len(cells))}


def _header(number: int, line: str) -> Header:
    separator = _separator([line])
    names, is_padded = _split(line, separator), f"{separator} " in line
    return Header(number, separator, names, line.startswith('"'), skips_spaces=is_padded)


def _without_header(source: Source, top: list[tuple[int, str]], options: ReadingOptions) -> Header:
    lines = [line for _, line in top]
    is_tabbed = options.format == "tsv" or (has_marks(lines[0]) and "\t" in lines[0])
    usual = "\t" if is_tabbed else _separator(lines)
    # Rows of several lengths hide their separator, but it has to give the numbered columns.
    for separator in (usual, *_SEPARATORS, usual):
        first = lines[0].split("\t") if separator == "\t" else _split(lines[0], separator)
        names = [str(number + 1) for number in range(len(first))]
        if is_tabbed or not absent_columns(names, options.columns.names()):
            break
    is_quoted = all(line.startswith('"') and line.rstrip().endswith('"') for line in lines)
    given = given_numbers(names, options)
    numbers = [int(name) for name in given.names() if name in names]
    last_numbered = max(numbers, default=None) if given.text else None
    return Header(0, separator, names, is_quoted, last_numbered=last_numbered)


def _separator(lines: list[str]) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    # Only separators are shown to it, since its search for quotes is quadratic.
    sample = "\n".join(
        re.sub(r'"[^"\t]*"|[^\t,;|]', "", line[:_LONGEST_HEADER])[:1000] for line in lines
    )
    with suppress(csv.Error):
        return sniffer.sniff(sample, _SEPARATORS).delimiter
    return "\t"


def _split(line: str, separator: str) -> list[str]:
    _allow_long_cells()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _is_quoted_tsv(source: Source, header: Header) -> bool:
    """Whether quotes wrap cells, as spreadsheets write, or are text, as in GLUE."""
    if header.is_quoted or not any('"' in block for block in source.blocks()):
        return header.is_quoted
    uneven, are_wrapped = 0, True
    for _, line in islice(source.lines(), header.line, None):
        uneven += not header.fits(line.count("\t") + 1) and not line.isspace()
        if are_wrapped and '"' in line:
            cells = line.removesuffix("\n").split("\t")
            are_wrapped = all(_is_wrapped(cell) for cell in cells if '"' in cell)
    if are_wrapped or not uneven:
        return are_wrapped
    # Quotes may explain the uneven lines: cells that hold tabs or line breaks.
    faults: list[int] = []
    rows = _quoted_cells(source, header, lambda line, _: faults.append(line))
    return sum(not header.fits(len(own)) for _, own in rows if any(own)) < uneven and not faults


def _is_wrapped(cell: str) -> bool:
    inner = cell[1:-1]
    is_well_formed = cell == f'"{inner}"' and '"' not in inner.replace('""', "")
    return is_well_formed and any(reason in inner for reason in '",;')


def _cells(source: Source, header: Header, on_fault: OnFault) -> Cells:
    if header.is_quoted:
        return _quoted_cells(source, header, on_fault)
    lines = islice(source.lines(), header.line, None)
    return ((number, line.split(header.separator)) for number, line in lines)


def _quoted_cells(source: Source, header: Header, on_fault: OnFault) -> Cells:
    _allow_long_cells()
    numbered = source.lines(as_written=header.keeps_line_ends)
    lines = (line for _, line in islice(numbered, header.line, None))
    reader = csv.reader(
        lines, delimiter=header.separator, skipinitialspace=header.skips_spaces, strict=True
    )
    while True:
        line = header.line + reader.line_num + 1
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "limit" in str(error):
                raise source.error(line, too_long("a cell")) from None
            cause = 'a quoted cell is never closed, or text follows it; write " inside one as ""'
            # An open quote takes the rows below it along, and skipping those would lose them.
            if header.line + reader.line_num > line and on_fault == source.bad_row:
                raise source.error(line, cause) from None
            on_fault(line, cause)


def _allow_long_cells() -> None:
    # The module's limit is global, and by default less than a large tree.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
