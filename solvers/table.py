"""The solvers by name. Each takes a source and the problems that share it."""

from collections.abc import Callable, Sequence

from . import qp, smo
from .options import Options
from .problem import Problem, Solution
from .source import BlockSource

__all__ = ["SOLVERS", "Options"]

Solver = Callable[[BlockSource, Sequence[Problem], Options], list[Solution]]

SOLVERS: dict[str, Solver] = {"smo": smo.solve_all, "qp": qp.solve_all}
