"""The engine, the solver and the store against themselves and scikit-learn."""

import shutil
from collections.abc import Iterator
from functools import partial

from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from experiments.benchmark.corpora import ALL_RTE, linked, recombined
from experiments.benchmark.measuring import Result, Setup, medians, slow_down, speed_up
from relsvm import RelationalSVC, read_examples
from relsvm.kernels import Kernel, PairKernel, TreeKernel
from relsvm.solvers import classification_problem, solve_smo
from relsvm.store import Store


def exactness(setup: Setup) -> Iterator[Result]:
    for name, target in [("rte2_dev", 5), ("many_placeholders", 10)]:
        X, _ = linked(setup.data, name)
        jobs = (partial(PairKernel(aggregate), X) for aggregate in ("max", "none"))
        k_max, k_base = medians(3 * setup.repeats, *jobs)
        yield slow_down(f"K_max Gram matrix, `{name}`", k_max, k_base, "K_B", target)


def threads(setup: Setup) -> Iterator[Result]:
    X, y = linked(setup.data, *ALL_RTE)
    two, one = medians(setup.repeats, *(partial(PairKernel(), X, n_jobs=n) for n in (2, 1)))
    yield speed_up(f"Gram matrix, {len(X):,} pairs, two threads", two, one, "one", 1.7)
    fits = (partial(RelationalSVC(PairKernel(), n_jobs=n).fit, X, y) for n in (2, 1))
    two, one = medians(setup.repeats, *fits)
    yield speed_up(f"`fit`, {len(X):,} pairs, two threads", two, one, "one", 1.5)


def solver(setup: Setup) -> Iterator[Result]:
    X, y = recombined(setup.data, 3000)
    gram = PairKernel("mean")(X)
    for C in (1, 100):
        ours, theirs = medians(
            setup.repeats,
            partial(solve_smo, gram, classification_problem(y, C)),
            partial(SVC(kernel="precomputed", C=C).fit, gram, y),
        )
        yield slow_down(f"SMO, precomputed, n = 3,000, C = {C}", ours, theirs, "scikit-learn", 1.5)


def store(setup: Setup) -> Iterator[Result]:
    rte = linked(setup.data, "rte2_dev")
    yield _empty_store(setup, "K_max, 800 pairs", PairKernel(), *rte)
    yield _empty_store(setup, "K_max, 2,967 pairs", PairKernel(), *linked(setup.data, *ALL_RTE))
    questions = read_examples(setup.data / "questions/NUM_train.dat")
    yield _empty_store(setup, "SST, 5,483 questions", TreeKernel(), *questions)

    folder = setup.scratch / "grid"
    search = GridSearchCV(RelationalSVC(PairKernel(), store=folder), {"C": [0.01, 0.1, 1, 10, 100]})
    search.fit(*rte)
    spent = Store(folder).info().delta_iterations
    one_pass = (
        RelationalSVC(PairKernel(), solver="qp", repair="shift").fit(*rte).stats_.delta_iterations
    )
    work = "Δ iterations of a 5 × 5 grid search with a store"
    yield Result(work, f"{spent:,}", f"all rows once: {one_pass:,}", spent / one_pass, at_most=1.25)


def _empty_store(setup: Setup, name: str, kernel: Kernel, X: object, y: object) -> Result:
    root = setup.scratch / "stores"
    folders = [root / str(repeat) for repeat in range(setup.repeats)]
    stored, plain = medians(
        setup.repeats,
        lambda: RelationalSVC(kernel, store=folders.pop()).fit(X, y),
        lambda: RelationalSVC(kernel).fit(X, y),
    )
    shutil.rmtree(root)
    return slow_down(f"`fit` with an empty store, {name}", stored, plain, "without", 1.25)
