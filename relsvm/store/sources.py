"""Kernel values that come from the store where it has them, and go to it where it has not."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any, Protocol, cast
from weakref import WeakKeyDictionary

import numpy as np

from relsvm._util.arrays import Floats, Indices, index_range
from relsvm._util.atomic import PathLike
from relsvm.errors import DataWarning
from relsvm.kernels.axis import Axis
from relsvm.kernels.base import SEPARATOR, Kernel
from relsvm.kernels.context import Context, Cost
from relsvm.kernels.encoded import weigh_blocks
from relsvm.solvers import BlockSource
from relsvm.store.checking import is_stale
from relsvm.store.family import Family
from relsvm.store.folder import Store
from relsvm.store.gaps import cover
from relsvm.store.holdings import Holdings
from relsvm.store.keys import KeyIndex, Keys, keys_of, numbered_keys
from relsvm.store.writer import Writer

# Fewer examples are predicted sooner than a file is opened.
_FEWEST_ROWS = 8
# A request of which less is known is computed whole: cutting it up would cost more.
_LEAST_KNOWN_SHARE = 0.02
_DIAGONAL = "diagonal of "

# Of built-in kernels only, which read nothing that can change. A model's axis outlives a call.
_known_keys: WeakKeyDictionary[Axis, dict[str, Keys]] = WeakKeyDictionary()


class Computing(BlockSource, Protocol):
    """The source under a store."""

    def diagonal(self, rows: Indices | None = None) -> Floats: ...


class StoredContext(Context):
    """A computation with a store. Leaving it saves the last values, and tidies the store."""

    def __init__(self, n_jobs: int | None, path: PathLike, strict: bool) -> None:
        super().__init__(n_jobs)
        self._root = Store(path).path
        self.writer = Writer(strict)
        self._is_used = strict
        self._names: dict[str, str | None] = {}
        self._families: dict[str, Family] = {}
        self._measured = Cost()

    def __enter__(self) -> StoredContext:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.writer.close()
        if failure is None:
            self.writer.tidy()

    def wrap(self, source: Computing, kernel: Kernel, rows: Axis, columns: Axis) -> BlockSource:
        self._is_used |= rows is columns or len(rows) >= _FEWEST_ROWS
        name = self._name_of(kernel) if self._is_used and len(rows) and len(columns) else None
        if name is None:
            return source
        row_keys = _keys(kernel, name, rows)
        column_keys = row_keys if rows is columns else _keys(kernel, name, columns)
        if not kernel.is_built_in:
            name = self._edition(name, kernel, (rows, columns), (row_keys, column_keys))
        return StoredSource(source, self, name, row_keys, column_keys, rows is columns)

    def holdings(
        self, name: str, row_keys: Keys, column_keys: Keys
    ) -> tuple[Holdings, Indices, Indices]:
        """With the numbers that the rows and the columns have in it."""
        if name not in self._families:
            self._families[name] = Family(self._root, name)
        is_square = row_keys is column_keys
        index = KeyIndex(row_keys if is_square else np.concatenate([column_keys, row_keys]))
        holdings = Holdings(self._families[name], index, self._families[name].blocks())
        return holdings, index.numbers[-len(row_keys) :], index.numbers[: len(column_keys)]

    def per_item(
        self,
        family: str,
        trees: Sequence[str],
        slots: int,
        width: int,
        compute: Callable[[Indices], Floats],
    ) -> Floats:
        if not self._is_used or not trees:
            return super().per_item(family, trees, slots, width, compute)
        runs = (trees[start : start + slots] for start in range(0, len(trees), slots))
        keys = keys_of(SEPARATOR.join(map(str.encode, run)) for run in runs)
        return self.per_key(family, keys, width, compute)

    def per_key(
        self, family: str, keys: Keys, width: int, compute: Callable[[Indices], Floats]
    ) -> Floats:
        """``width`` numbers for each key, kept as a matrix whose columns are just numbered."""
        holdings, rows, columns = self.holdings(family, keys, numbered_keys(width))
        values, _ = holdings.read(rows, columns)
        if values is None:
            values = np.full((len(keys), width), np.nan)
        missing = np.flatnonzero(np.isnan(values).any(axis=1))
        if len(missing):
            values[missing], cost = self.measure(partial(compute, missing))
            self.writer.add(holdings, rows[missing], columns, values[missing], cost)
            self.writer.flush()
        return values

    def measure(self, compute: Callable[[], Floats]) -> tuple[Floats, Cost]:
        """The cost leaves out what is measured within, such as self-kernels, stored apart."""
        before, measured, started = self.cost(), self._measured, time.perf_counter()
        values = compute()
        spent = self.cost().since(before)._replace(seconds=time.perf_counter() - started)
        cost = spent.since(self._measured.since(measured))
        self._measured = self._measured.plus(cost)
        return values, cost

    def _edition(
        self, family: str, kernel: Kernel, axes: tuple[Axis, Axis], keys: tuple[Keys, Keys]
    ) -> str:
        """The latest name of a user's kernel, or a new one if its values have changed since."""
        name = family
        for later in (f"{family} edition {number}" for number in count(2)):
            if not any(Family(self._root, own + later).folder.exists() for own in ("", _DIAGONAL)):
                diagonal = self.holdings(_DIAGONAL + name, keys[0], numbered_keys(1))
                held = self.holdings(name, *keys)
                if not (is_stale(kernel, axes[0], None, diagonal) or is_stale(kernel, *axes, held)):
                    break
                warnings.warn(
                    f"the kernel {kernel.saved_name()!r} no longer gives the values that the store "
                    "has for it, so they are all computed afresh",
                    DataWarning,
                    stacklevel=2,
                )
            name = later
        return name

    def _name_of(self, kernel: Kernel) -> str | None:
        identity = kernel.identity()
        if identity not in self._names:
            try:
                self._names[identity] = kernel.family()
            except TypeError as error:
                self._names[identity] = None
                warnings.warn(
                    f"the kernel {kernel.saved_name()!r} is not stored, since a change to it "
                    f"could go unnoticed: {error}",
                    DataWarning,
                    stacklevel=2,
                )
        return self._names[identity]


class StoredSource:
    def __init__(
        self,
        inner: Computing,
        context: StoredContext,
        family: str,
        row_keys: Keys,
        column_keys: Keys,
        symmetric: bool,
    ) -> None:
        self.shape = inner.shape
        self._inner, self._context, self._symmetric = inner, context, symmetric
        self._family, self._row_keys = family, row_keys
        self._holdings, self._rows, self._columns = context.holdings(family, row_keys, column_keys)
        self._expected: set[tuple[bytes, bytes]] = set()

    def diagonal(self) -> Floats:
        return self._context.per_key(
            _DIAGONAL + self._family,
            self._row_keys,
            1,
            lambda at: self._inner.diagonal(at)[:, None],
        )[:, 0]

    def expect(self, rows: Indices, columns: Indices) -> None:
        """Over a cluster: let it start on a block, unless the store has some of that."""
        if not self._holdings.may_hold(
            _LEAST_KNOWN_SHARE, self._rows[rows], self._columns[columns]
        ):
            cast("Any", self._inner).expect(rows, columns)
            self._expected.add((rows.tobytes(), columns.tobytes()))

    def block(self, rows: Indices, columns: Indices | None = None) -> Floats:
        wanted = index_range(0, self.shape[1]) if columns is None else columns
        if self._expected and (request := (rows.tobytes(), wanted.tobytes())) in self._expected:
            self._expected.remove(request)
            return self._computed(rows, columns)
        numbers = self._rows[rows], self._columns[wanted]
        if not self._holdings.may_hold(_LEAST_KNOWN_SHARE, *numbers):
            return self._computed(rows, columns)
        values, known = self._holdings.read(*numbers)
        if values is None:
            return self._computed(rows, columns)
        is_triangle = self._is_triangle(rows, wanted)
        # Counted as evaluations are: a triangle's values once.
        self._context.store_hits += (known + len(rows)) // 2 if is_triangle else known
        if known < values.size:
            for down, across in cover(np.isnan(values), is_triangle):
                is_whole = len(across) == len(wanted)
                part = self._computed(rows[down], columns if is_whole else wanted[across])
                values[np.ix_(down, across)] = part
                if is_triangle and down is not across:
                    values[np.ix_(across, down)] = part.T
        return values

    def weighted(self, rows: Indices, weights: Floats) -> Floats:
        return weigh_blocks(self.block, rows, weights)

    def _is_triangle(self, rows: Indices, columns: Indices) -> bool:
        return self._symmetric and np.array_equal(rows, columns)

    def _computed(self, rows: Indices, columns: Indices | None) -> Floats:
        values, cost = self._context.measure(partial(self._inner.block, rows, columns))
        wanted = index_range(0, self.shape[1]) if columns is None else columns
        numbers = self._rows[rows], self._columns[wanted]
        self._context.writer.add(
            self._holdings, *numbers, values, cost, self._is_triangle(rows, wanted)
        )
        return values


def _keys(kernel: Kernel, family: str, axis: Axis) -> Keys:
    known = _known_keys.setdefault(axis, {}) if kernel.is_built_in else {}
    if family not in known:
        known[family] = keys_of(map(kernel.content, axis.examples))
    return known[family]
