"""No command replaces an input, or a file of another kind than its output."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from relsvm import InputError, RelationalSVC


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", ["train", "tune", "prepare", "gram", "learn"])
def test_a_second_data_file_is_not_replaced(run, command):
    before = contents()
    assert "test.jsonl exists and is not a" in run(f"{command} train.jsonl test.jsonl", status=1)
    assert contents() == before


@pytest.mark.parametrize("command", ["train", "prepare", "gram"])
def test_an_empty_file_and_an_earlier_output_are_replaced(run, command):
    Path("out").touch()
    sizes = []
    for data in ("train.jsonl", "test.jsonl"):
        run(f"{command} {data} out --preset none")
        sizes.append(Path("out").stat().st_size)
    assert sizes[0] > sizes[1] > 0


def test_saving_replaces_only_a_model(run, sample):
    run("gram test.jsonl gram.h5")
    model = RelationalSVC().fit(sample[0][:10], sample[1][:10])
    for path in ("gram.h5", "train.jsonl"):
        with pytest.raises(InputError, match=f"{path} exists and is not a model"):
            model.save(path)


@pytest.mark.parametrize(
    "line",
    [
        "audit f --csv f/train.jsonl",
        "audit train.jsonl --against f --html f/train.jsonl",
        "audit d.ann --csv d.txt",
        "audit d.txt --csv d.ann",
        "prepare d.ann d.txt",
        "tune . m.h5 --trials d.txt",
        "explain model.h5 f --index 0 --html f/train.jsonl",
        "evaluate model.h5 d.ann --errors d.txt",
    ],
)
def test_no_file_that_is_read_is_replaced(run, line):
    Path("f").mkdir()
    shutil.copy("train.jsonl", "f")
    Path("d.txt").write_text("Ann met Bo.")
    Path("d.ann").write_text("T1\tP 0 3\tAnn\nT2\tP 8 10\tBo\n")
    before = contents()
    assert "is also an input" in run(line, status=1)
    assert contents() == before


def test_standard_input_is_not_replaced(run):
    before = contents()
    with open("train.jsonl") as data:
        command = [sys.executable, "-m", "relsvm", "audit", "-", "--csv", "train.jsonl"]
        done = subprocess.run(command, stdin=data, capture_output=True, text=True)
    assert "is also an input" in done.stderr
    assert contents() == before
