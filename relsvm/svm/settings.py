"""How to solve, apart from what is to be learnt."""

from dataclasses import dataclass
from typing import Any

from relsvm import solvers
from relsvm._util.atomic import PathLike
from relsvm._util.checks import check_choice, check_count, check_number
from relsvm.compute.budget import CacheSize
from relsvm.compute.shared import Sharer
from relsvm.errors import InputError
from relsvm.kernels.context import thread_count
from relsvm.solvers.qp import REPAIRS, Repair

# The triangle of so many examples' values fits the largest automatic cache.
PART_SIZE = 32_000


@dataclass(frozen=True)
class Settings:
    """The estimators' parameters of the same names."""

    solver: str = "smo"
    tol: float | None = None
    cache_mb: CacheSize = "auto"
    max_iter: int | None = None
    repair: Repair | None = None
    store: PathLike | None = None
    n_jobs: int | None = None
    landmarks: int | None = None
    part_size: int | None = None
    client: Any = None
    # Stands between each basic kernel and its source, to keep values from one fit to the next.
    share: Sharer | None = None

    def __post_init__(self) -> None:
        check_choice("solver", self.solver, (*solvers.SOLVERS, "averaged", "auto"))
        if self.tol is not None:
            check_number("tol", self.tol, above=0)
        if self.cache_mb != "auto":
            check_number('cache_mb, unless "auto",', self.cache_mb, at_least=0, at_most=1e12)
        if self.part_size is not None:
            check_count("part_size", self.part_size, at_least=2)
        for name in ("max_iter", "landmarks"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))
        check_choice("repair", self.repair, (None, *REPAIRS))
        if self.repair and self.solver != "qp":
            raise InputError(
                'repair applies to solver="qp"; SMO takes indefinite kernels as they are'
            )
        if self.landmarks and self.solver not in ("linear", "auto"):
            raise InputError(f'landmarks applies to solver="linear", not to {self.solver!r}')
        if self.part_size and self.solver not in ("averaged", "auto"):
            raise InputError(f'part_size applies to solver="averaged", not to {self.solver!r}')
        thread_count(self.n_jobs)
