"""Rule features and the linear solver, on SNLI's linked pairs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

from experiments.benchmark.beside import beside_release, faster, in_process, run_job
from experiments.benchmark.corpora import write_recombined
from experiments.benchmark.measuring import Result, Setup, medians, slow_down, speed_up, spell
from relsvm import read_examples
from relsvm.kernels import RuleKernel
from relsvm.solvers import classification_problem
from relsvm.solvers.linear import solve_linear

_READ = """\
import relsvm, relsvm.kernels, sklearn.base
X, y = relsvm.read_examples(data / "linked/snli_dev.jsonl.gz")
X_test, y_test = relsvm.read_examples(data / "linked/snli_test.jsonl.gz")
model = relsvm.RelationalSVC({})
"""
_FIT_AND_PREDICT = """\
model.fit(X, y)
fitted = time.perf_counter()
predicted = model.predict(X_test)
figures.update(fit=fitted - started, predict=time.perf_counter() - fitted)
figures.update(accuracy=float((predicted == y_test).mean()), pairs=len(X_test))
"""
_MANY = """\
import numpy, relsvm, relsvm.kernels, sklearn.base
X, y = relsvm.read_examples(scratch / "many.jsonl")
"""
_FIT = """\
model.fit(X, y)
figures["seconds"] = time.perf_counter() - started
X_test = relsvm.read_examples(data / "linked/snli_test.jsonl.gz")[0]
numpy.save(scratch / f"predicted-{relsvm.__version__}.npy", model.predict(X_test))
"""
_C = 0.25
_TRAIN = "`train --kernel rules --solver linear`"


def rules(setup: Setup) -> Iterator[Result]:
    """Against K_max, which is slow enough to run only once."""
    job = _READ.format('relsvm.kernels.RuleKernel(), solver="linear"')
    runs = [run_job(setup, job, _FIT_AND_PREDICT) for _ in range(setup.repeats)]
    ours = {name: float(np.median([run[name] for run in runs])) for name in runs[0]}
    job = _READ.format("relsvm.kernels.PairKernel()")
    theirs = run_job(setup, job, _FIT_AND_PREDICT)
    yield Result(
        "`RuleKernel()`, SNLI's dev to its test",
        f"accuracy {ours['accuracy']:.3f}",
        f"K_max: {theirs['accuracy']:.3f}",
        ours["accuracy"],
        at_least=0.69,
        unit="",
    )
    yield speed_up("that `fit`, features included", ours["fit"], theirs["fit"], "K_max", 1)
    work = f"predicting its {ours['pairs']:,.0f} test pairs"
    yield speed_up(work, ours["predict"], theirs["predict"], "K_max", 1)
    yield from _against_liblinear(setup)


def linear_training(setup: Setup) -> Iterator[Result]:
    write_recombined(setup.data, setup.scratch / "many.jsonl", 200_000)
    job = _MANY + 'model = relsvm.RelationalSVC(relsvm.kernels.RuleKernel(), solver="linear")'
    ours, theirs = beside_release(setup, job, _FIT, repeats=min(3, setup.repeats), cores=True)
    yield faster("`RuleKernel`, linear, 200,000 recombined pairs", ours, theirs, 2)
    if theirs:
        first, second = map(np.load, setup.scratch.glob("predicted-*.npy"))
        same = 100 * float(np.mean(first == second))
        yield Result("its predictions that are the same", f"{same:.2f}%", "", same, 99.9, unit="%")


def a_million(setup: Setup) -> Iterator[Result]:
    runs = []
    for count in (100_000, 1_000_000):
        write_recombined(setup.data, setup.scratch / "many.jsonl", count)
        runs.append(run_job(setup, "", _train(2)))
    small, large = runs
    work = f"{_TRAIN}, a million pairs, two threads"
    yield slow_down(work, large["seconds"], small["seconds"], "100,000", 12)
    yield Result("its peak memory", "", "", large["peak_mb"] / 1000, at_most=2.5, unit=" GB")


def _train(threads: int) -> str:
    options = ["--kernel", "rules", "--solver", "linear", f"-qj{threads}"]
    return in_process("train", "many.jsonl", "rules.h5", *options)


def _against_liblinear(setup: Setup) -> Iterator[Result]:
    """LIBLINEAR at each of its tolerances, and ours at the loosest that is at least as close."""
    X, y = read_examples(setup.data / "linked" / "snli_dev.jsonl.gz")
    matrix = RuleKernel().transform(X, RuleKernel().vocabulary(X))
    signs = np.where(np.asarray(y) == np.unique(np.asarray(y))[:, None], 1.0, -1.0)

    def objective(weights: Any, intercepts: Any) -> float:
        losses = np.maximum(0, 1 - signs * (matrix @ weights.T + intercepts).T)
        return float(((weights**2).sum() + (intercepts**2).sum()) / 2 + _C * losses.sum())

    def ours(tol: float) -> tuple[Any, Any]:
        found = [solve_linear(matrix, classification_problem(row, _C), tol=tol) for row in signs]
        weights = np.array([solution.coefficients @ matrix for solution in found])
        return weights, np.array([solution.intercept for solution in found])

    def compare(peer: LinearSVC) -> Result:
        peer.fit(matrix, y)
        goal, tol = objective(peer.coef_, peer.intercept_), peer.tol
        while objective(*ours(tol)) > goal:
            tol /= 1.5
        times = medians(setup.repeats, lambda: ours(tol), lambda: peer.fit(matrix, y))
        work = f"the linear solver, to the objective {goal:.3f}"
        baseline = f"`LinearSVC`, tol={peer.tol:g}: {spell(times[1])}"
        return Result(work, spell(times[0]), baseline, times[1] / times[0], at_least=1)

    for tol in (1e-2, 1e-3):
        yield compare(LinearSVC(loss="hinge", C=_C, tol=tol, max_iter=10**6, random_state=0))
