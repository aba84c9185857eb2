"""From prepared examples to a ``Machine``: a source of values and a solver, wired together."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from relsvm import solvers
from relsvm._util.arrays import Floats, Indices, index_runs
from relsvm.compute.backend import Backend, open_backend
from relsvm.compute.budget import Budget
from relsvm.compute.machine import Machine
from relsvm.compute.tally import Tally
from relsvm.compute.weights import listing_of, terms_with_rules
from relsvm.data.examples import AnyExample
from relsvm.errors import InputError
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.base import adapted
from relsvm.kernels.context import Stats
from relsvm.solvers.features import FeatureMatrix
from relsvm.solvers.qp import check_qp_fits
from relsvm.svm.averaging import Averaged
from relsvm.svm.settings import Settings
from relsvm.svm.solving import Whole, check_has_values
from relsvm.svm.tasks import Costs, Task

# The positions of the examples to train on, and of those held out.
Folds = Sequence[tuple[Indices, Indices]]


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
        self._backend = backend
        self._solving: Whole | Averaged
        if settings.solver == "averaged":
            self._solving = Averaged(kernel, axis, task, settings, backend, sources, weights)
        else:
            self._solving = Whole(kernel, axis, task, settings, backend)
            check_has_values(bool(self._solving.diagonal().any()))
        self._features: Any = self._solving.source if settings.solver == "linear" else None

    @property
    def budget(self) -> Budget | None:
        return self._solving.budget

    def fit(self, C: float | None = None) -> Training:
        """On all the examples, with ``C`` or else the default one."""
        costs = self._costs(C, self._weights)
        (solutions,) = self._solving.solve([costs], is_final=True)
        machine, rows = self.machine(solutions)
        return Training(machine, rows, self._sources[rows], costs[0], solutions, self.stats())

    def machine(self, solutions: Sequence[solvers.Solution]) -> tuple[Any, Indices]:
        """The decision function of one solution for each output, and its support vectors' rows."""
        coefficients, intercepts = _stacked(solutions)
        if self._features:
            return self._features.machine(coefficients, intercepts), self._features.landmarks
        support = np.flatnonzero(coefficients.any(axis=0))
        machine = Machine(
            self._kernel,
            [self._axis.examples[at] for at in support],
            np.ascontiguousarray(coefficients[:, support]),
            intercepts,
        )
        return machine, support

    def held_out(
        self, folds: Folds, Cs: Sequence[float | None], kept: list[Any] | None = None
    ) -> Floats:
        """Each example's decision values when held out, of shape (Cs, examples, outputs).

        Each fold's solutions are appended to ``kept``.
        """
        values = np.full((len(Cs), self._sources.max() + 1, self._task.outputs), np.nan)
        at_once = max(1, self._solving.problems_at_once // (len(Cs) * self._task.outputs))
        for some in index_runs(len(folds), at_once):
            costs = []
            for fold in some:
                weights = self._weights * np.isin(self._sources, folds[fold][0])
                costs += [self._costs(C, weights) for C in Cs]
            solved = iter(self._solving.solve(costs))
            for fold in some:
                solutions = [solution for _ in Cs for solution in next(solved)]
                if kept is not None:
                    kept.append(solutions)
                coefficients, intercepts = _stacked(solutions)
                held = np.asarray(folds[fold][1], np.int64)
                decided = self._solving.source.weighted(held, coefficients) + intercepts
                values[:, held] = decided.reshape(len(held), len(Cs), -1).swapaxes(0, 1)
        return values

    def tallies(self, solutions: Sequence[solvers.Solution], codes: Indices) -> dict[str, Tally]:
        """Of each term with rules, from the features that training has listed anyway."""
        found = {}
        for name, term in terms_with_rules(self._kernel).items():
            if self._features:
                rows, keys = self._features.listed(name)
            else:
                encoded: Any = self._axis.encoded(term, self._backend.context)
                rows, keys = encoded.matrix, encoded.features
            weights = term.weight * FeatureMatrix(rows).weights(_stacked(solutions)[0])
            found[name] = Tally.of(
                listing_of(term), rows, keys, self._axis.examples, codes, weights
            )
        return found

    def stats(self) -> Stats:
        hits, misses, evictions = self._solving.cache_counts()
        stats = self._backend.context.stats()
        return replace(stats, cache_hits=hits, cache_misses=misses, cache_evictions=evictions)

    def _costs(self, C: float | None, weights: Floats) -> Costs:
        return (default_C(self._solving.diagonal()[weights > 0]) if C is None else C), weights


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
