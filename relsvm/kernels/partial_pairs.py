"""Pairs in the hands of the engine for partial trees."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import numpy as np

from relsvm import _partial
from relsvm._util.arrays import Floats, Indices, index_range
from relsvm.errors import InputError
from relsvm.kernels.context import Context, Cost
from relsvm.kernels.encoded import Encoded, Namer, naming_examples

if TYPE_CHECKING:
    from relsvm.kernels.pair import PairKernel


class EncodedPartialPairs(Encoded):
    """``trees`` holds each pair's text and hypothesis. The caller normalises whole pairs."""

    def __init__(self, kernel: PairKernel, trees: list[str], name: Namer) -> None:
        self.size, self.name = len(trees) // 2, name
        self._advice = _advice(kernel)
        with self._naming_examples(self):
            self._forest = _partial.PairForest(
                trees,
                kernel.decay,
                kernel.mu,
                kernel.terminal_factor,
                kernel.max_subsequence,
                kernel.normalize == "tree",
                kernel.aggregate,
                kernel.combine == "product",
                kernel.on_limit == "best",
            )
        finite = np.isfinite(np.reshape(self._forest.self_kernels, (-1, 2))).all(axis=1)
        if not finite.all():
            raise InputError(
                f"{name(int(finite.argmin()))}: its tree kernel overflows float64; use a smaller mu"
            )
        # Replaced whole, so threads that race at worst repeat work.
        self._matrix: tuple[_partial.PairForest, _partial.PairMatrix] | None = None

    def diagonal(self, items: Indices, context: Context) -> Floats:
        out = np.empty(len(items))
        with self._naming_examples(self):
            context.charge(Cost(self._matrix_with(self).diagonal(items, out, context.threads)))
        return out

    def block(
        self,
        rows: Indices,
        other: EncodedPartialPairs,
        columns: Indices | None,
        upper: bool,
        context: Context,
    ) -> Floats:
        columns = index_range(0, other.size) if columns is None else columns
        out, matrix = np.empty((len(rows), len(columns))), self._matrix_with(other)
        with self._naming_examples(other):
            context.charge(Cost(matrix.block(rows, columns, upper, out, context.threads)))
        return out

    def correspondence(
        self, row: int, other: EncodedPartialPairs, column: int, context: Context
    ) -> list[tuple[int, int]]:
        """The best links between two pairs' placeholders, numbered by first appearance."""
        with self._naming_examples(other):
            return self._matrix_with(other).correspondence(row, column)

    def take_cutoffs(self, context: Context) -> list[tuple[int, int, float]]:
        """The row, column and gap of each search of the last request that stopped at its limit."""
        return self._matrix[1].take_cutoffs() if self._matrix else []

    def _matrix_with(self, other: EncodedPartialPairs) -> _partial.PairMatrix:
        known = self._matrix
        if known is None or known[0] is not other._forest:
            known = self._matrix = other._forest, _partial.PairMatrix(self._forest, other._forest)
        return known[1]

    def _naming_examples(self, other: EncodedPartialPairs) -> AbstractContextManager[None]:
        return naming_examples(self.name, other.name, lambda cause: self._advice)


def _advice(kernel: PairKernel) -> str:
    if kernel.aggregate == "max" and kernel.on_limit == "error":
        return '; on_limit="best" takes the best value found'
    return '; combine="sum" needs less work' if kernel.combine == "product" else ""
