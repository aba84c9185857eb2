"""A kernel matrix as ``solve_smo`` and ``solve_qp`` see it: row by row."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from .matrix import MatrixSource
from .problem import Floats, Problem, SolverError, check_size


@runtime_checkable
class RowSource(Protocol):
    """A symmetric matrix that gives its rows on demand."""

    @property
    def size(self) -> int: ...

    def diagonal(self) -> Floats: ...

    def row(self, number: int) -> Floats:
        """A row must stay unchanged until two more have been asked for."""
        ...


class MatrixRows(MatrixSource):
    """The row source of a precomputed matrix."""

    def __init__(self, matrix: ArrayLike) -> None:
        if len(shape := np.shape(matrix)) != 2 or shape[0] != shape[1]:
            raise SolverError(f"a kernel matrix is square, got shape {shape}")
        super().__init__(matrix)
        self.size = len(self.matrix)

    def row(self, number: int) -> Floats:
        return self.matrix[number]


def row_source_for(problem: Problem, rows: RowSource | ArrayLike) -> RowSource:
    source = rows if isinstance(rows, RowSource) else MatrixRows(rows)
    check_size(problem, (source.size, source.size))
    return source
