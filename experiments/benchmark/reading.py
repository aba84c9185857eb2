"""Reading data files: beside another version, at ten times the size, and in batches."""

import gzip
from collections.abc import Iterator
from pathlib import Path

from experiments.benchmark.beside import beside_release, run_job
from experiments.benchmark.measuring import Result, Setup, slow_down, spell

_PAIRS = "linked/snli_dev.jsonl.gz"
# Each file, with how often its rows are repeated.
_FILES = {
    _PAIRS: 5,
    "snli/dev.tsv.gz": 10,
    "questions/NUM_train.dat": 20,
    "kelp/train_5500.coarse.klp.gz": 2,
}
_PREPARE = "import warnings; warnings.simplefilter('ignore'); from relsvm.formats import *"


def reading(setup: Setup) -> Iterator[Result]:
    for name, times in _FILES.items():
        ours, theirs = beside_release(setup, _PREPARE, _read(_repeated(setup, name, times)))
        work = f"reading `{name}`, {times} times over"
        if theirs:
            yield slow_down(work, ours["seconds"], theirs["seconds"], "the release", 1)
        else:
            yield Result(work, spell(ours["seconds"]), "", None, at_most=1)


def reading_at_scale(setup: Setup) -> Iterator[Result]:
    small = run_job(setup, _PREPARE, _read(_repeated(setup, _PAIRS, 5.6)))
    path = _repeated(setup, _PAIRS, 56)
    large = run_job(setup, _PREPARE, _read(path))
    work = "reading 551,000 linked pairs"
    yield slow_down(work, large["seconds"], small["seconds"], "a tenth of them", 12)
    yield Result(work, "peak memory", "", large["peak_mb"], unit=" MB")
    batches = f"for _ in iter_examples({str(path)!r}, labels=False): pass"
    peak = run_job(setup, _PREPARE, batches)["peak_mb"]
    path.unlink()
    yield Result(f"{work} in batches", "peak memory", "", peak, unit=" MB")


def _read(path: Path) -> str:
    return f"X, y = read_examples({str(path)!r})"


def _repeated(setup: Setup, name: str, times: float) -> Path:
    content = (setup.data / name).read_bytes()
    rows = (gzip.decompress(content) if name.endswith(".gz") else content).splitlines(keepends=True)
    path = setup.scratch.resolve() / "repeated"
    with path.open("wb") as file:
        if ".tsv" in name:
            file.write(rows.pop(0))
        file.writelines(rows[at % len(rows)] for at in range(round(times * len(rows))))
    return path
