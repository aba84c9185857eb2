import warnings

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from relsvm.compute.indefinite import negative_shares, warn_if_spoilt
from relsvm.errors import IndefiniteKernelWarning
from relsvm.kernels import PairKernel, VectorKernel
from relsvm.solvers import Options, classification_problem, regression_problem
from relsvm.solvers.cache import CachedSource
from relsvm.solvers.matrix import MatrixSource
from relsvm.solvers.smo import solve_all
from tests.solvers.counting import CountingSource

POINTS = np.random.default_rng(0).normal(size=(200, 6))
SCORES = POINTS[:, 0] + 0.7 * np.random.default_rng(1).normal(size=200)
VALID = rbf_kernel(POINTS, gamma=0.5)
INDEFINITE = VALID - 0.05 * np.outer(POINTS[:, 5], POINTS[:, 5])
POSERS = [
    lambda C: classification_problem(np.sign(SCORES), C),
    lambda C: regression_problem(SCORES, C),
]


def check(gram, problem, C, kernel=None):
    source = CountingSource(gram)
    cache = CachedSource(source, 2**20)
    solutions = solve_all(cache, [problem], Options())
    computed = source.values
    warn_if_spoilt(cache, [problem], solutions, C, kernel)
    assert source.values == computed


@pytest.mark.parametrize("pose", POSERS)
def test_a_spoilt_fit_is_told_the_remedies(pose):
    with pytest.warns(IndefiniteKernelWarning, match=r'aggregate="mean".*C below 10.*repair'):
        check(INDEFINITE, pose(10), 10, PairKernel())


@pytest.mark.parametrize("pose", POSERS)
@pytest.mark.parametrize(
    ("gram", "C"),
    [(VALID, 1000), (POINTS @ POINTS.T, 10), (np.ones((200, 200)), 1), (INDEFINITE, 0.01)],
)
def test_valid_kernels_and_a_small_C_are_quiet(pose, gram, C):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check(gram, pose(C), C)


def test_the_share_is_that_of_the_whole_spectrum():
    beta = np.sign(SCORES) + POINTS[:, 5] / 3
    beta -= beta.mean()
    centring = np.eye(200) - 1 / 200
    values, vectors = np.linalg.eigh(centring @ INDEFINITE @ centring)
    parts = values * (beta @ vectors) ** 2
    (share,) = negative_shares(MatrixSource(INDEFINITE), beta[None])
    assert 0.05 < share == pytest.approx(-parts[parts < 0].sum() / np.abs(parts).sum(), abs=0.01)


def test_past_a_cache_too_small_to_show_it_the_norm_decides(monkeypatch):
    monkeypatch.setattr("relsvm.compute.indefinite._FEW_PAIRS", 100)
    cache, problems = CachedSource(CountingSource(POINTS @ POINTS.T), 2**14), [POSERS[0](1)]
    solutions = solve_all(cache, problems, Options())
    with pytest.warns(IndefiniteKernelWarning, match="cancelled"):
        warn_if_spoilt(cache, problems, solutions, 1, PairKernel())
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warn_if_spoilt(cache, problems, solutions, 1, PairKernel() + VectorKernel())
