"""Rule features and the linear solver, on SNLI's linked pairs."""

import gzip
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

from experiments.benchmark.beside import run_job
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
_C = 0.25


def rules(setup: Setup) -> Iterator[Result]:
    """Against the release's K_max, which is slow enough to run only once."""
    job = _READ.format('relsvm.kernels.RuleKernel(), solver="linear"')
    runs = [run_job(setup, job, _FIT_AND_PREDICT) for _ in range(setup.repeats)]
    ours = {name: float(np.median([run[name] for run in runs])) for name in runs[0]}
    job = _READ.format("relsvm.kernels.PairKernel()")
    theirs = run_job(setup, job, _FIT_AND_PREDICT, setup.release) if setup.release else {}
    yield Result(
        "`RuleKernel()`, SNLI's dev to its test",
        f"accuracy {ours['accuracy']:.3f}",
        f"K_max: {theirs['accuracy']:.3f}" if theirs else "",
        ours["accuracy"],
        at_least=0.69,
        unit="",
    )
    baseline = "the release's K_max"
    yield speed_up("that `fit`, features included", ours["fit"], theirs.get("fit"), baseline, 10)
    work = f"predicting its {ours['pairs']:,.0f} test pairs"
    yield speed_up(work, ours["predict"], theirs.get("predict"), baseline, 20)
    yield from _against_liblinear(setup)


def rules_at_scale(setup: Setup) -> Iterator[Result]:
    small, large = (_train_on_recombined(setup, count) for count in (55_000, 550_000))
    work = "`relsvm train --kernel rules --solver linear`, 550,000 pairs"
    yield slow_down(work, large["seconds"], small["seconds"], "55,000", 15)
    yield Result(
        "its peak memory",
        f"{large['peak_mb']:,.0f} MB",
        f"55,000: {small['peak_mb']:,.0f} MB",
        large["peak_mb"] / 1000,
        at_most=4,
        unit=" GB",
    )


def write_recombined(data: Path, path: Path, count: int) -> None:
    """Distinct pairs of one SNLI pair's text and another's hypothesis, with the latter's label."""
    with gzip.open(data / "linked" / "snli_dev.jsonl.gz") as lines:
        records = list(map(json.loads, lines))
    texts = list(dict.fromkeys(record["text_tree"] for record in records))
    others = list({record["hypothesis_tree"]: record for record in records}.values())
    with path.open("w", encoding="utf-8") as file:
        for number in random.Random(0).sample(range(len(texts) * len(others)), count):
            text, other = divmod(number, len(others))
            record = others[other] | {"id": str(number), "text_tree": texts[text]}
            print(json.dumps(record), file=file)


def _train_on_recombined(setup: Setup, count: int) -> dict[str, float]:
    path = setup.scratch / "recombined.jsonl"
    write_recombined(setup.data, path, count)
    line = ["train", path.name, "rules.h5", "--kernel", "rules", "--solver", "linear", "-qj1"]
    return run_job(setup, "", f"from relsvm.cli import main\nassert main({line!r}) == 0")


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
