"""Training beside the release, up to sizes far past the cache, and growth with the data."""

from collections.abc import Iterator
from functools import partial

from experiments.benchmark.beside import TOUCH_MEMORY, Figures, beside_release, faster, run_job
from experiments.benchmark.corpora import linked, recombined, write_recombined
from experiments.benchmark.measuring import Result, Setup, medians, spell
from relsvm import RelationalSVC, load, read_examples, write_examples
from relsvm.kernels import PairKernel

_IMPORTS = """\
from relsvm import RelationalSVC, read_examples
from relsvm.kernels import PairKernel, TreeKernel
"""
_FIT = """\
model.fit(X, y)
figures["squares"] = model.stats_.kernel_evaluations / len(X) ** 2
"""
_SNLI = 'X, y = read_examples(data / "linked/snli_dev.jsonl.gz")\n'
_MEAN = 'PairKernel("mean"), n_jobs=2'
_RTE = """\
X, y = read_examples(data / "linked/rte2_dev.jsonl")
X, y = zip(*((pair, label) for pair, label in zip(X, y) if len(pair.placeholders) <= 6))
X, y = list(X), list(y)
RelationalSVC(PairKernel()).fit(X, y)  # so that late imports are not timed
"""


def fits(setup: Setup) -> Iterator[Result]:
    yield faster("`fit`, the 782 RTE2 pairs", *_fit(setup, _RTE, "PairKernel()"), 1.15)

    first = _SNLI + "X, y = X[:4000], y[:4000]\n"
    for work, reading, arguments, target, most in [
        ("`fit`, 4,000 SNLI pairs, `cache_mb=12.8`", first, "cache_mb=12.8", 1, 3),
        ("`fit`, all 9,842", _SNLI, "", 1, 0.55),
        ("the same on two threads", _SNLI, "n_jobs=2", 1, 0.55),
    ]:
        ours, theirs = _fit(setup, reading, f"PairKernel(), {arguments}")
        yield faster(work, ours, theirs, target)
        yield _evaluations(ours, theirs, most)


def single_trees(setup: Setup) -> Iterator[Result]:
    questions = 'X, y = read_examples(data / "questions/NUM_train.dat")\n'
    ours, theirs = _fit(setup, questions + TOUCH_MEMORY, 'TreeKernel("sst")')
    yield faster("SST `fit`, 5,483 questions", ours, theirs, 1)
    yield _evaluations(ours, theirs, theirs["squares"] if theirs else float("inf"))


def many_classes(setup: Setup) -> Iterator[Result]:
    reading = _SNLI + "X, y = X[:2000], [at % 50 for at in range(2000)]\n"
    half = 8 * 2000**2 / 2 / 2**20
    ours, theirs = _fit(setup, reading, f"PairKernel(), cache_mb={half}", repeats=1)
    work = "`fit`, 2,000 SNLI pairs in 50 arbitrary classes, a cache of half the matrix"
    yield faster(work, ours, theirs, 1)
    yield _evaluations(ours, theirs, 3)


def memory(setup: Setup) -> Iterator[Result]:
    ours, theirs = _fit(setup, _written(setup, 20_000), "PairKernel(), cache_mb=256", repeats=1)
    yield faster("`fit`, 20,000 pairs, `cache_mb=256`", ours, theirs, 1)
    yield _evaluations(ours, theirs, float("inf"))
    beside = f"the release: {theirs['peak_mb']:.0f} MB" if theirs else ""
    yield Result("its peak memory", "", beside, ours["peak_mb"], at_most=800, unit=" MB")


def three_classes(setup: Setup) -> Iterator[Result]:
    ours, theirs = _fit(setup, _of_snli(setup, 30_000), _MEAN, repeats=1)
    yield faster("the mean, 30,000 pairs in three classes, two threads", ours, theirs, 1.5)
    yield _evaluations(ours, theirs, 0.55)


def hundred_thousand(setup: Setup) -> Iterator[Result]:
    """This takes many minutes, and the release is not run."""
    prepare = f"{_IMPORTS}{_of_snli(setup, 100_000)}model = RelationalSVC({_MEAN}, cache_mb=512)"
    ours = run_job(setup, prepare, _FIT)
    work, gigabytes = "the mean, 100,000 such pairs", ours["peak_mb"] / 1000
    yield Result(work, spell(ours["seconds"]), "", gigabytes, at_most=2, unit=" GB")
    yield _evaluations(ours, None, float("inf"))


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


def _fit(
    setup: Setup, reading: str, arguments: str, repeats: int | None = None
) -> tuple[Figures, Figures | None]:
    prepare = f"{_IMPORTS}{reading}model = RelationalSVC({arguments})"
    return beside_release(setup, prepare, _FIT, repeats=repeats)


def _written(setup: Setup, count: int) -> str:
    """Source that reads so many recombined pairs."""
    write_examples(setup.scratch / "many.jsonl", *recombined(setup.data, count))
    return 'X, y = read_examples(scratch / "many.jsonl")\n'


def _of_snli(setup: Setup, count: int) -> str:
    write_recombined(setup.data, setup.scratch / "many.jsonl", count)
    return 'X, y = read_examples(scratch / "many.jsonl")\n'


def _evaluations(ours: Figures, theirs: Figures | None, most: float) -> Result:
    beside = f"the release: {theirs['squares']:.3g} n²" if theirs else ""
    return Result("its kernel evaluations", "", beside, ours["squares"], at_most=most, unit=" n²")
