"""What is to be learnt, as problems for a solver: classes, scores or preferences."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from relsvm import solvers
from relsvm._util.arrays import Floats, Indices
from relsvm._util.checks import check_number
from relsvm.compute.differences import DifferenceSource, fold_preferences
from relsvm.compute.features import FeatureSource
from relsvm.errors import InputError, LimitError
from relsvm.solvers import BlockSource, Problem, Solution

Solve = Callable[[BlockSource, Sequence[Problem]], list[Solution]]
# A value of C, and the examples' weights. A held-out example weighs 0.
Costs = tuple[float, Floats]

# The decision value of a class that no example with weight has, among three or more.
NEVER = -1e30
_MAX_PREFERENCES = 20_000_000


class Task(ABC):
    outputs = 1

    @abstractmethod
    def problems(self, C: float, weights: Floats) -> list[Problem]:
        """One for each output."""

    def solve(self, solve: Solve, source: Any, all_costs: Sequence[Costs]) -> list[list[Solution]]:
        """For each of ``all_costs``, the solution of each output. All go to the solver at once."""
        flat = solve(source, [problem for costs in all_costs for problem in self.problems(*costs)])
        return self._grouped(flat)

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
        outputs = [(row, *costs) for costs in all_costs for row in self.signs]
        # The signs among the examples that count. A fold may hold out a whole class.
        present = [np.unique(row[weights > 0]) for row, _, weights in outputs]
        posed = [o for o, signs in zip(outputs, present, strict=True) if len(signs) == 2]
        solved = iter(
            solve(source, [solvers.classification_problem(*o) for o in posed]) if posed else ()
        )
        nothing = np.zeros(self.signs.shape[1])
        absent = NEVER if self.outputs > 1 else -1.0
        flat = [
            next(solved)
            if len(signs) == 2
            else Solution(nothing, 1.0 if 1 in signs else absent, "optimal", 0, 0, 0)
            for signs in present
        ]
        return self._grouped(flat)


@dataclass
class Scores(Task):
    targets: Floats
    epsilon: float

    def problems(self, C: float, weights: Floats) -> list[Problem]:
        check_number("epsilon", self.epsilon, at_least=0)
        return [solvers.regression_problem(self.targets, C, self.epsilon, weights)]


class Preferences(Task):
    """In a group, the more relevant of two examples should score 1 higher (Joachims 2002)."""

    def __init__(self, relevance: Floats, groups: Sequence[Any]) -> None:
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
