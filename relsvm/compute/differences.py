"""The kernel between preferences, each the difference of two examples."""

import numpy as np

from relsvm._util.arrays import Floats, Indices, index_range, index_runs
from relsvm.solvers import BlockSource

# Preferences are listed group by group, so a run of them involves few examples.
_DIAGONAL_RUN = 64


class DifferenceSource:
    """Item k is example ``first[k]`` minus example ``second[k]``."""

    def __init__(self, examples: BlockSource, first: Indices, second: Indices) -> None:
        self._examples, self._ends = examples, np.stack([first, second])
        self.shape = len(first), len(first)
        runs = index_runs(len(first), _DIAGONAL_RUN)
        self._diagonal = np.concatenate([self.block(run, run).diagonal() for run in runs])

    def diagonal(self) -> Floats:
        return self._diagonal

    def block(self, rows: Indices, columns: Indices | None = None) -> Floats:
        columns = index_range(0, self.shape[1]) if columns is None else columns
        (ours, (a, b)), (theirs, (c, d)) = self._involved(rows), self._involved(columns)
        values = self._examples.block(ours, theirs)
        values = values[a] - values[b]
        return np.ascontiguousarray(values[:, c] - values[:, d])

    def weighted(self, rows: Indices, weights: Floats) -> Floats:
        ours, (a, b) = self._involved(rows)
        folded = fold_preferences(weights, self._ends[0], self._ends[1], self._examples.shape[1])
        sums = self._examples.weighted(ours, folded)
        return sums[a] - sums[b]

    def _involved(self, items: Indices) -> tuple[Indices, Indices]:
        examples, places = np.unique(self._ends[:, items], return_inverse=True)
        return examples, places.reshape(2, len(items))


def fold_preferences(weights: Floats, first: Indices, second: Indices, size: int) -> Floats:
    """Weights of preferences, of shape (outputs, preferences), as weights of their examples."""
    return np.array([np.bincount(first, w, size) - np.bincount(second, w, size) for w in weights])
