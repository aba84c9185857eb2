"""Trees in the hands of the Δ engine."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from relsvm import _engine
from relsvm._util.arrays import Floats, Indices, index_range, inverse_roots
from relsvm.errors import InputError
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import EncodedItems, Namer, naming_examples, without_zeros

T = TypeVar("T")

# Columns in one DAG. Wider ones share more subtrees; narrower ones stay in the processor's cache
# and give threads more to divide.
_PAIR_SHARD_WIDTH = 256
_MANY_PAIRS, _MANY_PAIRS_SHARD_WIDTH = 2000, 512
_TREE_SHARD_WIDTH = 1024
# An indexed column takes a few kilobytes.
_KEPT_COLUMNS = 4096
_MAX_INDEXES = 64


class EncodedForest(EncodedItems):
    """Items of ``spec.slots`` trees each. ``family`` names the kernel, for a store."""

    def __init__(
        self, spec: _engine.Spec, trees: list[str], family: str, name: Namer, context: Context
    ) -> None:
        self.size = len(trees) // spec.slots
        self.name = name
        self._spec = spec
        self._shard_width = _shard_width(spec, self.size)
        self.forest = self._naming_examples(self, _engine.Forest, spec, trees, context.workspace)
        self._self_kernels = context.per_item(
            f"self-kernels of {family}",
            trees,
            spec.slots,
            spec.slots,
            lambda items: self._plain_kernels(items, items, context),
        )
        self._scaled = _engine.ScaledForest(self.forest, self._self_kernels)
        # Each cache is replaced whole, so threads that race at worst repeat work.
        self._matrix: tuple[_engine.ScaledForest, _engine.Matrix] | None = None
        self._indexes: dict[bytes, _engine.ColumnIndex] = {}
        self._folded: tuple[bytes, _engine.FoldedWeights] | None = None

    def diagonal(self, items: Indices, context: Context) -> Floats:
        out = np.empty((len(items), 1))
        self._naming_examples(self, self._matrix_with(self).diagonal, items, out, context.workspace)
        return out[:, 0]

    def entries(self, left: Indices, right: Indices, context: Context) -> Floats:
        values = self._plain_kernels(left, right, context)
        if self._spec.normalize:
            scales = inverse_roots(self._self_kernels)
            values *= scales[left] * scales[right]
        return values.sum(axis=1)

    def block(
        self,
        rows: Indices,
        other: EncodedForest,
        columns: Indices | None,
        upper: bool,
        context: Context,
    ) -> Floats:
        out = np.empty((len(rows), other.size if columns is None else len(columns)))
        index = other._index(columns, context)
        self._naming_examples(
            other, self._matrix_with(other).block, rows, index, upper, out, context.workspace
        )
        return out

    def weighted_sums(
        self, rows: Indices, other: EncodedForest, coefficients: Floats, context: Context
    ) -> Floats:
        out = np.empty((len(rows), len(coefficients)))
        matrix, workspace = self._matrix_with(other), context.workspace
        if self._spec.folds:
            folded = other._fold(coefficients, context)
            self._naming_examples(other, matrix.weighted_sums, rows, folded, out, workspace)
        else:
            used, kept = without_zeros(coefficients)
            index = other._index(used, context)
            self._naming_examples(other, matrix.weighted_values, rows, index, kept, out, workspace)
        return out

    def take_cutoffs(self, context: Context) -> list[tuple[int, int, float]]:
        """The row, column and gap of each search that has stopped at its limit since last asked."""
        return context.workspace.take_cutoffs()

    def column_cuts(self, columns: Indices) -> list[int]:
        return self.forest.shard_cuts(columns, self._shard_width)

    def correspondence(
        self, row: int, other: EncodedForest, column: int, context: Context
    ) -> list[tuple[int, int]]:
        """The best links between two items' placeholders, numbered by first appearance."""
        search = self._matrix_with(other).correspondence
        return self._naming_examples(other, search, row, column, context.workspace)

    def _plain_kernels(self, left: Indices, right: Indices, context: Context) -> Floats:
        out = np.empty((len(left), self._spec.slots))
        self._naming_examples(self, self.forest.plain_kernels, left, right, out, context.workspace)
        if not np.isfinite(out).all():
            culprit = int(left[np.flatnonzero(~np.isfinite(out).all(axis=1))[0]])
            raise InputError(
                f"{self.name(culprit)}: its tree kernel overflows float64; use a smaller decay"
            )
        return out

    def _matrix_with(self, other: EncodedForest) -> _engine.Matrix:
        known = self._matrix
        if known is None or known[0] is not other._scaled:
            known = self._matrix = other._scaled, _engine.Matrix(self._scaled, other._scaled)
        return known[1]

    def _index(self, columns: Indices | None, context: Context) -> _engine.ColumnIndex:
        """The latest index is kept, and earlier ones while all together are small."""
        columns = index_range(0, self.size) if columns is None else columns
        key, kept = columns.tobytes(), dict(self._indexes)
        index = kept.pop(key, None)
        if index is None:
            room = _KEPT_COLUMNS * columns.itemsize - len(key) - sum(map(len, kept))
            while kept and (room < 0 or len(kept) >= _MAX_INDEXES):
                oldest = next(iter(kept))
                room += len(oldest)
                del kept[oldest]
            self._indexes = kept
            index = _engine.ColumnIndex(self._scaled, columns, self._shard_width, context.workspace)
        self._indexes = {**kept, key: index}
        return index

    def _fold(self, coefficients: Floats, context: Context) -> _engine.FoldedWeights:
        known, key = self._folded, coefficients.tobytes()
        if known is None or known[0] != key:
            used, kept = without_zeros(coefficients)
            columns = index_range(0, self.size) if used is None else used
            known = self._folded = None  # so that two are never held
            known = key, _engine.FoldedWeights(self._scaled, columns, kept, context.workspace)
            self._folded = known
        return known[1]

    def _naming_examples(self, other: EncodedForest, call: Callable[..., T], *args: Any) -> T:
        with naming_examples(self.name, other.name, lambda cause: f"; {self._remedy(cause)}"):
            return call(*args)

    def _remedy(self, cause: str) -> str:
        if "beam" in cause:
            return "use a smaller beam_width"
        if self._spec.aggregate != _engine.Aggregate.max:
            return (
                'try aggregate="max" with on_limit="best" or method="beam"; combine="product" also '
                'takes far more work than "sum"'
            )
        if "search" not in cause:
            return 'approximate it with method="beam"'
        return (
            'on_limit="best" (--on-limit best) goes on with the best correspondence found, and '
            'method="beam" approximates every value'
        )


def _shard_width(spec: _engine.Spec, size: int) -> int:
    if spec.slots == 1:
        return _TREE_SHARD_WIDTH
    # A triangle sweeps the shards on its diagonal whole, which only a large one can afford.
    return _PAIR_SHARD_WIDTH if size < _MANY_PAIRS else _MANY_PAIRS_SHARD_WIDTH
