"""A task's problems on all of its examples at once, over one source of values."""

import copy
from collections.abc import Sequence
from typing import Any

from relsvm import solvers
from relsvm._util.arrays import Floats
from relsvm._util.progress import progress
from relsvm.compute.backend import Backend
from relsvm.compute.budget import Budget
from relsvm.compute.combined import CombinedSource
from relsvm.compute.features import FeatureSource
from relsvm.compute.indefinite import warn_if_spoilt
from relsvm.errors import InputError
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.solvers import BlockSource, Problem, Solution
from relsvm.solvers.cache import CachedSource
from relsvm.svm.settings import Settings
from relsvm.svm.tasks import Costs, Preferences, Task

_TOL = 1e-3
# Past _MANY examples the linear solver's last digits cost most of its time, and change next to no
# prediction. Scores have units of their own, so only a margin of 1 allows that.
_LINEAR_TOL, _MANY = 0.1, 20_000
# Folds are solved together up to so many problems, which gives every thread some.
_PROBLEMS_AT_ONCE = 16


class Whole:
    """``source`` has the kernel's values. Where that is a cache, ``budget`` is its memory."""

    problems_at_once = _PROBLEMS_AT_ONCE

    def __init__(
        self, kernel: Kernel, axis: Axis, task: Task, settings: Settings, backend: Backend
    ) -> None:
        self._kernel, self._task, self._settings = kernel, task, settings
        self._cache_bytes, self._tol = 0, settings.tol or _TOL
        self._threads = backend.context.feature_threads
        self.source: Any
        self.budget: Budget | None = None
        if settings.solver == "linear":
            self.source = FeatureSource(kernel, axis, backend, settings.landmarks)
            if settings.tol is None and len(axis) > _MANY and task.has_a_margin:
                self._tol = _LINEAR_TOL
        else:
            values = _values(kernel, axis, settings, backend)
            if not values.is_tiled:
                self._threads = backend.context.threads
            # A ranking has two caches: of the examples' values, and of the preferences'.
            caches = 1 + isinstance(task, Preferences)
            self.budget = Budget(settings.cache_mb, 8 * caches * len(axis) ** 2)
            self._cache_bytes = self.budget.bytes // caches
            self.source = CachedSource(values, self._cache_bytes, self._threads)

    def diagonal(self) -> Floats:
        return self.source.diagonal()

    def solve(self, all_costs: Sequence[Costs], is_final: bool = False) -> list[list[Solution]]:
        """A final model is checked for the harm that an indefinite kernel can do."""
        solved = self._task.solve(self._solve, self.source, all_costs)
        if is_final and self._settings.solver == "smo" and not isinstance(self._task, Preferences):
            for costs, solutions in zip(all_costs, solved, strict=True):
                # An output without a problem, for a class that weighs 0, has no coefficients.
                problems, own = self._task.problems(*costs), [s for s in solutions if s.iterations]
                if len(own) == len(problems):
                    warn_if_spoilt(self.source, problems, own, costs[0], self._kernel)
        return solved

    def cache_counts(self) -> list[int]:
        return [getattr(self.source, name, 0) for name in ("hits", "misses", "evictions")]

    def _solve(self, source: BlockSource, problems: Sequence[Problem]) -> list[Solution]:
        settings = self._settings
        with progress("training", None, "iterations") as advance:
            options = solvers.Options(
                tol=self._tol,
                max_iter=settings.max_iter,
                repair=settings.repair,
                cache_bytes=self._cache_bytes,
                threads=self._threads,
                on_progress=lambda steps, gap: advance(steps, gap=gap),
            )
            return solvers.SOLVERS[settings.solver](source, problems, options)


def check_has_values(has_values: bool) -> None:
    if not has_values:
        raise InputError(
            "the kernel is 0 for every example: none has the trees or vectors that it reads"
        )


def _values(kernel: Kernel, axis: Axis, settings: Settings, backend: Backend) -> CombinedSource:
    if (share := settings.share) is None:
        return backend.source(kernel, axis, axis)

    def shared(basic: Kernel) -> BlockSource:
        unweighted = copy.copy(basic).set_params(weight=1.0)
        return share(basic, lambda: backend.source(unweighted, axis, axis))

    return CombinedSource(kernel, axis, axis, shared)
