"""Noticing that a user's kernel no longer computes what a store holds for it.

No digest of its code can see every module, file or server that it draws on.
"""

from collections.abc import Iterator

import numpy as np

from relsvm._util.arrays import Floats, Indices
from relsvm.kernels.axis import Axis
from relsvm.kernels.base import Kernel, agree, sample_values
from relsvm.store.holdings import Holdings

_ROWS, _VALUES_A_ROW = 32, 8


def is_stale(
    kernel: Kernel, rows: Axis, columns: Axis | None, held: tuple[Holdings, Indices, Indices]
) -> bool:
    """By a seeded sample of the values ``held``, which without ``columns`` are a diagonal."""
    kept, computed = [], []
    for row, chosen, values in _sample(*held):
        ours = [rows.examples[row]]
        theirs = ours if columns is None else [columns.examples[at] for at in chosen]
        kept.append(values)
        computed.append(sample_values(kernel, ours, theirs)[0])
    return bool(kept) and not agree(np.concatenate(kept), np.concatenate(computed))


def _sample(
    holdings: Holdings, rows: Indices, columns: Indices
) -> Iterator[tuple[int, Indices, Floats]]:
    random = np.random.default_rng(0)
    held = np.flatnonzero(np.isin(rows, holdings.partners(columns)))
    for row in random.permutation(held)[:_ROWS]:
        values, _ = holdings.read(rows[[row]], columns)
        if values is not None:
            known = random.permutation(np.flatnonzero(~np.isnan(values[0])))
            # Half are not 0, since most of a sparse kernel's values survive any edit.
            halves = known[values[0, known] != 0], known[::-1]
            chosen = np.union1d(*(half[: _VALUES_A_ROW // 2] for half in halves))
            yield int(row), chosen, values[0, chosen]
