"""Dual coordinate descent on explicit features; native/linear/descent.hpp has the algorithm."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _linear
from .features import FeatureMatrix
from .options import Options
from .problem import Floats, Problem, Solution, SolverError, warn_unless_optimal
from .source import BlockSource
from .threads import Job, in_turns

# Variables visited between two returns to Python, which is when Ctrl-C is seen: about 20 ms.
_VISITS_A_CALL = 50_000


def solve_linear(
    features: Any, problem: Problem, *, tol: float = 1e-3, max_iter: int | None = None
) -> Solution:
    """Solve in time linear in the features, as LIBLINEAR does with the hinge loss.

    A bias feature takes the place of the constraint Σ b = 0, so the intercept is regularised too.
    The features' weights are ``solution.coefficients @ features``.

    Parameters
    ----------
    features : array, scipy sparse matrix or FeatureMatrix
        A row for each example.
    problem : Problem
    tol : float
        The KKT gap at which to stop.
    max_iter : int, optional
        An iteration is as many steps as there are variables. By default 2,000 of them, and at
        least 200 million steps; reaching the limit gives a ``ConvergenceWarning``.
    """
    source = features if isinstance(features, FeatureMatrix) else FeatureMatrix(features)
    return solve_all(source, [problem], Options(tol=tol, max_iter=max_iter))[0]


def solve_all(source: BlockSource, problems: Sequence[Problem], options: Options) -> list[Solution]:
    """Each problem has one thread at a time, so ``options.threads`` changes no result."""
    if not isinstance(source, FeatureMatrix):
        raise SolverError("the linear solver needs features, as a FeatureMatrix, not kernel values")
    if not options.tol > 0:
        raise SolverError(f"tol must be above 0, got {options.tol}")
    if options.max_iter is not None and options.max_iter < 1:
        raise SolverError(f"max_iter must be at least 1, got {options.max_iter}")
    for problem in problems:
        if problem.size != source.shape[0]:
            raise SolverError(f"there are {source.shape[0]} rows for {problem.size} examples")

    squares = source.diagonal()
    solutions = in_turns([_solve(source, squares, own, options) for own in problems], options)
    for solution in solutions:
        warn_unless_optimal(solution, "the linear solver", "standardise the features")
    return solutions


def _solve(
    source: FeatureMatrix, squares: Floats, problem: Problem, options: Options
) -> Job[Solution]:
    centre = _centre(problem) if source.bias else 0.0
    descent = _linear.Descent(
        source.native,
        squares,
        problem.targets - centre,
        problem.lower,
        problem.upper,
        source.bias,
        options.tol,
    )
    size = max(1, descent.movable)
    limit = options.max_iter * size if options.max_iter else max(200_000_000, 2_000 * size)
    converged, iterations = False, 0
    while not converged and descent.visits < limit:
        converged = descent.advance(min(_VISITS_A_CALL, limit - descent.visits))
        reported, iterations = iterations, -(-descent.visits // size)
        yield iterations - reported, descent.gap
    if not converged:
        descent.measure()
    coefficients, objective = np.empty(problem.size), descent.objective
    descent.coefficients(coefficients)
    if not np.isfinite([descent.intercept, objective]).all():
        raise SolverError("the solution is not finite: normalise the features or lower C")
    return Solution(
        coefficients=coefficients,
        intercept=descent.intercept + centre,
        status="optimal" if descent.gap <= options.tol else "iteration_limit",
        iterations=iterations,
        kkt_gap=descent.gap,
        objective=objective,
    )


def _centre(problem: Problem) -> float:
    """A regression's mean target, which a regularised intercept would be too slow to reach."""
    spans = problem.upper - problem.lower
    if len(problem.targets) == problem.size or not spans.any():
        return 0.0
    return float(np.average(problem.targets, weights=spans))
