"""The threads and counters of one computation. Kernels hold neither."""

from __future__ import annotations

import operator
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

from relsvm import _engine
from relsvm._util.arrays import Floats, Indices, index_range
from relsvm.errors import InputError
from relsvm.kernels.cutoffs import Cutoffs

_MAX_THREADS = 1024


@dataclass(frozen=True)
class Stats:
    """What a computation cost.

    A Δ iteration is one evaluation of Δ, for two nodes whose productions match, that no memo
    served; self-kernels count too. A kernel evaluation is one computed value of one component
    kernel, and a store hit is one that was read from a store instead.
    """

    delta_iterations: int = 0
    kernel_evaluations: int = 0
    cache_hits: int = 0
    cache_misses: int = 0
    cache_evictions: int = 0
    store_hits: int = 0
    seconds: float = 0.0


class Cost(NamedTuple):
    """What some kernel values took to compute."""

    delta_iterations: int = 0
    kernel_evaluations: int = 0
    seconds: float = 0.0

    def plus(self, other: Cost) -> Cost:
        return Cost(*map(operator.add, self, other))

    def since(self, earlier: Cost) -> Cost:
        return Cost(*map(operator.sub, self, earlier))


# A Cost as a record in a file.
COST_FIELDS = list(zip(Cost._fields, ("<i8", "<i8", "<f8"), strict=True))


class Context:
    """One computation, for use by one thread at a time.

    ``n_jobs`` follows scikit-learn: None is one thread, and -1 is one for each core. Work on
    features and vectors is products of matrices, so with None it takes ``product_threads()``.
    """

    def __init__(self, n_jobs: int | None = None) -> None:
        self.threads = thread_count(n_jobs)
        self.feature_threads = product_threads() if n_jobs is None else self.threads
        self.workspace = _engine.Workspace(self.threads)
        self.cutoffs = Cutoffs()
        self._remote_delta_iterations = 0
        self.kernel_evaluations = 0
        self.kernel_seconds = 0.0
        self.store_hits = 0
        self._started = time.perf_counter()

    def cost(self) -> Cost:
        """Of the kernel values so far."""
        delta_iterations = self.workspace.delta_iterations + self._remote_delta_iterations
        return Cost(delta_iterations, self.kernel_evaluations, self.kernel_seconds)

    def charge(self, cost: Cost) -> None:
        """Add work that another process did."""
        self._remote_delta_iterations += cost.delta_iterations
        self.kernel_evaluations += cost.kernel_evaluations
        self.kernel_seconds += cost.seconds

    def stats(self) -> Stats:
        return Stats(
            delta_iterations=self.cost().delta_iterations,
            kernel_evaluations=self.kernel_evaluations,
            store_hits=self.store_hits,
            seconds=time.perf_counter() - self._started,
        )

    def per_item(
        self,
        family: str,
        trees: Sequence[str],
        slots: int,
        width: int,
        compute: Callable[[Indices], Floats],
    ) -> Floats:
        """``width`` numbers for each run of ``slots`` trees, such as their norms.

        They depend only on the trees and on ``family``, so a store can keep them.
        """
        return compute(index_range(0, len(trees) // slots))


def product_threads() -> int:
    """One for each core, or fewer by a variable that joblib and Dask set in their workers."""
    wanted, cores = os.environ.get("OMP_NUM_THREADS", ""), thread_count(-1)
    return max(1, min(int(wanted), cores)) if wanted.isdecimal() else cores


def thread_count(n_jobs: int | None) -> int:
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0 or n_jobs > _MAX_THREADS:
        raise InputError(
            f"n_jobs must be None, 1 to {_MAX_THREADS}, or -1 for all cores, got {n_jobs!r}"
        )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(n_jobs if n_jobs > 0 else max(1, (cores or 1) + 1 + n_jobs))
