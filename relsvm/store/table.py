"""What a store holds of one matrix, found by the content of its examples."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np

from relsvm._util.arrays import Floats, Indices, index_range
from relsvm.errors import DataWarning, InputError
from relsvm.kernels.context import Cost
from relsvm.store.blocks import Block, Keys, open_block
from relsvm.store.folder import Store
from relsvm.store.writer import Draft, Writer


@dataclass(eq=False)
class _Holder:
    """A block's columns ``own_columns`` are the matrix's ``columns``, which rise."""

    block: Block | Draft
    columns: Indices
    own_columns: Indices
    damaged: bool = False


class Table:
    """It sees the blocks that existed when it was made, and those added through it."""

    def __init__(
        self, store: Store, writer: Writer, family: str, row_keys: Keys, column_keys: Keys
    ) -> None:
        self._writer, self._family = writer, family
        self._row_keys, self._column_keys = row_keys, column_keys
        self.all_columns = index_range(0, len(column_keys))
        self._holders: dict[int, list[tuple[_Holder, int]]] = {}
        self._growing: _Holder | None = None
        # The blocks of one run all have the same columns.
        known_columns: dict[bytes, tuple[Indices, Indices]] = {}
        for path in store.block_paths(family):
            try:
                block = open_block(path)
                if block.family != family:
                    raise InputError(f"{path} belongs to another kernel")
            except InputError as error:
                _report(error)
            else:
                self._learn(block, known_columns)

    def holds_any_of(self, rows: Indices) -> bool:
        return any(row in self._holders for row in rows.tolist())

    def read(self, rows: Indices, columns: Indices) -> Floats:
        """With NaN for the values that the store lacks."""
        values = np.full((len(rows), len(columns)), np.nan)
        wanted: dict[_Holder, list[tuple[int, int]]] = {}
        for place, row in enumerate(rows.tolist()):
            for holder, own_row in self._holders.get(row, ()):
                wanted.setdefault(holder, []).append((place, own_row))
        for holder, found in wanted.items():
            if not holder.damaged:
                self._fill(values, columns, holder, *np.array(found).T)
        return values

    def add(self, rows: Indices, columns: Indices, values: Floats, cost: Cost) -> None:
        if self._writer.failed or not values.size:
            return
        holder = self._growing
        draft = holder.block if holder and holder.columns is columns else None
        if holder is None or not isinstance(draft, Draft) or draft.room < len(rows):
            draft = self._writer.new_draft(self._family, self._column_keys[columns], len(rows))
            holder = self._growing = _Holder(draft, columns, index_range(0, len(columns)))
        for own_row, row in enumerate(rows.tolist(), draft.size):
            self._holders[row] = [(holder, own_row), *self._holders.get(row, ())]
        self._writer.append(draft, self._row_keys[rows], values, cost)

    def add_last(self, rows: Indices, values: Floats, cost: Cost) -> None:
        """Add whole rows to a table that is done with, which spares indexing each of them."""
        if not self._writer.failed and values.size:
            draft = self._writer.new_draft(self._family, self._column_keys, len(rows))
            self._writer.append(draft, self._row_keys[rows], values, cost)

    def _learn(self, block: Block, known_columns: dict[bytes, tuple[Indices, Indices]]) -> None:
        rows, own_rows = _find(self._row_keys, block.row_keys)
        if not len(rows):
            return
        spelled = block.column_keys.tobytes()
        if spelled not in known_columns:
            known_columns[spelled] = _find(self._column_keys, block.column_keys)
        holder = _Holder(block, *known_columns[spelled])
        if len(holder.columns):
            for row, own_row in zip(rows.tolist(), own_rows.tolist(), strict=True):
                self._holders.setdefault(row, []).append((holder, own_row))

    def _fill(
        self, values: Floats, columns: Indices, holder: _Holder, places: Indices, own_rows: Indices
    ) -> None:
        if columns is self.all_columns:
            targets, own_columns = holder.columns, holder.own_columns
        else:
            _, targets, held = np.intersect1d(columns, holder.columns, True, True)
            own_columns = holder.own_columns[held]
        where = slice(None) if len(targets) == len(columns) else targets
        needed = np.isnan(values[places])[:, where].any(axis=1)
        if not needed.any():
            return
        try:
            stored = holder.block.read_rows(own_rows[needed].tolist())
        except InputError as error:
            holder.damaged = True
            _report(error)
            return
        for place, row in zip(places[needed], stored, strict=True):
            values[place, where] = row.take(own_columns)


def _report(error: InputError) -> None:
    remedy = "its values are computed again, and `relsvm store clean --damaged` removes it"
    warnings.warn(f"{error}; {remedy}", DataWarning, stacklevel=2)


def _find(keys: Keys, among: Keys) -> tuple[Indices, Indices]:
    """The positions of the keys that are among the others, and where."""
    order = np.argsort(among)
    nearest = order[np.minimum(np.searchsorted(among[order], keys), len(among) - 1)]
    found = np.flatnonzero(among[nearest] == keys)
    return found, nearest[found]
