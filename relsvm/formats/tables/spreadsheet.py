"""Excel's .xlsx, whose sheet is read as its CSV would be."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_LINE_BYTES, MAX_SHEET_COLUMNS, MAX_SHEET_ROWS, MIB, check_size
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row
from relsvm.formats.source import Source
from relsvm.formats.spellings import listed
from relsvm.formats.tables import delimited


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    if not (sheets := _sheets(source)):
        raise InputError(f"{source.name} is empty")
    tables = [title for title, lines in sheets.items() if _has_a_header(source, lines, options)]
    if len(titles := tables or list(sheets)) > 1:
        raise InputError(
            f"{source.name} has data in the sheets {listed(titles)}: hide or delete all but one"
        )
    if others := [title for title in sheets if title not in titles]:
        source.warn(None, f"left out the sheets {listed(others)}, which have no known columns")
    source.sheet = sheets[titles[0]]
    found = delimited.rows(source, options)
    source.formats = ["xlsx"]
    return found


def _has_a_header(source: Source, lines: list[str], options: ReadingOptions) -> bool:
    source.sheet = lines
    try:
        return bool(delimited.find_header(source, options))
    except InputError:
        return False


def _sheets(source: Source) -> dict[str, list[str]]:
    """The visible ones that have any cell, by their titles, as lines of CSV."""
    import openpyxl

    stored = source.content.whole()
    packed = stored.seek(0, io.SEEK_END)
    try:
        parts = (archive := zipfile.ZipFile(stored)).infolist()
        if not any(part.filename.startswith("xl/") for part in parts):
            raise InputError(
                f"{source.name}: this is a zip archive or an Office document that is no .xlsx; "
                "unpack it, or save it as .xlsx, CSV or text"
            )
        # No part can unpack to more than it declares.
        check_size(source.name, packed, sum(part.file_size for part in parts), MAX_LINE_BYTES)
        for part in (own for own in parts if "worksheets/" in own.filename):
            _check_extent(source, archive.open(part))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they are about styles
            book = openpyxl.load_workbook(stored, read_only=True, data_only=True, keep_links=False)
            found = {}
            for sheet in (own for own in book.worksheets if own.sheet_state == "visible"):
                sheet.reset_dimensions()  # which some programs write wrongly
                if lines := _lines(source, sheet.iter_rows(values_only=True), packed):
                    found[sheet.title] = lines
    except InputError:
        raise
    except Exception as error:  # the library has no class for its errors
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{source.name} is not a whole .xlsx file: {cause}") from None
    return found


def _check_extent(source: Source, sheet: IO[bytes]) -> None:
    """By counting tags, since the library takes seconds for a million."""
    rows = 0
    while chunk := sheet.read(MIB):
        rows += (here := chunk.count(b"<row"))
        if rows > MAX_SHEET_ROWS or chunk.count(b"<c") > (here + 1) * MAX_SHEET_COLUMNS:
            raise _too_large(source)


def _too_large(source: Source) -> LimitError:
    limits = f"{MAX_SHEET_ROWS:,} rows or {MAX_SHEET_COLUMNS:,} columns"
    return LimitError(f"{source.name}: a sheet passes the limit of {limits}")


def _lines(source: Source, cells: Iterable[Any], packed: int) -> list[str]:
    """One for each row, whatever line breaks its cells have."""
    table, size = [], 0
    for number, row in enumerate(cells, 1):
        if number > MAX_SHEET_ROWS:
            raise _too_large(source)
        own = ["" if cell is None else _spelled(cell) for cell in row]
        size += len(own) + sum(map(len, own))
        check_size(source.name, packed, size, MAX_LINE_BYTES)  # cells may share one long text
        while own and not own[-1]:
            own.pop()
        table.append(own)
    width = max(map(len, table), default=0)
    check_size(source.name, packed, width * sum(map(bool, table)), MAX_LINE_BYTES)
    return (
        [_line(own + [""] * (width - len(own))) if own else "\n" for own in table] if width else []
    )


def _line(cells: list[str]) -> str:
    csv.writer(line := io.StringIO(), quoting=csv.QUOTE_ALL, lineterminator="\n").writerow(cells)
    return line.getvalue()


def _spelled(cell: Any) -> str:
    """Excel has a carriage return as an escape, and shows a whole number without its point."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).upper() if isinstance(cell, bool) else str(cell).replace("_x000D_", "\r")
