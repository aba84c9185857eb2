"""``read_examples`` and ``iter_examples``: any supported file, as examples and labels."""

import gc
import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, compress, groupby, islice, product
from typing import Any, Literal

from numpy.typing import NDArray

from relsvm._util.atomic import PathLike
from relsvm.data.documents import Document
from relsvm.data.examples import AnyExample, ExampleList
from relsvm.data.labels import identity
from relsvm.errors import DataWarning, InputError
from relsvm.formats.annotated.beside_tables import TableWays
from relsvm.formats.annotated.candidates import documents_of
from relsvm.formats.folders import PLACES_PER_FILE, Folder
from relsvm.formats.labelling import Labelling, new_names
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Origin, Row
from relsvm.formats.recognition import File, opened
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
    ignore_columns: Sequence[str | int] | None = None,
    content: Literal["trees", "sentences"] | None = None,
    span_ends: Literal["included", "excluded"] | None = None,
    header: bool | None = None,
    literal_labels: bool | None = None,
    label_at_root: bool | None = None,
    zero_based: bool | None = None,
    label_names: Mapping[Any, Any] | Sequence[Any] | None = None,
    no_label: Iterable[Any] | None = None,
    on_bad_row: Literal["error", "skip"] | None = None,
    encoding: str | None = None,
    positive_label: Any = None,
    language: str | None = None,
    unlabelled: Literal["skip", "keep"] = "skip",
    regression: bool = False,
    remembered: Mapping[str, Any] | None = None,
) -> Batch:
    """Read a data file; docs/reference/formats.md describes the formats.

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
    ignore_columns : list of str, optional
        Columns that are neither spans nor a passage, whatever they look like.
    span_ends : {"included", "excluded"}, optional
        Whether offsets include the end of a span. By default the format or the data tells.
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
    on_bad_row : {"error", "skip"}, optional
        Whether a malformed row refuses the file, or is left out and counted in a warning. By
        default it refuses the file, unless it is a rare mention whose offsets do not fit.
    encoding : str, optional
        By default UTF-8, UTF-16, UTF-32 or Windows-1252, found from the content.
    positive_label : label, optional
        The positive one of two classes, where their names do not tell.
    language : str, default "en"
        By whose rules annotated documents are split into sentences.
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
        return reader.whole()


def read_documents(path: PathLike, **options: Any) -> list[Document]:
    """Read texts with their mentions and relations; docs/reference/annotations.md has the formats.

    A file of plain text is a document without any. Of a table, each sentence is a document.

    Parameters
    ----------
    path, **options
        As for ``read_examples``.
    """
    options["unlabelled"] = "keep"
    reader = _Data(path, prose=True, **options)
    names = new_names(reader.options)
    found: list[Document] = []
    with _without_collecting():
        for is_document, run in groupby(reader.items(), lambda item: isinstance(item, Document)):
            if is_document:
                found += (_renamed(document, names) for document in run)
            else:
                found += documents_of(*reader.batch(reader.settled(run)))
    return found


def iter_texts(path: PathLike, **options: Any) -> Iterator[Document | AnyExample]:
    """A file's documents, or else its examples, one at a time."""
    items = _Data(path, prose=True, **options).items()
    return (item if isinstance(item, Document) else item[1] for item in items)


def _renamed(document: Document, names: Mapping[Any, Any]) -> Document:
    """A name for the class ``Binds(e2,e1)`` alone takes its direction away."""
    if not names:
        return document
    links = []
    for link in document.relations:
        label = names.get(identity(link.label), link.label)
        is_symmetric = names.get(identity(f"{link.label}(e2,e1)")) == label
        links.append(link._replace(label=label, is_directed=link.is_directed and not is_symmetric))
    kept = [link for link in links if link.label is not None]
    return replace(document, relations=kept)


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
        deque(reader.settled(reader.told(reader.labelled_rows())), maxlen=0)
        rows = reader.labelled_rows()
    else:
        rows = reader.told(reader.rows())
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
        self.options, self._prose = ReadingOptions(**given), prose
        self._origin: Origin
        self._file: File | None = None
        if isinstance(path, str | os.PathLike) and path != "-" and os.path.isdir(path):
            self._origin = Folder(path)
        else:
            self._file = opened(path, self.options, prose)
            self._origin = self._file.source
        self._labelling = Labelling(self._origin, regression=regression)

    def whole(self) -> Batch:
        self._origin.kept = []
        X, y = self.batch(self.settled(self.told(self.labelled_rows())))
        X.take_documents(self._origin.kept, partial(self._labelling.class_of, self.options))
        return X, y

    def rows(self) -> Iterator[Row]:
        """One pass over the data, with its labels as they are."""
        return self._pass(File.rows)

    def labelled_rows(self) -> Iterator[Row]:
        """One pass, in which each candidate has one label, and all files spell theirs alike."""

        def of(file: File) -> Iterator[Row]:
            return map(self._table_ways.follow, file.rows()) if file.has_documents else file.rows()

        return self._labelling.with_one_label(self._pass(of), self.options)

    def items(self) -> Iterator[Any]:
        """One pass, which gives the documents of the files that have any, and else rows."""

        def of(file: File) -> Iterator[Any]:
            if not file.has_documents:
                return file.rows()
            return ((line, document, None) for line, document, _ in file.documents())

        for row in self.told(self._pass(of, skips_empty=True), "no text"):
            yield row[1] if isinstance(row[1], Document) else row

    def told(self, rows: Iterable[Row], nothing: str | None = None) -> Iterator[Row]:
        """The rows, and then the warnings about them. Data without any is refused."""
        origin, row = self._origin, None
        for row in rows:
            yield row
        if row is None and origin.first_skipped:
            raise origin.first_skipped
        origin.tell()
        if row is None:
            raise InputError(f"{origin.name} holds {nothing or self._no_examples()}")

    def settled(self, rows: Iterable[Any]) -> Iterator[Row]:
        """The rows, after the last of which their classes are known."""
        yield from self._labelling.counted(rows)
        self._labelling.settle(self.options, skip=self._skip)

    def _no_examples(self) -> str:
        if self._origin.mentions or self._origin.kept:
            return "no candidates for a relation, since no sentence has two mentions"
        return "no examples"

    @cached_property
    def _table_ways(self) -> TableWays:
        paths = self._origin.paths if isinstance(self._origin, Folder) else []
        files = (opened(path, ReadingOptions(**self._given), self._prose) for path in paths)
        rows = (row for file in files if not file.has_documents for row in file.rows())
        # The pass that reads the tables tells what is doubtful in them, and this look does not.
        silent = Labelling(Origin(self._origin.name), regression=self._regression)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)
            return TableWays(silent.with_one_label(rows, self.options))

    def _pass(
        self, of: Callable[[File], Iterator[Any]], skips_empty: bool = False
    ) -> Iterator[Row]:
        self._origin.start_again()
        if self._file:
            self._meet(self._file)
            yield from of(self._file)
        else:
            assert isinstance(self._origin, Folder)
            yield from self._through(self._origin, of, skips_empty)
        self._origin.check_misfits()

    def _meet(self, file: File) -> None:
        self._labelling.is_svmlight = file.format == "svmlight"
        self._labelling.is_of_documents = file.has_documents

    def _through(
        self, folder: Folder, of: Callable[[File], Iterator[Any]], skips_empty: bool
    ) -> Iterator[Row]:
        shared: dict[Any, Any] = {}
        for at, (title, path) in enumerate(zip(folder.titles, folder.paths, strict=True)):
            if skips_empty and not os.path.getsize(path) and not title.endswith(".ann"):
                continue
            options, shift = ReadingOptions(**self._given), at * PLACES_PER_FILE
            self.options = self.options if at else options
            self._meet(file := opened(path, options, self._prose))
            source = file.source
            source.title, source.documents, source.kept = title, folder.documents, folder.kept
            source.shared, source.siblings = shared, folder.paths
            for line, example, label in of(file):
                yield shift + line, example, label
            _check_label_columns(folder, source)
            folder.absorb(source, shift)
            if options.reading != self.options.reading:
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
        if self._origin.column_maps:
            # Unlike JSON's keys, the columns of these have an order.
            has_order = set(self._origin.formats) <= {"csv", "tsv", "parquet", "arrow", "xlsx"}
            found |= self._origin.column_maps[0].for_a_model(has_order=has_order)
        found = {name: value for name, value in found.items() if value}
        if (is_class := self._labelling.minus_one_is_a_class) is not None:
            found["minus_one_is_a_class"] = is_class
        return found | self.options.reading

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
