"""Sequential minimal optimisation; native/smo.hpp has the steps, and rounds.py the outer level."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _smo
from .cache import CachedSource
from .matrix import MatrixSource
from .options import Options
from .problem import Problem, Solution, SolverError, check_size, summarize
from .rounds import Rounds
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
    options = Options(tol, max_iter, on_progress=(lambda n, _: on_steps(n)) if on_steps else None)
    return _solve_by_rows(row_source_for(problem, rows), problem, options, shrinking)


def solve_all(source: BlockSource, problems: Sequence[Problem], options: Options) -> list[Solution]:
    """Solve problems on the same examples together, so that they share each kernel value.

    A source that is neither a cache nor a matrix gets a cache of ``options.cache_bytes``.
    """
    for problem in problems:
        check_size(problem, source.shape)
    if not problems:
        return []
    if isinstance(source, MatrixSource):
        rows = MatrixRows(source.matrix)
        return [_solve_by_rows(rows, problem, options, True) for problem in problems]
    limit = _iteration_limit(source.shape[0], options)
    if not isinstance(source, CachedSource):
        source = CachedSource(source, options.cache_bytes, options.threads)
    return Rounds(source, problems, options, limit).solve()


def _solve_by_rows(
    source: RowSource, problem: Problem, options: Options, shrinking: bool
) -> Solution:
    limit = _iteration_limit(problem.size, options)
    start, bounds = np.zeros(len(problem.targets)), (problem.lower, problem.upper)
    solver = _smo.Solver(source.diagonal(), start, problem.targets, *bounds, options.tol, shrinking)
    fetch = source.matrix if type(source) is MatrixRows else source.row
    stride = max(1, _VISITS_A_CALL // len(problem.targets))
    converged = False
    while not converged and (done := solver.iterations) < limit:
        converged = solver.advance(fetch, min(stride, limit - done))
        if options.on_progress:
            options.on_progress(solver.iterations - done, max(0.0, solver.gap))
    solver.unshrink(fetch)
    return summarize(
        problem,
        solver.coefficients,
        solver.gradient,
        solver.iterations,
        "optimal" if converged else "iteration_limit",
    )


def _iteration_limit(size: int, options: Options) -> int:
    if not options.tol > 0:
        raise SolverError(f"tol must be above 0, got {options.tol}")
    if options.max_iter is None:
        return max(10_000_000, 100 * size)
    if options.max_iter < 1:
        raise SolverError(f"max_iter must be at least 1, got {options.max_iter}")
    return options.max_iter
