"""``read_examples`` and ``iter_examples``: any supported file, as examples and labels."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from itertools import chain, compress, islice, product
from typing import Any, Literal

from numpy.typing import NDArray

from relsvm._util.atomic import PathLike
from relsvm.data.examples import ExampleList
from relsvm.data.spans import is_candidate
from relsvm.errors import InputError
from relsvm.formats.catalog import TABLE
from relsvm.formats.folders import PLACES_PER_FILE, Folder, annotations_of
from relsvm.formats.labelling import Labelling
from relsvm.formats.opening import Content
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Origin, Row
from relsvm.formats.source import Source
from relsvm.formats.spellings import plain
from relsvm.formats.tables.names import SCORES, two_label_columns

Batch = tuple[ExampleList, NDArray[Any] | None]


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
    header: bool | None = None,
    literal_labels: bool | None = None,
    label_at_root: bool | None = None,
    zero_based: bool | None = None,
    label_names: Mapping[Any, Any] | Sequence[Any] | None = None,
    no_label: Iterable[Any] | None = None,
    on_bad_row: Literal["error", "skip"] | None = None,
    encoding: str | None = None,
    positive_label: Any = None,
    unlabelled: Literal["skip", "keep"] = "skip",
    regression: bool = False,
    remembered: Mapping[str, Any] | None = None,
) -> Batch:
    """Read a data file; docs/formats.md describes the formats.

    Parameters
    ----------
    path : path
        A file, which may be compressed, a folder, a pipe, or ``"-"`` for standard input.
    format : one of ``relsvm.formats.FORMATS``, optional
        By default it is found from the content.
    text_column, hypothesis_column, label_column, id_column, group_column : str, optional
        Columns of a table, or keys of JSON records, that have none of the known names.
    feature_columns : list of str, optional
        Columns of numbers that become the examples' ``features``.
    content : {"trees", "sentences"}, optional
        What the text and hypothesis columns hold. By default their names and cells tell.
    header : bool, default True
        False for a table without one. Its columns are then named by number, from 1.
    literal_labels : bool, default False
        Take ``S[dcl]`` in a tree as a plain label.
    label_at_root : bool, default False
        In a file of bare trees, the root's label is the class. The root becomes ``ROOT``.
    zero_based : bool, default False
        In SVM-light data, feature number n is index n, as scikit-learn writes it.
    label_names : mapping or list, optional
        New names for labels, such as ``{0: "entailment", 1: "not_entailment"}``. A list names
        the classes 0, 1 and so on.
    no_label : list, optional
        The labels that mean "none", such as ``[-1]``, in place of ``-``, ``NA`` and their like.
    on_bad_row : {"error", "skip"}, default "error"
        Whether a malformed row refuses the file, or is left out and counted in a warning.
    encoding : str, optional
        By default UTF-8, UTF-16, UTF-32 or Windows-1252, found from the content.
    positive_label : label, optional
        The positive one of two classes, where their names do not tell.
    unlabelled : {"skip", "keep"}
        What becomes of examples without a label in a file that has labels: they are left out
        with a ``DataWarning``, or kept with None in ``y``.
    regression : bool
        Labels are scores: each must be a number, and SVM-light-TK's 0 is a score too.
    remembered : mapping, optional
        The ``reading`` of other data, such as a model's. Its options apply where they fit,
        except those that are given here as anything but None.

    Returns
    -------
    X : list of Pair, SentencePair, Sentence, SpanPair or Example
        ``X.reading`` holds the options for a model to remember, and ``X.account`` tells how the
        file was read.
    y : array of the file's own labels, or None if it has none
    """
    reader = _Data(**locals())
    with _without_collecting():
        return reader.batch(reader.rows(counted=True))


def iter_examples(
    path: PathLike,
    batch_size: int = 10_000,
    *,
    labels: bool = True,
    prose: bool = False,
    **options: Any,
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
    prose : bool
        Read as plain text a file that shows no other format, in place of as a table.
    """
    if batch_size < 1:
        raise InputError(f"batch_size is at least 1, not {batch_size!r}")
    reader = _Data(path, prose=prose, **options)
    if labels:
        deque(reader.rows(counted=True), maxlen=0)
    rows = reader.rows(tell=not labels)
    for first in rows:
        X, y = reader.batch(chain([first], islice(rows, batch_size - 1)))
        if X:
            yield X, y


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Examples form no cycles, for which Python would search the growing list again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _Data:
    """A file, or all the files of a folder."""

    def __init__(
        self,
        path: PathLike,
        *,
        unlabelled: str = "skip",
        regression: bool = False,
        prose: bool = False,
        **given: Any,
    ) -> None:
        if unlabelled not in ("skip", "keep"):
            raise InputError(f"unlabelled is 'skip' or 'keep', not {unlabelled!r}")
        self._skip, self._regression, self._given = unlabelled == "skip", regression, given
        self._options, self._prose = ReadingOptions(**given), prose
        self._origin: Origin
        self._pass: Callable[[], Iterator[Row]]
        name = None
        if isinstance(path, str | os.PathLike) and path != "-" and os.path.isdir(path):
            self._origin = folder = Folder(path)
            self._pass = partial(self._rows_of_folder, folder)
        else:
            source, name = _opened(path, self._options, prose)
            self._origin, self._pass = source, partial(_reader(name).rows, source, self._options)
        self._labelling = Labelling(self._origin, regression=regression)
        self._labelling.is_svmlight = name == "svmlight"

    def rows(self, *, counted: bool = False, tell: bool = True) -> Iterator[Row]:
        """One pass over the data. After a ``counted`` one, the classes are known."""
        origin, met, row = self._origin, self._labelling.met, None
        origin.start_again()
        for row in self._pass():
            if counted:
                places = met.get(row[2]) or self._labelling.first_met(row[0], row[2])
                places.add(row[0])
            yield row
        if tell and (row or not origin.first_skipped):
            origin.tell()
        if row is None:
            raise origin.first_skipped or InputError(f"{origin.name} holds no examples")
        if counted:
            self._labelling.of_candidates = is_candidate(row[1])
            self._labelling.settle(self._options, skip=self._skip)

    def _rows_of_folder(self, folder: Folder) -> Iterator[Row]:
        for at, title in enumerate(folder.titles):
            options, shift = ReadingOptions(**self._given), at * PLACES_PER_FILE
            self._options = self._options if at else options
            source, name = _opened(os.path.join(folder.name, title), options, self._prose)
            source.title, source.documents = title, folder.documents
            self._labelling.is_svmlight = name == "svmlight"
            for line, example, label in _reader(name).rows(source, options):
                yield shift + line, example, label
            _check_label_columns(folder, source)
            folder.absorb(source, shift)
            if options.reading != self._options.reading:
                raise InputError(
                    f"{source.name} was prepared with other options than {folder.titles[0]}"
                )

    def batch(self, rows: Iterable[Row]) -> Batch:
        X, spellings = ExampleList(), []
        for _, example, label in rows:
            X.append(example)
            spellings.append(label)
        X.account = self._account()
        X.remember(self._reading())
        if not (classes := self._labelling.classes):
            return X, None
        if self._skip and not all(kept := list(map(classes.__contains__, spellings))):
            X[:], spellings = compress(X, kept), list(compress(spellings, kept))
        return X, self._labelling.array(spellings)

    def _reading(self) -> dict[str, Any]:
        """The options, and what else a model needs to read other files alike."""
        found = {"later_class": self._labelling.later_class, "codes": self._labelling.are_codes}
        for columns in self._origin.column_maps[:1]:
            has_order = set(self._origin.formats) <= {"csv", "tsv", "parquet"}  # unlike JSON's keys
            found |= columns.for_a_model(has_order=has_order)
        found = {name: value for name, value in found.items() if value}
        if (is_class := self._labelling.minus_one_is_a_class) is not None:
            found["minus_one_is_a_class"] = is_class
        return found | self._options.reading

    def _account(self) -> dict[str, Any]:
        skipped = self._origin.skipped()
        if self._skip and (count := self._labelling.unlabelled()):
            skipped["examples without a label"] = count
        columns: dict[str, Any] = {}
        reasons: dict[str, str] = {}
        for found in reversed(self._origin.column_maps):
            columns, reasons = columns | found.account(), reasons | found.reasons
        formats = ", ".join(self._origin.formats)
        return {"format": formats, "columns": columns, "reasons": reasons, "skipped": skipped}


def _check_label_columns(folder: Folder, source: Source) -> None:
    """Files may name their labels differently, but one without any must not give its scores."""
    for earlier, own in product(folder.column_maps, source.column_maps):
        labels = earlier.roles.label, own.roles.label
        if all(labels) and plain(labels[0]) != plain(labels[1]):
            doubtful = set(map(plain, [*SCORES, *earlier.others, *own.others]))
            if not doubtful.isdisjoint(map(plain, labels)):
                raise InputError(f"{source.name}: {two_label_columns(*labels)}")


def _opened(path: PathLike, options: ReadingOptions, prose: bool) -> tuple[Source, str]:
    """A file and its format."""
    if options.format in (None, "brat"):
        path = annotations_of(path) or path
    source = Source(
        Content(path), options.encoding, options.remembered.encoding, options.on_bad_row
    )
    name = _format_of(source, options)
    if prose and not options.format and name in ("csv", "tsv", "trees"):
        name = "text" if _reader("text").recognises(source, options) else name
    source.formats, takes = [name], TABLE[name].takes
    for option in options.reading.keys() - takes:
        if any(option in format.takes for format in TABLE.values()):
            raise InputError(f"{source.name} is {name} data, without the option {option}")
    if "columns" not in takes and (columns := options.columns.names()):
        raise InputError(f"{source.name} is {name} data, without a column {columns[0]!r}")
    return source, name


def _format_of(source: Source, options: ReadingOptions) -> str:
    for name, format in TABLE.items():
        if format.magic and (options.format == name or source.content.starts_with(format.magic)):
            source.unit = "row"
            return name
        is_allowed = format.may_be_empty and options.format in (None, name)
        if is_allowed and _reader(name).recognises(source, options):
            return name
    source.check_not_empty()
    texts = (name for name, format in TABLE.items() if not format.magic)
    return options.format or next(n for n in texts if _reader(n).recognises(source, options))


def _reader(format: str) -> Any:
    return import_module(f"relsvm.formats.{TABLE[format].reader}")
