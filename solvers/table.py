"""The solvers by name. Each takes a source and the problems that share it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .problem import Problem, Solution
from .qp import Repair, solve_qp
from .smo import solve_smo
from .source import BlockSource


@dataclass(frozen=True)
class Options:
    """``on_progress`` is told the iterations since its last call, and the current KKT gap."""

    tol: float = 1e-3
    max_iter: int | None = None
    repair: Repair | None = None
    threads: int = 1
    on_progress: Callable[[int, float], None] | None = None


Solver = Callable[[BlockSource, Sequence[Problem], Options], list[Solution]]


def _smo(source: BlockSource, problems: Sequence[Problem], options: Options) -> list[Solution]:
    return [solve_smo(source, p, tol=options.tol, max_iter=options.max_iter) for p in problems]


def _qp(source: BlockSource, problems: Sequence[Problem], options: Options) -> list[Solution]:
    return [
        solve_qp(source, p, tol=options.tol, max_iter=options.max_iter, repair=options.repair)
        for p in problems
    ]


SOLVERS: dict[str, Solver] = {"smo": _smo, "qp": _qp}
