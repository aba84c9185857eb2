"""Sequential minimal optimisation; the algorithm is described in native/smo.hpp."""

from collections.abc import Callable, Sequence

from numpy.typing import ArrayLike

from . import _smo
from .matrix import MatrixSource
from .options import Options
from .problem import Problem, Solution, SolverError, summarize
from .rows import MatrixRows, RowSource, row_source_for
from .source import BlockSource

# Variables visited between two returns to Python, which is when Ctrl-C is seen: about 20 ms.
_VISITS_A_CALL = 10_000_000


def solve_smo(
    rows: RowSource | ArrayLike,
    problem: Problem,
    *,
    tol: float = 1e-3,
    max_iter: int | None = None,
    shrinking: bool = True,
    on_steps: Callable[[int], None] | None = None,
) -> Solution:
    """Solve to a KKT gap of ``tol``, asking only for the rows of variables that move.

    On an indefinite kernel it finds a stationary point. ``max_iter`` defaults to 100 iterations an
    example, and at least ten million; reaching it gives a ``ConvergenceWarning``. ``on_steps`` is
    told now and then how many iterations have passed since its last call.
    """
    source = row_source_for(problem, rows)
    if not tol > 0:
        raise SolverError(f"tol must be above 0, got {tol}")
    limit = max(10_000_000, 100 * problem.size) if max_iter is None else max_iter
    if limit < 1:
        raise SolverError(f"max_iter must be at least 1, got {max_iter}")

    solver = _smo.Solver(
        source.diagonal(), problem.targets, problem.lower, problem.upper, tol, shrinking
    )
    fetch = source.matrix if type(source) is MatrixRows else source.row
    stride = max(1, _VISITS_A_CALL // len(problem.targets))
    converged = False
    while not converged and (done := solver.iterations) < limit:
        converged = solver.advance(fetch, min(stride, limit - done))
        if on_steps:
            on_steps(solver.iterations - done)
    solver.unshrink(fetch)
    return summarize(
        problem,
        solver.coefficients,
        solver.gradient,
        solver.iterations,
        "optimal" if converged else "iteration_limit",
    )


def solve_all(source: BlockSource, problems: Sequence[Problem], options: Options) -> list[Solution]:
    rows = source.matrix if isinstance(source, MatrixSource) else source
    return [solve_smo(rows, p, tol=options.tol, max_iter=options.max_iter) for p in problems]
