"""What every solver is told besides its source and its problems."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Repair = Literal["clip", "flip", "shift"]


@dataclass(frozen=True)
class Options:
    """A solver's settings.

    Parameters
    ----------
    tol : float
        The KKT gap at which to stop.
    max_iter : int, optional
        The most iterations for each problem. By default the solver's own limit.
    repair : {"clip", "flip", "shift"}, optional
        How QP makes an indefinite matrix valid.
    threads : int
        For a solver that can use several.
    on_progress : callable, optional
        Is told the iterations since its last call, and the current KKT gap.
    cache_bytes : int
        For the cache that SMO puts over a source that is not one.
    """

    tol: float = 1e-3
    max_iter: int | None = None
    repair: Repair | None = None
    threads: int = 1
    on_progress: Callable[[int, float], None] | None = None
    cache_bytes: int = 2**28
