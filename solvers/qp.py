"""The dual as one dense quadratic programme, for cvxopt's interior-point method."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .apart import call_apart
from .memory import usable_memory
from .options import Options, Repair
from .problem import Floats, Problem, Solution, SolverError, Status, check_size, summarize
from .rows import RowSource, row_source_for
from .source import BlockSource

__all__ = ["REPAIRS", "IndefiniteKernelError", "Repair", "check_qp_fits", "solve_all", "solve_qp"]

REPAIRS = ("clip", "flip", "shift")

# The matrix, its eigenvectors and LAPACK's workspace, then cvxopt's copy and its factor.
_DENSE_COPIES = 6
# Up to here a call into LAPACK takes a small part of a second, and Ctrl-C can wait for it.
_MOST_VARIABLES_IN_PROCESS = 1200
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
    _check([problem], repair, max_bytes)
    matrix = np.empty((source.size, source.size))
    for number in range(source.size):
        matrix[number] = source.row(number)
    return _solve(matrix, [problem], Options(tol, max_iter, repair))[0]


def solve_all(source: BlockSource, problems: Sequence[Problem], options: Options) -> list[Solution]:
    """Solve problems on the same examples, checking and repairing their matrix once."""
    for problem in problems:
        check_size(problem, source.shape)
    _check(problems, options.repair, None)
    return _solve(source.block(np.arange(source.shape[0])), problems, options) if problems else []


def _check(problems: Sequence[Problem], repair: Repair | None, max_bytes: int | None) -> None:
    if repair is not None and repair not in REPAIRS:
        raise SolverError(f"repair must be None or one of {REPAIRS}, got {repair!r}")
    for problem in problems:
        check_qp_fits(len(problem.targets), max_bytes)


def _solve(matrix: Floats, problems: Sequence[Problem], options: Options) -> list[Solution]:
    job = matrix, problems, options.repair, options.max_iter or 200
    is_long = max(len(problem.targets) for problem in problems) > _MOST_VARIABLES_IN_PROCESS
    optima = call_apart(_optima, *job) if is_long else _optima(*job)
    solutions = []
    for problem, (variables, gradient, iterations) in zip(problems, optima, strict=True):
        # cvxopt's own status proves little, so the optimality conditions are checked here.
        gap = gradient[variables < problem.upper].max() - gradient[variables > problem.lower].min()
        status: Status = "optimal" if gap <= options.tol else "inaccurate"
        solutions.append(summarize(problem, variables, gradient, iterations, status))
        if options.on_progress:
            options.on_progress(iterations, solutions[-1].kkt_gap)
    return solutions


def _optima(
    matrix: Floats, problems: Sequence[Problem], repair: Repair | None, max_iter: int
) -> list[tuple[Floats, Floats, int]]:
    """Each problem's variables, gradient and iterations."""
    matrix, optima = _made_convex(matrix, repair), []
    for problem in problems:
        variables, iterations = _interior_point(matrix, problem, max_iter)
        coefficients = variables.reshape(-1, problem.size).sum(axis=0)
        gradient = problem.targets - np.resize(matrix @ coefficients, len(variables))
        optima.append((variables, gradient, iterations))
    return optima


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
