"""The mean of exact models on parts of the examples, which is one kernel machine."""

import copy
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from relsvm._util.arrays import Floats, Indices, index_runs
from relsvm._util.progress import progress
from relsvm.compute.backend import Backend
from relsvm.compute.budget import Budget
from relsvm.compute.combined import CombinedSource
from relsvm.errors import InputError
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context
from relsvm.solvers import Solution
from relsvm.svm.parts import deal
from relsvm.svm.settings import PART_SIZE, Settings
from relsvm.svm.solving import Whole, check_has_values
from relsvm.svm.tasks import Costs, Task


class _Part(NamedTuple):
    """All that it takes to solve one, here or on a worker. ``costs`` are by their places."""

    kernel: Kernel
    axis: Axis
    task: Task
    settings: Settings
    costs: dict[int, Costs]
    is_final: bool


class _Solved(NamedTuple):
    solutions: dict[int, list[Solution]]
    cache_counts: list[int]
    budget: Budget
    has_values: bool


class Averaged:
    """It has the attributes of ``Whole``. ``sources`` are as for ``Trainer``."""

    # Each call computes every part's values anew, so all folds go into one.
    problems_at_once = 2**20

    def __init__(
        self,
        kernel: Kernel,
        axis: Axis,
        task: Task,
        settings: Settings,
        backend: Backend,
        sources: Indices,
        weights: Floats,
    ) -> None:
        self._kernel, self._axis, self._task, self._backend = kernel, axis, task, backend
        self._settings = replace(settings, solver="smo", part_size=None, client=None, share=None)
        size = sources.max() + 1
        counting = np.flatnonzero(weights[:size])
        strata, units = task.strata()[counting], task.units(axis.examples[:size])[counting]
        self._parts = [
            np.flatnonzero(np.isin(sources, counting[part]))
            for part in deal(strata, units, settings.part_size or PART_SIZE)
        ]
        self._cache_counts = np.zeros(3, np.int64)
        self.budget: Budget | None = None

    @cached_property
    def source(self) -> CombinedSource:
        return self._backend.source(self._kernel, self._axis, self._axis)

    def diagonal(self) -> Floats:
        return self._diagonal

    @cached_property
    def _diagonal(self) -> Floats:
        axes = map(self._axis.part, index_runs(len(self._axis), PART_SIZE))
        return np.concatenate([self._backend.source(self._kernel, a, a).diagonal() for a in axes])

    def solve(self, all_costs: Sequence[Costs], is_final: bool = False) -> list[list[Solution]]:
        """An output is the mean over the parts that can learn it, so no rare class is lost."""
        found: list[list[list[tuple[Indices, Solution]]]] = [
            [[] for _ in range(self._task.outputs)] for _ in all_costs
        ]
        posed = [(rows, self._posed(rows, all_costs, is_final)) for rows in self._parts]
        posed = [(rows, part) for rows, part in posed if part.costs]
        have_values = []
        with progress("solving the parts", len(posed), "parts") as advance:
            answers = self._answers([part for _, part in posed])
            for (rows, part), solved in zip(posed, answers, strict=True):
                for at, solutions in solved.solutions.items():
                    for output in np.flatnonzero(part.task.learns(part.costs[at][1])):
                        found[at][output].append((rows, solutions[output]))
                self._cache_counts += solved.cache_counts
                self.budget = solved.budget
                have_values.append(solved.has_values)
                advance(1)
        check_has_values(not posed or any(have_values))
        return [
            [self._mean(own, output, weights) for output, own in enumerate(outputs)]
            for outputs, (_, weights) in zip(found, all_costs, strict=True)
        ]

    def cache_counts(self) -> list[int]:
        return self._cache_counts.tolist()

    def _posed(self, rows: Indices, all_costs: Sequence[Costs], is_final: bool) -> _Part:
        task = self._task.part(rows)
        costs = {at: (C, weights[rows]) for at, (C, weights) in enumerate(all_costs)}
        costs = {at: own for at, own in costs.items() if task.learns(own[1]).any()}
        return _Part(self._kernel, self._axis.part(rows), task, self._settings, costs, is_final)

    def _answers(self, parts: list[_Part]) -> Iterator[_Solved]:
        cluster, context = self._backend.cluster, self._backend.context
        # Only this process has the store, so with one the workers compute blocks, as for SMO.
        if cluster is None or self._backend.store:
            yield from (_solved(part, self._backend) for part in parts)
            return
        for solved, cost, cutoffs, warned in cluster.each(_solved_on_a_worker, parts):
            context.charge(cost)
            context.cutoffs = context.cutoffs.plus(cutoffs)
            for warning in warned:
                warnings.warn(warning, stacklevel=2)
            yield solved

    def _mean(
        self, found: list[tuple[Indices, Solution]], output: int, weights: Floats
    ) -> Solution:
        if not found:
            if self._task.learns(weights)[output]:
                raise InputError(
                    "no part has examples both of a class and of another: raise part_size, or "
                    "use smaller groups, since a group stays in one part"
                )
            return self._task.unlearnt(output, weights)
        coefficients = np.zeros(len(self._axis))
        for rows, solution in found:
            coefficients[rows] += solution.coefficients
        solutions = [solution for _, solution in found]
        return replace(
            max(solutions, key=lambda own: own.kkt_gap),
            coefficients=coefficients / len(found),
            intercept=float(np.mean([own.intercept for own in solutions])),
            iterations=sum(own.iterations for own in solutions),
            objective=float(np.mean([own.objective for own in solutions])),
        )


def _solved(part: _Part, backend: Backend) -> _Solved:
    # On an axis of its own, whose encodings go when the part is done.
    whole = Whole(part.kernel, copy.copy(part.axis), part.task, part.settings, backend)
    solutions = whole.solve(list(part.costs.values()), part.is_final)
    assert whole.budget
    return _Solved(
        dict(zip(part.costs, solutions, strict=True)),
        whole.cache_counts(),
        copy.copy(whole.budget),  # for the summary; only the original holds memory while it lives
        bool(whole.diagonal().any()),
    )


def _solved_on_a_worker(part: _Part) -> tuple[Any, ...]:
    context = Context()
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always", UserWarning)
        solved = _solved(
            part._replace(settings=replace(part.settings, n_jobs=None)), Backend(context)
        )
    return solved, context.cost(), context.cutoffs, [own.message for own in warned]
