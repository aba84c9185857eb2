"""Kernel values that come from the store where it has them, and go to it where it has not."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from weakref import WeakKeyDictionary

import numpy as np
import xxhash

from relsvm.arrays import Floats, Indices, index_range
from relsvm.atomic import PathLike
from relsvm.examples import Example, Pair
from relsvm.kernels.encoded import weigh
from relsvm.kernels.matrix import Basic, OpenSource, Pending, Side, Source
from relsvm.store.blocks import KEY, Keys
from relsvm.store.folder import Store
from relsvm.store.table import Table
from relsvm.store.writer import Writer
from relsvm.work import Cost, Work

# Never part of UTF-8, so no two examples have the same bytes.
_SEPARATOR = b"\xff"


class StoredWork(Work):
    """Work with a store in front of ``open_inner``'s sources. Leaving it saves the last rows."""

    def __init__(
        self, n_jobs: int | None, path: PathLike, open_inner: OpenSource, strict: bool
    ) -> None:
        super().__init__(n_jobs)
        self._store = Store(path)
        self._writer = Writer(self._store, strict)
        self._open_inner = open_inner
        self._keys: WeakKeyDictionary[Side, Keys] = WeakKeyDictionary()
        self._saved = Cost()

    def __enter__(self) -> StoredWork:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()

    def open_source(self, kernel: Basic, rows: Side, columns: Side, work: Work) -> Source:
        inner = self._open_inner(kernel, rows, columns, work)
        return inner if kernel.cheap else _StoredSource(inner, self)

    def keys_of(self, side: Side) -> Keys:
        if side not in self._keys:
            self._keys[side] = _keys(map(_content, side.examples))
        return self._keys[side]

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
        keys = _keys(_SEPARATOR.join(map(str.encode, run)) for run in runs)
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


class _StoredSource(Source):
    def __init__(self, inner: Source, work: StoredWork) -> None:
        super().__init__(inner.kernel, inner.rows, inner.columns, work)
        self._inner, self._stored = inner, work
        self._table = work.table(
            self.kernel.family(), work.keys_of(self.rows), work.keys_of(self.columns)
        )

    def diagonal(self, rows: Indices) -> Floats:
        family, keys = f"diagonal of {self.kernel.family()}", self._stored.keys_of(self.rows)[rows]
        return self._stored.per_key(
            family, keys, 1, lambda at: self._inner.diagonal(rows[at])[:, None]
        )[:, 0]

    def block(self, rows: Indices, columns: Indices | None, symmetric: bool) -> Pending:
        table = self._table
        wanted = table.all_columns if columns is None else columns
        incomplete: Indices | slice
        if table.holds_any_of(rows):
            incomplete, compute = self._completing(rows, columns, symmetric)
        else:
            incomplete, compute = slice(None), self._inner.block(rows, columns, symmetric)

        def finish() -> Floats:
            before = self.work.cost()
            values = compute()
            # Whole rows, not just their gaps, so that later runs have few pieces to join.
            table.add(rows[incomplete], wanted, values[incomplete], self.work.cost().since(before))
            if (
                symmetric
                and not np.array_equal(rows, wanted)
                and np.isnan(table.read(wanted, rows)).any()
            ):
                table.add(wanted, rows, values.T, Cost())
            return values

        return finish

    def weighted_sums(self, rows: Indices, coefficients: Floats) -> Pending:
        block = self.block(rows, None, False)
        return lambda: weigh(block(), coefficients)

    def _completing(
        self, rows: Indices, columns: Indices | None, symmetric: bool
    ) -> tuple[Indices, Pending]:
        """The places of the rows that have gaps in the store, and the block with those filled."""
        wanted = self._table.all_columns if columns is None else columns
        values = self._table.read(rows, wanted)
        gaps = np.isnan(values)
        self.work.store_hits += gaps.size - int(np.count_nonzero(gaps))
        incomplete = np.flatnonzero(gaps.any(axis=1))
        alike: dict[bytes, list[int]] = {}
        for place in incomplete.tolist():
            alike.setdefault(np.packbits(gaps[place]).tobytes(), []).append(place)

        started = []
        for places in alike.values():
            gap = np.flatnonzero(gaps[places[0]])
            missing = columns if len(gap) == len(wanted) else wanted[gap]
            started.append(
                (np.ix_(np.array(places), gap), self._inner.block(rows[places], missing, symmetric))
            )

        def complete() -> Floats:
            for where, pending in started:
                values[where] = pending()
            return values

        return incomplete, complete


def _content(example: Example) -> bytes:
    # A Pair's placeholders mean something else than the same spelling in a lone tree.
    parts = [b"pair" if isinstance(example, Pair) else b"example"]
    parts += [tree.brackets.encode() for tree in example.trees]
    parts += [b"vector " + xxhash.xxh3_128_hexdigest(v.tobytes()).encode() for v in example.vectors]
    return _SEPARATOR.join(parts)


def _keys(contents: Iterable[bytes]) -> Keys:
    return np.frombuffer(b"".join(map(xxhash.xxh3_128_digest, contents)), dtype=KEY)
