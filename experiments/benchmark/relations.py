"""Relations: linking, training on SemEval's 19 classes, and extracting from plain text."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from experiments.benchmark.beside import beside_release, command, faster, run_job
from experiments.benchmark.measuring import Result, Setup, medians, slow_down, spell
from relsvm import Document, RelationLinker, load, read_documents, read_examples, write_examples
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
_NAMES = "John Mary Paul Anna Mark Lisa Tom Eva Bill Sue".split()
_WITHOUT_THE_DISK_CACHE = "import os\nos.environ['RELSVM_CACHE_MB'] = '0'\n"
_PRECOMPUTED = """\
matrix = get_preset("relations", X).kernel(X, n_jobs=1)
sklearn.svm.SVC(kernel="precomputed").fit(matrix, y)
"""


def linking_relations(setup: Setup) -> Iterator[Result]:
    yield _linking("SemEval", setup.data / "relations" / "TEST_FILE_FULL.TXT")
    yield _linking("AIMed", setup.data / "relations" / "AIMed-train.xml")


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


def documents(setup: Setup) -> Iterator[Result]:
    """Training beside the release, which has no mention finder and learns no threshold."""
    folder, model = setup.data / "relations", setup.scratch / "conll04.h5"
    write_examples(setup.scratch / "conll04.jsonl", *read_examples(folder / "conll04_train.json"))
    corpora = {"CoNLL04": setup.scratch / "conll04.jsonl", "AIMed": folder / "AIMed-train.xml"}
    for name, path in (corpora | {"SemEval": folder / "TRAIN_FILE.TXT"}).items():
        job = _WITHOUT_THE_DISK_CACHE + command("train", path.resolve(), "m.h5", "-q")
        ours, theirs = beside_release(
            setup, "(scratch / 'm.h5').unlink(True)", job, repeats=1, cores=True
        )
        yield faster(f"`train` on {name}, from raw text", ours, theirs, 0.5)

    assert not main(["train", str(folder / "conll04_train.json"), str(model), "-q"])
    trained, texts = load(model), [d.text for d in read_documents(folder / "conll04_test.json")]
    pipeline, encoder = load_pipeline(trained.linker_.to_dict()["pipeline"]), load_encoder()

    def alone() -> None:
        words = [[token.form for token in parse.tokens] for parse in pipeline.parse(texts)]
        encoder.embed_texts(words, os.cpu_count() or 1)

    seconds = medians(3, lambda: list(trained.extract(texts)), alone)
    yield slow_down(
        f"`extract`, {len(texts)} texts of CoNLL04",
        seconds[0],
        seconds[1],
        "spaCy and the encoder",
        2,
    )

    names = [f"{first} Smith{letter}" for first in _NAMES for letter in "abcdefghijklmnopqrst"]
    text = f"{', '.join(names)} met."
    crowded = Document(text, [(at := text.index(own), at + len(own), "Peop") for own in names])
    (spent,) = medians(1, lambda: list(trained.extract(crowded)))
    yield Result(
        "`extract`, a sentence of 200 mentions", spell(spent), "", spent, at_most=30, unit=" s"
    )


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
