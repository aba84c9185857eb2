"""The store against no store, and two Dask workers against one."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, cross_val_score

from experiments.benchmark.corpora import ALL_RTE, linked, recombined
from experiments.benchmark.measuring import Result, Setup, medians, seconds, slow_down, speed_up
from relsvm import RelationalSVC, read_examples
from relsvm.compute.gram import fill_store, write_gram
from relsvm.kernels import Kernel, PairKernel, TreeKernel
from relsvm.store import Store


def store(setup: Setup) -> Iterator[Result]:
    pairs, labels = read_examples(setup.data / "linked/snli_dev.jsonl.gz")
    y_all = np.asarray(labels)
    X, y, root = pairs[:1000], y_all[:1000], setup.scratch / "stores"

    def fit_each(folder: Path, subsets: Iterable[Any]) -> None:
        for chosen in subsets:
            RelationalSVC(PairKernel(), store=folder).fit([X[at] for at in chosen], y[chosen])

    fit_each(root / "curve", (np.arange(size) for size in range(100, 1001, 10)))
    yield from _reused(setup, "a learning curve", root / "curve", X, y)
    cross_val_score(RelationalSVC(PairKernel(), store=root / "subsets"), X, y, cv=5)
    rng = np.random.default_rng(0)
    fit_each(root / "subsets", (rng.permutation(1000)[:600] for _ in range(20)))
    yield from _reused(setup, "5 folds and 20 random subsets", root / "subsets", X, y)
    fill_store(root / "filled", PairKernel(), pairs[:4000])
    yield from _reused(setup, "`store fill`", root / "filled", pairs[:4000], y_all[:4000])

    models = (RelationalSVC(PairKernel(), store=s).fit(X, y) for s in (root / "curve", None))
    stored, plain = medians(3, *(partial(_singly, model, pairs[1000:2000]) for model in models))
    yield slow_down("1,000 single predictions with a store", stored, plain, "without", 2)

    rte = linked(setup.data, "rte2_dev")
    fill_store(root / "rte", PairKernel(), rte[0])
    yield from _reused(setup, "`store fill` of RTE2", root / "rte", *rte)
    yield _empty(setup, "K_max, 800 pairs", PairKernel(), *rte)
    yield _empty(setup, "K_max, 2,967 pairs", PairKernel(), *linked(setup.data, *ALL_RTE))
    questions = read_examples(setup.data / "questions/NUM_train.dat")
    yield _empty(setup, "SST, 5,483 questions", TreeKernel(), *questions)
    yield _grid_search(root / "grid", *rte)
    shutil.rmtree(root)


def cluster(setup: Setup) -> Iterator[Result]:
    X, y = recombined(setup.data, 20_000)
    model = RelationalSVC(PairKernel()).fit(X[:5000], y[:5000])
    beam, gram = PairKernel(method="beam"), setup.scratch / "gram.h5"
    jobs: dict[str, Callable[..., object]] = {
        "predicting 20,000 pairs from 5,000": partial(model.predict, X),
        "beam Gram file, 3,000 pairs": partial(write_gram, gram, beam, X[:3000]),
    }
    yield from _two_workers(jobs, 1.6)


def cluster_training(setup: Setup) -> Iterator[Result]:
    fit = partial(RelationalSVC(PairKernel(), cache_mb=256).fit, *recombined(setup.data, 20_000))
    yield from _two_workers({"`fit`, 20,000 pairs, `cache_mb=256`": fit}, 1.3)


def _reused(setup: Setup, use: str, folder: Path, X: Any, y: Any) -> Iterator[Result]:
    size, matrix = Store(folder).info().bytes / 1e6, 8 * len(X) ** 2 / 1e6
    work = f"after {use}, {len(X):,} pairs"
    yield Result(
        f"a store {work}",
        f"{size:.1f} MB",
        f"the matrix: {matrix:g} MB",
        size / matrix,
        at_most=1.5,
    )
    fits = (partial(RelationalSVC(PairKernel(), store=s).fit, X, y) for s in (folder, None))
    warm, plain = medians(setup.repeats, *fits)
    yield speed_up(f"`fit` {work}", warm, plain, "without a store", 3)


def _singly(model: RelationalSVC, examples: Iterable[Any]) -> None:
    for example in examples:
        model.predict([example])


def _empty(setup: Setup, name: str, kernel: Kernel, X: Any, y: Any) -> Result:
    root = setup.scratch / "empty"
    folders = [root / str(repeat) for repeat in range(setup.repeats)]
    stored, plain = medians(
        setup.repeats,
        lambda: RelationalSVC(kernel, store=folders.pop()).fit(X, y),
        lambda: RelationalSVC(kernel).fit(X, y),
    )
    shutil.rmtree(root)
    return slow_down(f"`fit` with an empty store, {name}", stored, plain, "without", 1.25)


def _grid_search(folder: Path, X: Any, y: Any) -> Result:
    GridSearchCV(RelationalSVC(PairKernel(), store=folder), {"C": [0.01, 0.1, 1, 10, 100]}).fit(
        X, y
    )
    spent = Store(folder).info().delta_iterations
    once = (
        RelationalSVC(PairKernel(), solver="qp", repair="shift").fit(X, y).stats_.delta_iterations
    )
    work = "Δ iterations of a 5 × 5 grid search with a store"
    return Result(work, f"{spent:,}", f"the matrix once: {once:,}", spent / once, at_most=1.25)


def _two_workers(jobs: Mapping[str, Callable[..., object]], target: float) -> Iterator[Result]:
    from distributed import Client, LocalCluster

    times: dict[str, list[float]] = {name: [] for name in jobs}
    for workers in (2, 1):
        local = LocalCluster(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        )
        with local, Client(local) as client:
            for name, job in jobs.items():
                times[name].append(seconds(partial(job, client=client)))
    for name, (two, one) in times.items():
        yield speed_up(f"{name}, two Dask workers", two, one, "one", target)
