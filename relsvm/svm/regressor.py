"""The regressor."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from relsvm._util.arrays import Floats
from relsvm._util.atomic import PathLike
from relsvm.errors import InputError
from relsvm.explain import Explanation, explain
from relsvm.kernels import Kernel
from relsvm.solvers.qp import Repair
from relsvm.svm.model import Model, training_examples
from relsvm.svm.model_file import SavedModel
from relsvm.svm.training import train_regressor

if TYPE_CHECKING:
    from relsvm.text import Linker

Self = TypeVar("Self", bound="Regressor")


class Regressor(Model):
    """``RelationalSVR`` describes the parameters and attributes."""

    _SAVED = (*Model._SAVED, "epsilon")

    def __init__(
        self,
        kernel: Kernel | None = None,
        C: float | None = None,
        epsilon: float = 0.1,
        solver: Literal["smo", "qp"] = "smo",
        tol: float = 1e-3,
        cache_mb: float = 512,
        store: PathLike | None = None,
        n_jobs: int | None = None,
        *,
        linker: Linker | None = None,
        max_iter: int | None = None,
        repair: Repair | None = None,
        verbose: bool = False,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.epsilon = epsilon
        self.solver = solver
        self.tol = tol
        self.cache_mb = cache_mb
        self.store = store
        self.n_jobs = n_jobs
        self.linker = linker
        self.max_iter = max_iter
        self.repair = repair
        self.verbose = verbose

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train, computing only the kernel rows that the solver asks for."""
        examples, weights = training_examples(X, y, sample_weight)
        try:
            targets = np.asarray(y, dtype=np.float64).reshape(len(examples))
        except (TypeError, ValueError) as error:
            raise InputError(f"regression needs one number for each example: {error}") from None
        self._fit(
            examples,
            lambda kernel, prepared, settings: train_regressor(
                kernel, prepared, targets, self.epsilon, weights, settings
            ),
        )
        return self

    def predict(self, X: Any, *, client: Any = None) -> Floats:
        """The score of each example."""
        return self.decide(X, client=client)[0][:, 0]

    def explain(self, example: Any, *, top: int = 5) -> Explanation:
        """Why one example got its score, with the ``top`` support vectors that weigh most."""
        (prepared,) = self.prepare([example])
        return explain(self.machine_, prepared, 0, 1, None, None, top)

    def _restore(self, saved: SavedModel) -> None:
        super()._restore(saved)
        if len(self.intercept_) != 1:
            raise InputError("a regressor has one output")
