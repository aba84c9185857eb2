"""Evidence and audits: what they cost, and how many planted mistakes an audit finds."""

from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

from experiments.benchmark.beside import run_job
from experiments.benchmark.measuring import Result, Setup, medians, slow_down, spell
from relsvm import RelationalSVC, audit, read_examples
from relsvm.cli import main
from relsvm.kernels import RuleKernel
from relsvm.svm.training import Trainer

_COMMAND = "from relsvm.cli import main\nassert not main({!r})"
_CHANGED = 225


def evidence(setup: Setup) -> Iterator[Result]:
    """On the quickest fit that there is, where counting weighs most."""
    X, y = read_examples(setup.data / "linked/snli_dev.jsonl.gz")
    model = RelationalSVC(RuleKernel(paths=True, swaps=True), solver="linear")

    def without() -> None:
        with patch.object(Trainer, "tallies", return_value={}):
            model.fit(X, y)

    ours, theirs = medians(2 * setup.repeats, lambda: model.fit(X, y), without)
    yield slow_down("linear `fit` of rules, 9,842 SNLI pairs", ours, theirs, "uncounted", 1.15)


def auditing(setup: Setup) -> Iterator[Result]:
    path = _prepared_sick(setup)
    jobs = ["audit", str(path), "--html", "audit.html"], ["train", str(path), "sick.h5"]
    ours, theirs = (run_job(setup, "", _COMMAND.format([*job, "-q"]))["seconds"] for job in jobs)
    yield slow_down("`audit`, SICK's 4,500 prepared pairs, two threads", ours, theirs, "`train`", 6)

    X, y = read_examples(path)
    classes, codes = np.unique(np.asarray(y), return_inverse=True)
    random = np.random.default_rng(0)
    changed = random.permutation(len(X))[:_CHANGED]
    codes[changed] = (codes[changed] + random.integers(1, 3, _CHANGED)) % 3
    found = len({*audit(X, classes[codes]).suspects[:_CHANGED]} & {*changed.tolist()})
    work = f"of its first {_CHANGED} suspects, those among {_CHANGED} changed labels"
    yield Result(work, str(found), "", 100 * found / _CHANGED, at_least=60, unit="%")


def auditing_at_scale(setup: Setup) -> Iterator[Result]:
    lines, path = _prepared_sick(setup).read_text("utf-8"), setup.scratch / "many.jsonl"
    path.write_text(lines * 23, "utf-8")
    job = run_job(setup, "", _COMMAND.format(["audit", path.name, "--html", "many.html", "-q"]))
    told = f"{spell(job['seconds'])}, {job['peak_mb']:,.0f} MB"
    work = "`audit`, those pairs 23 times over: 103,500"
    yield Result(work, told, "", job["peak_mb"] / 1000, at_most=4, unit=" GB")


def _prepared_sick(setup: Setup) -> Path:
    raw, path = setup.data / "sick/SICK_train.txt", (setup.scratch / "sick.jsonl").resolve()
    assert path.exists() or not main(["prepare", str(raw), str(path), "--preset", "rules", "-q"])
    return path
