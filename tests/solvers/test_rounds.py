import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR

from relsvm.solvers import (
    Options,
    Problem,
    SolverError,
    classification_problem,
    regression_problem,
    rounds,
    threads,
    working_sets,
)
from relsvm.solvers.cache import CachedSource
from relsvm.solvers.matrix import MatrixSource
from relsvm.solvers.smo import solve_all, solve_smo
from tests.solvers.counting import CountingSource

SIZE = 400
SHARES = [0, 0.05, 0.3, 0.6, 2]


def blobs(size=SIZE):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(size, 5))
    scores = points[:, 0] * points[:, 1] + 0.5 * rng.normal(size=size)
    return rbf_kernel(points, gamma=0.5), np.where(scores > 0, 1, -1), scores


def solve(gram, problems, share, **options):
    """With a cache of that share of the matrix. Also returns the values computed, over n²."""
    source = CountingSource(gram)
    cache = CachedSource(source, int(share * gram.nbytes), options.get("threads", 1))
    return solve_all(cache, problems, Options(**options)), source.values / gram.size


def kkt_gap(gram, problem, solution):
    beta = solution.coefficients
    assert (
        abs(beta.sum()) < 1e-9 and (problem.lower <= beta).all() and (beta <= problem.upper).all()
    )
    gradient = problem.targets - gram @ beta
    return gradient[beta < problem.upper].max() - gradient[beta > problem.lower].min()


@pytest.mark.parametrize("share", SHARES)
@pytest.mark.parametrize("C", [0.01, 1, 30])
def test_any_cache_reaches_the_objective_of_scikit_learn(share, C):
    gram, signs, _ = blobs()
    order = np.argsort(signs)
    gram, signs = gram[np.ix_(order, order)], signs[order]
    problem = classification_problem(signs, C)
    (solution,), _ = solve(gram, [problem], share, tol=1e-5)
    peer = SVC(kernel="precomputed", C=C, tol=1e-8).fit(gram, signs)
    dual, support = peer.dual_coef_[0], peer.support_
    objective = dual @ gram[np.ix_(support, support)] @ dual / 2 - np.abs(dual).sum()
    assert solution.status == "optimal"
    assert solution.objective == pytest.approx(objective, rel=1e-6)
    assert kkt_gap(gram, problem, solution) <= 1e-5


@pytest.mark.parametrize("share", SHARES)
def test_regression_with_any_cache(share):
    gram, _, scores = blobs()
    (solution,), _ = solve(gram, [regression_problem(scores, 2, 0.2)], share, tol=1e-6)
    peer = SVR(kernel="precomputed", C=2, epsilon=0.2, tol=1e-8).fit(gram, scores)
    assert_allclose(
        gram @ solution.coefficients + solution.intercept, peer.predict(gram), atol=1e-4
    )


@pytest.mark.parametrize("share", [0.05, 2])
def test_an_indefinite_kernel_gets_a_stationary_point(share):
    gram, signs, _ = blobs()
    noise = np.random.default_rng(1).normal(scale=0.1, size=gram.shape)
    gram, problem = gram + noise + noise.T, classification_problem(signs, 2)
    (solution,), _ = solve(gram, [problem], share)
    assert kkt_gap(gram, problem, solution) <= 1e-3


@pytest.mark.parametrize(("share", "most"), [(0.6, 0.51), (0.5, 0.8), (0.1, 12)])
def test_many_classes_share_their_values(share, most):
    gram, _, scores = blobs()
    classes = np.argsort(np.argsort(scores)) % 20
    problems = [classification_problem(np.where(classes == k, 1, -1), 1) for k in range(20)]
    solutions, computed = solve(gram, problems, share)
    assert computed <= most
    assert all(kkt_gap(gram, *both) <= 1e-3 for both in zip(problems, solutions, strict=True))


def test_far_past_the_cache_sets_are_drawn_by_lot():
    """Of the worst violators alone, this takes many times the values."""
    points = np.random.default_rng(0).normal(size=(900, 5))
    gram, classes = (points @ points.T / 5 + 1) ** 3 + np.eye(900), np.arange(900) % 3
    problems = [classification_problem(np.where(classes == k, 1, -1), 1) for k in range(3)]
    solutions, computed = solve(gram, problems, 0.01)
    assert computed <= 30
    assert all(kkt_gap(gram, *both) <= 1e-3 for both in zip(problems, solutions, strict=True))


@pytest.mark.parametrize("share", [0.3, 0.55])
def test_sweeps_reach_the_same_optimum_on_any_number_of_threads(share, monkeypatch):
    gram, signs, scores = blobs()
    order = np.argsort(signs)
    gram, signs, scores = gram[np.ix_(order, order)], signs[order], scores[order]
    problems = [classification_problem(signs, C) for C in (0.1, 1, 10, 20)]
    problems.append(regression_problem(scores, 2, 0.2))
    unswept, _ = solve(gram, problems, share, tol=1e-6)
    monkeypatch.setattr(rounds, "_MOST_UNSWEPT", 50)
    monkeypatch.setattr(working_sets, "_BLOCK", 40)
    monkeypatch.setattr(working_sets, "_RUN", 5)
    monkeypatch.setattr(threads, "_VALUES_A_THREAD", 100)
    one, three = (solve(gram, problems, share, tol=1e-6, threads=count)[0] for count in (1, 3))
    assert [s.iterations for s in one] != [s.iterations for s in unswept]
    for alone, together, expected in zip(one, three, unswept, strict=True):
        assert alone.status == "optimal"
        assert alone.objective == pytest.approx(expected.objective, rel=1e-8)
        assert_array_equal(alone.coefficients, together.coefficients)


@pytest.mark.parametrize("share", [0.6, 2])
def test_folds_and_values_of_C_cost_one_triangle(share):
    gram, signs, _ = blobs()
    source = CountingSource(gram)
    cache = CachedSource(source, int(share * gram.nbytes))
    for fold in range(5):
        held = np.arange(SIZE) % 5 == fold
        problems = [classification_problem(signs, C, ~held) for C in (0.1, 1, 10)]
        solutions = solve_all(cache, problems, Options())
        weights = np.array([solution.coefficients for solution in solutions])
        decided = cache.weighted(np.flatnonzero(held), weights)
        assert_allclose(decided, gram[held] @ weights.T, atol=1e-10)
    assert source.values <= 0.51 * gram.size
    for shared, alone in zip(solutions, solve(gram, problems, share)[0], strict=True):
        assert_allclose(shared.coefficients, alone.coefficients, atol=1e-9)


@pytest.mark.parametrize("share", [0.02, 2])
def test_examples_with_bounds_of_zero_are_never_asked_for(share):
    gram, signs, _ = blobs()
    source, kept = CountingSource(gram), np.arange(SIZE) % 2 == 0
    problem = classification_problem(signs, 1, kept)
    (solution,) = solve_all(CachedSource(source, int(share * gram.nbytes)), [problem], Options())
    assert not source.asked[~kept].any() and not source.asked[:, ~kept].any()
    assert kkt_gap(gram, problem, solution) <= 1e-3


@pytest.mark.parametrize("share", [0.2, 2])
def test_few_support_vectors_need_few_rows(share):
    points = np.random.default_rng(0).normal(size=(2000, 2))
    points[:, 0] += np.sign(points[:, 0]) / 2
    problem = classification_problem(np.sign(points[:, 0]), 10)
    assert solve(points @ points.T, [problem], share)[1] < 0.1


@pytest.mark.parametrize("cache_bytes", [2**16, 2**28])
def test_a_plain_source_with_one_variable_that_absorbs_the_constraint(cache_bytes):
    gram, signs, _ = blobs()
    gram = np.pad(gram * np.outer(signs, signs), (0, 1))
    ones = np.ones(SIZE)
    problem = Problem(SIZE + 1, np.r_[ones, 0], np.r_[0 * ones, -2 * SIZE], np.r_[ones, 2 * SIZE])
    (solution,) = solve_all(CountingSource(gram), [problem], Options(cache_bytes=cache_bytes))
    assert kkt_gap(gram, problem, solution) <= 1e-3 and abs(solution.intercept) < 1e-3


@pytest.mark.parametrize("share", [0.1, 2])
def test_rounds_ignore_the_last_bits_of_the_kernel(share):
    gram, signs, _ = blobs()
    twins = np.arange(SIZE) % 300
    gram, problem = gram[np.ix_(twins, twins)], classification_problem(signs[twins], 3)
    jittered = gram * (1 + 2e-16 * np.random.default_rng(0).integers(-2, 3, gram.shape))
    first, second = (solve(k, [problem], share)[0][0] for k in (gram, jittered))
    assert_allclose(first.coefficients, second.coefficients, atol=1e-9)


@pytest.mark.parametrize("share", [0.05, 2])
def test_stopping_early_reports_the_true_gap(share):
    gram, signs, _ = blobs()
    problem = classification_problem(signs, 1)
    with pytest.warns(ConvergenceWarning, match="after 90 iterations"):
        (solution,), _ = solve(gram, [problem], share, max_iter=90)
    assert solution.status == "iteration_limit"
    assert solution.kkt_gap == pytest.approx(kkt_gap(gram, problem, solution))


def test_a_tolerance_below_rounding_ends():
    gram, signs, _ = blobs(100)
    with pytest.warns(ConvergenceWarning, match="inaccurate"):
        (solution,), _ = solve(gram, [classification_problem(signs, 1)], 2, tol=1e-30)
    assert solution.kkt_gap < 1e-12


def test_progress_tells_every_iteration_and_the_gap():
    gram, signs, _ = blobs()
    told = []
    problems = [classification_problem(signs, C) for C in (1, 2)]
    solutions, _ = solve(gram, problems, 0.2, on_progress=lambda *news: told.append(news))
    assert sum(steps for steps, _ in told) == sum(s.iterations for s in solutions)
    assert told[0][1] == 2 and told[-1][1] <= 1e-3


@pytest.mark.parametrize("size", [2, 3, 5])
@pytest.mark.parametrize("scale", [0, 1])
def test_the_smallest_problems_with_no_cache(size, scale):
    gram, problem = scale * np.eye(size), classification_problem((-1) ** np.arange(size), 1)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        (solution,), _ = solve(gram, [problem], 0)
    assert kkt_gap(gram, problem, solution) <= 1e-3


def test_a_matrix_is_solved_in_place():
    gram, signs, _ = blobs()
    problem = classification_problem(signs, 1)
    (solution,) = solve_all(MatrixSource(gram), [problem], Options())
    assert_array_equal(solution.coefficients, solve_smo(gram, problem).coefficients)
    with pytest.raises(SolverError, match="square"):
        solve_all(MatrixSource(gram[:, 1:]), [problem], Options())
