"""SVM solvers that see a kernel only as a source of rows. They know nothing of trees.

>>> solution = solve_smo(gram_matrix, classification_problem(signs, C=1.0))  # doctest: +SKIP
"""

from .problem import Problem, Solution, SolverError, classification_problem, regression_problem
from .qp import IndefiniteKernelError, solve_qp
from .rows import MatrixRows, RowSource
from .smo import solve_smo

__all__ = [
    "IndefiniteKernelError",
    "MatrixRows",
    "Problem",
    "RowSource",
    "Solution",
    "SolverError",
    "classification_problem",
    "regression_problem",
    "solve_qp",
    "solve_smo",
]
