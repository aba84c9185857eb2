"""What a store holds of the values among some examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from relsvm import _gather
from relsvm._util.arrays import Floats, Indices
from relsvm.errors import InputError
from relsvm.store.blocks import Block, Bytes, VanishedError
from relsvm.store.family import Family
from relsvm.store.keys import KeyIndex
from relsvm.store.parts import Draft

# Each takes a file descriptor. Further blocks are mapped for one request at a time.
_KEPT_MAPS = 64

_Places = NDArray[np.int32]


@dataclass(eq=False)
class _HeldBlock:
    """``numbers`` are those of the block's keys in the holdings, or -1."""

    block: Block
    numbers: Indices
    is_checked: bool = False
    mapped: Bytes | None = None


class Holdings:
    """Rows and columns are numbers in ``index``. ``drafts`` are read before the files."""

    def __init__(self, family: Family, index: KeyIndex, blocks: Sequence[Block]) -> None:
        self.family, self.index = family, index
        self.drafts: list[Draft] = []
        self._readers: list[_HeldBlock] = []
        self._maps = 0
        self._learn_only(blocks)

    def learn(self, block: Block, *, is_checked: bool = False) -> None:
        numbers = self.index.find(block.keys)
        if numbers.max() >= 0:
            # Newest first, so that recomputed values are found before damaged ones.
            self._readers.insert(0, _HeldBlock(block, numbers, is_checked))

    def may_hold(self, share: float, rows: Indices, columns: Indices) -> bool:
        """Whether ``read`` could find more than this share of the values. It reads none."""
        holders = self._holders(self._places(rows), self._places(columns))
        totals = accumulate(_gather.overlap(*request) for _, request in holders)
        return any(total > share * len(rows) * len(columns) for total in totals)

    def partners(self, rows: Indices) -> Indices:
        """The columns for which the files may have a value in one of ``rows``."""
        chosen, found = self._places(rows) >= 0, np.zeros(len(self.index.keys) + 1, bool)
        for reader in self._readers:
            found[reader.numbers[reader.block.layout.partners(chosen[reader.numbers])]] = True
        return np.flatnonzero(found[:-1])

    def read(self, rows: Indices, columns: Indices) -> tuple[Floats | None, int]:
        """The values, with NaN for those that the store lacks, and how many it has.

        They are None if it has none.
        """
        while True:
            try:
                return self._read(rows, columns)
            except VanishedError:
                self._learn_only(self.family.blocks())

    def _read(self, rows: Indices, columns: Indices) -> tuple[Floats | None, int]:
        row_places, column_places = self._places(rows), self._places(columns)
        # Of equal examples only the last has a place, and the others copy from it.
        row_twins, column_twins = (
            np.flatnonzero(places[numbers] != np.arange(len(numbers)))
            for numbers, places in ((rows, row_places), (columns, column_places))
        )
        distinct = (len(rows) - len(row_twins)) * (len(columns) - len(column_twins))
        values, found = None, 0
        for holder, request in self._holders(row_places, column_places):
            if _gather.overlap(*request) and (stored := self._values_of(holder)) is not None:
                if values is None:
                    values = np.full((len(rows), len(columns)), np.nan)
                found += _gather.gather(*request, stored, values)
                if found == distinct:
                    break
        if values is None or not found:
            return None, 0
        if distinct < values.size:
            values[row_twins] = values[row_places[rows[row_twins]]]
            values[:, column_twins] = values[:, column_places[columns[column_twins]]]
            found = values.size if found == distinct else int(np.count_nonzero(values == values))
        return values, found

    def _places(self, numbers: Indices) -> _Places:
        # The spare last entry is for the number -1.
        places = np.full(len(self.index.keys) + 1, -1, np.int32)
        places[numbers] = np.arange(len(numbers))
        return places

    def _holders(
        self, rows: _Places, columns: _Places
    ) -> Iterator[tuple[Draft | _HeldBlock, tuple[Indices, _Places, _Places, _Places]]]:
        for draft in self.drafts:
            layout = draft.layout
            yield draft, (layout.parts, layout.members, rows, columns)
        for reader in list(self._readers):
            layout, numbers = reader.block.layout, reader.numbers
            yield reader, (layout.parts, layout.members, rows[numbers], columns[numbers])

    def _values_of(self, holder: Draft | _HeldBlock) -> Bytes | None:
        if isinstance(holder, Draft):
            return holder.values.view(np.uint8)
        try:
            return self._checked_values(holder)
        except VanishedError:
            raise
        except InputError as error:
            self._readers.remove(holder)
            self.family.report(holder.block.path, error)
            return None

    def _checked_values(self, reader: _HeldBlock) -> Bytes:
        block = reader.block
        block.check_present()
        values = block.map_values() if reader.mapped is None else reader.mapped
        if reader.mapped is None and self._maps < _KEPT_MAPS:
            reader.mapped, self._maps = values, self._maps + 1
        if not reader.is_checked:
            block.check_rows(values, np.flatnonzero(reader.numbers[block.layout.row_members] >= 0))
            reader.is_checked = True
        return values

    def _learn_only(self, blocks: Sequence[Block]) -> None:
        self._readers, self._maps = [], 0
        for block in blocks:
            self.learn(block)
