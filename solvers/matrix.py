"""The block source of a matrix that is already computed."""

import numpy as np
from numpy.typing import ArrayLike

from .problem import Floats, SolverError
from .source import Indices

# Values that one step of a product copies out of the matrix.
_STEP_VALUES = 2**18


class MatrixSource:
    """A precomputed matrix, read in place. It needs no cache.

    Parameters
    ----------
    matrix : array of shape (rows, columns)
        Square and symmetric, if it is for a solver.
    """

    def __init__(self, matrix: ArrayLike) -> None:
        self.matrix = np.ascontiguousarray(matrix, dtype=np.float64)
        if self.matrix.ndim != 2:
            raise SolverError(f"a kernel matrix has two dimensions, got shape {self.matrix.shape}")
        if not np.isfinite(self.matrix.sum()):
            raise SolverError("the kernel matrix holds NaN or infinite values")
        self.shape: tuple[int, int] = self.matrix.shape[0], self.matrix.shape[1]

    def diagonal(self) -> Floats:
        return self.matrix.diagonal().copy()

    def block(self, rows: Indices, columns: Indices | None = None) -> Floats:
        return self.matrix[rows] if columns is None else self.matrix[np.ix_(rows, columns)]

    def weighted(self, rows: Indices, weights: Floats) -> Floats:
        sums, step = np.empty((len(rows), len(weights))), 1 + _STEP_VALUES // self.shape[1]
        for at in range(0, len(rows), step):
            sums[at : at + step] = np.einsum(
                "rc,kc->rk", self.matrix[rows[at : at + step]], weights
            )
        return sums
