"""What each basic kernel provides: examples prepared for it, and their values."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from relsvm._util.arrays import Floats, Indices
from relsvm.kernels.context import Context

# From the position of an item to the words that a message uses for its example.
Namer = Callable[[int], str]


class Encoded(ABC):
    """Items prepared for one kernel. ``other`` is always of the same class and kernel."""

    size: int

    @abstractmethod
    def diagonal(self, items: Indices, context: Context) -> Floats:
        """The kernel of each of ``items`` with itself."""

    @abstractmethod
    def block(
        self, rows: Indices, other: Any, columns: Indices | None, upper: bool, context: Context
    ) -> Floats:
        """A new array of ``rows`` against ``other``'s ``columns``, or all of them for None.

        ``upper`` says that rows and columns are the same items, so a triangle is enough.
        """

    def weighted_sums(
        self, rows: Indices, other: Any, coefficients: Floats, context: Context
    ) -> Floats:
        """``block(rows, other) @ coefficients.T``, which some kernels get without the block."""
        return weigh(self.block(rows, other, None, False, context), coefficients)

    def check_job(self, other: Any) -> None:  # noqa: B027 - most kernels can do any job
        """Refuse now if all values against ``other`` would take too long."""


class EncodedItems(Encoded):
    """Single trees or vectors, of which an example may hold several."""

    @abstractmethod
    def entries(self, left: Indices, right: Indices, context: Context) -> Floats:
        """The kernel of ``left[k]`` with ``right[k]``, for each k."""


def weigh(block: Floats, coefficients: Floats) -> Floats:
    """``block @ coefficients.T``, but not by BLAS, whose last bits depend on the batch."""
    return np.einsum("rc,kc->rk", block, coefficients)
