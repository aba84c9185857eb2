"""Trees in the hands of the smoothed partial tree kernel's engine."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from relsvm import _partial
from relsvm._util.arrays import Floats, Indices, index_range, index_runs, inverse_roots
from relsvm.errors import InputError
from relsvm.kernels.context import Context, Cost
from relsvm.kernels.embeddings import Embeddings
from relsvm.kernels.encoded import EncodedItems, Namer, naming_examples
from relsvm.kernels.similarities import GroupName, Vocabulary, Words, table_size

# Similarities held at once: 512 MB. If all do not fit, each block computes those that it needs.
MAX_SIMILARITIES = 2**26
# Single values need few similarities, so they are computed for this many at a time.
_ENTRIES_AT_ONCE = 64
# Subsets of the columns whose index is kept for the next block.
_KEPT_COLUMNS = 4


class Smoothing(NamedTuple):
    """``weights`` are those of Δ. With ``roots_only``, the kernel is Δ of the two roots."""

    weights: _partial.Weights
    normalize: bool
    embeddings: Embeddings | None = None
    threshold: float = 0.0
    roots_only: bool = False


class _Columns(NamedTuple):
    key: tuple[bytes, bool]
    words: dict[GroupName, Words]
    shards: _partial.Shards
    scales: Floats


class EncodedSmoothed(EncodedItems):
    """Single trees, in brackets."""

    def __init__(self, smoothing: Smoothing, trees: list[str], name: Namer, context: Context):
        self.size, self._smoothing, self._name = len(trees), smoothing, name
        with naming_examples(self._name, self._name):
            self._forest = _partial.Subtrees(trees, smoothing.roots_only)
        self._vocabulary = Vocabulary(self._forest.symbols(), smoothing.embeddings, context.threads)
        # Each cache is replaced whole, so threads that race at worst repeat work.
        self._whole_table: tuple[Vocabulary, _partial.Rows] | None = None
        self._recent_columns: tuple[_Columns, ...] = ()

        everything = index_range(0, self.size)
        self._self_kernels = self._raw_entries(everything, everything, context)
        if not np.isfinite(self._self_kernels).all():
            culprit = name(int(np.argmin(np.isfinite(self._self_kernels))))
            raise InputError(f"{culprit}: its kernel overflows float64; use a smaller decay")
        self._scales = (
            inverse_roots(self._self_kernels) if smoothing.normalize else np.ones(self.size)
        )

    def diagonal(self, items: Indices, context: Context) -> Floats:
        return self._self_kernels[items] * self._scales[items] ** 2

    def entries(self, left: Indices, right: Indices, context: Context) -> Floats:
        return self._raw_entries(left, right, context) * self._scales[left] * self._scales[right]

    def block(
        self,
        rows: Indices,
        other: EncodedSmoothed,
        columns: Indices | None,
        upper: bool,
        context: Context,
    ) -> Floats:
        columns = index_range(0, other.size) if columns is None else columns
        all_fit = table_size(self._vocabulary.words, other._vocabulary.words) <= MAX_SIMILARITIES
        theirs = other._columns(columns, all_fit, context)
        out = np.empty((len(rows), len(columns)))
        if all_fit:
            self._fill(self._whole_table_with(other), rows, theirs, upper, out, context)
        else:
            self._fill_in_parts(rows, other, theirs, upper, out, context)
        for row, scale in zip(out, self._scales[rows], strict=True):
            row *= scale * theirs.scales
        return out

    def _fill(
        self,
        side: _partial.Rows,
        rows: Indices,
        columns: _Columns,
        upper: bool,
        out: Floats,
        context: Context,
    ) -> None:
        block = self._smoothing.weights.block
        with naming_examples(self._name, self._name):
            context.charge(Cost(block(side, rows, columns.shards, upper, out, context.threads)))

    def _fill_in_parts(
        self,
        rows: Indices,
        other: EncodedSmoothed,
        columns: _Columns,
        upper: bool,
        out: Floats,
        context: Context,
    ) -> None:
        words = self._words_of(rows)
        if len(rows) <= 1 or table_size(words, columns.words) <= MAX_SIMILARITIES:
            self._fill(self._table(words, other, columns.words), rows, columns, upper, out, context)
            return
        del words
        for half in (slice(len(rows) // 2), slice(len(rows) // 2, None)):
            self._fill_in_parts(rows[half], other, columns, False, out[half], context)
        if upper:
            out[:] = np.triu(out) + np.triu(out, 1).T

    def _raw_entries(self, left: Indices, right: Indices, context: Context) -> Floats:
        values, entries = np.empty(len(left)), self._smoothing.weights.entries
        for run in index_runs(len(left), _ENTRIES_AT_ONCE if self._vocabulary.words else len(left)):
            ours, theirs = left[run], right[run]
            words = self._words_of(np.union1d(ours, theirs))
            side, places = self._table(words, self, words), self._vocabulary.places(words)
            out = values[run[0] : run[-1] + 1]
            with naming_examples(self._name, self._name):
                context.charge(Cost(entries(side, ours, theirs, places, out, 1)))
        return values

    def _words_of(self, items: Indices) -> dict[GroupName, Words]:
        used = np.zeros(len(self._vocabulary.groups), dtype=bool)
        self._forest.mark_symbols(items, used)
        return self._vocabulary.words_among(used)

    def _table(
        self, ours: dict[GroupName, Words], other: EncodedSmoothed, theirs: dict[GroupName, Words]
    ) -> _partial.Rows:
        groups = self._vocabulary.groups_in(other._vocabulary)
        table = self._vocabulary.table(ours, theirs, self._smoothing.threshold)
        return _partial.Rows(self._forest, groups, *table)

    def _whole_table_with(self, other: EncodedSmoothed) -> _partial.Rows:
        known = self._whole_table
        if known is None or known[0] is not other._vocabulary:
            table = self._table(self._vocabulary.words, other, other._vocabulary.words)
            known = self._whole_table = other._vocabulary, table
        return known[1]

    def _columns(self, items: Indices, all_words: bool, context: Context) -> _Columns:
        key, recent = (items.tobytes(), all_words), self._recent_columns
        found = next((columns for columns in recent if columns.key == key), None)
        if found is None:
            words = self._vocabulary.words if all_words else self._words_of(items)
            groups, places = self._vocabulary.groups, self._vocabulary.places(words)
            shards = self._forest.shards(items, groups, places, context.threads)
            found = _Columns(key, words, shards, self._scales[items])
        others = [columns for columns in recent if columns is not found]
        self._recent_columns = found, *others[: _KEPT_COLUMNS - 1]
        return found


def knows_a_word(embeddings: Embeddings, trees: list[str]) -> bool:
    symbols = _partial.Subtrees(trees, False).symbols()
    return bool(Vocabulary(symbols, embeddings, 1).words)
