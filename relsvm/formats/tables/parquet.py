"""Parquet and Arrow, in which Hugging Face ships and saves its data sets."""

import json
from collections.abc import Iterator
from pathlib import Path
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
    yield from rows_of_records(source, records(source, classes if named else None), options)
    if source.column_maps:
        source.class_names = list(classes.get(source.column_maps[0].roles.label, {}).values())


def records(source: Source, classes: dict[str, Any] | None = None) -> Iterator[tuple[int, Record]]:
    """It fills ``classes`` from the metadata, and spells labels by those names; -1 is no label."""
    content = source.content
    kind = "Arrow" if content.starts_with(b"\xff") else "Parquet"
    arrow = import_extra("pyarrow", "parquet", f"reading {kind}")
    packed, unpacked, number = content.whole().seek(0, 2), 0, 0
    try:
        schema, batches = _arrow(source) if kind == "Arrow" else _parquet(source, packed)
        if len(set(schema.names)) < len(schema.names):
            raise InputError(f"{content.name}: two columns have the same name")
        if classes is not None:
            classes |= class_names(_features(source, schema.metadata))
        for batch in batches:
            # The metadata counts a repeated value once.
            unpacked += batch.nbytes
            check_size(content.name, packed, unpacked)
            _check_rows(source, number + batch.num_rows)
            batch.validate(full=True)
            for record in batch.to_pylist():
                number += 1
                yield number, with_class_names(record, classes or {})
    except InputError:
        raise
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{content.name} is not a whole {kind} file: {cause}") from None


def class_names(features: Any) -> dict[str, dict[int, Any]]:
    """For each of Hugging Face's features that numbers classes, their names."""
    if not isinstance(features, dict):
        return {}
    found = {}
    for column, feature in features.items():
        names = (
            feature.get("names") if isinstance(feature, dict) else getattr(feature, "names", None)
        )
        if isinstance(names, list):
            found[column] = {-1: None, **dict(enumerate(names))}
    return found


def with_class_names(record: dict[str, Any], classes: dict[str, dict[int, Any]]) -> Record:
    for column, names in classes.items():
        if type(value := record.get(column)) is int:
            record[column] = names.get(value, value)
    return record


def _parquet(source: Source, packed: int) -> tuple[Any, Iterator[Any]]:
    parquet = import_extra("pyarrow.parquet", "parquet", "reading Parquet")
    file = parquet.ParquetFile(source.content.whole(), buffer_size=2**20, pre_buffer=False)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    check_size(source.name, packed, sum(group.total_byte_size for group in groups))
    _check_rows(source, file.metadata.num_rows)
    return file.schema_arrow, file.iter_batches(_BATCH_ROWS, use_threads=False)


def _arrow(source: Source) -> tuple[Any, Iterator[Any]]:
    (stored := source.content.whole()).seek(0)
    stream = import_extra("pyarrow.ipc", "parquet", "reading Arrow").open_stream(stored)
    return stream.schema, iter(stream)


def _check_rows(source: Source, count: int) -> None:
    if count > MAX_LINES:
        raise LimitError(f"{source.name}: more rows than the limit of {MAX_LINES:,}")


def _features(source: Source, metadata: dict[bytes, bytes] | None) -> Any:
    """From the file's metadata, or else from the description of a saved data set beside it."""
    beside = Path(source.name).with_name("dataset_info.json")
    try:
        if b"huggingface" in (metadata := metadata or {}):
            return json.loads(metadata[b"huggingface"])["info"]["features"]
        if source.name.endswith(".arrow") and beside.is_file():
            return json.loads(beside.read_bytes())["features"]
    except (KeyError, TypeError):
        pass  # it describes no features
    return {}
