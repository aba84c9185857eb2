"""The cache and SMO against plain arithmetic, on requests that the bytes choose."""

import zlib

import numpy as np

from relsvm.solvers import Options, classification_problem
from relsvm.solvers.cache import CachedSource
from relsvm.solvers.matrix import MatrixSource
from relsvm.solvers.smo import solve_all

_MOST_REQUESTS = 80


def compare_requests(data: bytes) -> None:
    size, share, *requests = data[:_MOST_REQUESTS].ljust(2, b"\0")
    size, rng = 2 + size % 70, np.random.default_rng(zlib.crc32(data))
    points = rng.normal(size=(size, size))
    matrix = points @ points.T / size
    cache = CachedSource(MatrixSource(matrix), matrix.nbytes * share // 200)
    for request in requests:
        rows = rng.integers(size, size=request // 4)
        columns = rng.integers(size, size=rng.integers(size + 1))
        wanted = np.isin(np.arange(size), columns)
        if request % 4 == 0:
            assert np.allclose(cache.block(rows), matrix[rows])
        elif request % 4 == 1:
            assert np.allclose(cache.block(rows, columns), matrix[np.ix_(rows, columns)])
        elif request % 4 == 2:
            weights = rng.normal(size=(rng.integers(1, 7), size)) * wanted
            assert np.allclose(cache.weighted(rows, weights), matrix[rows] @ weights.T)
        elif request < 32:
            wanted[:2] = True
            problem = classification_problem((-1) ** np.arange(size), 1, wanted)
            beta = solve_all(cache, [problem], Options())[0].coefficients
            gradient = problem.targets - matrix @ beta
            assert (
                gradient[beta < problem.upper].max() - gradient[beta > problem.lower].min() < 2e-3
            )


def seeds() -> list[bytes]:
    return [bytes([60, share, *range(3, 250, 7)]) for share in (0, 40, 120, 255)]
