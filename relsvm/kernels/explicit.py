"""The features of a kernel that is their dot product, and its values from them.

A feature is known by a 64-bit key, which is the same for any examples and in any process.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from relsvm import _rules
from relsvm._util.arrays import Floats, Indices, index_runs, inverse_roots
from relsvm.data.examples import Example
from relsvm.errors import InputError
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import Encoded, Namer
from relsvm.kernels.slots import read_each
from relsvm.solvers.features import FeatureMatrix, SetRows

KEY_VERSION = _rules.KEY_VERSION
Vocabulary = _rules.Vocabulary
Keys = NDArray[np.uint64]
# From keys to the numbers of their columns.
Numbering = Callable[[Keys], NDArray[np.int32]]


class Listing:
    """Asks ``kernel.features`` for each example. A kernel with a quicker way has a subclass."""

    # The kinds of rule that its features are; none if they are not to be listed as rules.
    groups: tuple[str, ...] = ("features",)

    def __init__(self, kernel: Any) -> None:
        self.kernel = kernel

    def of(self, example: Example) -> tuple[list[str], Keys, Floats]:
        """The names, keys and unweighted values of one example's features."""
        features, source = self.kernel.features(example), type(self.kernel).__name__
        if not isinstance(features, Mapping):
            raise InputError(
                f"{source}.features must return a mapping from names to numbers, such as a "
                f"Counter, not {type(features).__name__}"
            )
        for name, value in features.items():
            is_number = type(value) in (int, float) or isinstance(value, Real | np.bool_)
            if not (isinstance(name, str) and is_number and abs(value) < 1e150):
                raise InputError(
                    f"{source}.features gave {name!r} the value {value!r}; names are strings, and "
                    "values finite numbers"
                )
        names = [name for name, value in features.items() if value]
        return names, keys_of(names), np.array([features[name] for name in names], np.float64)

    def rows(
        self, examples: Sequence[Example], name: Namer, context: Context, number: Numbering
    ) -> Any:
        """A part of a ``FeatureMatrix``, just wide enough for the columns that ``number`` gives."""
        from scipy.sparse import csr_array  # late, since work on trees alone starts faster without

        def by_key(example: Example) -> tuple[Any, Any]:
            # A set's order changes from run to run, and with it the last bits of a sum.
            _, keys, values = self.of(example)
            order = keys.argsort()
            return keys[order], values[order]

        keys, values = zip((keys_of([]), []), *read_each(by_key, examples, name), strict=True)
        columns, starts = number(np.concatenate(keys)), np.cumsum([*map(len, keys)])
        shape = len(examples), int(columns.max(initial=-1)) + 1
        return csr_array((np.concatenate(values), columns, starts), shape=shape)

    def spell(self, examples: Sequence[Example], keys: Keys) -> dict[int, str]:
        """The names of the examples' features by their keys: at least of ``keys``."""
        listed = map(self.of, examples)
        return {k: n for names, own, _ in listed for k, n in zip(own.tolist(), names, strict=True)}

    def groups_of(self, rows: Any) -> NDArray[np.int8]:
        """Each column's position in ``groups``."""
        return np.zeros(rows.shape[1], np.int8)

    def grouped(self, example: Example) -> dict[str, str]:
        """The group of each of one example's features, by its name."""
        known = Vocabulary()
        groups = self.groups_of(self.rows([example], lambda _: "the example", Context(), known.add))
        names = self.spell([example], known.keys())
        return {
            names[k]: self.groups[g] for k, g in zip(known.keys().tolist(), groups, strict=True)
        }

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        vocabulary = Vocabulary()
        return _EncodedRows(self.rows(examples, name, context, vocabulary.add), vocabulary)


class SetListing(Listing):
    """For features in groups, each a set whose members all have one value."""

    @staticmethod
    def sets(sizes: Indices, columns: NDArray[np.int32], lengths: Any = 1.0) -> SetRows:
        """``sizes`` has a row for each example, and ``lengths`` the norm of each group."""
        starts, values = np.concatenate([[0], sizes.cumsum()]), inverse_roots(sizes.astype(float))
        return SetRows(starts, columns, lengths * values, int(columns.max(initial=-1)) + 1)

    def groups_of(self, rows: SetRows) -> NDArray[np.int8]:
        # A column's group is the set that it has in any row.
        groups, sets = np.zeros(rows.width, np.int8), np.arange(len(self.groups), dtype=np.int8)
        for batch in index_runs(rows.shape[0], 4096):
            starts = rows.starts[batch[0] * len(sets) : (batch[-1] + 1) * len(sets) + 1]
            owners = np.repeat(np.tile(sets, len(batch)), np.diff(starts))
            groups[rows.columns[starts[0] : starts[-1]]] = owners
        return groups


def keys_of(names: Sequence[str]) -> Keys:
    encoded = (name.encode(errors="surrogatepass") for name in names)
    return np.array([xxhash.xxh64_intdigest(name, KEY_VERSION) for name in encoded], np.uint64)


def vocabulary_of(keys: Any) -> Vocabulary:
    """In which each key's number is its position."""
    vocabulary = Vocabulary()
    if getattr(keys, "dtype", None) == np.uint64 and keys.ndim == 1:
        vocabulary.add(keys)
        if len(vocabulary) == len(keys):
            return vocabulary
    raise InputError("a vocabulary is an array of distinct uint64 keys")


def names_from(name: Namer, start: int) -> Namer:
    """The names of a batch that begins at ``start``."""
    return lambda at: name(start + at)


def widened(part: Any, width: int) -> Any:
    """With further columns of zeros."""
    if isinstance(part, SetRows):
        return replace(part, width=width)
    if isinstance(part, np.ndarray):
        return np.pad(part, ((0, 0), (0, width - part.shape[1])))
    part.resize(part.shape[0], width)
    return part


class _EncodedRows(Encoded):
    """A dot product adds its terms in the row's own order, so no batch changes its bits."""

    def __init__(self, rows: Any, vocabulary: Vocabulary) -> None:
        self.size = rows.shape[0]
        self._rows, self._vocabulary = rows, vocabulary
        self._features = FeatureMatrix(rows)
        # Each cache is replaced whole, so threads that race at worst repeat work.
        self._aligned: tuple[_EncodedRows, Any] | None = None
        self._index: tuple[bytes, Any] | None = None

    def listed(self) -> tuple[Any, Keys]:
        return self._rows, self._vocabulary.keys()

    @cached_property
    def _matrix(self) -> Any:
        return self._csr(self._rows.indices, self._rows.shape[1])

    @cached_property
    def _by_feature(self) -> Any:
        return self._matrix.T.tocsr()

    def _csr(self, columns: NDArray[np.int32], width: int) -> Any:
        """With a last column for the features that the other side lacks."""
        from scipy.sparse import csr_matrix

        entries = self._rows.data, columns, self._rows.indptr.copy()
        return csr_matrix(entries, shape=(self.size, width + 1))

    def _in_columns_of(self, other: _EncodedRows) -> Any:
        if other is self:
            return self._matrix
        known = self._aligned
        if known is None or known[0] is not other:
            columns = other._vocabulary.find(self._vocabulary.keys())[self._rows.indices]
            known = self._aligned = other, self._csr(columns, other._rows.shape[1])
        return known[1]

    def _index_of(self, columns: Indices | None) -> Any:
        if columns is None:
            return self._by_feature
        known = self._index
        if known is None or known[0] != columns.tobytes():
            known = self._index = columns.tobytes(), self._matrix[columns].T.tocsr()
        return known[1]

    def diagonal(self, items: Indices, context: Context) -> Floats:
        return self._features.diagonal()[items]

    def block(
        self,
        rows: Indices,
        other: _EncodedRows,
        columns: Indices | None,
        upper: bool,
        context: Context,
    ) -> Floats:
        return (self._in_columns_of(other)[rows] @ other._index_of(columns)).toarray()

    def weighted_sums(
        self, rows: Indices, other: _EncodedRows, coefficients: Floats, context: Context
    ) -> Floats:
        weights = np.pad(other._features.weights(coefficients).T, ((0, 1), (0, 0)))
        return self._in_columns_of(other)[rows] @ weights
