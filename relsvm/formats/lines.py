"""One text on each line, without labels."""

import re
from collections.abc import Iterator

from relsvm.data.examples import Sentence
from relsvm.errors import InputError
from relsvm.formats import plain
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row
from relsvm.formats.source import Source
from relsvm.formats.tables.delimited import find_header

# Prose has a space after these, and a table does not.
_SEPARATOR = re.compile(r"\t|[,;]\S")


def recognises(source: Source, options: ReadingOptions) -> bool:
    """For a model of single texts: whether a file that would be a table has no header or cells."""
    if options.format or not options.remembered.reads_lines:
        return False
    lines = filter(str.strip, source.sample.splitlines())
    if not plain.recognises(source, options) or all(map(_SEPARATOR.search, lines)):
        return False
    try:
        find_header(source, options)
    except InputError:
        return True
    return False


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    for number, line in source.filled_lines():
        yield number, Sentence(line.strip(), id=f"line {number}"), None
