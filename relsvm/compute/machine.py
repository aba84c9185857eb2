"""A trained decision function, free of labels and of scikit-learn."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from relsvm._util.arrays import BATCH_VALUES, Floats, index_runs
from relsvm._util.progress import progress
from relsvm.compute.backend import Backend, open_backend
from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample, Example
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis

# Examples that are encoded at once, when predicting in this process.
_BATCH_EXAMPLES = 8192
# Each request lays out the support vectors anew, which fewer rows would not repay.
_FEWEST_ROWS = 1024
# A request to a cluster is a round trip, and has to be large enough to share out.
_CLUSTER_FACTOR = 16


class DecisionFunction(ABC):
    """Of one output for two classes, scores or ranks, and otherwise of one for each class.

    Several threads may call it at once.
    """

    intercepts: Floats

    def decide(self, examples: Sequence[AnyExample], backend: Backend | None = None) -> Floats:
        """The decision values, of shape (examples, outputs)."""
        return self.contributions(examples, backend).sum(axis=0) + self.intercepts

    def contributions(
        self, examples: Sequence[AnyExample], backend: Backend | None = None
    ) -> Floats:
        """What each of ``kernel.terms()`` adds to them, of shape (terms, examples, outputs)."""
        with nullcontext(backend) if backend else open_backend() as opened:
            return self._contributions(as_examples(examples), opened)

    @abstractmethod
    def _contributions(self, examples: Sequence[AnyExample], backend: Backend) -> Floats: ...


@dataclass(eq=False)
class Machine(DecisionFunction):
    """f_k(x) = Σ_i ``coefficients[k, i]`` K(``support[i]``, x) + ``intercepts[k]``."""

    kernel: Kernel
    support: Sequence[Example]
    coefficients: Floats
    intercepts: Floats
    # Keeps the support vectors' DAG from one call to the next.
    columns: Axis = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.columns = Axis(self.support, role="support")

    def _contributions(self, examples: Sequence[AnyExample], backend: Backend) -> Floats:
        self.columns.forget_all_but(self.kernel)
        parts = [np.empty((len(self.kernel.terms()), 0, len(self.intercepts)))]
        # A cluster is sent all the examples once.
        batch = max(1, len(examples)) if backend.cluster else _BATCH_EXAMPLES
        rows_at_once = max(BATCH_VALUES // max(1, len(self.support)), _FEWEST_ROWS)
        if backend.cluster:
            rows_at_once *= _CLUSTER_FACTOR
        with progress("predicting", len(examples), "examples") as advance:
            for start in range(0, len(examples), batch):
                axis = Axis(examples[start : start + batch], range(start, start + batch))
                source = backend.source(self.kernel, axis, self.columns)
                for rows in index_runs(len(axis), rows_at_once):
                    parts.append(np.stack(source.weighted_by_term(rows, self.coefficients)))
                    advance(len(rows))
        return np.concatenate(parts, axis=1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()
