"""From examples to a ``Machine``: engine, row cache and solver, wired together."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from relsvm import solvers
from relsvm.arrays import Floats, Indices
from relsvm.atomic import PathLike
from relsvm.backend import open_backend
from relsvm.cache import RowCache
from relsvm.checks import check_choice, check_count, check_number
from relsvm.errors import InputError
from relsvm.examples import AnyExample
from relsvm.kernels import Kernel
from relsvm.kernels.matrix import Side
from relsvm.machine import Machine
from relsvm.progress import progress
from relsvm.solvers.qp import REPAIRS, Repair, check_qp_fits
from relsvm.work import Stats, thread_count


@dataclass(frozen=True)
class Settings:
    """The estimators' parameters of the same names."""

    C: float | None = None
    solver: Literal["smo", "qp"] = "smo"
    tol: float = 1e-3
    cache_mb: float = 512
    max_iter: int | None = None
    repair: Repair | None = None
    store: PathLike | None = None
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        if self.C is not None:
            check_number("C", self.C, above=0)
        check_choice("solver", self.solver, ("smo", "qp"))
        check_number("tol", self.tol, above=0)
        check_number("cache_mb", self.cache_mb, at_least=0, at_most=1e12)
        if self.max_iter is not None:
            check_count("max_iter", self.max_iter)
        check_choice("repair", self.repair, (None, *REPAIRS))
        if self.repair and self.solver != "qp":
            raise InputError(
                'repair applies to solver="qp"; SMO takes indefinite kernels as they are'
            )
        thread_count(self.n_jobs)


@dataclass(frozen=True)
class Training:
    """``support`` holds the positions of the machine's support vectors among the examples."""

    machine: Machine
    support: Indices
    C: float
    solutions: list[solvers.Solution]
    stats: Stats


def train_classifier(
    kernel: Kernel,
    examples: Sequence[AnyExample],
    signs: Floats,
    weights: Floats | None = None,
    settings: Settings = Settings(),
) -> Training:
    """``signs`` holds +1 or -1 for each example: one row of them, or one for each output."""
    return _train(
        kernel,
        examples,
        lambda C: [solvers.classification_problem(row, C, weights) for row in np.atleast_2d(signs)],
        settings,
    )


def train_regressor(
    kernel: Kernel,
    examples: Sequence[AnyExample],
    targets: Floats,
    epsilon: float = 0.1,
    weights: Floats | None = None,
    settings: Settings = Settings(),
) -> Training:
    check_number("epsilon", epsilon, at_least=0)
    return _train(
        kernel,
        examples,
        lambda C: [solvers.regression_problem(targets, C, epsilon, weights)],
        settings,
    )


def default_C(diagonal: Floats) -> float:
    """SVM-light's: 1 / (the mean of √K(x, x))²."""
    radius = float(np.sqrt(np.maximum(diagonal, 0)).mean())
    if radius == 0:
        raise InputError("there is no default C, since no example's K(x, x) is above 0: set C")
    return 1 / radius**2


def _train(
    kernel: Kernel,
    examples: Sequence[AnyExample],
    pose: Callable[[float], list[solvers.Problem]],
    settings: Settings,
) -> Training:
    kernel = copy.deepcopy(kernel)
    side = Side(examples)
    # Posed once with any C, so that bad labels or weights fail before any kernel work.
    trial = pose(1.0)[0]
    if trial.size != len(side):
        raise InputError(f"there are {len(side)} examples and {trial.size} labels")
    if settings.solver == "qp":
        check_qp_fits(len(trial.targets))

    with (
        open_backend(settings.n_jobs, settings.store) as backend,
        progress("training", None, "rows") as advance,
    ):
        matrix = backend.matrix(kernel, side, side)

        def compute_row(number: int) -> Floats:
            advance(1)
            return matrix.row(number)

        cache = RowCache(compute_row, matrix.diagonal(), int(settings.cache_mb * 2**20))
        if not cache.diagonal().any():
            raise InputError(
                "the kernel is 0 for every example: none has the trees or vectors that it reads"
            )
        C = default_C(cache.diagonal()) if settings.C is None else settings.C
        solutions = [_solve(cache, problem, settings, lambda _: advance(0)) for problem in pose(C)]

    coefficients = np.array([solution.coefficients for solution in solutions])
    support = np.flatnonzero(coefficients.any(axis=0))
    machine = Machine(
        kernel,
        [side.examples[at] for at in support],
        np.ascontiguousarray(coefficients[:, support]),
        np.array([solution.intercept for solution in solutions]),
    )
    stats = replace(
        backend.work.stats(),
        cache_hits=cache.hits,
        cache_misses=cache.misses,
        cache_evictions=cache.evictions,
    )
    return Training(machine, support, C, solutions, stats)


def _solve(
    rows: RowCache, problem: solvers.Problem, settings: Settings, on_steps: Callable[[int], None]
) -> solvers.Solution:
    tol, max_iter = settings.tol, settings.max_iter
    if settings.solver == "qp":
        return solvers.solve_qp(rows, problem, tol=tol, max_iter=max_iter, repair=settings.repair)
    return solvers.solve_smo(rows, problem, tol=tol, max_iter=max_iter, on_steps=on_steps)
