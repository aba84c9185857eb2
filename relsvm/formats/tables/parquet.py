"""Parquet, as Hugging Face ships its corpora."""

import json
from collections.abc import Iterator
from typing import Any

from relsvm.errors import InputError, LimitError, import_extra
from relsvm.formats.limits import MAX_LINES, check_size
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row
from relsvm.formats.records import Record
from relsvm.formats.source import Source
from relsvm.formats.tables.query_lists import rows_of_records

_BATCH_ROWS = 128


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    named = not {"0", "1"} & set(options.label_names or ())
    classes: dict[str, dict[int, Any]] = {}
    yield from rows_of_records(source, _records(source, classes if named else None), options)
    for columns in source.column_maps[:1]:
        source.class_names = list(classes.get(columns.roles.label, {}).values())


def _records(source: Source, classes: dict[str, Any] | None) -> Iterator[tuple[int, Record]]:
    """It fills ``classes`` from the metadata, and spells labels by those names; -1 is no label."""
    content = source.content
    arrow = import_extra("pyarrow", "parquet", "reading Parquet")
    parquet = import_extra("pyarrow.parquet", "parquet", "reading Parquet")
    stored = content.whole()
    packed, unpacked, number = stored.seek(0, 2), 0, 0
    try:
        file = parquet.ParquetFile(stored, buffer_size=2**20, pre_buffer=False)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_size(content.name, packed, sum(group.total_byte_size for group in groups))
        if file.metadata.num_rows > MAX_LINES:
            raise LimitError(f"{content.name}: more rows than the limit of {MAX_LINES:,}")
        if len(set(columns := file.schema_arrow.names)) < len(columns):
            raise InputError(f"{content.name}: two columns have the same name")
        if classes is not None:
            classes |= _class_names(file.schema_arrow.metadata)
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            # The metadata counts a repeated value once.
            unpacked += batch.nbytes
            check_size(content.name, packed, unpacked)
            for record in batch.to_pylist():
                for column, names in (classes or {}).items():
                    if type(value := record.get(column)) is int:
                        record[column] = names.get(value, value)
                number += 1
                yield number, record
    except InputError:
        raise
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{content.name} is not a whole Parquet file: {cause}") from None


def _class_names(metadata: dict[bytes, bytes] | None) -> dict[str, dict[int, Any]]:
    try:
        features = json.loads((metadata or {})[b"huggingface"])["info"]["features"]
        return {
            column: {-1: None, **dict(enumerate(feature["names"]))}
            for column, feature in features.items()
            if isinstance(feature, dict) and isinstance(feature.get("names"), list)
        }
    except (KeyError, TypeError, AttributeError):
        return {}
