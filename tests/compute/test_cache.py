import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from relsvm.solvers.cache import CachedSource
from tests.solvers.counting import CountingSource


def symmetric(size):
    values = np.random.default_rng(0).normal(size=(size, size))
    return values + values.T


def row(cache, number):
    return cache.block(np.array([number]))[0]


@pytest.mark.parametrize("share", [0, 0.1, 0.3, 0.55, 2])
def test_any_requests_get_the_source_s_values(share):
    matrix, rng = symmetric(150), np.random.default_rng(1)
    cache = CachedSource(CountingSource(matrix), int(share * matrix.nbytes))
    for _ in range(150):
        rows, columns = (rng.integers(150, size=int(2 ** rng.uniform(0, 7)) - 1) for _ in "rc")
        weights = rng.normal(size=(rng.integers(1, 7), 150)) * np.isin(np.arange(150), columns)
        match rng.integers(3):
            case 0:
                assert_array_equal(cache.block(rows, columns), matrix[np.ix_(rows, columns)])
            case 1:
                assert_array_equal(cache.block(rows[:3]), matrix[rows[:3]])
            case 2:
                assert_allclose(cache.weighted(rows, weights), matrix[rows] @ weights.T, atol=1e-11)


@pytest.mark.parametrize("share", [0.55, 2])
def test_each_value_is_computed_once(share):
    matrix = symmetric(200)
    source = CountingSource(matrix)
    cache = CachedSource(source, int(share * matrix.nbytes))
    assert source.values == 0
    for number in np.random.default_rng(0).permutation(400) % 200:
        assert_array_equal(row(cache, number), matrix[number])
    assert source.values == 200 * 201 // 2
    assert (cache.hits, cache.misses, cache.evictions) == (200, 200, 0)


def test_the_least_recently_used_row_goes_first():
    cache = CachedSource(CountingSource(symmetric(20)), 0)
    for number in (0, 1, 0, 2, 0):
        row(cache, number)
    assert (cache.hits, cache.misses, cache.evictions) == (2, 3, 1)
    row(cache, 1)
    assert (cache.hits, cache.misses, cache.evictions) == (2, 4, 2)


def test_rows_and_requests_stay_within_the_budget():
    source, budget = CountingSource(symmetric(2000)), 2**23
    tracemalloc.start()
    cache = CachedSource(source, budget)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    widest = np.arange(2000) < cache.widest_triangle
    cache.hold(widest, widest)
    assert 0.95 * budget < held + 8 * source.largest_block < 1.01 * budget


@pytest.mark.parametrize("share", [0.55, 2])
def test_an_interrupted_request_leaves_no_half_written_row(share):
    matrix = symmetric(50)
    source = CountingSource(matrix)
    cache = CachedSource(source, int(share * matrix.nbytes))
    row(cache, 0)

    def interrupted(*_):
        raise KeyboardInterrupt

    source.block = interrupted
    with pytest.raises(KeyboardInterrupt):
        row(cache, 1)
    del source.block
    assert_array_equal(cache.block(np.arange(50)), matrix)
