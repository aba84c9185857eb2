"""A store stays small and right, whatever is asked of it and whenever it is compacted."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

from generators import random_pairs
from relsvm import DataWarning, RelationalSVC, read_examples
from relsvm.cli import main
from relsvm.compute.backend import open_backend
from relsvm.compute.gram import fill_store
from relsvm.kernels import PairKernel, TreeKernel
from relsvm.kernels.axis import Axis
from relsvm.store import Store

KERNEL = PairKernel()
V1 = Path(__file__).parents[1] / "fixtures" / "v1"

pytestmark = pytest.mark.filterwarnings("error::relsvm.DataWarning")


def blocks(store):
    return sorted(store.glob("*/*.h5"))


def fill_in_pieces(store, X):
    """Three runs, which is too few to be merged unasked."""
    for stop in (len(X) // 3, 2 * len(X) // 3, len(X)):
        fill_store(store, KERNEL, X[:stop])


@pytest.mark.parametrize("seed", range(4))
def test_any_requests_get_the_kernels_values(sample, tmp_path, monkeypatch, seed):
    monkeypatch.setattr("relsvm.store.merging._STRIP_ROWS", 16)
    monkeypatch.setattr("relsvm.store.merging._STRIP_COLUMNS", 40)
    monkeypatch.setattr("relsvm.store.merging._MERGED_BLOCK_VALUES", 2000)
    monkeypatch.setattr("relsvm.store.writer._SMALLEST_BLOCK_BYTES", 8000)
    monkeypatch.setattr("relsvm.store.holdings._KEPT_MAPS", 2)
    X, rng = sample[0][:100], np.random.default_rng(seed)
    gram, asked = KERNEL(X), []

    def some(most):
        return rng.integers(60, size=rng.integers(1, most))

    for run in range(8):
        # With repeats, both among the examples and within a request.
        down, across = rng.integers(100, size=(2, 60))
        across = down if run % 3 else across
        axis = Axis([X[at] for at in down])
        other = axis if across is down else Axis([X[at] for at in across])
        with open_backend(store=tmp_path) as backend:
            source = backend.source(KERNEL, axis, other)
            for rows in [some(8 + 15 * seed) for _ in range(5)]:
                columns = rows if rng.random() < 0.3 else some(60)
                expected = gram[np.ix_(down[rows], across)]
                assert_allclose(source.block(rows, columns), expected[:, columns], rtol=1e-12)
                asked.append((down[rows], across[columns]))
            weights = rng.normal(size=(2, 60)) * (rng.random(60) < 0.1)
            assert_allclose(source.weighted(rows, weights), expected @ weights.T, atol=1e-12)

    before, after = Store(tmp_path).info(), Store(tmp_path).compact()
    assert after.delta_iterations == before.delta_iterations
    assert after.families[KERNEL.family()] <= 100 * 101 // 2
    with open_backend(store=tmp_path) as backend:
        axis = Axis(X)
        source = backend.source(KERNEL, axis, axis)
        for rows, columns in asked:
            assert_allclose(source.block(columns, rows), gram[np.ix_(columns, rows)], rtol=1e-12)
    assert backend.context.kernel_evaluations == 0


@pytest.mark.parametrize("use", ["learning curve", "random subsets"])
def test_reuse_leaves_a_small_store_of_few_files(tmp_path, use):
    rng = np.random.default_rng(0)
    X, y = random_pairs(0, 300), rng.choice([-1, 1], 300)
    curve = [np.arange(size) for size in range(20, 301, 20)]
    for chosen in curve if use == "learning curve" else [rng.permutation(300)[:240] for _ in curve]:
        RelationalSVC(KERNEL, store=tmp_path).fit([X[at] for at in chosen], y[chosen])
        assert len(blocks(tmp_path)) <= 12
        assert Store(tmp_path).info().bytes < 1.5 * 8 * 300**2


def test_the_command_leaves_each_value_once(sample, tmp_path, capsys):
    fill_in_pieces(tmp_path, sample[0])
    assert main(["store", "compact", str(tmp_path)]) == 0
    assert capsys.readouterr().out == "compacted 9 blocks of 0.2 MB to 3 blocks of 0.1 MB\n"
    compacted = blocks(tmp_path)
    assert Store(tmp_path).compact().families[KERNEL.family()] == 150 * 151 // 2
    assert blocks(tmp_path) == compacted
    assert fill_store(tmp_path, KERNEL, sample[0]).delta_iterations == 0


def test_format_1_is_converted_only_when_asked(tmp_path):
    store, (X, y) = shutil.copytree(V1 / "store", tmp_path / "s"), read_examples(V1 / "pairs.jsonl")
    old, kernel = blocks(store), PairKernel("mean", normalize="pair") + TreeKernel()
    for seed in range(5):
        fill_store(store, kernel, random_pairs(seed, 10))
    assert all(path.exists() for path in old)
    before, after = Store(store).info(), Store(store).compact()
    assert not any(path.parent.exists() for path in old)
    assert after.delta_iterations == before.delta_iterations
    stored, plain = (RelationalSVC(kernel, store=s).fit(X[:16], y[:16]) for s in (store, None))
    assert stored.stats_.delta_iterations == 0
    assert_allclose(stored.dual_coef_, plain.dual_coef_, atol=1e-9)


def test_a_reader_follows_a_compaction(sample, tmp_path):
    X, items = sample[0], np.arange(150)
    fill_in_pieces(tmp_path, X)
    with open_backend(store=tmp_path) as backend:
        axis = Axis(X)
        source = backend.source(KERNEL, axis, axis)
        source.block(items[:5], items[:5])
        Store(tmp_path).compact()
        assert_allclose(source.block(items), KERNEL(X), rtol=1e-12)
        assert backend.context.kernel_evaluations == 0
        Store(tmp_path).clean()
        assert_allclose(source.block(items), KERNEL(X), rtol=1e-12)


def test_a_damaged_block_is_not_merged_in(sample, tmp_path):
    fill_in_pieces(tmp_path, sample[0])
    victim = max(blocks(tmp_path), key=lambda path: path.stat().st_size)
    with h5py.File(victim, "r+") as file:
        file["values"][7] = 99
    with pytest.warns(DataWarning, match=victim.name):
        Store(tmp_path).compact()
    assert list(Store(tmp_path).verify()) == [victim]
    Store(tmp_path).clean(damaged_only=True)
    stored, plain = (RelationalSVC(KERNEL, store=s).fit(*sample) for s in (tmp_path, None))
    assert_allclose(stored.dual_coef_, plain.dual_coef_, atol=1e-9)


# Each copy of the store is compacted by a child that dies before its nth rename or removal.
KILL_AT_EACH_STEP = """
import itertools, os, shutil, signal, sys, relsvm.store.merging
relsvm.store.merging._MERGED_BLOCK_VALUES, relsvm.store.merging._STRIP_ROWS = 8000, 50
for step in itertools.count():
    shutil.copytree("store", f"killed{step}")
    if not os.fork():
        steps = itertools.count()
        def die(event, _):
            if event in ("os.rename", "os.remove") and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(die)
        relsvm.store.Store(f"killed{step}").compact()
        os._exit(0)
    if (status := os.wait()[1]) != signal.SIGKILL:
        sys.exit(bool(status))
"""


def test_a_kill_at_any_step_of_a_compaction_loses_nothing(sample, tmp_path):
    fill_in_pieces(tmp_path / "store", sample[0])
    spent = Store(tmp_path / "store").info().delta_iterations
    one_thread = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    script = [sys.executable, "-c", KILL_AT_EACH_STEP]
    subprocess.run(script, cwd=tmp_path, env=one_thread, check=True)
    killed = list(tmp_path.glob("killed*"))
    assert len(killed) > 12
    for store in killed:
        assert fill_store(store, KERNEL, sample[0]).kernel_evaluations == 0
        assert Store(store).info().delta_iterations == spent
        after = Store(store).compact()
        assert (after.values, after.leftovers) == (150 * 151 // 2 + 3 * 150, 0)
        assert after.blocks == len(list(store.glob("*/*")))
