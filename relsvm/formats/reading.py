"""``read_examples`` and ``iter_examples``: any supported file, as examples and labels."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, islice
from typing import Any, Literal

from numpy.typing import NDArray

from relsvm._util.atomic import PathLike
from relsvm.data.examples import ExampleList
from relsvm.errors import InputError
from relsvm.formats.conllu import conllu_records
from relsvm.formats.detection import detect_format
from relsvm.formats.jsonl import json_records
from relsvm.formats.keyed import keyed_rows
from relsvm.formats.labelling import Labelling
from relsvm.formats.opening import Content
from relsvm.formats.options import Options
from relsvm.formats.origin import Origin, Row
from relsvm.formats.source import Source
from relsvm.formats.svmlight import svmlight_rows

Batch = tuple[ExampleList, NDArray[Any] | None]

# Options that only some formats have.
_FORMATS_OF = {"header": ("csv", "tsv"), "label_at_root": ("trees",), "zero_based": ("svmlight",)}


def read_examples(
    path: PathLike,
    *,
    format: str | None = None,
    text_column: str | int | None = None,
    hypothesis_column: str | int | None = None,
    label_column: str | int | None = None,
    id_column: str | int | None = None,
    group_column: str | int | None = None,
    feature_columns: Sequence[str | int] | None = None,
    content: Literal["trees", "sentences"] | None = None,
    header: bool = True,
    literal_labels: bool = False,
    label_at_root: bool = False,
    zero_based: bool = False,
    label_names: Mapping[Any, Any] | Sequence[Any] | None = None,
    no_label: Iterable[Any] | None = None,
    on_bad_row: Literal["error", "skip"] = "error",
    encoding: str | None = None,
    unlabelled: Literal["skip", "keep"] = "skip",
    regression: bool = False,
    remembered: Mapping[str, Any] | None = None,
) -> Batch:
    """Read a data file; docs/formats.md describes the formats.

    Parameters
    ----------
    path : path
        A file, which may be compressed, a pipe, or ``"-"`` for standard input.
    format : {"jsonl", "csv", "tsv", "xml", "svmlight", "kelp", "trees", "conllu", "parquet"}
        By default it is found from the content.
    text_column, hypothesis_column, label_column, id_column, group_column : str, optional
        Columns of a table, or keys of JSON records, that have none of the known names.
    feature_columns : list of str, optional
        Columns of numbers that become the examples' ``features``.
    content : {"trees", "sentences"}, optional
        What the text and hypothesis columns hold. By default their names and cells tell.
    header : bool
        False for a table without one. Its columns are then named by number, from 1.
    literal_labels : bool
        Take ``S[dcl]`` in a tree as a plain label.
    label_at_root : bool
        In a file of bare trees, the root's label is the class. The root becomes ``ROOT``.
    zero_based : bool
        In SVM-light data, feature number n is index n, as scikit-learn writes it.
    label_names : mapping or list, optional
        New names for labels, such as ``{0: "entailment", 1: "not_entailment"}``. A list names
        the classes 0, 1 and so on.
    no_label : list, optional
        The labels that mean "none", such as ``[-1]``, in place of ``-``, ``NA`` and their like.
    on_bad_row : {"error", "skip"}
        Whether a malformed row refuses the file, or is left out and counted in a warning.
    encoding : str, optional
        By default UTF-8, UTF-16, UTF-32 or Windows-1252, found from the content.
    unlabelled : {"skip", "keep"}
        What becomes of examples without a label in a file that has labels: they are left out
        with a ``DataWarning``, or kept with None in ``y``.
    regression : bool
        Labels are scores: each must be a number, and SVM-light-TK's 0 is a score too.
    remembered : mapping, optional
        The ``reading`` of other data, such as a model's. Its options apply where they fit.

    Returns
    -------
    X : list of Pair, SentencePair, Sentence or Example
        ``X.reading`` holds the options that were given.
    y : array of the file's own labels, or None if it has none
    """
    options = {name: value for name, value in locals().items() if name != "path"}
    reader = _Reader(path, **options)
    return reader.batch(reader.rows(counted=True))


def iter_examples(
    path: PathLike, batch_size: int = 10_000, *, labels: bool = True, **options: Any
) -> Iterator[Batch]:
    """What ``read_examples`` gives, as ``(X, y)`` batches in bounded memory.

    Parameters
    ----------
    path, **options
        As for ``read_examples``.
    batch_size : int
        The most examples in a batch.
    labels : bool
        All batches spell a class alike, which takes a first pass over the file. With False there
        is one pass, every example is kept, and ``y`` is None.
    """
    if batch_size < 1:
        raise InputError(f"batch_size is at least 1, not {batch_size!r}")
    reader = _Reader(path, **options)
    if labels:
        deque(reader.rows(counted=True), maxlen=0)
    rows = reader.rows(tell=not labels)
    for first in rows:
        X, y = reader.batch(chain([first], islice(rows, batch_size - 1)))
        if X:
            yield X, y


class _Reader:
    def __init__(
        self,
        path: PathLike,
        *,
        unlabelled: str = "skip",
        regression: bool = False,
        remembered: Mapping[str, Any] | None = None,
        **given: Any,
    ) -> None:
        if unlabelled not in ("skip", "keep"):
            raise InputError(f"unlabelled is 'skip' or 'keep', not {unlabelled!r}")
        self._skip, self._regression = unlabelled == "skip", regression
        self._options = options = Options(**given)
        self._remembered = old = Options.recalled(remembered)
        self._content = content = Content(path)
        on_bad_row = "skip" if old.on_bad_row == "skip" else options.on_bad_row
        if content.is_parquet or options.format == "parquet":
            self._format, self._origin = "parquet", Origin(content.name, "row", on_bad_row)
        else:
            self._origin = source = Source(content, options.encoding, old.encoding, on_bad_row)
            source.check_start()
            self._format = options.format or detect_format(source, old.format)
            if self._format == "trees" and not (options.format or options.header):
                self._format = "tsv"
        for name in options.given().keys() & _FORMATS_OF:
            if self._format not in _FORMATS_OF[name]:
                raise InputError(
                    f"{content.name} is {self._format} data, without the option {name}"
                )
        is_svmlight = self._format == "svmlight"
        self._labelling = Labelling(self._origin, regression=regression, is_svmlight=is_svmlight)

    def rows(self, *, counted: bool = False, tell: bool = True) -> Iterator[Row]:
        """One pass over the file. After a ``counted`` one, the classes are known."""
        origin, met, row = self._origin, self._labelling.met, None
        origin.start_again()
        for row in self._format_rows():
            if counted:
                places = met.get(row[2]) or self._labelling.first_met(row[0], row[2])
                places.add(row[0])
            yield row
        if row is None:
            raise origin.first_skipped or InputError(f"{origin.name} holds no examples")
        if tell:
            origin.tell()
        if counted:
            self._labelling.settle(self._options, self._remembered, skip=self._skip)

    def batch(self, rows: Iterable[Row]) -> Batch:
        X, spellings = ExampleList((), self._options.given()), []
        for _, example, label in rows:
            X.append(example)
            spellings.append(label)
        if self._regression and self._origin.label_column and self._options.header:
            X.reading.setdefault("label_column", self._origin.label_column)
        if not (classes := self._labelling.classes):
            return X, None
        if self._skip and not all(kept := list(map(classes.__contains__, spellings))):
            X[:], spellings = compress(X, kept), list(compress(spellings, kept))
        return X, self._labelling.array(spellings)

    def _format_rows(self) -> Iterator[Row]:
        # Most readers are imported late, to keep short commands quick.
        source, format, options, old = self._origin, self._format, self._options, self._remembered
        literal_labels = options.literal_labels or old.literal_labels
        if not isinstance(source, Source):
            from relsvm.formats.parquet import parquet_records

            named = not {"0", "1"} & set(options.label_names or ())
            return keyed_rows(source, parquet_records(self._content, named=named), options, old)
        if format == "jsonl":
            return keyed_rows(source, json_records(source), options, old)
        if format in ("csv", "tsv"):
            from relsvm.formats.tables import find_table, table_records

            table = find_table(source, options, old)
            records = table_records(source, table, options, old)
            return keyed_rows(source, records, options, old, table.roles)
        if format == "conllu":
            old = Options.recalled(old.given() | {"text_column": None, "hypothesis_column": None})
            return keyed_rows(source, conllu_records(source), options, old)
        if names := options.columns.names():
            raise InputError(f"{source.name} is {format} data, without a column {names[0]!r}")
        if format == "xml":
            from relsvm.formats.corpus_xml import xml_rows

            return xml_rows(source)
        if format == "kelp":
            from relsvm.formats.kelp import kelp_rows

            return kelp_rows(source, literal_labels)
        if format == "trees":
            from relsvm.formats.treebank import treebank_rows

            return treebank_rows(source, literal_labels, options.label_at_root or old.label_at_root)
        zero_based = options.zero_based or old.zero_based
        return svmlight_rows(source, source.lines(), literal_labels, zero_based)
