"""What only a real process shows: imports at start-up, signals and pipes."""

import os
import shlex
import signal
import subprocess
import sys
import time

import pytest

from relsvm import Pair, RelationalSVC, write_examples

RELSVM = [sys.executable, "-m", "relsvm"]


def imported_by(*arguments, cwd):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *RELSVM[1:], *arguments],
        cwd=cwd,
        capture_output=True,
        text=True,
        check=True,
    )
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_start_up_imports_only_what_is_needed(tmp_path):
    (tmp_path / "trees.dat").write_text("1 |BT| (A a) |ET|\n-1 |BT| (B b) |ET|\n")
    heavy = {"scipy", "sklearn", "h5py", "nltk", "matplotlib", "cvxopt", "distributed"}
    assert not imported_by("--help", cwd=tmp_path) & {"numpy", *heavy}
    assert not imported_by("learn", "-t", "5", "trees.dat", cwd=tmp_path) & heavy
    assert imported_by("train", "trees.dat", "m.h5", cwd=tmp_path) & heavy == {"h5py"}
    assert imported_by("predict", "m.h5", "trees.dat", cwd=tmp_path) & heavy == {"h5py"}


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("sent", "status", "said"),
    [(signal.SIGINT, 130, b"relsvm: interrupted\n"), (signal.SIGTERM, 143, b"")],
)
def test_a_signal_ends_training_and_leaves_no_file(tmp_path, interruptible, sent, status, said):
    tree = "(S " + " ".join(f"(A[{n}] w)" for n in range(9)) + ")"
    X = [Pair(tree, f"(B w{n})") for n in range(150)]
    os.mkfifo(tmp_path / "slow.jsonl")
    process = subprocess.Popen(
        [*RELSVM, "train", "slow.jsonl", "m.h5", "--method", "naive", "-j", "1"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
    )
    try:
        # Writing to a pipe ends only once the command has started and read it.
        write_examples(tmp_path / "slow.jsonl", X, [0, 1] * 75)
        time.sleep(2)
        process.send_signal(sent)
        assert process.communicate(timeout=30)[1] == said
    finally:
        process.kill()
    assert process.returncode == status
    assert [path.name for path in tmp_path.iterdir()] == ["slow.jsonl"]


def test_a_closed_pipe_is_no_error(sample, tmp_path):
    RelationalSVC().fit(*sample).save(tmp_path / "m.h5")
    write_examples(tmp_path / "data.jsonl", sample[0])
    with subprocess.Popen(
        [*RELSVM, "predict", "-q", "m.h5", "data.jsonl"], cwd=tmp_path, stdout=-1, stderr=-1
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_a_closed_stream_matters_only_if_results_go_there(sample, tmp_path):
    write_examples(tmp_path / "data.jsonl", *sample)

    def shell(line):
        command = f"{shlex.join(RELSVM)} {line}"
        done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    assert shell("train -q data.jsonl m.h5 --preset none >&-") == (0, "", "")
    assert shell("train data.jsonl m.h5 --preset none 2>&-") == (0, "", "")
    for line in ("predict m.h5 data.jsonl >&-", "predict m.h5 - <&-"):
        status, _, said = shell(line)
        assert (status, said.count("\n")) == (1, 1)
        assert "is closed" in said


def test_a_store_without_file_locks_is_one_line(sample, tmp_path):
    write_examples(tmp_path / "data.jsonl", *sample)
    program = "import sys, relsvm.cli; sys.modules['fcntl'] = None; sys.exit(relsvm.cli.main())"
    flags = ["train", "data.jsonl", "m.h5", "--preset=none", "--store", "store"]
    done = subprocess.run(
        [sys.executable, "-c", program, *flags], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 1
    assert (
        done.stderr == b"relsvm: error: a store needs POSIX file locks, which this system lacks\n"
    )
