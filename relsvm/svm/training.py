"""From prepared examples to a ``Machine``: a source of values and a solver, wired together."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from relsvm import solvers
from relsvm._util.arrays import Floats, Indices, index_runs
from relsvm._util.atomic import PathLike
from relsvm._util.checks import check_choice, check_count, check_number
from relsvm._util.progress import progress
from relsvm.compute.backend import Backend, open_backend
from relsvm.compute.combined import CombinedSource
from relsvm.compute.features import FeatureSource
from relsvm.compute.indefinite import warn_if_spoilt
from relsvm.compute.machine import Machine
from relsvm.compute.shared import Sharer
from relsvm.compute.tally import Tally
from relsvm.compute.weights import listing_of, terms_with_rules
from relsvm.data.examples import AnyExample
from relsvm.errors import InputError
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.base import adapted
from relsvm.kernels.context import Stats, thread_count
from relsvm.solvers.cache import CachedSource
from relsvm.solvers.features import FeatureMatrix
from relsvm.solvers.qp import REPAIRS, Repair, check_qp_fits
from relsvm.svm.tasks import Costs, Preferences, Task

# The positions of the examples to train on, and of those held out.
Folds = Sequence[tuple[Indices, Indices]]

# Folds are solved together up to so many problems, which gives every thread some.
_PROBLEMS_AT_ONCE = 16


@dataclass(frozen=True)
class Settings:
    """The estimators' parameters of the same names."""

    solver: str = "smo"
    tol: float = 1e-3
    cache_mb: float = 512
    max_iter: int | None = None
    repair: Repair | None = None
    store: PathLike | None = None
    n_jobs: int | None = None
    landmarks: int | None = None
    client: Any = None
    # Stands between each basic kernel and its source, to keep values from one fit to the next.
    share: Sharer | None = None

    def __post_init__(self) -> None:
        check_choice("solver", self.solver, (*solvers.SOLVERS, "auto"))
        check_number("tol", self.tol, above=0)
        check_number("cache_mb", self.cache_mb, at_least=0, at_most=1e12)
        for name in ("max_iter", "landmarks"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))
        check_choice("repair", self.repair, (None, *REPAIRS))
        if self.repair and self.solver != "qp":
            raise InputError(
                'repair applies to solver="qp"; SMO takes indefinite kernels as they are'
            )
        if self.landmarks and self.solver not in ("linear", "auto"):
            raise InputError(f'landmarks applies to solver="linear", not to {self.solver!r}')
        thread_count(self.n_jobs)


@dataclass(frozen=True)
class Training:
    """``rows`` has the positions of the machine's support vectors among all that it trained on,
    and ``support`` those of their sources."""

    machine: Any
    rows: Indices
    support: Indices
    C: float
    solutions: list[solvers.Solution]
    stats: Stats


class Trainer:
    """One kernel on one set of examples. All that it solves shares one source of values.

    Derived examples come last. ``sources`` gives each example's own position, or its source's.
    """

    def __init__(
        self,
        kernel: Kernel,
        axis: Axis,
        task: Task,
        weights: Floats,
        settings: Settings,
        backend: Backend,
        sources: Indices,
    ) -> None:
        self._sources = sources
        self._kernel, self._axis, self._task, self._weights = kernel, axis, task, weights
        self._settings, self._backend = settings, backend
        # A ranking has two caches: of the examples' values, and of the preferences'.
        self._cache_bytes = int(settings.cache_mb * 2**20) // (1 + isinstance(task, Preferences))
        self._source: Any = (
            FeatureSource(kernel, axis, backend, settings.landmarks)
            if settings.solver == "linear"
            else CachedSource(self._values(), self._cache_bytes, thread_count(settings.n_jobs))
        )
        self._diagonal = self._source.diagonal()
        if not self._diagonal.any():
            raise InputError(
                "the kernel is 0 for every example: none has the trees or vectors that it reads"
            )

    def fit(self, C: float | None = None) -> Training:
        """On all the examples, with ``C`` or else the default one."""
        costs = self._costs(C, self._weights)
        (solutions,) = self._task.solve(self._solve, self._source, [costs])
        coefficients, intercepts = _stacked(solutions)
        if isinstance(self._source, FeatureSource):
            linear = self._source.machine(coefficients, intercepts)
            rows = self._source.landmarks
            return Training(linear, rows, self._sources[rows], costs[0], solutions, self.stats())
        support = np.flatnonzero(coefficients.any(axis=0))
        machine = Machine(
            self._kernel,
            [self._axis.examples[at] for at in support],
            np.ascontiguousarray(coefficients[:, support]),
            intercepts,
        )
        training = Training(
            machine, support, self._sources[support], costs[0], solutions, self.stats()
        )
        if self._settings.solver == "smo" and not isinstance(self._task, Preferences):
            # An output without a problem, for a class that weighs 0, has no coefficients.
            problems, solved = self._task.problems(*costs), [s for s in solutions if s.iterations]
            if len(solved) == len(problems):
                warn_if_spoilt(self._source, problems, solved, costs[0], self._kernel)
        return training

    def held_out(self, folds: Folds, Cs: Sequence[float | None]) -> Floats:
        """Each example's decision values when held out, of shape (Cs, examples, outputs)."""
        values = np.full((len(Cs), self._sources.max() + 1, self._task.outputs), np.nan)
        at_once = max(1, _PROBLEMS_AT_ONCE // (len(Cs) * self._task.outputs))
        for some in index_runs(len(folds), at_once):
            costs = []
            for fold in some:
                weights = self._weights * np.isin(self._sources, folds[fold][0])
                costs += [self._costs(C, weights) for C in Cs]
            solved = iter(self._task.solve(self._solve, self._source, costs))
            for fold in some:
                coefficients, intercepts = _stacked([s for _ in Cs for s in next(solved)])
                held = np.asarray(folds[fold][1], np.int64)
                decided = self._source.weighted(held, coefficients) + intercepts
                values[:, held] = decided.reshape(len(held), len(Cs), -1).swapaxes(0, 1)
        return values

    def tallies(self, solutions: Sequence[solvers.Solution], codes: Indices) -> dict[str, Tally]:
        """Of each term with rules, from the features that training has listed anyway."""
        found = {}
        for name, term in terms_with_rules(self._kernel).items():
            if isinstance(self._source, FeatureSource):
                rows, keys = self._source.listed(name)
            else:
                encoded: Any = self._axis.encoded(term, self._backend.context)
                rows, keys = encoded.matrix, encoded.features
            weights = term.weight * FeatureMatrix(rows).weights(_stacked(solutions)[0])
            found[name] = Tally.of(
                listing_of(term), rows, keys, self._axis.examples, codes, weights
            )
        return found

    def stats(self) -> Stats:
        counts = {
            f"cache_{n}": getattr(self._source, n, 0) for n in ("hits", "misses", "evictions")
        }
        return replace(self._backend.context.stats(), **counts)

    def _values(self) -> solvers.BlockSource:
        axis, share = self._axis, self._settings.share
        if share is None:
            return self._backend.source(self._kernel, axis, axis)

        def shared(basic: Kernel) -> solvers.BlockSource:
            unweighted = copy.copy(basic).set_params(weight=1.0)
            return share(basic, lambda: self._backend.source(unweighted, axis, axis))

        return CombinedSource(self._kernel, axis, axis, shared)

    def _costs(self, C: float | None, weights: Floats) -> Costs:
        return (default_C(self._diagonal[weights > 0]) if C is None else C), weights

    def _solve(
        self, source: solvers.BlockSource, problems: Sequence[solvers.Problem]
    ) -> list[solvers.Solution]:
        settings = self._settings
        with progress("training", None, "iterations") as advance:
            options = solvers.Options(
                tol=settings.tol,
                max_iter=settings.max_iter,
                repair=settings.repair,
                cache_bytes=self._cache_bytes,
                threads=thread_count(settings.n_jobs),
                on_progress=lambda steps, gap: advance(steps, gap=gap),
            )
            return solvers.SOLVERS[settings.solver](source, problems, options)


@contextmanager
def open_trainer(
    kernel: Kernel,
    examples: Sequence[AnyExample],
    task: Task,
    weights: Floats,
    settings: Settings,
    sources: Indices | None = None,
) -> Iterator[Trainer]:
    axis = Axis(examples)
    # Posed once with any C, so that bad labels or weights fail before any kernel work.
    trial = task.problems(1.0, weights)[0]
    if settings.solver == "qp":
        check_qp_fits(len(trial.targets))
    kernel = adapted(kernel, axis.examples)
    with open_backend(settings.n_jobs, settings.store, settings.client) as backend:
        own = np.arange(len(axis)) if sources is None else sources
        yield Trainer(kernel, axis, task, weights, settings, backend, own)


def default_C(diagonal: Floats) -> float:
    """SVM-light's: 1 / (the mean of √K(x, x))²."""
    radius = float(np.sqrt(np.maximum(diagonal, 0)).mean())
    if radius == 0:
        raise InputError("there is no default C, since no example's K(x, x) is above 0: set C")
    return 1 / radius**2


def _stacked(solutions: Sequence[solvers.Solution]) -> tuple[Floats, Floats]:
    return np.array([s.coefficients for s in solutions]), np.array([s.intercept for s in solutions])
