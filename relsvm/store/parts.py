"""Parts: the rectangles and triangles of values that a block is made of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from relsvm._util.arrays import Floats, Indices
from relsvm.kernels.context import Cost

# A part with narrower rows is kept transposed, since each row costs a digest.
_NARROW = 64
_MOST_PARTS = 2**12


@dataclass(frozen=True, eq=False)
class Layout:
    """Each of ``parts`` is its rows, its columns, and 1 for a lower triangle or else 0.

    ``members`` has the numbers of each part's row keys and then of its column keys.
    """

    parts: Indices
    members: NDArray[np.int32]

    @cached_property
    def row_members(self) -> NDArray[np.int32]:
        return self.members[self._spread(np.tile([True, False], len(self.parts)))]

    @cached_property
    def row_bounds(self) -> Indices:
        """Where each row starts among the values, and where the last ends."""
        rows, columns, triangular = self.parts.T
        ordinals = np.arange(1, rows.sum() + 1) - np.repeat(np.cumsum(rows) - rows, rows)
        lengths = np.where(np.repeat(triangular, rows), ordinals, np.repeat(columns, rows))
        return np.concatenate([[0], np.cumsum(lengths)])

    def partners(self, chosen: NDArray[np.bool_]) -> NDArray[np.int32]:
        """The members that share a value with one of the ``chosen`` keys."""
        sizes = self.parts[:, :2].ravel()
        touched = np.logical_or.reduceat(chosen[self.members], np.cumsum(sizes) - sizes)
        return self.members[self._spread(touched.reshape(-1, 2)[:, ::-1].ravel())]

    def is_sound(self, keys: int) -> bool:
        """For a layout from a file."""
        if self.parts.shape[1] != 3 or not self.parts.size or not self.members.size:
            return False
        sizes, triangular = self.parts[:, :2], self.parts[:, 2] != 0
        return bool(
            0 < sizes.min() <= sizes.max() < len(self.members) == sizes.sum()
            and (sizes[triangular, 0] == sizes[triangular, 1]).all()
            and 0 <= self.members.min() <= self.members.max() < keys
        )

    def _spread(self, of_sides: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.repeat(of_sides, self.parts[:, :2].ravel())


class Draft:
    """A block that is still growing, in memory. It has room for ``capacity`` values."""

    def __init__(self, capacity: int) -> None:
        # Pages that stay unused take no memory.
        self._values = np.empty(capacity)
        self._members = np.empty(2 * capacity, np.int32)
        self._parts = np.empty((_MOST_PARTS, 3), np.int64)
        self.size = self._member_count = self._part_count = 0
        self.cost = Cost()

    @property
    def values(self) -> Floats:
        return self._values[: self.size]

    @property
    def layout(self) -> Layout:
        return Layout(self._parts[: self._part_count], self._members[: self._member_count])

    def has_room(self, values: int) -> bool:
        return self.size + values <= len(self._values) and self._part_count < _MOST_PARTS

    def add(self, rows: Indices, columns: Indices, values: Floats, triangular: bool) -> None:
        """``rows`` and ``columns`` are numbers of keys. Of a triangle, the lower half is kept."""
        if len(columns) < min(len(rows), _NARROW):
            rows, columns, values = columns, rows, values.T
        room = self._values[self.size :]
        if triangular:
            size = len(rows) * (len(rows) + 1) // 2
            np.concatenate([row[: at + 1] for at, row in enumerate(values)], out=room[:size])
        else:
            size = values.size
            room[:size].reshape(values.shape)[:] = values
        members = self._members[self._member_count :][: len(rows) + len(columns)]
        members[: len(rows)], members[len(rows) :] = rows, columns
        self._parts[self._part_count] = len(rows), len(columns), triangular
        self.size += size
        self._member_count += len(members)
        self._part_count += 1
