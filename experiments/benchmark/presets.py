"""The presets with default settings, on every core, beside the release."""

import gzip
import shutil
from collections.abc import Iterator
from pathlib import Path

from experiments.benchmark.beside import Figures, beside_release, faster, in_process, run_job
from experiments.benchmark.corpora import write_recombined
from experiments.benchmark.measuring import Result, Setup, slow_down, speed_up, spell

_HELD_OUT = 3666
_READ = """\
import numpy, sklearn.svm
from relsvm import RelationalSVC, read_examples
X, y = read_examples({path!r})
X, y, X_test, y_test = X[:{count}], y[:{count}], X[-{held_out}:], y[-{held_out}:]
model = RelationalSVC(derived=False, {arguments})
"""
_FIT_AND_PREDICT = """\
model.fit(X, y)
figures["seconds"] = time.perf_counter() - started
predicted = model.predict(X_test)
figures["predict"] = time.perf_counter() - started - figures["seconds"]
figures["accuracy"] = float((predicted == y_test).mean())
"""
_SAVE = """\
model.save(scratch / "many.h5")
figures["model_mb"] = (scratch / "many.h5").stat().st_size / 1e6
"""
# The same kernel by numpy and scipy, in float32 where that is exact.
_NUMPY = """\
kernel = model.plan(X).kernel
terms, rules = kernel.terms(), kernel.terms()["rules"].transform(X, n_features=2**24)
matrix = numpy.zeros((len(X), len(X)))
for name, term in terms.items():
    if name == "rules":
        rows = rules
    elif term.name == "vector":
        at = X[0].vector_names.index(name)
        rows = numpy.array([own.vectors[at].values for own in X], numpy.float32)
    else:
        rows = numpy.array([[own.features[n] for n in term.names] for own in X])
        rows = (rows - term.means) / term.scales if term.standardize else rows
    squares = None if name == "rules" else (rows * rows).sum(axis=1)
    for top in range(0, len(X), 500):
        dots = rows[top : top + 500] @ rows.T
        if name == "rules":
            matrix[top : top + 500] += dots.toarray()
            continue
        if term.kind == "rbf":
            dots = numpy.exp(term.gamma * (2 * dots - squares - squares[top : top + 500, None]))
        matrix[top : top + 500] += term.weight * dots
sklearn.svm.SVC(kernel="precomputed").fit(matrix, y)
"""


def default_training(setup: Setup) -> Iterator[Result]:
    for count, target in [(8000, 2), (16_000, 4)]:
        job, repeats = _job(_snli(setup), count), 3 if count < 10_000 else 1
        ours, theirs = beside_release(setup, job, _FIT_AND_PREDICT, repeats=repeats, cores=True)
        yield faster(
            f"the preset `rules`, `fit` on {count:,} of SNLI's pairs", ours, theirs, target
        )
        work, before = f"its `predict` on {_HELD_OUT:,}", theirs and theirs["predict"]
        yield speed_up(work, ours["predict"], before or None, "the release", 2)
    peer = run_job(setup, job, _NUMPY, cores=True)["seconds"]
    yield speed_up("that `fit`", ours["seconds"], peer, "`SVC` with its matrix from numpy", 1)


def averaging(setup: Setup) -> Iterator[Result]:
    def fit(count: int, arguments: str) -> Figures:
        return run_job(setup, _job(_snli(setup), count, arguments), _FIT_AND_PREDICT, cores=True)

    parts, linear = fit(16_000, "part_size=4000"), fit(16_000, 'solver="linear"')
    work, beside = "`averaged`, 16,000 in four parts: accuracy", f"linear: {linear['accuracy']:.3f}"
    yield Result(work, f"{parts['accuracy']:.3f}", beside, parts["accuracy"], 0.805, unit="")
    for count in (4000, 8000):
        before, after = (fit(count + more, "part_size=4000")["accuracy"] for more in (0, 1))
        work, change = f"accuracy with {count + 1:,}, in parts of 4,000", 100 * (after - before)
        yield Result(work, f"{after:.3f}", f"one fewer: {before:.3f}", change, -0.5, unit=" points")


def default_relations(setup: Setup) -> Iterator[Result]:
    job = _job(_prepared(setup, "relations/TRAIN_FILE.TXT", "semeval.jsonl"), 8000)
    ours, theirs = beside_release(setup, job, "model.fit(X, y)", repeats=3, cores=True)
    yield faster("the preset `relations`, `fit` on SemEval", ours, theirs, 1.3)


def four_parts(setup: Setup) -> Iterator[Result]:
    one, four = _at_scale(setup, 32_000), _at_scale(setup, 128_000)
    work = "the preset `rules`, 128,000 prepared pairs"
    yield slow_down(work, four["seconds"], one["seconds"], "32,000", 5)
    yield Result("its peak memory", "", "", four["peak_mb"] / 1000, at_most=6, unit=" GB")


def half_a_million(setup: Setup) -> Iterator[Result]:
    ours = _at_scale(setup, 550_000, _SAVE)
    work, gigabytes = "the preset `rules`, 550,000 prepared pairs", ours["peak_mb"] / 1000
    yield Result(work, spell(ours["seconds"]), "", gigabytes, at_most=9, unit=" GB")
    speed = f"{_HELD_OUT / ours['predict']:,.0f} pairs a second"
    yield Result("their model", speed, "", ours["model_mb"], unit=" MB")


def _at_scale(setup: Setup, count: int, then: str = "") -> Figures:
    """Recombined from SNLI's pairs, each with the features and vectors of one."""
    path = setup.scratch.resolve() / "many.jsonl"
    write_recombined(setup.data, path, count, _snli(setup))
    return run_job(setup, _job(path, count, "n_jobs=-1"), _FIT_AND_PREDICT + then, cores=True)


def _job(path: Path, count: int, arguments: str = "") -> str:
    return _READ.format(path=str(path), count=count, held_out=_HELD_OUT, arguments=arguments)


def _snli(setup: Setup) -> Path:
    path = setup.scratch.resolve() / "snli.jsonl.gz"
    if not path.exists():
        with gzip.open(path, "wb", compresslevel=1) as both:
            for name in ("dev", "test"):
                with _prepared(setup, f"snli/{name}.tsv.gz", f"snli_{name}.jsonl").open(
                    "rb"
                ) as own:
                    shutil.copyfileobj(own, both)
    return path


def _prepared(setup: Setup, raw: str, name: str) -> Path:
    """By the release, so that both versions read it. It is kept beside the report."""
    path = setup.scratch.resolve().parent / name
    if not path.exists():
        line = in_process("prepare", setup.data.resolve() / raw, path, "-q")
        run_job(setup, "", line, setup.release, cores=True)
    return path
