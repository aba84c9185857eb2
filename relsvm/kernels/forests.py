"""Trees in the hands of the Δ engine."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from relsvm import _engine
from relsvm._util.arrays import Floats, Indices, index_range, inverse_roots
from relsvm.errors import InputError, LimitError
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import EncodedItems, Namer

T = TypeVar("T")

# Columns in one DAG. Wider ones share more subtrees; narrower ones stay in the processor's cache
# and give threads more to divide. With folded weights there is no row to divide.
_PAIR_SHARD_WIDTH = 256
_TREE_SHARD_WIDTH = 1024
_FOLDED_SHARD_WIDTH = 2**30
# Indexes of subsets of the columns are kept up to this many times the size of the whole.
_KEPT_INDEXES = 4


class EncodedForest(EncodedItems):
    """Items of ``spec.slots`` trees each. ``family`` names the kernel, for a store."""

    def __init__(
        self, spec: _engine.Spec, trees: list[str], family: str, name: Namer, context: Context
    ) -> None:
        self.size = len(trees) // spec.slots
        self.name = name
        self._spec = spec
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
        self._indexes: dict[bytes | None, _engine.ColumnIndex] = {}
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
        if not self._spec.additive:
            return super().weighted_sums(rows, other, coefficients, context)
        out = np.empty((len(rows), len(coefficients)))
        folded = other._fold(coefficients, context)
        self._naming_examples(
            other, self._matrix_with(other).weighted_sums, rows, folded, out, context.workspace
        )
        return out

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
        key = None if columns is None else columns.tobytes()
        index = self._indexes.get(key)
        if index is None:
            examples = index_range(0, self.size) if columns is None else columns
            width = _TREE_SHARD_WIDTH if self._spec.slots == 1 else _PAIR_SHARD_WIDTH
            index = _engine.ColumnIndex(self._scaled, examples, width, context.workspace)
            held = sum(len(subset) for subset in self._indexes if subset) // examples.itemsize
            kept = self._indexes if held < _KEPT_INDEXES * self.size else {}
            self._indexes = {**kept, key: index}
        return index

    def _fold(self, coefficients: Floats, context: Context) -> _engine.FoldedWeights:
        known, key = self._folded, coefficients.tobytes()
        if known is None or known[0] != key:
            everything = index_range(0, self.size)
            index = _engine.ColumnIndex(
                self._scaled, everything, _FOLDED_SHARD_WIDTH, context.workspace
            )
            known = self._folded = (
                key,
                _engine.FoldedWeights(index, np.ascontiguousarray(coefficients)),
            )
        return known[1]

    def _naming_examples(self, other: EncodedForest, call: Callable[..., T], *args: Any) -> T:
        try:
            return call(*args)
        except _engine.LimitError as error:
            cause, row, column = error.args
        if column < 0:
            raise LimitError(f"{self.name(row)} is past a limit: it has {cause}")
        advice = (
            "use a smaller beam_width"
            if "beam" in cause
            else 'approximate it with aggregate="max", method="beam"'
        )
        raise LimitError(
            f"the kernel of {self.name(row)} and {other.name(column)} is past the work limit, "
            f"with {cause}; {advice}"
        )
