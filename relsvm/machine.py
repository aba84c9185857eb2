"""A trained decision function, free of labels and of scikit-learn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from relsvm.arrays import BATCH_VALUES, Floats, index_runs
from relsvm.backend import Backend
from relsvm.examples import AnyExample, Example
from relsvm.kernels import Kernel
from relsvm.kernels.matrix import Pending, Side
from relsvm.progress import progress
from relsvm.work import Work

# Examples that are encoded at once, when predicting in this process.
_BATCH_EXAMPLES = 8192


@dataclass(eq=False)
class Machine:
    """f_k(x) = Σ_i ``coefficients[k, i]`` K(``support[i]``, x) + ``intercepts[k]``.

    It has one output k for two classes or for regression, and otherwise one for each class.
    Several threads may call it at once.
    """

    kernel: Kernel
    support: Sequence[Example]
    coefficients: Floats
    intercepts: Floats
    # Keeps the support vectors' DAG from one call to the next.
    columns: Side = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.columns = Side(self.support, role="support")

    def decide(self, examples: Sequence[AnyExample], backend: Backend | None = None) -> Floats:
        """The decision values, of shape (examples, outputs)."""
        return self.contributions(examples, backend).sum(axis=0) + self.intercepts

    def contributions(
        self, examples: Sequence[AnyExample], backend: Backend | None = None
    ) -> Floats:
        """What each of ``kernel.terms()`` adds to them, of shape (terms, examples, outputs)."""
        backend = backend or Backend(Work())
        parts = [np.empty((len(self.kernel.terms()), 0, len(self.intercepts)))]
        with progress("predicting", len(examples), "examples") as advance:
            for part in backend.results(self._requests(examples, backend)):
                parts.append(part)
                advance(part.shape[1])
        return np.concatenate(parts, axis=1)

    def _requests(self, examples: Sequence[AnyExample], backend: Backend) -> Iterator[Pending]:
        # A cluster is sent all the examples once, and then runs of rows.
        batch = _BATCH_EXAMPLES if backend.window == 1 else max(1, len(examples))
        rows_at_once = BATCH_VALUES // 4 // max(1, len(self.support))
        for start in range(0, len(examples), batch):
            side = Side(examples[start : start + batch], range(start, start + batch))
            matrix = backend.matrix(self.kernel, side, self.columns)
            for rows in index_runs(len(side), rows_at_once):
                yield matrix.weighted_sums(rows, self.coefficients)
