"""SVM solvers that see a kernel only as a source of values. They know nothing of trees.

>>> solution = solve_smo(gram_matrix, classification_problem(signs, C=1.0))  # doctest: +SKIP
"""

from .features import FeatureMatrix
from .linear import solve_linear
from .matrix import MatrixSource
from .options import Options
from .problem import Problem, Solution, SolverError, classification_problem, regression_problem
from .qp import IndefiniteKernelError, solve_qp
from .rows import MatrixRows, RowSource
from .smo import solve_smo
from .source import BlockSource
from .table import SOLVERS

__all__ = [
    "SOLVERS",
    "BlockSource",
    "FeatureMatrix",
    "IndefiniteKernelError",
    "MatrixRows",
    "MatrixSource",
    "Options",
    "Problem",
    "RowSource",
    "Solution",
    "SolverError",
    "classification_problem",
    "regression_problem",
    "solve_linear",
    "solve_qp",
    "solve_smo",
]
