"""A kernel given by its features: what the linear solver works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _linear
from .problem import Floats, SolverError
from .source import Indices


@dataclass(frozen=True)
class SetRows:
    """A sparse matrix whose rows are each a few sets of columns, in a third of CSR's memory.

    Set s of row i has the value ``values[i, s]``, and the ``columns`` from ``starts[k]`` to
    ``starts[k + 1]``, where k is that value's flat position. No row names a column twice.
    ``data``, ``indices`` and ``indptr`` are those of the same matrix in CSR.
    """

    starts: Indices
    columns: NDArray[np.int32]
    values: Floats
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.values), self.width

    @property
    def indptr(self) -> Indices:
        return self.starts[:: self.values.shape[1]]

    @property
    def indices(self) -> NDArray[np.int32]:
        return self.columns

    @property
    def data(self) -> Floats:
        return np.repeat(self.values.ravel(), np.diff(self.starts))


class FeatureMatrix:
    """The block source of K = X Xᵀ, which holds X. It copies no float64 or dense float32.

    Parameters
    ----------
    *parts : array, scipy sparse matrix or SetRows
        The columns of X, side by side.
    scales : sequence of float, optional
        A factor on each part.
    bias : float
        The value of the constant feature that the linear solver adds, whose weight gives the
        intercept; 0 for none. It is no part of K.
    differences : (first, second), optional
        Row k of X is then row ``first[k]`` of the parts minus their row ``second[k]``.
    """

    def __init__(
        self,
        *parts: Any,
        scales: Sequence[float] | None = None,
        bias: float = 1.0,
        differences: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> None:
        self.parts = [_checked(part) for part in parts]
        self.scales = [1.0] * len(parts) if scales is None else list(scales)
        heights = {part.shape[0] for part in self.parts}
        if len(heights) != 1:
            raise SolverError(f"the features need one number of rows, got {sorted(heights)}")
        if not 0 <= bias < np.inf:
            raise SolverError(f"bias must be 0 or more, got {bias}")
        self.bias, size = bias, heights.pop()
        self.width: int = sum(part.shape[1] for part in self.parts)
        self.native = _linear.Matrix(size)
        for part, scale in zip(self.parts, self.scales, strict=True):
            _append(self.native, part, scale)
        if differences is not None:
            first, second = (np.array(rows, np.int64) for rows in differences)
            self.native.take_differences(first, second)
            size = len(first)
        self.shape: tuple[int, int] = size, size
        self._squares: Floats | None = None

    def diagonal(self) -> Floats:
        if self._squares is None:
            squares = np.empty(self.shape[0])
            self.native.squares(squares)
            if not np.isfinite(squares).all():
                at = np.flatnonzero(~np.isfinite(squares))[0]
                raise SolverError(f"the features of example {at} have the square {squares[at]}")
            self._squares = squares
        return self._squares.copy()

    def block(self, rows: Indices, columns: Indices | None = None) -> Floats:
        values = np.empty((len(rows), self.shape[1] if columns is None else len(columns)))
        for row, out in zip(rows, values, strict=True):
            features = np.zeros(self.width)
            self.native.add(np.array([row], np.int64), np.ones(1), features)
            out[:] = self.dots(features[None], columns)[:, 0]
        return values

    def weighted(self, rows: Indices, weights: Floats) -> Floats:
        return self.dots(self.weights(weights), rows)

    def weights(self, coefficients: ArrayLike) -> Floats:
        """``coefficients @ X``: the features' weights, for a solution or for a row each."""
        factors = np.asarray(coefficients, np.float64)
        weights = np.zeros((*factors.shape[:-1], self.width))
        for own, out in zip(np.atleast_2d(factors), np.atleast_2d(weights), strict=True):
            used = np.flatnonzero(own)
            self.native.add(used, own[used], out)
        return weights

    def dots(self, weights: Floats, rows: Indices | None = None) -> Floats:
        """``X[rows] @ weights.T``, with the same bits whichever rows are asked for together."""
        rows = np.arange(self.shape[0], dtype=np.int64) if rows is None else rows
        values = np.empty((len(weights), len(rows)))
        for own, out in zip(weights, values, strict=True):
            self.native.dots(rows, own, out)
        return values.T


def _checked(part: Any) -> Any:
    if isinstance(part, SetRows):
        return part
    if not hasattr(part, "tocsr"):
        is_single = getattr(part, "dtype", None) == np.float32
        part = np.ascontiguousarray(part, np.float32 if is_single else np.float64)
    elif not (part := part.tocsr()).has_canonical_format:
        part = part.copy()
        part.sum_duplicates()
    if part.ndim != 2 or part.shape[1] >= 2**31:
        raise SolverError(f"features are a matrix of under 2**31 columns, got shape {part.shape}")
    return part


def _append(matrix: _linear.Matrix, part: Any, scale: float) -> None:
    width = part.shape[1]
    if isinstance(part, np.ndarray):
        matrix.append_dense(part.ravel(), width, scale)
    elif isinstance(part, SetRows):
        runs = part.values.shape[1]
        matrix.append_sparse(part.starts, part.columns, part.values.ravel(), runs, width, scale)
    else:
        starts, columns = np.asarray(part.indptr, np.int64), np.asarray(part.indices, np.int32)
        matrix.append_sparse(starts, columns, np.asarray(part.data, np.float64), 0, width, scale)
