"""The store against kills, rivals and disks that refuse, in real processes."""

import os
import re
import subprocess
import sys
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose

from generators import random_pairs
from relsvm import RelationalSVC, write_examples
from relsvm.store import Store

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")

# Small blocks, so that a kill is likely to meet a write.
TRAIN = """
import os, resource, sys, numpy, relsvm.store.sources, relsvm.store.writer
from relsvm import read_examples
from relsvm.kernels import PairKernel
from relsvm.svm import Classifier
relsvm.store.writer._SMALLEST_BLOCK_BYTES = 20_000
X, y = read_examples("pairs.jsonl")
{before}
model = Classifier(PairKernel(), store="store").fit(X, y)
print(*model.dual_coef_[0].tolist())
"""


@pytest.fixture
def job(tmp_path):
    X, y = random_pairs(0, 500), np.random.default_rng(0).choice([-1, 1], 500)
    write_examples(tmp_path / "pairs.jsonl", X, y)

    def start(before=""):
        command = [sys.executable, "-c", TRAIN.format(before=before)]
        return subprocess.Popen(command, cwd=tmp_path, stdout=-1, stderr=-1, text=True)

    return X, y, RelationalSVC().fit(X, y), start


def finish(process, expected):
    out, err = process.communicate(timeout=120)
    assert process.returncode == 0, err
    assert_allclose(np.array(out.split(), float), expected.dual_coef_[0], atol=1e-9)
    return err


def test_a_rerun_after_kills_reuses_the_finished_blocks(job, tmp_path):
    X, y, expected, start = job
    store = tmp_path / "store"
    for blocks in (1, 4, 8, 13):
        with start() as process:
            while len(list(store.glob("*/*.h5"))) < blocks and process.poll() is None:
                time.sleep(0.001)
            process.kill()
        assert not Store(store).verify()
    kept = Store(store).info().delta_iterations
    rerun = RelationalSVC(store=store).fit(X, y)
    assert_allclose(rerun.dual_coef_, expected.dual_coef_, atol=1e-9)
    assert rerun.stats_.delta_iterations < expected.stats_.delta_iterations - kept / 2


def test_two_processes_share_a_store(job, tmp_path):
    X, y, expected, start = job
    assert [finish(process, expected) for process in (start(), start())] == ["", ""]
    assert not Store(tmp_path / "store").verify()
    assert RelationalSVC(store=tmp_path / "store").fit(X, y).stats_.delta_iterations == 0


def test_compacting_disturbs_no_run(job, tmp_path):
    X, y, expected, start = job
    RelationalSVC(store=tmp_path / "store").fit(X[:300], y[:300])
    processes = start(), start()
    while any(process.poll() is None for process in processes):
        Store(tmp_path / "store").compact()
        time.sleep(0.05)
    assert [finish(process, expected) for process in processes] == ["", ""]
    assert not Store(tmp_path / "store").verify()
    assert RelationalSVC(store=tmp_path / "store").fit(X, y).stats_.delta_iterations == 0


def test_a_compaction_on_a_full_disk_changes_nothing(job, tmp_path):
    X, y, _, start = job
    RelationalSVC(store=tmp_path / "store").fit(X, y)
    before = Store(tmp_path / "store").info()
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    process = start(
        f"import relsvm.cli; {limit}; sys.exit(relsvm.cli.main(['store', 'compact', 'store']))"
    )
    assert re.fullmatch(
        r"relsvm: error: cannot write \S+ File too large\n", process.communicate()[1]
    )
    assert Store(tmp_path / "store").info() == before


def test_a_full_disk_gives_one_message_and_damages_nothing(job, tmp_path):
    _, _, expected, start = job
    message = finish(start("resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))"), expected)
    assert message.count("File too large; going on without adding to the store") == 1
    assert not Store(tmp_path / "store").verify()
    assert Store(tmp_path / "store").info().leftovers == 0


def test_a_read_only_store_still_serves(job, tmp_path):
    X, y, expected, start = job
    RelationalSVC(store=tmp_path / "store").fit(X[:100], y[:100])
    before = set(tmp_path.rglob("*"))
    tmp_path.chmod(0o755)
    for path in [tmp_path / "store", *(tmp_path / "store").iterdir()]:
        path.chmod(0o555)
    # Permissions do not bind root. The first fit loads what could not be imported afterwards.
    become_nobody = (
        "Classifier(PairKernel(), store='warm').fit(X[:9], y[:9])\n"
        "import shutil; shutil.rmtree('warm')\n"
        "os.geteuid() or os.setuid(65534)"
    )
    assert "Permission denied; going on without" in finish(start(become_nobody), expected)
    assert set(tmp_path.rglob("*")) == before
