"""The lazy LRU cache between a solver and the engine."""

from collections import OrderedDict
from collections.abc import Callable

import numpy as np

from relsvm.arrays import Floats

# Large enough for the system to map in huge pages, which spares a page fault every 512 values.
_SLAB_BYTES = 2**23


class RowCache:
    """A row source that computes a row when first asked for it, and keeps the latest ones.

    Rows carry no labels, so one cache serves several problems on the same examples. They take at
    most ``budget_bytes``, but there is always room for the two that an SMO step needs. A returned
    row is a view, valid until it is evicted.
    """

    def __init__(
        self, compute_row: Callable[[int], Floats], diagonal: Floats, budget_bytes: int
    ) -> None:
        self.size = len(diagonal)
        self.capacity = min(max(2, budget_bytes // diagonal.nbytes), self.size)
        self.hits = self.misses = self.evictions = 0
        self._compute_row = compute_row
        self._diagonal = diagonal
        self._rows: OrderedDict[int, Floats] = OrderedDict()
        self._unused: list[Floats] = []

    def diagonal(self) -> Floats:
        return self._diagonal

    def row(self, number: int) -> Floats:
        row = self._rows.get(number)
        if row is not None:
            self.hits += 1
            self._rows.move_to_end(number)
            return row
        self.misses += 1
        values = self._compute_row(number)
        row = self._rows[number] = self._room_for_a_row()
        row[:] = values
        return row

    def _room_for_a_row(self) -> Floats:
        if len(self._rows) == self.capacity:
            self.evictions += 1
            return self._rows.popitem(last=False)[1]
        if not self._unused:
            rows = min(self.capacity - len(self._rows), 1 + _SLAB_BYTES // self._diagonal.nbytes)
            self._unused = list(np.empty((rows, self.size)))[::-1]
        return self._unused.pop()
