"""From raw sentences: preparing a corpus, and answering for one pair."""

import csv
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from experiments.benchmark.beside import Figures, beside_release, run_job
from experiments.benchmark.measuring import Result, Setup, slow_down, speed_up
from relsvm import __version__

SICK_PAIRS = 9_927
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
    path = str(_sick(setup, 80))

    def seconds(preset: str, python: Path | None = None) -> float:
        prepare = _COLD + _LOADED.format(path=path, preset=preset)
        return run_job(setup, prepare, _ONE_BY_ONE, python)["seconds"]

    theirs = seconds("best", setup.release) if setup.release else None
    yield speed_up("one raw pair on a loaded model", seconds("rules"), theirs, "relsvm 0.1", 50)


def preparing(setup: Setup, pairs: int = SICK_PAIRS) -> Iterator[Result]:
    """At the full size relsvm 0.1 takes minutes."""
    path = _sick(setup, pairs)
    theirs = _prepare(setup, path, "best", setup.release)["seconds"] if setup.release else None
    ours = _prepare(setup, path, "rules")["seconds"]
    yield speed_up(f"`prepare`, {pairs:,} pairs of SICK, cold", ours, theirs, "relsvm 0.1", 5)


def preparing_ten_times(setup: Setup, pairs: int = SICK_PAIRS) -> Iterator[Result]:
    once, tenfold = (_prepare(setup, _sick(setup, pairs, copies), "rules") for copies in (1, 10))
    work = f"`prepare`, {10 * pairs:,} pairs with ten times the distinct sentences"
    yield slow_down(work, tenfold["seconds"], once["seconds"], "a tenth of them", 12)
    gigabytes = tenfold["peak_mb"] / 1000
    yield Result("its peak memory", f"{gigabytes:.2f} GB", "", gigabytes, at_most=2, unit=" GB")


def prepared_pairs(setup: Setup) -> Iterator[Result]:
    """The preset ``rules`` on SNLI's dev pairs, which each version prepares for itself."""
    own = "import relsvm\nname = relsvm.__version__"
    start = "from relsvm.cli import main\nassert not main([{}, '-q'])"
    raw = "'prepare', str(data / 'snli/dev.tsv.gz'), name + '.jsonl', '--preset', 'rules'"
    for python in {None, setup.release}:
        run_job(setup, own, start.format(raw), python)
    jobs = {
        "`train`": "'train', name + '.jsonl', name + '.h5', '-j', '1'",
        "`evaluate`": "'evaluate', name + '.h5', name + '.jsonl', '-j', '1'",
    }
    for work, arguments in jobs.items():
        ours, theirs = beside_release(setup, own, start.format(arguments), repeats=3)
        if theirs:
            work = f"{work}, 9,842 prepared pairs"
            yield slow_down(work, ours["seconds"], theirs["seconds"], "the release", 2)
    megabytes = (setup.scratch / f"{__version__}.h5").stat().st_size / 1e6
    yield Result("their model", f"{megabytes:.1f} MB", "", megabytes, at_most=40, unit=" MB")


def _prepare(setup: Setup, path: Path, preset: str, python: Path | None = None) -> Figures:
    arguments = ["prepare", str(path), str(path.with_suffix(".jsonl")), "-q", "--preset", preset]
    return run_job(
        setup, _COLD, f"from relsvm.cli import main\nassert not main({arguments!r})", python
    )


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
