"""Relations: linking, training on SemEval's 19 classes, and extracting from plain text."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from experiments.benchmark.beside import run_job
from experiments.benchmark.measuring import Result, Setup, medians, slow_down, spell
from relsvm import RelationLinker, read_examples, span_pairs
from relsvm.cli import main
from relsvm.sample import sample_path
from relsvm.text.dependency.pipelines import load_pipeline
from relsvm.text.encoder import load_encoder

_READ = """\
import sklearn.svm
from relsvm import RelationalSVC, read_examples
from relsvm.presets import get_preset
X, y = read_examples(scratch / "semeval.jsonl")
"""
_PRECOMPUTED = """\
matrix = get_preset("relations", X).kernel(X, n_jobs=1)
sklearn.svm.SVC(kernel="precomputed").fit(matrix, y)
"""


def linking_relations(setup: Setup) -> Iterator[Result]:
    yield _linking("SemEval", setup.data / "relations" / "TEST_FILE_FULL.TXT")
    yield _linking("AIMed", setup.data / "relations" / "AIMed-train.xml")
    text = ", ".join(f"P{number}" for number in range(200)) + " bind."
    starts = [text.index(f"P{number}") for number in range(200)]
    X = [*span_pairs(text, [(at, at + len(f"P{number}")) for number, at in enumerate(starts)])]
    (seconds,) = medians(1, lambda: RelationLinker(n_jobs=1).fit_transform(X))
    yield Result(
        f"linking a sentence of 200 mentions, {len(X):,} candidates",
        spell(seconds),
        "",
        seconds,
        unit=" s",
    )


def _linking(name: str, path: Path) -> Result:
    X: list[Any] = read_examples(path)[0][:2000]
    linker = RelationLinker(n_jobs=1).fit(X)
    pipeline, encoder = load_pipeline(linker.to_dict()["pipeline"]), load_encoder()
    texts = list(dict.fromkeys(example.text for example in X))

    def alone() -> None:
        encoder.embed_texts([[t.form for t in parse.tokens] for parse in pipeline.parse(texts)])

    ours, theirs = medians(3, lambda: linker.transform(X), alone)
    work = f"linking {len(X):,} candidates in {len(texts):,} sentences of {name}"
    return slow_down(work, ours, theirs, "spaCy and the encoder", 1.3)


def training_relations(setup: Setup) -> Iterator[Result]:
    raw, prepared = setup.data / "relations" / "TRAIN_FILE.TXT", setup.scratch / "semeval.jsonl"
    assert not main(["prepare", str(raw), str(prepared), "-q"])
    ours = run_job(setup, _READ, "RelationalSVC(n_jobs=1).fit(X, y)")
    theirs = run_job(setup, _READ, _PRECOMPUTED)
    work = "`fit`, SemEval's 8,000 prepared sentences in 19 classes"
    yield slow_down(work, ours["seconds"], theirs["seconds"], "`SVC` with its matrix", 1)
    peaks = f"{ours['peak_mb']:,.0f} MB", f"{theirs['peak_mb']:,.0f} MB"
    yield Result("its peak memory", *peaks, ours["peak_mb"] / 1000, at_most=2, unit=" GB")


def extracting(setup: Setup) -> Iterator[Result]:
    assert not main(["train", str(sample_path("places.csv")), str(setup.scratch / "m.h5"), "-q"])
    text, peaks = sample_path("places.txt").read_text("utf-8"), []
    for copies in (700, 7000):
        numbered = (text.replace(".", f" on route r{copy}.") for copy in range(copies))
        (setup.scratch / "plain.txt").write_text("\n".join(numbered), "utf-8")
        job = "from relsvm.cli import main\nassert not main(['extract', 'm.h5', 'plain.txt', '-q'])"
        peaks.append(run_job(setup, "", job)["peak_mb"])
    told = f"{peaks[1]:,.0f} MB", f"a tenth of them: {peaks[0]:,.0f} MB"
    yield Result("`extract`, 28,000 plain sentences", *told, peaks[1] / peaks[0], at_most=1.1)
