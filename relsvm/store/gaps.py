"""Covering scattered cells of a matrix with few rectangles."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from relsvm._util.arrays import Indices

Mask = NDArray[np.bool_]

# What a request to the engine, and each column that it must index, cost in kernel values.
_REQUEST_COST, _COLUMN_COST = 1000, 30
_FEW_REQUESTS = 4


def alike_rows(mask: Mask) -> list[Indices]:
    """The rows that have any cell, in groups that have the same ones."""
    packed = np.packbits(mask, axis=1)
    groups: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(packed.any(axis=1)).tolist():
        groups.setdefault(packed[row].tobytes(), []).append(row)
    return [np.array(rows) for rows in groups.values()]


def cover(gaps: Mask, symmetric: bool) -> Iterator[tuple[Indices, Indices]]:
    """Rows and columns to compute. They take in known cells only where that is cheaper.

    If ``symmetric``, a rectangle stands for its mirror image too.
    """
    counts = np.count_nonzero(gaps, axis=1)
    groups = alike_rows(gaps)
    if len(groups) > _FEW_REQUESTS:
        small = [rows for rows in groups if len(rows) < _COLUMN_COST]
        groups = [rows for rows in groups if len(rows) >= _COLUMN_COST]
        for is_new in (True, False):
            kin = [rows for rows in small if (2 * counts[rows[0]] > gaps.shape[1]) == is_new]
            groups += _joined_if_cheaper(kin, gaps, counts)
    undone = np.ones(gaps.shape[1], bool)
    for rows in sorted(groups, key=lambda rows: -counts[rows[0]]):
        columns = gaps[rows].any(axis=0) & undone
        if symmetric:
            if columns[rows].any():
                yield rows, rows
            undone[rows] = columns[rows] = False
        if columns.any():
            yield rows, np.flatnonzero(columns)


def _joined_if_cheaper(groups: list[Indices], gaps: Mask, counts: Indices) -> list[Indices]:
    if len(groups) < 2:
        return groups
    joined = np.sort(np.concatenate(groups))
    together = _cost(len(joined), int(gaps[joined].any(axis=0).sum()))
    apart = sum(_cost(len(rows), counts[rows[0]]) for rows in groups)
    return [joined] if together <= apart else groups


def _cost(rows: int, columns: int) -> int:
    return _REQUEST_COST + (_COLUMN_COST + rows) * columns
