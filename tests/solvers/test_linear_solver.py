import os
import signal
import threading
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC, LinearSVR

from relsvm.solvers import Options, SolverError, classification_problem, regression_problem
from relsvm.solvers.features import FeatureMatrix, SetRows
from relsvm.solvers.linear import solve_all, solve_linear


@pytest.fixture
def noisy():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 30)) * (rng.random((200, 30)) < 0.3)
    X[7] = 0
    return X, X @ rng.normal(size=30) + rng.normal(size=200) + 1


def primal(X, signs, bounds, weights, intercept):
    losses = np.maximum(0, 1 - signs * (X @ weights + intercept))
    return (weights @ weights + intercept**2) / 2 + (bounds * losses).sum()


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("C", [0.01, 2])
def test_it_reaches_the_objective_of_liblinear(noisy, form, C):
    X, signs = noisy[0], np.sign(noisy[1])
    peer = LinearSVC(loss="hinge", C=C, tol=1e-7, max_iter=10**6, random_state=0).fit(X, signs)
    found = solve_linear(form(X), classification_problem(signs, C), tol=1e-6)
    best = primal(X, signs, C, peer.coef_[0], peer.intercept_[0])
    assert (found.status, found.kkt_gap <= 1e-6) == ("optimal", True)
    assert -found.objective == pytest.approx(best, rel=1e-6)
    assert found.coefficients @ X == pytest.approx(peer.coef_[0], abs=1e-4)
    assert found.intercept == pytest.approx(peer.intercept_[0], abs=1e-4)


def test_a_weight_counts_as_copies_and_zero_as_absence(noisy):
    X, signs, weights = noisy[0], np.sign(noisy[1]), np.arange(200) % 3
    copies = np.repeat(np.arange(200), weights)
    weighted = solve_linear(X, classification_problem(signs, 0.1, weights), tol=1e-8)
    copied = solve_linear(X[copies], classification_problem(signs[copies], 0.1), tol=1e-8)
    assert not weighted.coefficients[::3].any()
    assert weighted.coefficients @ X == pytest.approx(copied.coefficients @ X[copies], abs=1e-6)


def test_regression_is_liblinears_about_the_mean_target(noisy):
    X, targets = noisy[0], noisy[1] + 2000
    peer = LinearSVR(C=0.5, epsilon=0.2, tol=1e-8, max_iter=10**6, random_state=0)
    expected = peer.fit(X, targets - targets.mean()).predict(X) + targets.mean()
    found = solve_linear(X, regression_problem(targets, 0.5, 0.2), tol=1e-7)
    assert X @ (found.coefficients @ X) + found.intercept == pytest.approx(expected, abs=1e-4)


def test_threads_change_no_bit_and_progress_adds_up(noisy):
    source, told = FeatureMatrix(noisy[0]), []
    problems = [classification_problem(np.sign(noisy[1] - cut), 1) for cut in range(4)]
    alone = solve_all(source, problems, Options())
    together = solve_all(
        source, problems, Options(threads=3, on_progress=lambda n, _: told.append(n))
    )
    for first, second in zip(alone, together, strict=True):
        assert np.array_equal(first.coefficients, second.coefficients)
    assert sum(told) == sum(solution.iterations for solution in alone)


@pytest.mark.parametrize("differences", [None, ([0, 2, 1, 1], [1, 0, 1, 2])])
def test_the_parts_of_a_matrix_stand_side_by_side(differences):
    sets = SetRows(
        np.array([0, 2, 3, 3, 3, 4, 5]),
        np.array([0, 2, 1, 2, 0], np.int32),
        np.array([[1.0, 2], [3, 4], [5, 6]]),
        3,
    )
    repeated = sparse.csr_matrix(([1.0, 2, 4], [1, 1, 0], [0, 2, 3, 3]))
    X = np.array([[2, 4, 2, 0, 3, 0.5], [0, 0, 0, 4, 0, 1], [12, 0, 10, 0, 0, 1.5]])
    X = X[differences[0]] - X[differences[1]] if differences else X
    source = FeatureMatrix(
        sets, repeated, [[1], [2], [3]], scales=[2, 1, 0.5], differences=differences
    )
    rows, weights = np.array([2, 0]), np.arange(2.0 * len(X)).reshape(2, -1)
    assert source.diagonal() == pytest.approx((X * X).sum(axis=1))
    assert source.block(rows) == pytest.approx(X[rows] @ X.T)
    assert source.block(rows, rows[:1]) == pytest.approx(X[rows] @ X[2:3].T)
    assert source.weighted(rows, weights) == pytest.approx(X[rows] @ X.T @ weights.T)


def test_without_a_bias_a_row_of_zeros_ends_at_its_bound():
    found = solve_linear(FeatureMatrix([[2.0], [0]], bias=0), classification_problem([1, -1], 3))
    assert (found.coefficients.tolist(), found.intercept) == (pytest.approx([0.25, -3], 1e-2), 0)


def test_the_iteration_limit_warns(noisy):
    with pytest.warns(ConvergenceWarning, match="after 2 iterations"):
        found = solve_linear(noisy[0], classification_problem(np.sign(noisy[1]), 9), max_iter=2)
    assert (found.status, found.kkt_gap > 1e-3) == ("iteration_limit", True)


def test_bad_input_is_refused(noisy):
    X, problem = noisy[0], classification_problem(np.sign(noisy[1]), 1)
    with pytest.raises(SolverError, match="199 rows for 200 examples"):
        solve_linear(X[1:], problem)
    with pytest.raises(SolverError, match="tol must be above 0"):
        solve_linear(X, problem, tol=0)
    with pytest.raises(ValueError, match="do not fit"):
        solve_linear(X, replace(problem, lower=problem.lower + 2))
    with pytest.raises(ValueError, match="do not fit"):
        FeatureMatrix(X, differences=([0], [200]))
    X[3, 4] = np.nan
    with pytest.raises(SolverError, match="example 3"):
        solve_linear(X, problem)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_an_endless_solve(noisy, threads, interruptible):
    problems = [classification_problem(np.sign(noisy[1]), 1e6)] * 3
    interrupt = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        interrupt.start()
        solve_all(FeatureMatrix(noisy[0]), problems, Options(1e-300, 10**12, threads=threads))
