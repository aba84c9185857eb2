"""The smoothed kernel beside the partial tree kernel, and partial trees beside SST on pairs."""

import statistics
import tempfile
from collections.abc import Iterator
from functools import partial

from experiments.benchmark.beside import beside_release, faster, run_job
from experiments.benchmark.measuring import Result, Setup, medians, slow_down, spell
from relsvm import read_examples
from relsvm.kernels import PairKernel

_QUESTIONS = """\
import os
os.environ["RELSVM_CACHE"] = {cache!r}
from relsvm import RelationalSVC, read_examples
from relsvm.kernels import TreeKernel
X, y = read_examples(data / "kelp" / "train_5500.coarse.klp.gz")
model = RelationalSVC(TreeKernel({kernel}, representation="lct"), C=3)
"""
_PAIRS = """\
from relsvm import read_examples
from relsvm.kernels import PairKernel
X, kernel = read_examples(data / "linked/snli_dev.jsonl.gz")[0][:600], PairKernel(kind="ptk")
kernel(X[:9])  # so that late imports are not timed
"""
_PTK, _SPTK = '"ptk"', '"sptk", embeddings="default"'


def smoothed(setup: Setup) -> Iterator[Result]:
    """The first fit also runs the encoder on every word; later ones find the vectors on disk."""
    with tempfile.TemporaryDirectory(dir=setup.scratch.resolve()) as cache:

        def fit(kernel: str) -> float:
            prepare = _QUESTIONS.format(cache=cache, kernel=kernel)
            return run_job(setup, prepare, "model.fit(X, y)")["seconds"]

        first = fit(_SPTK)
        rounds = [(fit(_SPTK), fit(_PTK)) for _ in range(setup.repeats)]
    ours, plain = (statistics.median(times) for times in zip(*rounds, strict=True))
    work = "smoothed kernel, fit on 5,452 questions"
    yield slow_down(f"{work}, word vectors on disk", ours, plain, "PTK", 5)
    yield slow_down(f"{work}, encoding the words too", first, plain, "PTK", 5)


def partial_pairs(setup: Setup) -> Iterator[Result]:
    ours, theirs = beside_release(setup, _PAIRS, "kernel(X)")
    work = "K_max over partial trees, 600 SNLI pairs"
    yield faster(work, ours, theirs, 3)
    for corpus, file, count in [
        ("SNLI", "snli_dev.jsonl.gz", 600),
        ("RTE2", "rte2_dev.jsonl", 300),
    ]:
        pairs = read_examples(setup.data / "linked" / file)[0][:count]
        for aggregate in ("max", "mean"):
            kernels = PairKernel(aggregate, kind="ptk"), PairKernel(aggregate)
            ptk, sst = medians(setup.repeats, *(partial(kernel, pairs) for kernel in kernels))
            work = f"{aggregate} over partial trees, the matrix of {count} {corpus} pairs"
            yield Result(work, spell(ptk), f"SST: {spell(sst)}", ptk / sst)
