import json
import subprocess
import sys

import h5py
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from relsvm import Example
from relsvm.compute.gram import write_gram
from relsvm.kernels import LexicalKernel, PairKernel, TreeKernel, kernel_from_dict
from relsvm.sample import sample_path

KERNEL = LexicalKernel() + PairKernel() * TreeKernel()


@pytest.mark.parametrize("block_size", [None, 37])
def test_train_against_train(sample, tmp_path, block_size):
    X, y = sample
    stats = write_gram(tmp_path / "g.h5", KERNEL, X, row_labels=y, block_size=block_size)
    with h5py.File(tmp_path / "g.h5") as file:
        gram = file["gram"][:]
        assert_allclose(gram, KERNEL(X), rtol=1e-12)
        assert_array_equal(gram, gram.T)
        assert file["column_ids"].asstr()[:].tolist() == [pair.id for pair in X]
        assert_array_equal(file["row_labels"], y)
        assert kernel_from_dict(json.loads(file.attrs["kernel"])) == KERNEL
        assert (
            file["blocks"]["delta_iterations"].sum()
            == file.attrs["delta_iterations"]
            == stats.delta_iterations
        )
    assert stats.kernel_evaluations == 3 * 150 * 151 // 2


def test_test_against_train_through_a_store(sample, held_out, tmp_path):
    path, X, T = tmp_path / "g.h5", sample[0], held_out[0]
    how = {"row_labels": ["é", None] * 25, "store": tmp_path / "store", "block_size": 40}
    assert [write_gram(path, KERNEL, T, X, **how).delta_iterations > 0 for _ in "ab"] == [
        True,
        False,
    ]
    with h5py.File(path) as file:
        assert_allclose(file["gram"], KERNEL(T, X), rtol=1e-12)
        assert file["row_labels"].asstr()[:2].tolist() == ["é", ""]


def test_representations_are_matched_by_name(tmp_path):
    trees = [[f"(S (A a{n}) (B b))", f"(T (C c{n % 2}))"] for n in range(4)]
    X = [Example({"grct": grct, "lct": lct}) for grct, lct in trees]
    swapped = [Example({"lct": lct, "grct": grct}) for grct, lct in trees]
    write_gram(tmp_path / "g.h5", TreeKernel(), swapped, X)
    with h5py.File(tmp_path / "g.h5") as file:
        assert_allclose(file["gram"], TreeKernel()(X), rtol=1e-12)


@pytest.mark.parametrize("limit", [2000, 100_000])
def test_a_full_disk_keeps_the_old_file(tmp_path, limit):
    resource = pytest.importorskip("resource")
    write_gram(tmp_path / "g.h5", TreeKernel(), ["(A a)"])
    old = (tmp_path / "g.h5").read_bytes()
    data = sample_path("train.jsonl")
    done = subprocess.run(
        [sys.executable, "-m", "relsvm", "gram", "--preset=none", data, "g.h5"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert (done.returncode, done.stderr) == (
        1,
        "relsvm: error: cannot write g.h5: File too large\n",
    )
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [old]
