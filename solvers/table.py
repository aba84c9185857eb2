"""The solvers by name. Each takes a source and the problems that share it."""

from collections.abc import Callable, Sequence

from . import linear, qp, smo
from .options import Options
from .problem import Problem, Solution
from .source import BlockSource

Solver = Callable[[BlockSource, Sequence[Problem], Options], list[Solution]]

SOLVERS: dict[str, Solver] = {"smo": smo.solve_all, "linear": linear.solve_all, "qp": qp.solve_all}
