"""The dual as one dense quadratic programme, for cvxopt's interior-point method."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .memory import usable_memory
from .options import Options, Repair
from .problem import Floats, Problem, Solution, SolverError, summarize
from .rows import RowSource, row_source_for
from .source import BlockSource

__all__ = ["REPAIRS", "IndefiniteKernelError", "Repair", "check_qp_fits", "solve_all", "solve_qp"]

REPAIRS = ("clip", "flip", "shift")

# The matrix, its eigenvectors and LAPACK's workspace, then cvxopt's copy and its factor.
_DENSE_COPIES = 6
# Negative eigenvalues within this share of the largest are rounding.
_ROUNDING = 1e-10


class IndefiniteKernelError(SolverError):
    """The matrix has a negative eigenvalue, so the programme is not convex."""


def solve_qp(
    rows: RowSource | ArrayLike,
    problem: Problem,
    *,
    tol: float = 1e-3,
    max_iter: int | None = None,
    repair: Repair | None = None,
    max_bytes: int | None = None,
) -> Solution:
    """Solve with cvxopt, which needs the whole matrix. A KKT gap above ``tol`` gives a warning.

    ``repair`` makes an indefinite matrix valid: ``"clip"`` zeroes its negative eigenvalues,
    ``"flip"`` takes their absolute values, and ``"shift"`` raises all by the most negative.
    ``max_bytes`` defaults to the memory that this process may use.
    """
    source = row_source_for(problem, rows)
    if repair is not None and repair not in REPAIRS:
        raise SolverError(f"repair must be None or one of {REPAIRS}, got {repair!r}")
    check_qp_fits(len(problem.targets), max_bytes)
    matrix = np.empty((source.size, source.size))
    for number in range(source.size):
        matrix[number] = source.row(number)
    matrix = _made_convex(matrix, repair)

    variables, iterations = _interior_point(matrix, problem, max_iter or 200)
    coefficients = variables.reshape(-1, problem.size).sum(axis=0)
    gradient = problem.targets - np.resize(matrix @ coefficients, len(variables))
    # cvxopt's own status proves little, so the optimality conditions are checked here.
    gap = gradient[variables < problem.upper].max() - gradient[variables > problem.lower].min()
    return summarize(
        problem, variables, gradient, iterations, "optimal" if gap <= tol else "inaccurate"
    )


def solve_all(source: BlockSource, problems: Sequence[Problem], options: Options) -> list[Solution]:
    matrix = source.block(np.arange(source.shape[0]))
    return [
        solve_qp(matrix, p, tol=options.tol, max_iter=options.max_iter, repair=options.repair)
        for p in problems
    ]


def check_qp_fits(variables: int, max_bytes: int | None = None) -> None:
    """Refuse a programme whose dense matrices would not fit in memory."""
    needed = _DENSE_COPIES * 8 * variables**2
    available = usable_memory() if max_bytes is None else max_bytes
    if needed > available:
        raise SolverError(
            f"QP on {variables} variables needs about {needed / 2**30:.3g} GB of memory, and "
            f'{available / 2**30:.3g} GB are available: use solver="smo"'
        )


def _made_convex(matrix: Floats, repair: Repair | None) -> Floats:
    eigenvalues = np.linalg.eigvalsh(matrix)
    lowest, largest = eigenvalues[0], np.abs(eigenvalues).max()
    if lowest >= -_ROUNDING * largest:
        return matrix
    if repair is None:
        raise IndefiniteKernelError(
            f"the kernel matrix is indefinite (eigenvalues from {lowest:.4g} to "
            f'{eigenvalues[-1]:.4g}), which QP cannot solve: use solver="smo", or repair its '
            'spectrum with repair="clip", "flip" or "shift"'
        )
    if repair == "shift":
        return matrix - lowest * np.eye(len(matrix))
    eigenvalues, vectors = np.linalg.eigh(matrix)
    repaired = np.abs(eigenvalues) if repair == "flip" else np.maximum(eigenvalues, 0)
    return (vectors * repaired) @ vectors.T


def _interior_point(matrix: Floats, problem: Problem, max_iter: int) -> tuple[Floats, int]:
    import cvxopt  # under the GPL, so loaded only for those who ask for it

    movable = np.flatnonzero(problem.upper > problem.lower)
    examples, count = movable % problem.size, len(movable)
    # Since Σ b = 0, centring changes nothing but the conditioning.
    quadratic = matrix[np.ix_(examples, examples)]
    quadratic -= quadratic.mean(axis=0)
    quadratic -= quadratic.mean(axis=1, keepdims=True)
    # In this unit the variables and the matrix are both of order 1.
    widths = (problem.upper - problem.lower)[movable]
    unit = min(widths.max(), 1 / max(quadratic.diagonal().mean(), 1e-300))
    quadratic *= unit

    identity = cvxopt.spmatrix(1.0, range(count), range(count))
    limits = np.concatenate([problem.upper[movable], -problem.lower[movable]]) / unit
    accuracy = {"abstol": 1e-12, "reltol": 1e-12, "feastol": 1e-10}
    try:
        result: dict[str, Any] = cvxopt.solvers.qp(
            cvxopt.matrix(quadratic + 1 / count),
            cvxopt.matrix(-problem.targets[movable]),
            cvxopt.sparse([identity, -identity]),
            cvxopt.matrix(limits),
            cvxopt.matrix(1.0, (1, count)),
            cvxopt.matrix(0.0),
            options={"show_progress": False, "maxiters": max_iter, **accuracy},
        )
    except (ValueError, ArithmeticError) as error:
        raise SolverError(f'cvxopt failed on this matrix ({error}): use solver="smo"') from error

    # An interior point never touches a bound; one whose multiplier outweighs its slack is on it.
    on_upper, on_lower = (np.ravel(result["z"]) > np.ravel(result["s"])).reshape(2, count)
    lower, upper = problem.lower[movable], problem.upper[movable]
    inside = np.clip(unit * np.ravel(result["x"]), lower, upper)
    near_upper = upper - inside < inside - lower
    variables = np.zeros(len(problem.targets))
    variables[movable] = np.select(
        [on_upper & near_upper, on_lower & ~near_upper], [upper, lower], inside
    )
    return variables, result["iterations"]
