"""Rule features against their oracle, and the linear solver against its optimality conditions."""

import random
from typing import Any

import numpy as np
from scipy import sparse

from relsvm import Example, Pair
from relsvm.explain.rule_lists import trees_in
from relsvm.kernels import RuleKernel
from relsvm.kernels.rules import GROUPS
from relsvm.reference.rules import rule_features
from relsvm.solvers import classification_problem, regression_problem
from relsvm.solvers.features import FeatureMatrix
from relsvm.solvers.linear import solve_linear

# The oracle is slow on more.
_MOST_BYTES = 400
_TOLERANCE = 1e-4


def compare_features(data: bytes) -> None:
    """A byte of options, then trees, a line each."""
    options = int.from_bytes(data[:1], "little")
    trees = data[1:_MOST_BYTES].decode(errors="replace").split("\n")
    example = Pair(*trees) if len(trees) == 2 else Example(trees)
    chosen: dict[str, Any] = {name: bool(options >> bit & 1) for bit, name in enumerate(GROUPS, 1)}
    chosen["fragments"] = options & 3
    chosen["exclude"] = ["*X]*⇒*)", "only in the text: a"] * (options >> 7)
    found, expected = RuleKernel(**chosen).features(example), rule_features(example, **chosen)
    assert found.keys() == expected.keys()
    np.testing.assert_allclose(list(found.values()), [expected[name] for name in found])
    for spelling in found:
        trees_in(spelling)


def feature_seeds() -> list[bytes]:
    texts = [
        "(S[1] (NP[2] (DT a) (NN[2] dog)) (VP[1] runs))\n(S[1] (NP[2] (DT no) (NN[2] cat)))",
        "( (A[1] (B \\() (… \\\\) (C\\[X] a\\ b)))\n(A[1] (B [X]) (⇒ (D \\)) e))",
        "(S[dcl] (A x) (A x))",
    ]
    return [b"\xfe" + text.encode() for text in texts]


def check_descent(data: bytes) -> None:
    """Six bytes a row: a target, a weight and four small features."""
    table = np.frombuffer(data[: min(len(data), _MOST_BYTES) // 6 * 6], np.uint8).reshape(-1, 6)
    if not len(table) or not (table[:, 1] % 3).any():
        return
    targets, weights, X = table[:, 0] % 5 - 2.0, table[:, 1] % 3, table[:, 2:] % 5 - 2.0
    signs = np.where(targets > 0, 1, -1)
    if len(set(signs[weights > 0])) == 2 and len(data) % 2:
        problem = classification_problem(signs, 0.5, weights)
    else:
        problem = regression_problem(targets, 0.5, 0.25, weights)
    source = FeatureMatrix(X[:, :2], sparse.csr_array(X[:, 2:]), bias=0)
    solution = solve_linear(source, problem, tol=_TOLERANCE)

    w = solution.coefficients @ X
    slopes = problem.targets - np.resize(X @ w, len(problem.targets))
    primal = w @ w / 2 + np.maximum(slopes * problem.upper, slopes * problem.lower).sum()
    slack = _TOLERANCE * (problem.upper - problem.lower).sum()
    assert solution.status == "optimal" and -1e-9 <= primal + solution.objective <= slack


def descent_seeds() -> list[bytes]:
    return [random.Random(seed).randbytes(60 + 7 * seed) for seed in range(20)]
