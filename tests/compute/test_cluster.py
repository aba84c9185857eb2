import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from generators import random_pairs
from relsvm import InputError, RelationalSVC, write_examples
from relsvm.cli import main
from relsvm.compute import gram
from relsvm.compute.backend import open_backend
from relsvm.kernels import FunctionKernel, LexicalKernel, PairKernel, TreeKernel
from relsvm.kernels.axis import Axis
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


def shipments(client):
    held = client.run(lambda dask_worker: [n for n in dask_worker.plugins if "relsvm" in n])
    return [name for names in held.values() for name in names]


def contents(path):
    with h5py.File(path) as file:
        return (
            file["gram"][:].tobytes(),
            file.attrs["delta_iterations"],
            file.attrs["kernel_evaluations"],
        )


def test_filling_a_store(client, sample, tmp_path):
    for name, where in [("local", None), ("remote", client)]:
        gram.fill_store(tmp_path / name, PairKernel(), sample[0], block_size=40, client=where)
    local, remote = (Store(tmp_path / name).info() for name in ("local", "remote"))
    assert (remote.delta_iterations, remote.values) == (local.delta_iterations, local.values)
    assert (
        RelationalSVC(PairKernel(), store=tmp_path / "remote").fit(*sample).stats_.delta_iterations
        == 0
    )
    assert not shipments(client)


@pytest.mark.parametrize(
    ("kernel", "cache_mb"),
    [(PairKernel(), 512), (PairKernel("mean") + TreeKernel(), 1), (TreeKernel("ptk"), 512)],
    ids=repr,
)
def test_training_gives_the_same_model_and_counters(client, kernel, cache_mb, monkeypatch):
    monkeypatch.setattr("relsvm.compute.cluster._ROUND_TRIP_SECONDS", 0.001)
    X, y = random_pairs(0, 700), np.random.default_rng(0).choice([-1, 1], 700)
    with distributed.get_task_stream(client) as tasks:
        local, remote = (
            RelationalSVC(kernel, cache_mb=cache_mb).fit(X, y, client=c) for c in (None, client)
        )
    assert len({task["worker"] for task in tasks.data}) == 2
    assert_array_equal(remote.dual_coef_, local.dual_coef_)
    assert replace(remote.stats_, seconds=0) == replace(local.stats_, seconds=0)


@pytest.mark.parametrize("kernel", [PairKernel(), TreeKernel()], ids=repr)
def test_a_triangle_is_shared_out(client, kernel):
    X, items, results = random_pairs(0, 1100), np.arange(1100), []
    with distributed.get_task_stream(client) as tasks:
        for where in (None, client):
            axis = Axis(X)
            with open_backend(client=where) as backend:
                values = backend.source(kernel, axis, axis).block(items, items)
            results.append((values.tobytes(), backend.context.cost()[:2]))
    assert results[0] == results[1]
    assert len(tasks.data) > 1


def test_a_function_travels_and_its_error_comes_back(client, sample, tmp_path):
    def lengths(X, Y):
        return np.outer(*([len(pair.text.brackets) / 99 for pair in side] for side in (X, Y)))

    kernel = PairKernel() + FunctionKernel(lengths)
    local, remote = (RelationalSVC(kernel).fit(*sample, client=c) for c in (None, client))
    assert_array_equal(remote.dual_coef_, local.dual_coef_)
    with pytest.raises(InputError, match="shape"):
        gram.fill_store(tmp_path, FunctionKernel(lambda X, Y: [[1]]), sample[0], client=client)
    assert not shipments(client)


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
    assert main(["gram", "--preset=none", data, str(tmp_path / "local.h5")]) == 0
    assert (
        main(
            [
                "gram",
                "--preset=none",
                data,
                str(tmp_path / "remote.h5"),
                "--scheduler",
                client.scheduler.address,
            ]
        )
        == 0
    )
    assert contents(tmp_path / "remote.h5") == contents(tmp_path / "local.h5")


def start_training(folder, address):
    write_examples(folder / "pairs.jsonl", random_pairs(0, 3000), [1, -1] * 1500)
    command = "train pairs.jsonl model.h5 --preset none --cache-mb 2 -C 1000 --scheduler"
    return subprocess.Popen(
        [sys.executable, "-m", "relsvm", *command.split(), address],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def wait_until_at_work(process, client):
    while len(shipments(client)) < 2 and process.poll() is None:
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("sent", "ending"),
    [(signal.SIGTERM, ("", 143)), (signal.SIGINT, ("relsvm: interrupted\n", 130))],
)
def test_a_signal_leaves_nothing_behind(client, tmp_path, interruptible, sent, ending):
    with start_training(tmp_path, client.scheduler.address) as process:
        wait_until_at_work(process, client)
        while not any(client.processing().values()) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(sent)
        assert (process.communicate(timeout=30)[1], process.returncode) == ending
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    assert not shipments(client)
    assert [path.name for path in tmp_path.iterdir()] == ["pairs.jsonl"]


# The last to use the shared cluster, which may not get its worker back.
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
    assert victim not in client.run(os.getpid).values()


CLUSTER = """
import asyncio, os, signal, distributed
class DieAtTheFirstTask(distributed.SchedulerPlugin):
    def update_graph(self, *_, **__):
        os.kill(os.getpid(), signal.SIGKILL)
async def serve():
    local = {"host": "127.0.0.1", "dashboard_address": None}
    async with distributed.Scheduler(port=0, plugins=[DieAtTheFirstTask()], **local) as scheduler:
        async with distributed.Worker(scheduler.address, nthreads=1, **local):
            print(scheduler.address, flush=True)
            await scheduler.finished()
asyncio.run(serve())
"""


def test_a_dead_scheduler_is_one_line(tmp_path):
    command = [sys.executable, "-c", CLUSTER]
    with subprocess.Popen(command, stdout=-1, stderr=subprocess.DEVNULL, text=True) as cluster:
        try:
            address = cluster.stdout.readline().strip()
            process = start_training(tmp_path, address)
            message = process.communicate(timeout=60)[1]
        finally:
            cluster.kill()
    assert message == f"relsvm: error: lost the Dask scheduler at {address}\n"
    assert process.returncode == 1


def test_the_parts_of_an_averaged_model_are_tasks(client, sample):
    local, remote = (RelationalSVC(solver="averaged", part_size=50) for _ in range(2))
    with distributed.get_task_stream(client) as stream:
        remote.fit(*sample, client=client)
    assert len(stream.data) >= 3
    assert_array_equal(remote.dual_coef_, local.fit(*sample).dual_coef_)
    assert remote.stats_.kernel_evaluations == local.stats_.kernel_evaluations


def test_a_parts_cache_stays_within_its_workers_limit(client, sample):
    limit = min(client.run(lambda dask_worker: dask_worker.memory_manager.memory_limit).values())
    model = RelationalSVC(solver="averaged", part_size=50).fit(*sample, client=client)
    assert model.choices_.values["cache_mb"] * 2**20 <= limit / 2
