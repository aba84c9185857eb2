import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal

from generators import random_pairs
from relsvm import Pair, RelationalSVC
from relsvm.kernels import PairKernel, TreeKernel


@pytest.fixture
def fitted():
    X = random_pairs(0, 600, most_placeholders=3)
    return RelationalSVC(PairKernel() + TreeKernel("ptk"), n_jobs=2).fit(X, [0, 1] * 300), X[:100]


def test_one_model_serves_several_threads(fitted):
    model, X = fitted
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(model.decision_function, [X] * 18))
    for values in results:
        assert_array_equal(values, model.decision_function(X))


@pytest.mark.parametrize("cache_mb", [8, 2.4, 0.5], ids=["square", "triangle", "past the cache"])
def test_classes_on_threads_of_their_own_give_the_same_model(cache_mb):
    X, y = random_pairs(1, 600, most_placeholders=2), [0, 1, 2, 3] * 150
    one, three = (
        RelationalSVC(PairKernel("mean"), cache_mb=cache_mb, n_jobs=n).fit(X, y) for n in (1, 3)
    )
    assert_array_equal(one.dual_coef_, three.dual_coef_)
    assert_array_equal(one.n_iter_, three.n_iter_)
    assert one.stats_.kernel_evaluations == three.stats_.kernel_evaluations


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_model_works_after_a_fork(fitted):
    model, X = fitted
    expected = model.decision_function(X)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(model.decision_function(X), expected)
    )
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_one_endless_kernel_value(n_jobs, interruptible):
    # Hours of work, so only an interrupt from within the engine lets this test end.
    tree = "(S " + " ".join(f"(A[{n}] w)" for n in range(13)) + ")"
    pairs = [Pair(tree, tree)] * 3

    def interrupt():
        time.sleep(0.2)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        PairKernel(method="naive")(pairs, n_jobs=n_jobs)
