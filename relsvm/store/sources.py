"""Kernel values that come from the store where it has them, and go to it where it has not."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import xxhash

from relsvm._util.arrays import Floats, Indices, index_range
from relsvm._util.atomic import PathLike
from relsvm.kernels.axis import Axis
from relsvm.kernels.base import SEPARATOR, Kernel
from relsvm.kernels.context import Context, Cost
from relsvm.kernels.encoded import weigh
from relsvm.solvers import BlockSource
from relsvm.store.blocks import KEY, Keys
from relsvm.store.folder import Store
from relsvm.store.table import Table
from relsvm.store.writer import Writer


class StoredContext(Context):
    """A computation with a store. Leaving it saves the last rows."""

    def __init__(self, n_jobs: int | None, path: PathLike, strict: bool) -> None:
        super().__init__(n_jobs)
        self._store = Store(path)
        self._writer = Writer(self._store, strict)
        self._saved = Cost()

    def __enter__(self) -> StoredContext:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()

    def wrap(self, source: Any, kernel: Kernel, rows: Axis, columns: Axis) -> BlockSource:
        return StoredSource(source, kernel, rows, columns, self)

    def table(self, family: str, row_keys: Keys, column_keys: Keys) -> Table:
        return Table(self._store, self._writer, family, row_keys, column_keys)

    def per_item(
        self,
        family: str,
        trees: Sequence[str],
        slots: int,
        width: int,
        compute: Callable[[Indices], Floats],
    ) -> Floats:
        runs = (trees[start : start + slots] for start in range(0, len(trees), slots))
        keys = _keys(SEPARATOR.join(map(str.encode, run)) for run in runs)
        return self.per_key(family, keys, width, compute)

    def per_key(
        self, family: str, keys: Keys, width: int, compute: Callable[[Indices], Floats]
    ) -> Floats:
        """``width`` numbers for each key, kept as a block whose columns are just numbered."""
        table = self.table(family, keys, np.array([str(n) for n in range(width)], dtype=KEY))
        values = table.read(index_range(0, len(keys)), table.all_columns)
        missing = np.flatnonzero(np.isnan(values).any(axis=1))
        if len(missing):
            before, nested, started = self.cost(), self._saved, time.perf_counter()
            values[missing] = compute(missing)
            spent = self.cost().since(before)._replace(seconds=time.perf_counter() - started)
            # A diagonal may have needed self-kernels, whose own block holds their cost.
            cost = spent.since(self._saved.since(nested))
            self._saved = self._saved.plus(cost)
            table.add_last(missing, values[missing], cost)
        return values


class StoredSource:
    def __init__(
        self, inner: Any, kernel: Kernel, rows: Axis, columns: Axis, context: StoredContext
    ) -> None:
        self._inner, self._context, self._family = inner, context, kernel.family()
        self.shape, self._symmetric = inner.shape, rows is columns
        self._keys, column_keys = (_keys(map(kernel.content, a.examples)) for a in (rows, columns))
        self._table = context.table(self._family, self._keys, column_keys)

    def diagonal(self) -> Floats:
        return self._context.per_key(
            f"diagonal of {self._family}",
            self._keys,
            1,
            lambda at: self._inner.diagonal(at)[:, None],
        )[:, 0]

    def block(self, rows: Indices, columns: Indices | None = None) -> Floats:
        table, before = self._table, self._context.cost()
        wanted = table.all_columns if columns is None else columns
        values = table.read(rows, wanted)
        gaps = np.isnan(values)
        self._context.store_hits += gaps.size - int(np.count_nonzero(gaps))
        incomplete = np.flatnonzero(gaps.any(axis=1))
        alike: dict[bytes, list[int]] = {}
        for place in incomplete.tolist():
            alike.setdefault(np.packbits(gaps[place]).tobytes(), []).append(place)
        if alike:
            _ = getattr(self._inner, "_engine", self._inner).encoded
            before = self._context.cost()
        for places in alike.values():
            gap = np.flatnonzero(gaps[places[0]])
            missing = columns if len(gap) == len(wanted) else wanted[gap]
            values[np.ix_(np.array(places), gap)] = self._inner.block(rows[places], missing)
        # Whole rows, not just their gaps, so that later runs have few pieces to join.
        table.add(rows[incomplete], wanted, values[incomplete], self._context.cost().since(before))
        if self._symmetric and columns is not None and np.isnan(table.read(wanted, rows)).any():
            table.add(wanted, rows, values.T, Cost())
        return values

    def weighted(self, rows: Indices, weights: Floats) -> Floats:
        return weigh(self.block(rows), weights)


def _keys(contents: Iterable[bytes]) -> Keys:
    return np.frombuffer(b"".join(map(xxhash.xxh3_128_digest, contents)), dtype=KEY)
