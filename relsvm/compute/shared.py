"""Basic kernels' matrices, kept from one training to the next on the same examples."""

from collections.abc import Callable

import numpy as np

from relsvm._util.arrays import index_range, index_runs
from relsvm._util.progress import progress
from relsvm.kernels import Kernel
from relsvm.solvers import BlockSource, MatrixSource
from relsvm.solvers.memory import usable_memory

# Stands between a basic kernel and its source, which it opens only if it lacks the values.
Sharer = Callable[[Kernel, Callable[[], BlockSource]], BlockSource]

_ROWS_AT_ONCE = 256


class SharedValues:
    """Lets sums of the same terms, under any weights, compute each term once.

    It holds as many whole matrices as fit in ``budget_bytes``, and drops the least recently used.
    """

    def __init__(self, examples: int, budget_bytes: float) -> None:
        # The solver's cache needs as much again.
        self._room = int(min(budget_bytes, usable_memory() / 2) // (8 * examples**2))
        # With its kernel, since an identity may name objects that must stay alive.
        self._kept: dict[str, tuple[Kernel, MatrixSource]] = {}

    def sharer(self, kernel: Kernel) -> Sharer:
        all_fit = len(list(kernel.basics())) <= self._room
        in_use: set[str] = set()

        def share(basic: Kernel, open_source: Callable[[], BlockSource]) -> BlockSource:
            identity = basic.identity(across_copies=True)
            entry = self._kept.pop(identity, None)
            if entry is None:
                if len(in_use) == self._room or (basic.cheap and not all_fit):
                    return open_source()
                if len(self._kept) == self._room:
                    del self._kept[next(iter(self._kept))]
                entry = basic, _whole(open_source())
            self._kept[identity] = entry
            in_use.add(identity)
            return entry[1]

        return share


def _whole(source: BlockSource) -> MatrixSource:
    """All of a symmetric source, of which one triangle is computed."""
    values, size = np.empty(source.shape), source.shape[0]
    with progress("computing the kernel", size * (size + 1) // 2, "values") as advance:
        for rows in index_runs(size, _ROWS_AT_ONCE):
            start, stop = int(rows[0]), int(rows[-1]) + 1
            values[start:stop, start:stop] = source.block(rows, rows)
            if start:
                block = source.block(rows, index_range(0, start))
                values[start:stop, :start], values[:start, start:stop] = block, block.T
            advance((stop * (stop + 1) - start * (start + 1)) // 2)
    return MatrixSource(values)
