"""The source that computes: one basic kernel, in this process."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from relsvm._util.arrays import Floats, Indices, index_range
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import Encoded
from relsvm.kernels.tiles import sum_of_tiles


class EngineSource:
    """Unweighted values. Of a square on the diagonal, only a triangle is computed."""

    def __init__(self, kernel: Kernel, rows: Axis, columns: Axis, context: Context) -> None:
        self.kernel, self.rows, self.columns, self.context = kernel, rows, columns, context
        self.shape = len(rows), len(columns)

    @cached_property
    def encoded(self) -> tuple[Encoded, Encoded]:
        """The rows and the columns. Late, since a store may have every value."""
        rows, columns = (a.encoded(self.kernel, self.context) for a in (self.rows, self.columns))
        rows.check_job(columns)
        return rows, columns

    def diagonal(self, rows: Indices | None = None) -> Floats:
        rows = index_range(0, self.shape[0]) if rows is None else rows
        return self._charged(len(rows), self.encoded[0].diagonal, rows)

    def block(self, rows: Indices, columns: Indices | None = None) -> Floats:
        ours, theirs = self.encoded
        upper, evaluations = self._size_of(rows, columns)
        return self._charged(evaluations, ours.block, rows, theirs, columns, upper)

    @cached_property
    def tile_term(self) -> Any:
        return self.encoded[0].tile_term(self.encoded[1])

    def weighted(self, rows: Indices, weights: Floats) -> Floats:
        ours, theirs = self.encoded
        used = int(np.count_nonzero(weights.any(axis=0)))
        return self._charged(len(rows) * used, ours.weighted_sums, rows, theirs, weights)

    def _size_of(self, rows: Indices, columns: Indices | None) -> tuple[bool, int]:
        """Whether a triangle is enough, and the number of values."""
        width = self.shape[1] if columns is None else len(columns)
        upper = (
            self.rows is self.columns
            and len(rows) == width
            and np.array_equal(rows, np.arange(width) if columns is None else columns)
        )
        return upper, width * (width + 1) // 2 if upper else len(rows) * width

    def _charged(self, evaluations: int, compute: Callable[..., Floats], *args: Any) -> Floats:
        started = time.perf_counter()
        values = compute(*args, self.context)
        self.context.kernel_evaluations += evaluations
        self.context.kernel_seconds += time.perf_counter() - started
        return values


def tiled_sum(
    sources: Sequence[EngineSource],
    weights: Sequence[float],
    rows: Indices,
    columns: Indices | None,
    onto: Floats | None,
) -> Floats:
    """The weighted sum of blocks from sources with a ``tile_term``, added ``onto`` others."""
    first = sources[0]
    upper, evaluations = first._size_of(rows, columns)
    columns = index_range(0, first.shape[1]) if columns is None else columns
    request = [source.tile_term for source in sources], weights, rows, columns, upper
    return first._charged(evaluations * len({*sources}), partial(sum_of_tiles, onto=onto), *request)
