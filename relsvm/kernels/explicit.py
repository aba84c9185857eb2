"""The features of a kernel that is their dot product, and its values from them.

A feature is known by a 64-bit key, which is the same for any examples and in any process.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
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
from relsvm.kernels.tiles import Curve, EncodedDots
from relsvm.solvers.features import SetRows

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
        return _EncodedRows(self.rows(examples, name, context, vocabulary.add), vocabulary, name)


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


class _EncodedRows(EncodedDots):
    def __init__(self, rows: Any, vocabulary: Vocabulary, name: Namer) -> None:
        super().__init__(Curve(), rows, vocabulary.keys(), name)
        self._vocabulary = vocabulary

    def places_of(self, features: Keys) -> NDArray[np.int32]:
        return self._vocabulary.find(features)
