"""A solver's whole view of the data, and the one seam for kernel values."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from .problem import Floats

Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]


@runtime_checkable
class BlockSource(Protocol):
    """A kernel matrix that gives its values on demand. A solver's is symmetric."""

    @property
    def shape(self) -> tuple[int, int]: ...

    def diagonal(self) -> Floats:
        """Each row's example with itself."""
        ...

    def block(self, rows: Indices, columns: Indices | None = None) -> Floats:
        """A new array of ``rows`` against ``columns``, or against all columns."""
        ...

    def weighted(self, rows: Indices, weights: Floats) -> Floats:
        """``block(rows) @ weights.T``, for weights of shape (outputs, all columns).

        A column whose weights are all 0 need not be computed.
        """
        ...
