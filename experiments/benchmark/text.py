"""From raw sentences: preparing a corpus, and answering for one pair."""

import csv
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from experiments.benchmark.beside import Figures, beside_release, faster, in_process, run_job
from experiments.benchmark.measuring import Result, Setup, slow_down, speed_up
from relsvm import __version__

SICK_PAIRS, SICK_TRAINING_PAIRS = 9_927, 4_500
_SICK_FILES = ("SICK_train.txt", "SICK_trial.txt", "SICK_test_annotated.txt")
_COLD = "import os, tempfile\nos.environ['RELSVM_CACHE'] = tempfile.mkdtemp(dir=scratch)\n"
_LOADED = """
from relsvm import RelationalSVC, load, read_examples
X, y = read_examples({path!r})
RelationalSVC.from_preset({preset!r}).fit(X[:40], y[:40]).save(scratch / "text.h5")
model = load(scratch / "text.h5")
model.predict([("A cat is sleeping", "An animal is resting")])
pairs = [(f"{{e.text}} today", f"{{e.hypothesis}} today") for e in X[40::4]]
"""
_ONE_BY_ONE = """
for pair in pairs:
    model.predict([pair])
figures["seconds"] = (time.perf_counter() - started) / len(pairs)
"""


def serving(setup: Setup) -> Iterator[Result]:
    prepare = _COLD + _LOADED.format(path=str(_sick(setup, 80)), preset="rules")
    ours, theirs = beside_release(setup, prepare, _ONE_BY_ONE, repeats=1)
    yield faster("one raw pair on a loaded model", ours, theirs, 1)


def preparing(setup: Setup, pairs: int = SICK_TRAINING_PAIRS) -> Iterator[Result]:
    """The release has no static vectors, so both rows stand beside its default encoder."""
    line = ["prepare", _sick(setup, pairs), "prepared.jsonl", "-q", "--preset", "rules"]
    for encoder, target in [("default", 1.3), ("static", 2.5)]:
        timed, repeats = in_process(*line, "--embeddings", encoder), min(3, setup.repeats)
        ours, theirs = beside_release(
            setup, _COLD, timed, theirs=in_process(*line), repeats=repeats
        )
        work = f"`prepare`, {pairs:,} pairs of SICK, cold, {encoder} vectors, every core"
        yield faster(work, ours, theirs, target)


def training_again(setup: Setup, pairs: int = SICK_TRAINING_PAIRS) -> Iterator[Result]:
    kept = "import os\nos.environ['RELSVM_CACHE'] = str(scratch / 'kept')"
    train = in_process("train", _sick(setup, pairs), "raw.h5", "-q", "--preset", "rules")
    first, second = (run_job(setup, kept, train)["seconds"] for _ in range(2))
    yield speed_up("`train` on those raw sentences, again", second, first, "the first time", 4)


def preparing_ten_times(setup: Setup, pairs: int = SICK_PAIRS) -> Iterator[Result]:
    once, tenfold = (_prepare(setup, _sick(setup, pairs, copies)) for copies in (1, 10))
    work = f"`prepare`, {10 * pairs:,} pairs with ten times the distinct sentences"
    yield slow_down(work, tenfold["seconds"], once["seconds"], "a tenth of them", 12)
    gigabytes = tenfold["peak_mb"] / 1000
    yield Result("its peak memory", f"{gigabytes:.2f} GB", "", gigabytes, at_most=2, unit=" GB")


def prepared_pairs(setup: Setup) -> Iterator[Result]:
    """The preset ``rules`` on SNLI's dev pairs, which each version prepares for itself."""
    named = _COLD + "import relsvm\nos.makedirs(relsvm.__version__, exist_ok=True)\n"
    own, raw = named + "os.chdir(relsvm.__version__)", setup.data.resolve() / "snli/dev.tsv.gz"
    for python in {None, setup.release}:
        run_job(setup, own, in_process("prepare", raw, "snli.jsonl", "--preset", "rules"), python)
    for line in [("train", "snli.jsonl", "snli.h5"), ("evaluate", "snli.h5", "snli.jsonl")]:
        ours, theirs = beside_release(setup, own, in_process(*line, "-qj1"), repeats=3)
        if theirs:
            work = f"`{line[0]}`, 9,842 prepared pairs"
            yield slow_down(work, ours["seconds"], theirs["seconds"], "the release", 2)
    megabytes = (setup.scratch / __version__ / "snli.h5").stat().st_size / 1e6
    yield Result("their model", f"{megabytes:.1f} MB", "", megabytes, at_most=40, unit=" MB")


def _prepare(setup: Setup, path: Path) -> Figures:
    line = "prepare", path, path.with_suffix(".jsonl"), "-q", "--preset", "rules"
    return run_job(setup, _COLD, in_process(*line))


def _sick(setup: Setup, pairs: int, copies: int = 1) -> Path:
    """Each further copy begins its sentences with another word, so that none is parsed for it."""
    rows = []
    for name in _SICK_FILES:
        lines = (setup.data / "sick" / name).read_text("utf-8").splitlines()
        rows += [line.split("\t") for line in lines[1:]]
    openings = ["", "Now ", "Here ", "Today ", "Then ", "Again ", "Still ", "So ", "And ", "But "]
    path = (setup.scratch / f"sick-{pairs}-{copies}.csv").resolve()
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["text", "hypothesis", "label"])
        for opening in openings[:copies]:
            for _, text, hypothesis, _, label in islice(cycle(rows), pairs):
                table.writerow([opening + text, opening + hypothesis, label])
    return path
