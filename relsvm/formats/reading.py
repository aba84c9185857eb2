"""``read_examples``: any supported file, as examples and labels."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from numpy.typing import NDArray

from relsvm._util.atomic import PathLike
from relsvm.data.examples import ExampleList
from relsvm.data.labels import Label, as_number, is_missing, unify_labels
from relsvm.errors import InputError, LimitError
from relsvm.formats.columns import Columns
from relsvm.formats.decoding import read_source
from relsvm.formats.detection import detect_format
from relsvm.formats.jsonl import json_records
from relsvm.formats.keyed import keyed_rows
from relsvm.formats.limits import MAX_LABEL_CHARACTERS
from relsvm.formats.source import Row, Source, quoted
from relsvm.formats.svmlight import marks_unlabelled_with_zero, svmlight_rows

FORMATS = ("jsonl", "csv", "tsv", "xml", "svmlight", "kelp")


def read_examples(
    path: PathLike,
    *,
    format: str | None = None,
    text_column: str | None = None,
    hypothesis_column: str | None = None,
    label_column: str | None = None,
    id_column: str | None = None,
    group_column: str | None = None,
    literal_labels: bool = False,
    encoding: str | None = None,
    unlabelled: Literal["skip", "keep"] = "skip",
    regression: bool = False,
    feature_columns: Sequence[str] | None = None,
    remembered: Mapping[str, Any] | None = None,
) -> tuple[ExampleList, NDArray[Any] | None]:
    """Read a data file; docs/formats.md describes the formats.

    Parameters
    ----------
    path : path
        A file, which may be gzipped, a pipe, or ``"-"`` for standard input.
    format : {"jsonl", "csv", "tsv", "xml", "svmlight", "kelp"}, optional
        By default it is found from the content.
    text_column, hypothesis_column, label_column, id_column, group_column : str, optional
        Columns of a table, or keys of JSON records, that have none of the known names.
    literal_labels : bool
        Take ``S[dcl]`` in a tree as a plain label.
    encoding : str, optional
        By default UTF-8, UTF-16, UTF-32 or Windows-1252, found from the content.
    unlabelled : {"skip", "keep"}
        What becomes of examples without a label in a file that has labels: they are left out
        with a ``DataWarning``, or kept with None in ``y``.
    regression : bool
        Labels are scores: each must be a number, and SVM-light-TK's 0 is a score too.

    Returns
    -------
    X : list of Pair, SentencePair or Example
    y : array of the file's own labels, or None if it has none
    """
    if format is not None and format not in FORMATS:
        raise InputError(f"format is one of {', '.join(FORMATS)}, not {format!r}")
    if unlabelled not in ("skip", "keep"):
        raise InputError(f"unlabelled is 'skip' or 'keep', not {unlabelled!r}")
    wanted = Columns(
        text_column,
        hypothesis_column,
        label_column,
        id_column,
        group_column,
        tuple(feature_columns or ()),
    )
    given = {f"{role}_column": name for role, name in vars(wanted).items() if role != "features"}
    given |= {"feature_columns": list(wanted.features), "literal_labels": literal_labels}
    reading = {k: v for k, v in (given | {"format": format, "encoding": encoding}).items() if v}
    old = remembered or {}
    roles = ("text", "hypothesis", "label", "id", "group")
    recalled = Columns(
        *(old.get(f"{role}_column") for role in roles), tuple(old.get("feature_columns", ()))
    )
    literal_labels = literal_labels or bool(old.get("literal_labels"))
    source = read_source(path, encoding)
    if not source.data or source.data.isspace():
        raise InputError(f"{source.name} is empty")
    format = format or detect_format(source)
    rows = list(_rows(source, format, wanted, recalled, literal_labels))
    if regression and source.found:
        reading |= source.found
    if not rows:
        raise InputError(f"{source.name} holds no examples")

    labels = _labels(source, rows, may_mark_with_zero=format == "svmlight" and not regression)
    X = ExampleList([example for _, example, _ in rows], reading)
    gaps = [row[0] for row, label in zip(rows, labels, strict=True) if label is None]
    if len(gaps) == len(rows):
        return X, None
    _check_numbers(source, rows, labels, regression)
    if gaps and unlabelled == "skip":
        source.warn(gaps, f"skipped {len(gaps):,} of {len(rows):,} examples without a label")
        X[:] = [example for example, label in zip(X, labels, strict=True) if label is not None]
        labels = [label for label in labels if label is not None]
    return X, unify_labels(labels)


def _rows(
    source: Source, format: str, wanted: Columns, remembered: Columns, literal_labels: bool
) -> Iterable[Row]:
    # Readers that load further libraries are imported late, to keep short commands quick.
    if format == "jsonl":
        return keyed_rows(source, json_records(source), wanted, remembered, literal_labels)
    if format in ("csv", "tsv"):
        from relsvm.formats.tables import table_records

        return keyed_rows(
            source, table_records(source, wanted, remembered), wanted, remembered, literal_labels
        )
    if wanted.names():
        raise InputError(f"{source.name} is {format} data, without a column {wanted.names()[0]!r}")
    if format == "xml":
        from relsvm.formats.corpus_xml import xml_rows

        return xml_rows(source)
    if format == "kelp":
        from relsvm.formats.kelp import kelp_rows

        return kelp_rows(source, literal_labels)
    return svmlight_rows(source, source.lines(), literal_labels)


def _labels(source: Source, rows: list[Row], *, may_mark_with_zero: bool) -> list[Label | None]:
    """Each row's label as it is spelled, or None where the spelling means that it has none."""
    line_of = {label: line for line, _, label in reversed(rows)}
    for label, line in line_of.items():
        # A numpy array gives every string the room of the longest.
        if len(str(label)) > MAX_LABEL_CHARACTERS:
            cause = f"the label is longer than the limit of {MAX_LABEL_CHARACTERS} characters"
            raise source.error(line, LimitError(cause))
    missing = set(filter(is_missing, line_of))
    if may_mark_with_zero and marks_unlabelled_with_zero(map(as_number, line_of)):
        missing |= {label for label in line_of if as_number(label) == 0}
    return [None if label in missing else label for _, _, label in rows]


def _check_numbers(
    source: Source, rows: list[Row], labels: list[Label | None], regression: bool
) -> None:
    """Point at the few words among numbers, since one slip would make strings of them all."""
    words = {label for label in set(labels) - {None} if as_number(label) is None}
    lines = [line for line, _, label in rows if label in words]
    if not lines:
        return
    first = quoted(next(label for label in labels if label in words))
    if regression:
        raise source.error(lines[0], f"the label {first} is not a number, as regression needs")
    if 2 * len(lines) < len(labels) - labels.count(None):
        source.warn(lines, f"most labels are numbers, but {first} is not, so all are read as text")
