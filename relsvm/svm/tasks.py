"""What is to be learnt, as problems for a solver: classes, scores or preferences."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relsvm import solvers
from relsvm._util.arrays import Floats, Indices, numbered
from relsvm._util.checks import check_number
from relsvm.compute.differences import DifferenceSource, fold_preferences
from relsvm.compute.features import FeatureSource
from relsvm.data.examples import Example
from relsvm.errors import InputError, LimitError
from relsvm.metrics.groups import groups_of
from relsvm.solvers import BlockSource, Problem, Solution

Solve = Callable[[BlockSource, Sequence[Problem]], list[Solution]]
# A value of C, and the examples' weights. A held-out example weighs 0.
Costs = tuple[float, Floats]

# The decision value of a class that no example with weight has, among three or more.
NEVER = -1e30
_MAX_PREFERENCES = 20_000_000


class Task(ABC):
    outputs = 1
    has_a_margin = True

    @abstractmethod
    def problems(self, C: float, weights: Floats) -> list[Problem]:
        """One for each output."""

    def solve(self, solve: Solve, source: Any, all_costs: Sequence[Costs]) -> list[list[Solution]]:
        """For each of ``all_costs``, the solution of each output. All go to the solver at once."""
        flat = solve(source, [problem for costs in all_costs for problem in self.problems(*costs)])
        return self._grouped(flat)

    @abstractmethod
    def part(self, positions: Indices) -> Task:
        """The same task on these examples alone."""

    @abstractmethod
    def strata(self) -> Indices:
        """For each example, a kind of which every part should have its share."""

    def units(self, examples: Sequence[Example]) -> Indices:
        """A number for each of the first examples. No part separates those with the same one."""
        groups = groups_of(examples)
        return numbered(groups) if groups and len(set(groups)) > 1 else np.arange(len(examples))

    def learns(self, weights: Floats) -> NDArray[np.bool_]:
        """For each output, whether these weights leave it a problem."""
        return np.array([weights.any()])

    def unlearnt(self, output: int, weights: Floats) -> Solution:
        """What stands for an output without a problem."""
        raise InputError("all sample weights are zero")

    def _grouped(self, flat: list[Solution]) -> list[list[Solution]]:
        return [flat[at : at + self.outputs] for at in range(0, len(flat), self.outputs)]


class Classes(Task):
    """``signs`` holds +1 or -1 for each example: one row of them, or one for each output."""

    def __init__(self, signs: Floats) -> None:
        self.signs = np.atleast_2d(signs)
        self.outputs = len(self.signs)

    def problems(self, C: float, weights: Floats) -> list[Problem]:
        rows = [row for row in self.signs if weights[row > 0].any()] or self.signs
        return [solvers.classification_problem(row, C, weights) for row in rows]

    def solve(self, solve: Solve, source: Any, all_costs: Sequence[Costs]) -> list[list[Solution]]:
        outputs = [(at, *costs) for costs in all_costs for at in range(self.outputs)]
        # A fold may hold out a whole class.
        are_posed = np.concatenate([self.learns(weights) for _, weights in all_costs])
        problems = [
            solvers.classification_problem(self.signs[at], C, weights)
            for at, C, weights in compress(outputs, are_posed)
        ]
        solved = iter(solve(source, problems) if problems else ())
        flat = [
            next(solved) if is_posed else self.unlearnt(at, weights)
            for (at, _, weights), is_posed in zip(outputs, are_posed, strict=True)
        ]
        return self._grouped(flat)

    def part(self, positions: Indices) -> Classes:
        return Classes(self.signs[:, positions])

    def strata(self) -> Indices:
        return np.vstack([np.zeros(self.signs.shape[1]), self.signs]).argmax(axis=0)

    def learns(self, weights: Floats) -> NDArray[np.bool_]:
        present = self.signs[:, weights > 0]
        return np.asarray((present > 0).any(axis=1) & (present < 0).any(axis=1))

    def unlearnt(self, output: int, weights: Floats) -> Solution:
        absent = NEVER if self.outputs > 1 else -1.0
        intercept = 1.0 if weights[self.signs[output] > 0].any() else absent
        return Solution(np.zeros(len(weights)), intercept, "optimal", 0, 0, 0)


@dataclass
class Scores(Task):
    targets: Floats
    epsilon: float
    has_a_margin = False

    def problems(self, C: float, weights: Floats) -> list[Problem]:
        check_number("epsilon", self.epsilon, at_least=0)
        return [solvers.regression_problem(self.targets, C, self.epsilon, weights)]

    def part(self, positions: Indices) -> Scores:
        return Scores(np.asarray(self.targets)[positions], self.epsilon)

    def strata(self) -> Indices:
        return np.searchsorted(np.quantile(self.targets, np.linspace(0.1, 0.9, 9)), self.targets)


class Preferences(Task):
    """In a group, the more relevant of two examples should score 1 higher (Joachims 2002)."""

    def __init__(self, relevance: Floats, groups: Sequence[Any]) -> None:
        self._groups = numbered(groups)
        members: dict[Any, list[int]] = {}
        for at, group in enumerate(groups):
            members.setdefault(group, []).append(at)
        ends, count = [np.empty((2, 0), np.int64)], 0
        for group, own in members.items():
            ties = np.unique(relevance[own], return_counts=True)[1]
            count += (len(own) ** 2 - int(ties @ ties)) // 2
            if count > _MAX_PREFERENCES:
                raise LimitError(
                    f"the groups up to {group!r} hold over {_MAX_PREFERENCES:,} preferences: "
                    "use smaller groups"
                )
            places = np.nonzero(relevance[own][:, None] > relevance[own])
            ends.append(np.array(own)[np.array(places)])
        if not count:
            raise InputError("there is nothing to rank: no group has two different labels")
        self.better: Indices
        self.worse: Indices
        self.better, self.worse = np.concatenate(ends, axis=1)

    def problems(self, C: float, weights: Floats) -> list[Problem]:
        check_number("the least sample weight", weights.min(), at_least=0)
        bounds = C * np.sqrt(weights[self.better] * weights[self.worse])
        if not bounds.any():
            raise InputError("there is nothing to rank: every preference weighs 0")
        return [Problem(len(bounds), np.ones(len(bounds)), np.zeros(len(bounds)), bounds)]

    def part(self, positions: Indices) -> Preferences:
        part = copy.copy(self)
        kept = np.isin(self.better, positions) & np.isin(self.worse, positions)
        part.better, part.worse = np.searchsorted(positions, [self.better[kept], self.worse[kept]])
        part._groups = self._groups[positions]
        return part

    def strata(self) -> Indices:
        return np.isin(np.arange(len(self._groups)), self.better).astype(np.int64)

    def units(self, examples: Sequence[Example]) -> Indices:
        return self._groups

    def learns(self, weights: Floats) -> NDArray[np.bool_]:
        return np.array([(weights[self.better] * weights[self.worse]).any()])

    def solve(self, solve: Solve, source: Any, all_costs: Sequence[Costs]) -> list[list[Solution]]:
        problems = [self.problems(*costs)[0] for costs in all_costs]
        if isinstance(source, FeatureSource):
            solutions = solve(source.differences(self.better, self.worse), problems)
        else:
            # A ranking has no bias. One more item, x - x, takes up the constraint that it brings.
            differences = DifferenceSource(source, np.r_[self.better, 0], np.r_[self.worse, 0])
            solutions = solve(differences, [_with_a_free_variable(p) for p in problems])
        size, count = source.shape[0], len(self.better)
        weights = np.array([solution.coefficients[:count] for solution in solutions])
        folded = fold_preferences(weights, self.better, self.worse, size)
        return [
            [replace(solution, coefficients=coefficients, intercept=0.0)]
            for solution, coefficients in zip(solutions, folded, strict=True)
        ]


def _with_a_free_variable(problem: Problem) -> Problem:
    reach = 2 * float(problem.upper.sum())
    return Problem(
        problem.size + 1,
        np.r_[problem.targets, 0],
        np.r_[problem.lower, -reach],
        np.r_[problem.upper, reach],
    )
