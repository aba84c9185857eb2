"""The dual problem that both solvers solve, and the record that they return."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Status = Literal["optimal", "iteration_limit", "inaccurate"]


class SolverError(ValueError):
    """A problem that cannot be solved as it is given."""


@dataclass(frozen=True)
class Problem:
    """Minimise ½ b'Kb - targets·b, subject to Σ b = 0 and lower ≤ b ≤ upper.

    The variables carry their signs, so K is free of labels. Variable k belongs to example
    k modulo ``size``: classification has one variable an example, and regression two.
    """

    size: int
    targets: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class Solution:
    """The decision function is ``K(x, examples) @ coefficients + intercept``.

    ``objective`` is the minimised dual, and ``kkt_gap`` the largest violation of its optimality
    conditions, over all variables.
    """

    coefficients: Floats
    intercept: float
    status: Status
    iterations: int
    kkt_gap: float
    objective: float


def classification_problem(signs: ArrayLike, C: float, weights: ArrayLike | None = None) -> Problem:
    """C-SVC for labels of +1 and -1. Example i has the bound ``C * weights[i]``."""
    targets = _finite_vector(signs, "signs")
    bounds = _bounds(len(targets), C, weights)
    if not np.all(np.abs(targets) == 1):
        raise SolverError("signs must be +1 or -1")
    positive = targets > 0
    if not (bounds[positive].any() and bounds[~positive].any()):
        raise SolverError("training needs examples of both classes, with weights above 0")
    return Problem(
        len(targets), targets, np.where(positive, 0.0, -bounds), np.where(positive, bounds, 0.0)
    )


def regression_problem(
    values: ArrayLike, C: float, epsilon: float = 0.1, weights: ArrayLike | None = None
) -> Problem:
    """Epsilon-SVR: errors within ``epsilon`` of ``values`` cost nothing."""
    targets = _finite_vector(values, "targets")
    bounds = _bounds(len(targets), C, weights)
    if not 0 <= epsilon < np.inf:
        raise SolverError(f"epsilon must be 0 or more, got {epsilon}")
    zeros = np.zeros_like(bounds)
    return Problem(
        len(targets),
        np.concatenate([targets - epsilon, targets + epsilon]),
        np.concatenate([zeros, -bounds]),
        np.concatenate([bounds, zeros]),
    )


def check_size(problem: Problem, shape: tuple[int, int]) -> None:
    if shape[0] != shape[1]:
        raise SolverError(f"a kernel matrix is square, got shape {shape}")
    if shape[0] != problem.size:
        raise SolverError(f"the kernel has {shape[0]} rows for {problem.size} examples")


def summarize(
    problem: Problem, variables: Floats, gradient: Floats, iterations: int, status: Status
) -> Solution:
    """Make the record from the variables and ``targets - K @ variables``; warn unless optimal."""
    can_rise, can_fall = variables < problem.upper, variables > problem.lower
    highest, lowest = gradient[can_rise].max(), gradient[can_fall].min()
    free = can_rise & can_fall
    solution = Solution(
        coefficients=variables.reshape(-1, problem.size).sum(axis=0),
        intercept=float(gradient[free].mean() if free.any() else (highest + lowest) / 2),
        status=status,
        iterations=iterations,
        kkt_gap=max(0.0, float(highest - lowest)),
        objective=-0.5 * float((variables * (problem.targets + gradient)).sum()),
    )
    if not np.isfinite([solution.intercept, solution.objective]).all():
        raise SolverError("the solution is not finite: normalise the kernel or lower C")
    warn_unless_optimal(solution, "the solver", "normalise the kernel")
    return solution


def warn_unless_optimal(solution: Solution, solver: str, advice: str) -> None:
    if solution.status != "optimal":
        from sklearn.exceptions import ConvergenceWarning  # slow to import, and rarely needed

        warnings.warn(
            f"{solver} stopped ({solution.status.replace('_', ' ')}) after {solution.iterations} "
            f"iterations with a KKT gap of {solution.kkt_gap:.3g}: {advice}, lower C, or raise "
            "tol or max_iter",
            ConvergenceWarning,
            stacklevel=3,
        )


def _finite_vector(values: ArrayLike, name: str) -> Floats:
    vector = np.array(values, dtype=np.float64)
    if vector.ndim != 1 or not len(vector):
        raise SolverError(f"{name} must be a list of numbers, got shape {vector.shape}")
    if not np.isfinite(vector).all():
        at = np.flatnonzero(~np.isfinite(vector))[0]
        raise SolverError(f"{name} hold {vector[at]} for example {at}")
    return vector


def _bounds(size: int, C: float, weights: ArrayLike | None) -> Floats:
    if not 0 < C < np.inf:
        raise SolverError(f"C must be above 0 and finite, got {C}")
    factors = np.ones(size) if weights is None else _finite_vector(weights, "weights")
    if len(factors) != size:
        raise SolverError(f"there are {len(factors)} weights for {size} examples")
    if factors.min() < 0:
        raise SolverError(f"example {factors.argmin()} has the negative weight {factors.min()}")
    if not factors.any():
        raise SolverError("all sample weights are zero")
    return C * factors
