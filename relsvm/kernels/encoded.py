"""What each basic kernel provides: examples prepared for it, and their values."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from relsvm import _engine
from relsvm._util.arrays import BATCH_VALUES, Floats, Indices, index_runs
from relsvm.data.examples import Example
from relsvm.errors import LimitError
from relsvm.kernels.context import Context

# From the position of an item to the words that a message uses for its example.
Namer = Callable[[int], str]
# The values that a weighted sum holds at once: 8 MB.
_WEIGHED_VALUES = 2**20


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
        """``block(rows, other) @ coefficients.T``."""

        def block(rows: Indices, columns: Indices | None) -> Floats:
            return self.block(rows, other, columns, False, context)

        return weigh_blocks(block, rows, coefficients, _WEIGHED_VALUES)

    def tile_term(self, other: Any) -> Any:
        """Its values against ``other`` as a term of ``sum_of_tiles``, if they are one."""
        return None

    def column_cuts(self, columns: Indices) -> list[int]:
        """Where ``columns`` can be divided among requests with no change to the counters.

        The first is 0, and the last is their number.
        """
        return [*range(0, len(columns), 256), len(columns)]

    def check_job(self, other: Any) -> None:  # noqa: B027 - most kernels can do any job
        """Refuse now if all values against ``other`` would take too long."""


class EncodedItems(Encoded):
    """Single trees or vectors, of which an example may hold several."""

    @abstractmethod
    def entries(self, left: Indices, right: Indices, context: Context) -> Floats:
        """The kernel of ``left[k]`` with ``right[k]``, for each k."""


Encoder = Callable[[Sequence[Example], Namer, Context], Encoded]


@contextmanager
def naming_examples(
    rows: Namer, columns: Namer, advice: Callable[[str], str] = lambda cause: ""
) -> Iterator[None]:
    """The engines know examples only by their numbers."""
    try:
        yield
    except _engine.LimitError as error:
        cause, row, column = error.args
        raise LimitError(
            f"{rows(row)} is past a limit: it has {cause}"
            if column < 0
            else f"the kernel of {rows(row)} and {columns(column)} is past the work limit, with "
            f"{cause}{advice(cause)}"
        ) from None


def weigh_blocks(
    block: Callable[[Indices, Indices | None], Floats],
    rows: Indices,
    coefficients: Floats,
    values_at_once: int = BATCH_VALUES,
) -> Floats:
    """``block(rows) @ coefficients.T``, in bounded memory and without the weightless columns."""
    used, coefficients = without_zeros(coefficients)
    sums = np.zeros((len(rows), len(coefficients)))
    if width := coefficients.shape[1]:
        for run in index_runs(len(rows), values_at_once // width):
            sums[run] = weigh(block(rows[run], used), coefficients)
    return sums


def without_zeros(coefficients: Floats) -> tuple[Indices | None, Floats]:
    """The columns that have some weight, or None if all do, and their coefficients."""
    used = np.flatnonzero(coefficients.any(axis=0))
    if len(used) == coefficients.shape[1]:
        return None, np.ascontiguousarray(coefficients)
    return used, coefficients.take(used, axis=1)


def weigh(block: Floats, coefficients: Floats) -> Floats:
    """``block @ coefficients.T``, but not by BLAS, whose last bits depend on the batch."""
    sums = np.zeros((len(block), len(coefficients)))
    _engine.add_weighted(block, coefficients, sums)
    return sums
