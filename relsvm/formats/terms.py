"""A list of names with their types."""

import csv

from relsvm._util.atomic import PathLike
from relsvm.formats.opening import Content
from relsvm.formats.source import Source
from relsvm.formats.spellings import plain

_NAMES = ("term", "terms", "name", "names", "text", "word", "entity", "mention", "pattern")
_TYPES = ("type", "label", "entitytype", "class", "category")


def read_terms(path: PathLike, encoding: str | None = None) -> list[tuple[str, str | None]]:
    """Each line has a name and its type, or only a name. A header may say which is which.

    ``encoding`` is for a file that is not Unicode.
    """
    source = Source(Content(path), usual=encoding)
    source.check_not_empty()
    lines = list(source.filled_lines())
    separator = next((own for own in "\t;," if own in lines[0][1]), "\t")
    rows = []
    for number, line in lines:
        try:
            (cells,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
        except csv.Error as error:
            raise source.error(number, str(error)) from None
        rows.append((number, [cell.strip() for cell in cells]))
    header, name_at, type_at = list(map(plain, rows[0][1])), 0, 1
    if named := [at for at, own in enumerate(header) if own in _NAMES]:
        typed = [at for at, own in enumerate(header) if own in _TYPES]
        if typed or len(header) == 1:
            name_at, type_at, rows = named[0], typed[0] if typed else 1, rows[1:]
    terms = []
    for number, cells in (row for row in rows if any(row[1])):
        padded = [*cells, *[""] * (len(header) + 1)]
        if any(padded[len(header) :]) or not padded[name_at]:
            raise source.error(number, "expected a name and its type; quote a name with a comma")
        terms.append((padded[name_at], padded[type_at] or None))
    return terms
