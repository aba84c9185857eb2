"""How soon short commands end, beside the release."""

from collections.abc import Iterator

from experiments.benchmark.beside import beside_release, command
from experiments.benchmark.measuring import Result, Setup, slow_down
from relsvm.sample import sample_path


def start(setup: Setup) -> Iterator[Result]:
    train, test = sample_path("train.jsonl"), sample_path("test.jsonl")
    jobs = {
        "`relsvm --help`": ("", command("--help")),
        "`relsvm predict`, 50 pairs, K_max": (
            command("train", "-q", train, "start.h5", "--preset", "none"),
            command("predict", "start.h5", test),
        ),
        "the same, the preset `best`": (
            command("train", "-q", train, "start.h5"),
            command("predict", "start.h5", test),
        ),
    }
    for work, (prepare, timed) in jobs.items():
        ours, theirs = beside_release(setup, prepare, timed)
        if theirs:
            yield slow_down(work, ours["seconds"], theirs["seconds"], "the release", 1.1)
