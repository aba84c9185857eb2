import os
import signal

import h5py
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from generators import random_pairs
from relsvm import RelationalSVC
from relsvm.cli import main
from relsvm.compute import gram
from relsvm.kernels import LexicalKernel, PairKernel, TreeKernel
from relsvm.sample import sample_path
from relsvm.store import Store

distributed = pytest.importorskip("distributed", reason="the extra relsvm[dask] is not installed")


@pytest.fixture(scope="module")
def client():
    local = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with local, distributed.Client(local, set_as_default=False) as client:
        yield client


def contents(path):
    with h5py.File(path) as file:
        return (
            file["gram"][:].tobytes(),
            file.attrs["delta_iterations"],
            file.attrs["kernel_evaluations"],
        )


def test_a_killed_worker_changes_no_value_and_no_counter(client, tmp_path, monkeypatch):
    X, kernel = random_pairs(0, 400), PairKernel() + TreeKernel("ptk")
    gram.write_gram(tmp_path / "local.h5", kernel, X, block_size=50)
    victim, blocks = min(client.run(os.getpid).values()), gram._blocks

    def killing_midway(*args):
        for number, block in enumerate(blocks(*args)):
            if number == 10:
                os.kill(victim, signal.SIGKILL)
            yield block

    monkeypatch.setattr(gram, "_blocks", killing_midway)
    gram.write_gram(tmp_path / "remote.h5", kernel, X, block_size=50, client=client)
    assert contents(tmp_path / "remote.h5") == contents(tmp_path / "local.h5")
    client.wait_for_workers(2)
    assert victim not in client.run(os.getpid).values()


def test_filling_a_store(client, sample, tmp_path):
    for name, where in [("local", None), ("remote", client)]:
        gram.fill_store(tmp_path / name, PairKernel(), sample[0], block_size=40, client=where)
    local, remote = (Store(tmp_path / name).info() for name in ("local", "remote"))
    assert (remote.delta_iterations, remote.values) == (local.delta_iterations, local.values)
    assert (
        RelationalSVC(PairKernel(), store=tmp_path / "remote").fit(*sample).stats_.delta_iterations
        == 0
    )
    held = client.run(
        lambda dask_worker: [name for name in dask_worker.plugins if "relsvm" in name]
    )
    assert not any(held.values())


def test_bulk_prediction(client, sample, held_out, tmp_path):
    kernel = LexicalKernel() + PairKernel() + TreeKernel()
    local, remote = (
        RelationalSVC(kernel).fit(*sample).decide(held_out[0], client=c) for c in (None, client)
    )
    assert_array_equal(remote[0], local[0])
    assert remote[1].delta_iterations == local[1].delta_iterations
    stored = RelationalSVC(kernel, store=tmp_path).fit(*sample)
    assert_allclose(stored.decide(held_out[0], client=client)[0], local[0], atol=1e-12)


def test_the_command_line_takes_an_address(client, tmp_path):
    data = str(sample_path("train.jsonl"))
    assert main(["gram", data, str(tmp_path / "local.h5")]) == 0
    assert (
        main(["gram", data, str(tmp_path / "remote.h5"), "--scheduler", client.scheduler.address])
        == 0
    )
    assert contents(tmp_path / "remote.h5") == contents(tmp_path / "local.h5")
