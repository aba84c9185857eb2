"""The regressor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from relsvm._util.arrays import Floats
from relsvm._util.atomic import PathLike
from relsvm.compute.budget import CacheSize
from relsvm.data.examples import AnyExample
from relsvm.errors import InputError
from relsvm.solvers.qp import Repair
from relsvm.svm.changes import Changes
from relsvm.svm.model import Model
from relsvm.svm.model_file import SavedModel
from relsvm.svm.prepare import TrainingPlan
from relsvm.svm.tasks import Scores, Task

if TYPE_CHECKING:
    from relsvm.explain import Explanation


class Scorer(Model):
    """A model with one output, which is its prediction."""

    def predict(self, X: Any, *, client: Any = None) -> Floats:
        """The score of each example."""
        return self.decide(X, client=client)[0][:, 0]

    def explain(self, example: Any, *, top: int = 5) -> Explanation:
        """Why one example got its score, with the ``top`` support vectors that weigh most."""
        from relsvm.explain import explain  # late, so that predicting starts sooner

        (prepared,) = self.prepare([example])
        return explain(self.machine_, prepared, 0, 1, None, None, top, **self._for_explaining())

    def top_rules(self, n: int = 10, *, group: str | None = None) -> list[tuple[str, float]]:
        """The ``n`` rules that raise the score most, with their weights."""
        from relsvm.explain import top_rules

        self._check_fitted()
        return top_rules(self.machine_, 0, 1, n, group)

    def _restore(self, saved: SavedModel) -> None:
        super()._restore(saved)
        if len(self.intercept_) != 1:
            raise InputError(f"a model for {self._TASK} has one output")


class Regressor(Scorer):
    """``RelationalSVR`` describes the parameters and attributes."""

    _SAVED = (*Model._SAVED, "epsilon")
    _TASK = "regression"

    epsilon: float | None

    def __init__(
        self,
        kernel: Any = None,
        C: float | None = None,
        epsilon: float | None = 0.1,
        solver: str | None = None,
        tol: float | None = None,
        cache_mb: CacheSize = "auto",
        store: PathLike | None = None,
        n_jobs: int | None = None,
        *,
        linker: Any = None,
        max_iter: int | None = None,
        repair: Repair | None = None,
        verbose: bool = False,
        preset: str | None = None,
        landmarks: int | None = None,
        part_size: int | None = None,
        changes: Mapping[str, Any] | Changes | None = None,
    ) -> None:
        self._set(locals())

    def _targets(self, y: Any, examples: Sequence[AnyExample], **more: Any) -> Floats:
        try:
            return np.asarray(y, dtype=np.float64).reshape(len(examples))
        except (TypeError, ValueError) as error:
            raise InputError(f"regression needs one number for each example: {error}") from None

    def _task(self, plan: TrainingPlan, targets: Floats, weights: Floats) -> tuple[Task, Floats]:
        return Scores(targets, plan.epsilon), weights
