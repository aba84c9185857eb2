"""From examples to a ``Machine``: engine, row cache and solver, wired together."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from relsvm import solvers
from relsvm._util.arrays import Floats, Indices
from relsvm._util.atomic import PathLike
from relsvm._util.checks import check_choice, check_count, check_number
from relsvm._util.progress import progress
from relsvm.compute.backend import open_backend
from relsvm.compute.cache import CachedSource
from relsvm.compute.machine import Machine
from relsvm.data.examples import AnyExample
from relsvm.errors import InputError
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Stats, thread_count
from relsvm.solvers.qp import REPAIRS, Repair, check_qp_fits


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
    side = Axis(examples)
    for basic in kernel.basics():
        basic.adapt(side.examples)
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
        source = backend.source(kernel, side, side)
        cache = CachedSource(source, int(settings.cache_mb * 2**20))
        if not cache.diagonal().any():
            raise InputError(
                "the kernel is 0 for every example: none has the trees or vectors that it reads"
            )
        C = default_C(cache.diagonal()) if settings.C is None else settings.C
        options = solvers.Options(
            settings.tol, settings.max_iter, settings.repair, 1, lambda steps, _: advance(steps)
        )
        solutions = solvers.SOLVERS[settings.solver](cache, pose(C), options)

    coefficients = np.array([solution.coefficients for solution in solutions])
    support = np.flatnonzero(coefficients.any(axis=0))
    machine = Machine(
        kernel,
        [side.examples[at] for at in support],
        np.ascontiguousarray(coefficients[:, support]),
        np.array([solution.intercept for solution in solutions]),
    )
    stats = replace(
        backend.context.stats(),
        cache_hits=cache.hits,
        cache_misses=cache.misses,
        cache_evictions=cache.evictions,
    )
    return Training(machine, support, C, solutions, stats)
