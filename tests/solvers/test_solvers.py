import os
import signal
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR

from relsvm.solvers import (
    IndefiniteKernelError,
    SolverError,
    classification_problem,
    regression_problem,
    solve_qp,
    solve_smo,
)
from relsvm.solvers.apart import call_apart

SOLVERS = [solve_smo, solve_qp]


def blobs(seed, size=120):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(size, 4))
    scores = points[:, 0] * points[:, 1] + 0.5 * rng.normal(size=size)
    return rbf_kernel(points, gamma=0.5), np.where(scores > 0, 1, -1), scores


def indefinite(seed):
    gram, signs, _ = blobs(seed)
    noise = np.random.default_rng(seed).normal(scale=0.2, size=gram.shape)
    return gram + noise + noise.T, signs


class CountingRows:
    def __init__(self, matrix):
        self.matrix, self.size, self.asked = matrix, len(matrix), set()

    def diagonal(self):
        return self.matrix.diagonal().copy()

    def row(self, number):
        self.asked.add(number)
        return self.matrix[number].copy()


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize("C", [0.01, 1, 1000])
def test_classification_matches_scikit_learn(solve, C):
    gram, signs, _ = blobs(0)
    weights = np.random.default_rng(1).uniform(0.1, 2, len(signs))
    solution = solve(gram, classification_problem(signs, C, weights), tol=1e-6)
    peer = SVC(kernel="precomputed", C=C, tol=1e-8).fit(gram, signs, weights)
    dual, support = peer.dual_coef_[0], peer.support_
    objective = dual @ gram[np.ix_(support, support)] @ dual / 2 - np.abs(dual).sum()
    assert solution.status == "optimal"
    assert solution.objective == pytest.approx(objective, rel=1e-7)
    assert_allclose(
        gram @ solution.coefficients + solution.intercept, peer.decision_function(gram), atol=1e-3
    )
    assert_array_equal(np.flatnonzero(solution.coefficients), np.sort(support))


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize("epsilon", [0, 0.2])
def test_regression_matches_scikit_learn(solve, epsilon):
    gram, _, scores = blobs(2)
    solution = solve(gram, regression_problem(scores, 3, epsilon), tol=1e-6)
    peer = SVR(kernel="precomputed", C=3, epsilon=epsilon, tol=1e-8).fit(gram, scores)
    assert_allclose(
        gram @ solution.coefficients + solution.intercept, peer.predict(gram), atol=1e-4
    )


@pytest.mark.parametrize(
    "pose", [lambda s, v: classification_problem(s, 50), lambda s, v: regression_problem(v, 20)]
)
def test_shrinking_changes_no_result(pose):
    gram, signs, scores = blobs(3, 900)
    problem = pose(signs, scores)
    with_it, without = (solve_smo(gram, problem, tol=1e-7, shrinking=s) for s in (True, False))
    assert with_it.iterations > 2000
    assert_allclose(gram @ with_it.coefficients, gram @ without.coefficients, atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_smo_finds_a_stationary_point_of_an_indefinite_kernel(seed):
    gram, signs = indefinite(seed)
    solution = solve_smo(gram, classification_problem(signs, 2))
    alphas = signs * solution.coefficients
    margins = signs * (gram @ solution.coefficients + solution.intercept)
    assert alphas.min() >= 0 and alphas.max() <= 2
    assert solution.coefficients.sum() == pytest.approx(0, abs=1e-9)
    assert margins[alphas < 2].min() >= 1 - 1e-3 and margins[alphas > 0].max() <= 1 + 1e-3
    assert solution.objective < 0 and solution.kkt_gap <= 1e-3


def test_the_path_ignores_the_last_bits_of_the_kernel():
    gram, signs, _ = blobs(4, 400)
    jittered = gram * (1 + 2e-16 * np.random.default_rng(0).integers(-2, 3, gram.shape))
    first, second = (solve_smo(k, classification_problem(signs, 5)) for k in (gram, jittered))
    assert_allclose(first.coefficients, second.coefficients, atol=1e-9)


def test_smo_asks_only_for_rows_that_move():
    points = np.r_[np.linspace(1, 9, 100), -np.linspace(1, 9, 100)]
    rows = CountingRows(np.outer(points, points))
    solution = solve_smo(rows, classification_problem(np.sign(points), 10))
    assert np.flatnonzero(solution.coefficients).tolist() == [0, 100]
    assert len(rows.asked) < 6


@pytest.mark.parametrize("solve", SOLVERS)
def test_a_badly_scaled_matrix(solve):
    gram = np.array([[1e8 + 1, 1e8], [1e8, 1e8 + 1]])
    solution = solve(gram, classification_problem([-1, 1], 100))
    assert_allclose(solution.coefficients, [-1, 1], atol=1e-6)
    assert_allclose(gram @ solution.coefficients + solution.intercept, [-1, 1], atol=1e-6)


@pytest.mark.parametrize("solve", SOLVERS)
def test_a_weight_of_zero_removes_an_example(solve):
    gram, signs, _ = blobs(5)
    masked = solve(gram, classification_problem(signs, 1, np.arange(120) < 80), tol=1e-7)
    removed = solve(gram[:80, :80], classification_problem(signs[:80], 1), tol=1e-7)
    assert_allclose(masked.coefficients, np.pad(removed.coefficients, (0, 40)), atol=1e-5)


def test_running_out_of_iterations_warns():
    gram, signs, _ = blobs(6)
    with pytest.warns(ConvergenceWarning, match="after 5 iterations"):
        solution = solve_smo(gram, classification_problem(signs, 1), max_iter=5)
    assert solution.status == "iteration_limit" and solution.kkt_gap > 1e-3


@pytest.mark.parametrize("repair", ["clip", "flip", "shift"])
def test_qp_refuses_an_indefinite_matrix_unless_it_may_repair_it(repair):
    gram, signs = indefinite(7)
    problem = classification_problem(signs, 1)
    with pytest.raises(IndefiniteKernelError, match=r'solver="smo".*repair="clip"'):
        solve_qp(gram, problem)
    values, vectors = np.linalg.eigh(gram)
    values = {"clip": values.clip(0), "flip": abs(values), "shift": values - values[0]}[repair]
    expected = solve_smo(vectors * values @ vectors.T, problem, tol=1e-8).objective
    assert solve_qp(gram, problem, repair=repair).objective == pytest.approx(expected)


def test_qp_checks_memory_before_any_row():
    gram, signs, _ = blobs(8)
    rows = CountingRows(gram)
    with pytest.raises(SolverError, match="GB of memory"):
        solve_qp(rows, classification_problem(signs, 1), max_bytes=1000)
    assert not rows.asked


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: classification_problem([1, 1], 1), "both classes"),
        (lambda: classification_problem([1, 0], 1), r"\+1 or -1"),
        (lambda: classification_problem([1, -1], 0), "C must"),
        (lambda: classification_problem([1, -1], 1, [1, -2]), "example 1 has the negative"),
        (lambda: regression_problem([1, np.nan], 1), "nan for example 1"),
        (lambda: solve_smo(np.eye(3), classification_problem([1, -1], 1)), "3 rows for 2"),
        (lambda: solve_smo([[1, np.nan], [0, 1]], classification_problem([1, -1], 1)), "NaN"),
    ],
)
def test_bad_problems_are_named(attempt, message):
    with pytest.raises(SolverError, match=message):
        attempt()


def test_qp_in_a_process_of_its_own_gives_the_same_answers(monkeypatch):
    gram, signs, _ = blobs(9)
    problem = classification_problem(signs, 1)
    here = solve_qp(gram, problem)
    monkeypatch.setattr("relsvm.solvers.qp._MOST_VARIABLES_IN_PROCESS", 0)
    assert_allclose(solve_qp(gram, problem).coefficients, here.coefficients, atol=1e-8)
    with pytest.raises(IndefiniteKernelError, match="eigenvalues from"):
        solve_qp(indefinite(9)[0], problem)


def test_a_process_that_dies_is_reported():
    with pytest.raises(SolverError, match="status 3"):
        call_apart(os._exit, 3)


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_does_not_wait_for_the_other_process():
    timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    started = time.monotonic()
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call_apart(time.sleep, 60)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert time.monotonic() - started < 30
