"""The store's copying loop against plain Python, on layouts that the bytes choose."""

import random
from contextlib import suppress
from typing import Any

import numpy as np

from relsvm import _gather

_KEYS = 6


def gather_values(data: bytes) -> None:
    choices = iter(data)

    def below(limit: int, count: int) -> list[int]:
        return [next(choices, 0) % limit for _ in range(count)]

    parts, members, values = [], [], list[float]()
    known: dict[tuple[int, int], list[float]] = {}
    for triangular in below(2, 3):
        rows = below(_KEYS, 1 + below(20, 1)[0])
        columns = rows if triangular else below(_KEYS, 1 + below(20, 1)[0])
        parts.append([len(rows), len(columns), triangular])
        members += rows + columns
        for at, row in enumerate(rows):
            for column in columns[: at + 1] if triangular else columns:
                values.append(len(values) if below(4, 1)[0] else np.nan)
                if not np.isnan(values[-1]):
                    known.setdefault((min(row, column), max(row, column)), []).append(values[-1])

    places = [np.where(below(3, _KEYS), np.arange(_KEYS), -1).astype(np.int32) for _ in "rc"]
    layout = np.array(parts, np.int64), np.array(members, np.int32)
    stored, out = np.array(values, float).view(np.uint8), np.full((_KEYS, _KEYS), np.nan)
    filled = _gather.gather(*layout, places[0], places[1], stored, out)
    assert np.count_nonzero(~np.isnan(out)) == filled <= _gather.overlap(*layout, *places)
    for (row, column), value in np.ndenumerate(out):
        is_wanted = places[0][row] >= 0 and places[1][column] >= 0
        options = known.get((min(row, column), max(row, column))) if is_wanted else None
        assert value in options if options else np.isnan(value)

    # Any one wrong number may be refused, but never lead outside an array.
    arrays: list[Any] = [*layout, *places]
    victim = arrays[below(4, 1)[0]].ravel()
    victim[below(len(victim), 1)[0]] = (-1, 0, _KEYS, 100, 2**31 - 1, -(2**31))[below(6, 1)[0]]
    with suppress(ValueError):
        _gather.gather(*layout, places[0], places[1], stored, np.full_like(out, np.nan))


def seeds() -> list[bytes]:
    return [random.Random(seed).randbytes(1400) for seed in range(20)]
