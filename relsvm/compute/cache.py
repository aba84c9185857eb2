"""The lazy LRU cache between a solver and the engine."""

from collections import OrderedDict

import numpy as np

from relsvm._util.arrays import Floats, Indices
from relsvm.solvers import BlockSource

# Large enough for the system to map in huge pages, which spares a page fault every 512 values.
_SLAB_BYTES = 2**23


class CachedSource:
    """A source that computes a row when first asked for it, and keeps the latest ones.

    Rows carry no labels, so one cache serves several problems on the same examples. They take at
    most ``budget_bytes``, but there is always room for the two that an SMO step needs. A returned
    row is a view, valid until it is evicted.
    """

    def __init__(self, source: BlockSource, budget_bytes: int) -> None:
        diagonal = source.diagonal()
        self.shape = source.shape
        self.size = len(diagonal)
        self.capacity = min(max(2, budget_bytes // diagonal.nbytes), self.size)
        self.hits = self.misses = self.evictions = 0
        self._source = source
        self._diagonal = diagonal
        self._rows: OrderedDict[int, Floats] = OrderedDict()
        self._unused: list[Floats] = []

    def diagonal(self) -> Floats:
        return self._diagonal

    def block(self, rows: Indices, columns: Indices | None = None) -> Floats:
        wanted = slice(None) if columns is None else columns
        return np.array([self.row(number)[wanted].copy() for number in rows.tolist()])

    def weighted(self, rows: Indices, weights: Floats) -> Floats:
        sums = np.zeros((len(rows), len(weights)))
        for column in np.flatnonzero(weights.any(axis=0)).tolist():
            sums += np.outer(self.row(column)[rows], weights[:, column])
        return sums

    def row(self, number: int) -> Floats:
        row = self._rows.get(number)
        if row is not None:
            self.hits += 1
            self._rows.move_to_end(number)
            return row
        self.misses += 1
        values = self._source.block(np.array([number]))[0]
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
