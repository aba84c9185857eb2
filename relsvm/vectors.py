"""The feature vector that an example may carry beside its trees."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relsvm.errors import InputError


class SparseVector:
    """Finite ``values`` at rising ``indices``, which count from 0.

    Built from a ``{index: value}`` mapping, a sequence of numbers or one scipy sparse row.
    A corpus holds very many, and a scipy matrix each would cost more than the kernel does.
    """

    __slots__ = ("indices", "values")
    indices: NDArray[np.int64]
    values: NDArray[np.float64]

    def __init__(self, source: Any = ()) -> None:
        try:
            indices, values = _entries(source)
            self.indices = np.asarray(indices, dtype=np.int64)
            self.values = np.asarray(values, dtype=np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"not a vector of numbers: {error}") from None
        if len(self.indices) and self.indices[0] < 0:
            raise InputError(f"a vector has the negative index {self.indices[0]}")
        if not np.isfinite(self.values).all():
            at = np.flatnonzero(~np.isfinite(self.values))[0]
            raise InputError(f"a vector holds {self.values[at]} at index {self.indices[at]}")

    def items(self) -> list[tuple[int, float]]:
        return list(zip(self.indices.tolist(), self.values.tolist(), strict=True))

    def tobytes(self) -> bytes:
        return self.indices.astype("<i8").tobytes() + self.values.astype("<f8").tobytes()

    def __repr__(self) -> str:
        return f"SparseVector({dict(self.items())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SparseVector) and self.tobytes() == other.tobytes()

    def __hash__(self) -> int:
        return hash(self.tobytes())


def _entries(source: Any) -> tuple[Any, Any]:
    if isinstance(source, SparseVector):
        return source.indices, source.values
    if isinstance(source, Mapping):
        indices = sorted(source)
        if any(index != int(index) for index in indices):
            raise ValueError("indices are whole numbers")
        return indices, [float(source[index]) for index in indices]
    if hasattr(source, "tocsr"):
        if source.ndim == 2 and source.shape[0] != 1:
            raise ValueError(f"expected one row, got shape {source.shape}")
        row = source.reshape(1, -1).tocsr(copy=True)
        row.sum_duplicates()
        return row.indices, row.data
    dense = np.asarray(source, dtype=np.float64)
    if dense.ndim != 1:
        raise ValueError(f"expected one dimension, got shape {dense.shape}")
    return np.flatnonzero(dense), dense[dense != 0]
