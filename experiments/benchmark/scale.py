"""Large jobs: peak memory, growth with the size of the data, and a cluster. Each runs once."""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from experiments.benchmark.corpora import linked, recombined
from experiments.benchmark.measuring import Result, Setup, medians, seconds, speed_up, spell
from relsvm import RelationalSVC, load, read_examples, write_examples
from relsvm.compute.gram import write_gram
from relsvm.kernels import PairKernel

_MANY_PAIRS = 20_000


def memory(setup: Setup) -> Iterator[Result]:
    # A new process, whose peak holds nothing of the other benchmarks.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        time, peak_mb = pool.submit(_fit_many, setup.data).result()
    work = f"peak memory of `fit`, {_MANY_PAIRS:,} pairs, `cache_mb=256`"
    gram = f"the Gram matrix: {8 * _MANY_PAIRS**2 / 1e9:g} GB"
    yield Result(work, spell(time), gram, peak_mb, at_most=800, unit=" MB")


def growth(setup: Setup) -> Iterator[Result]:
    """Ten times the data should take about ten times as long."""
    model = RelationalSVC(PairKernel()).fit(*linked(setup.data, "rte2_dev"))
    times: dict[str, list[float]] = {"reading": [], "saving": [], "loading": [], "predicting": []}
    for count in (800, 8000):
        X, y = recombined(setup.data, count)
        data, saved = setup.scratch / "pairs.jsonl", setup.scratch / "model.h5"
        write_examples(data, X, y)
        own_model = RelationalSVC(PairKernel()).fit(X, y)
        jobs = partial(read_examples, data), partial(own_model.save, saved), partial(load, saved)
        for measured, time in zip(
            times.values(), medians(3, *jobs, partial(model.predict, X)), strict=True
        ):
            measured.append(time)
    for name, (small, large) in times.items():
        yield Result(
            f"{name}, 8,000 pairs", spell(large), f"800 pairs: {spell(small)}", large / small
        )


def cluster(setup: Setup) -> Iterator[Result]:
    from distributed import Client, LocalCluster

    X, y = recombined(setup.data, 40_000)
    model = RelationalSVC(PairKernel()).fit(X[:5000], y[:5000])
    jobs: dict[str, Callable[..., object]] = {
        "predicting 40,000 pairs from 5,000": partial(model.predict, X),
        "beam Gram file, 6,000 pairs": partial(
            write_gram, setup.scratch / "gram.h5", PairKernel(method="beam"), X[:6000]
        ),
    }
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for workers in (2, 1):
        local = LocalCluster(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        )
        with local, Client(local) as client:
            for name, job in jobs.items():
                times[name].append(seconds(partial(job, client=client)))
    for name, (two, one) in times.items():
        yield speed_up(f"{name}, two Dask workers", two, one, "one", 1.6)


def _fit_many(data: Path) -> tuple[float, float]:
    X, y = recombined(data, _MANY_PAIRS)
    model = RelationalSVC(PairKernel(), cache_mb=256).fit(X, y)
    # Not ru_maxrss, which a process inherits from its parent.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return model.stats_.seconds, int(status["VmHWM"].split()[0]) * 1024 / 1e6
