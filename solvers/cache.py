"""The lazy LRU cache between a solver and the source that computes."""

import math

import numpy as np

from . import _smo
from .memory import usable_memory
from .problem import Floats
from .source import BlockSource, Indices, Mask
from .threads import Lane, in_parts

# Values in one request to the source: a share of the budget, within these limits.
_REQUEST_SHARE = 1 / 25
_SMALLEST_REQUEST, _LARGEST_REQUEST = 2**15, 2**21
# So few rows are not worth a request of its own for the triangle among them.
_FEW_ROWS = 32
# Room past the whole triangle, for the rows that SMO gathers, as the side of a square.
_SPARE_SIDE = 4096
# Outputs in one pass over the cache, so that their vectors stay in the processor's cache.
_OUTPUTS_A_PASS = 4


class CachedSource:
    """A symmetric source that computes rows when first asked for them, and each value once.

    A row reaches across the *scope*, the examples that have been asked about. Rows carry no
    labels, so one cache serves all problems on the same examples.

    Parameters
    ----------
    source : BlockSource
    budget_bytes : int
        For the rows and the block that is being computed. There is always room for two rows.
    threads : int
        For storing values and adding them up. Their number changes no result.

    Attributes
    ----------
    hits, misses, evictions : int
        Rows that were asked for and found, that had to be computed, and that were dropped.
    """

    def __init__(self, source: BlockSource, budget_bytes: int, threads: int = 1) -> None:
        self._threads = threads
        self.shape = source.shape
        self.hits = self.misses = self.evictions = 0
        self._source, self._diagonal = source, source.diagonal()
        size, budget = len(self._diagonal), int(min(budget_bytes, usable_memory())) // 8
        reserved = min(int(budget * _REQUEST_SHARE), _LARGEST_REQUEST)
        self._request = max(reserved, _SMALLEST_REQUEST)
        self._room = max(budget - reserved, 2 * size)
        self.is_packed = size**2 > self._room
        layout = _smo.Triangle if self.is_packed else _smo.Square
        useful = _packed(size, size) + _SPARE_SIDE**2 if self.is_packed else size**2
        # The system backs only the pages that get written.
        self.layout = layout(size, np.empty(min(self._room, useful)))
        self._in_scope, self._has_row = np.zeros((2, size), dtype=bool)
        self._last_use, self._clock = np.zeros(size, dtype=np.int64), 0

    def diagonal(self) -> Floats:
        return self._diagonal

    def block(self, rows: Indices, columns: Indices | None = None) -> Floats:
        across = np.arange(self.shape[1]) if columns is None else columns
        down, along = self._mask(rows), self._mask(across)
        turned = _count(along & ~self._has_row) < _count(down & ~self._has_row)
        owners = along if turned else down
        if not self.fits(_count(owners), _count(down | along)):
            self.misses += _count(owners)
            return self._source.block(rows, columns)
        self.hold(owners, down | along)
        first, second = (across, rows) if turned else (rows, across)
        values = np.empty((len(first), len(second)))
        self.layout.read(first, second, values)
        return np.ascontiguousarray(values.T) if turned else values

    def weighted(self, rows: Indices, weights: Floats) -> Floats:
        """Rows that do not fit beside those already here are computed, used and not kept."""
        used: Mask = np.asarray(weights.any(axis=0))
        scope = self._in_scope | used | self._mask(rows)
        if self.fits(_count(self._has_row | used), _count(scope)):
            self.hold(used, scope)
            return self._weighted_from_rows(rows, weights, used)
        sums = np.zeros((len(rows), len(weights)))
        inside, held = self._in_scope[rows], used & self._has_row
        if inside.any():
            sums[inside] = self._weighted_from_rows(rows[inside], weights, held)
            if (used & ~held).any():
                sums[inside] += self._source.weighted(rows[inside], weights * ~held)
        if used.any() and not inside.all():
            sums[~inside] = self._source.weighted(rows[~inside], weights)
        found = _count(held) if inside.all() else 0
        self.hits += found
        self.misses += _count(used) - found
        return sums

    def rows_among(self, examples: Indices, lane: Lane) -> "_smo._Rows":
        """For SMO's steps. No block is computed meanwhile, so they may use its room."""
        return self.layout.rows(examples, lane.number, lane.lanes, self._request)

    def examples_with_rows(self) -> Indices:
        """Requests among these compute nothing."""
        return np.flatnonzero(self._has_row)

    def fits(self, rows: int, scope: int) -> bool:
        """Whether the budget has room for so many rows across a scope of that size."""
        return _packed(rows, scope) <= self._room

    @property
    def widest_triangle(self) -> int:
        """The most examples that can all have a row."""
        return (math.isqrt(8 * self._room + 1) - 1) // 2

    def hold(self, rows: Mask, scope: Mask) -> None:
        """Make ``layout`` hold these rows across this scope, which includes them and fits."""
        self._clock += 1
        self._last_use[rows] = self._clock
        try:
            kept = self._survivors(rows, scope)
            self._rescope(kept, scope & ~kept)
            self.hits += _count(rows & self._has_row)
            self._compute_rows(np.flatnonzero(rows & ~self._has_row))
        except BaseException:
            # Some rows are only half written.
            nothing = np.zeros_like(rows)
            self.layout.rescope(np.flatnonzero(nothing), np.flatnonzero(nothing))
            self._in_scope, self._has_row = nothing, nothing.copy()
            raise

    def _survivors(self, rows: Mask, scope: Mask) -> Mask:
        if self.fits(_count(self._has_row | rows), _count(self._in_scope | scope)):
            return self._in_scope
        kept = self._in_scope & scope
        spare = np.flatnonzero(self._has_row & kept & ~rows)
        spare = spare[np.argsort(-self._last_use[spare], kind="stable")]
        # By halves, since each eviction packs the rows anew.
        staying = len(spare)
        while not self.fits(_count(rows) + staying, _count(scope)) and staying:
            staying //= 2
        kept[spare[staying:]] = False
        return kept

    def _rescope(self, kept: Mask, added: Mask) -> None:
        if not added.any() and _count(kept) == _count(self._in_scope):
            return
        self.evictions += _count(self._has_row & ~kept)
        self._in_scope, self._has_row = kept | added, self._has_row & kept
        newcomers = np.flatnonzero(added)
        self.layout.rescope(np.flatnonzero(kept), newcomers)
        for owners in self._strips(np.flatnonzero(self._has_row)):
            self._compute(owners, newcomers)

    def _compute_rows(self, rows: Indices) -> None:
        self.misses += len(rows)
        for owners in self._strips(rows):
            self.layout.add_rows(owners)
            others = self._in_scope & ~self._has_row
            if len(owners) > _FEW_ROWS:
                self._write(owners, owners, self._source.block(owners, owners))
                others[owners] = False
            self._compute(owners, np.flatnonzero(others))
            self._has_row[owners] = True

    def _compute(self, owners: Indices, others: Indices) -> None:
        # A source indexes its columns, which costs much more than taking a row.
        for run in _runs(others, self._request // len(owners)):
            self._write(owners, run, self._source.block(run, owners).T)

    def _write(self, owners: Indices, others: Indices, values: Floats) -> None:
        def write(part: slice) -> None:
            self.layout.write(owners[part], others, values[part])

        in_parts(write, len(owners), len(others), self._threads)

    def _strips(self, rows: Indices) -> list[Indices]:
        return _runs(rows, math.isqrt(self._request))

    def _weighted_from_rows(self, rows: Indices, weights: Floats, used: Mask) -> Floats:
        sums, passes = np.empty((len(weights), len(rows))), []
        for start in range(0, len(weights), _OUTPUTS_A_PASS):
            outputs = slice(start, start + _OUTPUTS_A_PASS)
            owners = np.flatnonzero(used & weights[outputs].any(axis=0))
            passes.append((outputs, owners, weights[outputs].take(owners, axis=1)))

        def weigh(part: slice) -> None:
            for outputs, owners, factors in passes:
                out = np.empty_like(sums[outputs, part])
                self.layout.weighted(owners, factors, rows[part], out)
                sums[outputs, part] = out

        in_parts(weigh, len(rows), _count(used), self._threads)
        return sums.T

    def _mask(self, examples: Indices) -> Mask:
        mask = np.zeros(self.shape[0], dtype=bool)
        mask[examples] = True
        return mask


def _packed(rows: int, scope: int) -> int:
    return rows * (2 * scope + 1 - rows) // 2


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _runs(examples: Indices, longest: int) -> list[Indices]:
    """Runs of about equal length."""
    return np.array_split(examples, math.ceil(len(examples) / longest)) if len(examples) else []
