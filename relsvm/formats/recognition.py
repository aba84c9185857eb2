"""Which format a file has, and what its reader makes of it."""

from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import islice
from typing import Any, NamedTuple

from relsvm._util.atomic import PathLike
from relsvm.errors import InputError, placed
from relsvm.formats.annotated.candidates import candidate_rows
from relsvm.formats.annotated.drafts import Draft, Placed
from relsvm.formats.catalog import TABLE
from relsvm.formats.folders import annotations_of
from relsvm.formats.opening import Content
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row, quoted
from relsvm.formats.source import Source

_RECORDS_LOOKED_AT = 20


class File(NamedTuple):
    """``container`` is the format of its records, if it has any, and else its own."""

    source: Source
    options: ReadingOptions
    format: str
    container: str

    @property
    def has_documents(self) -> bool:
        return TABLE[self.format].in_records or hasattr(_reader(self.format), "documents")

    def rows(self) -> Iterator[Row]:
        if hasattr(reader := _reader(self.format), "rows"):
            return reader.rows(self.source, self.options)
        return candidate_rows(self.source, self.documents())

    def documents(self) -> Iterator[Placed]:
        for line, document, lines in self._documents():
            yield Placed(line, document.in_language(self.options.language), lines)

    def _documents(self) -> Iterator[Placed]:
        source, reader = self.source, _reader(self.format)
        if not TABLE[self.format].in_records:
            yield from reader.documents(source, self.options)
            return
        for number, (line, record) in enumerate(_reader(self.container).records(source), 1):
            draft = Draft(source, line, str(number))
            draft.is_trusted = self.options.span_ends is not None
            try:
                is_wanted = reader.fill(draft, record, self.options)
            except InputError as error:
                if not str(error).startswith(source.name):  # else the draft has placed it
                    source.bad_row(line, placed(f"document {quoted(draft.id)}", error))
                    continue
                raise
            if is_wanted:
                yield draft.finished()


def opened(path: PathLike, options: ReadingOptions, prose: bool) -> File:
    """With ``prose``, a file that shows no other format is plain text, and no table."""
    if options.format in (None, "brat"):
        path = annotations_of(path) or path
    source = Source(
        Content(path), options.encoding, options.remembered.encoding, options.on_bad_row
    )
    source.forgives_misfits = options.forgives_misfits and options.on_bad_row != "skip"
    name = container = _format_of(source, options)
    if options.format and TABLE[options.format].in_records:
        name = options.format
    elif prose and not options.format and _reader("text").only_looks_like(source, name):
        name = "text"
    elif not options.format and hasattr(_reader(container), "records"):
        name = _format_of_records(source, options, container) or container
    elif prose and not options.format and name in ("csv", "tsv", "trees"):
        name = "text" if _reader("text").recognises(source, options) else name
    elif name in ("csv", "tsv") and _reader("lines").recognises(source, options):
        name = "lines"
        source.warn(None, "it has no known header, so each line is read as one text")
    source.formats, takes = [name], TABLE[name].takes
    for option in options.reading.keys() - takes:
        if any(option in format.takes for format in TABLE.values()):
            raise InputError(f"{source.name} is {name} data, without the option {option}")
    if "columns" not in takes and (columns := options.columns.names()):
        raise InputError(f"{source.name} is {name} data, without a column {columns[0]!r}")
    return File(source, options, name, container)


def _format_of(source: Source, options: ReadingOptions) -> str:
    for name, format in TABLE.items():
        if format.magic and (options.format == name or source.content.starts_with(format.magic)):
            source.unit = "row"
            return name
        is_allowed = format.may_be_empty and options.format in (None, name)
        if is_allowed and _reader(name).recognises(source, options):
            return name
    source.check_not_empty()
    if options.format:
        return "jsonl" if TABLE[options.format].in_records else options.format
    texts = (name for name, format in TABLE.items() if not (format.magic or format.in_records))
    return next(name for name in texts if _reader(name).recognises(source, options))


def _format_of_records(source: Source, options: ReadingOptions, container: str) -> str | None:
    """That of the documents which they hold, if they do."""
    ignored = {name.lower() for name in options.ignore_columns or ()}
    if options.remembered.reads_rows or ignored & {"relations", "relation", "annotations"}:
        return None
    records = []
    with suppress(InputError):  # which the reader raises in its turn
        for _, record in islice(_reader(container).records(source), _RECORDS_LOOKED_AT):
            records.append(record)
    source.start_again()
    for name, format in TABLE.items():
        is_possible = "columns" in format.takes or not options.label_column
        if format.in_records and is_possible and any(map(_reader(name).holds, records)):
            return name
    return None


def _reader(format: str) -> Any:
    return import_module(f"relsvm.formats.{TABLE[format].reader}")
