"""A matrix that the user has computed, as a kernel: what ``kernel="precomputed"`` stands for."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from relsvm._util.arrays import Floats, Indices
from relsvm.data.examples import Example
from relsvm.errors import InputError
from relsvm.kernels.base import BasicKernel
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import Encoded, Namer


@dataclass(eq=False, repr=False)
class PrecomputedKernel(BasicKernel):
    """An example is nothing but its id: its row of the matrix or, in training, its column too."""

    name = "precomputed"
    cheap = takes_matrix = True
    reads_columns = ("id",)

    width: int = 0

    def __post_init__(self) -> None:
        self._matrix: Any = None

    def _is_valid(self) -> bool:
        return False

    def holding(self, X: Any) -> tuple[PrecomputedKernel, list[Example]]:
        """A copy that reads the matrix X, and the examples of X's rows."""
        try:
            matrix = np.asarray(X.toarray() if hasattr(X, "tocsr") else X, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f'kernel="precomputed" needs a matrix of numbers: {error}') from None
        width = self.width or (len(matrix) if matrix.ndim else 0)
        if matrix.ndim != 2 or matrix.shape[1] != width:
            raise InputError(
                f"a precomputed kernel needs a column for each of the {width} training examples, "
                f"got shape {matrix.shape}"
            )
        if not np.isfinite(matrix).all():
            row, column = np.argwhere(~np.isfinite(matrix))[0]
            raise InputError(f"the kernel matrix holds {matrix[row, column]} at [{row}, {column}]")
        kernel = PrecomputedKernel(width)
        kernel._matrix = matrix
        return kernel, [Example(id=str(row)) for row in range(len(matrix))]

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        if self._matrix is None:
            raise InputError('a model of kernel="precomputed" takes only a matrix of its values')
        numbers = [int(e.id) if e.id and e.id.isdecimal() else -1 for e in examples]
        if not all(0 <= number < max(self._matrix.shape) for number in numbers):
            raise InputError("the support vectors of a precomputed kernel are not its columns")
        return _Numbered(self._matrix, np.array(numbers, dtype=np.int64))

    def __deepcopy__(self, memo: dict[int, Any]) -> PrecomputedKernel:
        return copy.copy(self)


class _Numbered(Encoded):
    def __init__(self, matrix: Floats, numbers: Indices) -> None:
        self.size, self._matrix, self._numbers = len(numbers), matrix, numbers

    def diagonal(self, items: Indices, context: Context) -> Floats:
        return self._matrix[self._numbers[items], self._numbers[items]]

    def block(
        self, rows: Indices, other: Any, columns: Indices | None, upper: bool, context: Context
    ) -> Floats:
        wanted = other._numbers if columns is None else other._numbers[columns]
        return self._matrix[np.ix_(self._numbers[rows], wanted)]
