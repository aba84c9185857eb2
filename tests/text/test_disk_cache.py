import json
import os
import shutil
import stat
import threading
from pathlib import Path

import numpy as np
import pytest

from relsvm import RelationalSVC, Sentence, SentencePair, SpanPair, write_examples
from relsvm.cli import main
from relsvm.data.dependencies import DependencyParse, Token
from relsvm.errors import InputError
from relsvm.formats.records import to_record
from relsvm.kernels import TreeKernel
from relsvm.text import DependencyLinker, Linker, RelationLinker, encoder
from relsvm.text.dependency import distributed, linking, pipelines, remembering
from relsvm.text.disk_cache import DiskCache, keeping

pytestmark = pytest.mark.usefixtures("english_pipeline")

ANIMALS = "dog cat horse goat bird fish mouse sheep cow".split()
SENTENCES = [f"The {one} bit the {other}." for one in ANIMALS for other in ANIMALS]
PAIRS = [
    SentencePair(text, SENTENCES[at // 2], id=f"p{at}", group="g", columns={"n": at})
    for at, text in enumerate(SENTENCES)
]
JOBS = {
    "pairs": (DependencyLinker, PAIRS),
    "riders": (
        DependencyLinker,
        [
            SentencePair(text, "A dog.", features={"own": 0.1}, vectors=[[1, 2]])
            for text in SENTENCES
        ],
    ),
    "sentences": (DependencyLinker, [Sentence(text, id=text) for text in SENTENCES]),
    "spans": (RelationLinker, [SpanPair(text, (4, 7), (9, 13), group="d") for text in SENTENCES]),
}


def written(examples):
    return [json.dumps(to_record(example)) for example in examples]


def uncached(linker, examples):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RELSVM_CACHE_MB", "0")
        return written(linker.transform(examples))


@pytest.mark.parametrize("job", JOBS)
def test_a_second_run_parses_nothing_and_gives_the_same(job, monkeypatch):
    kind, examples = JOBS[job]
    expected = uncached(kind(), examples)
    assert not os.path.exists(os.environ["RELSVM_CACHE"])
    assert written(kind().fit_transform(examples[5:75])) == expected[5:75]
    assert written(kind().fit_transform(examples)) == expected
    monkeypatch.setattr(pipelines.Pipeline, "_parsed", None)
    assert written(kind().transform(examples[::-1])) == expected[::-1]


def test_names_and_columns_are_each_example_s_own():
    DependencyLinker().fit_transform(PAIRS)
    renamed = [SentencePair(pair.text, pair.hypothesis, columns={"m": 1}) for pair in PAIRS]
    assert written(DependencyLinker().transform(renamed)) == uncached(DependencyLinker(), renamed)


@pytest.mark.parametrize("other", [{"version": 1}, {"embeddings": None}])
def test_other_settings_find_nothing(other):
    DependencyLinker().fit_transform(PAIRS)
    linker = DependencyLinker(**other)
    assert written(linker.transform(PAIRS)) == uncached(linker, PAIRS)


def test_a_pipeline_that_was_written_again_finds_nothing(tmp_path, monkeypatch):
    folder = tmp_path / "pipeline"
    shutil.copytree(pipelines.load_pipeline("en_core_web_sm")._nlp.path, folder)
    linker = DependencyLinker(model=folder, embeddings=None)
    linker.fit_transform(PAIRS)
    os.utime(folder / "parser" / "model", (0, 0))
    linker.fit_transform(
        [*PAIRS, SentencePair("The end.", "An end.")]
    )  # by the parser that is loaded
    pipelines.files_of.cache_clear()  # as in another process
    monkeypatch.setattr(pipelines.Pipeline, "_parsed", None)
    with pytest.raises(TypeError, match="not callable"):
        linker.transform([SentencePair("The end.", "An end.")] * 70)


def test_a_parse_may_hold_the_numbers_of_numpy():
    parse = DependencyParse((Token("dog", "dog", "NOUN", np.int64(-1), "ROOT"),))
    examples = [Sentence(parse, features={"own": zero}) for zero in (0.0, -0.0)] * 35
    runs = [written(DependencyLinker().fit_transform(examples)) for _ in range(2)]
    assert runs[0] == runs[1] == uncached(DependencyLinker(), examples)


def test_an_interrupt_ends_the_encoder_s_threads(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(linking, "_EXAMPLES_AT_ONCE", 7)
    monkeypatch.setattr(remembering, "_KEPT_AT_ONCE", 7)
    monkeypatch.setattr(DiskCache, "put", interrupt)
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt) as kept:
        DependencyLinker(n_jobs=2).fit_transform(PAIRS)
    assert kept.traceback and set(threading.enumerate()) <= before


def test_a_few_examples_leave_nothing_on_disk():
    DependencyLinker().fit_transform(PAIRS[:10])
    assert not os.path.exists(os.environ["RELSVM_CACHE"])


def test_the_oldest_go_when_the_limit_is_reached(monkeypatch):
    monkeypatch.setenv("RELSVM_CACHE_MB", "2")
    cache = DiskCache("linked", "maker")
    for batch in range(20):
        with keeping():
            cache.put({f"{batch} {at}": "x" * 2000 for at in range(100)})
    assert 2**20 < cache.path.stat().st_size < 1.5 * 2**20
    assert list(cache.get(["0 0", "19 99"])) == ["19 99"]


def test_a_limit_that_is_no_number_is_refused(monkeypatch):
    monkeypatch.setenv("RELSVM_CACHE_MB", "1 GB")
    with pytest.raises(InputError, match="RELSVM_CACHE_MB is '1 GB', not a whole number"):
        DependencyLinker().transform(PAIRS)


def test_threads_and_processes_give_what_one_core_does(monkeypatch):
    expected = uncached(DependencyLinker(n_jobs=1), PAIRS)
    monkeypatch.setattr(linking, "_EXAMPLES_AT_ONCE", 7)
    assert uncached(DependencyLinker(n_jobs=3), PAIRS) == expected
    monkeypatch.setattr(distributed, "_EXAMPLES_PER_PROCESS", 20)
    monkeypatch.setattr(distributed, "_EXAMPLES_PER_TASK", 16)
    monkeypatch.setattr(pipelines.Pipeline, "_parsed", None)
    assert uncached(DependencyLinker(n_jobs=4), PAIRS) == expected


def files():
    return {path.name: path.read_bytes() for path in Path(os.environ["RELSVM_CACHE"]).glob("*")}


@pytest.mark.parametrize("embeddings", ["default", "static"])
@pytest.mark.parametrize("job", ["pairs", "spans"])
def test_transform_creates_and_changes_nothing(job, embeddings):
    kind, examples = JOBS[job]
    kind(embeddings=embeddings).transform(examples)
    assert not os.path.exists(os.environ["RELSVM_CACHE"])
    kind(embeddings=embeddings).fit_transform(examples[:64])
    before = files()
    kind(embeddings=embeddings).transform(examples)
    assert before and files() == before


def test_only_training_keeps_charniak_s_parses(parser_model):
    Linker("stem").transform(PAIRS[:1])
    assert not os.path.exists(os.environ["RELSVM_CACHE"])
    Linker("stem").fit_transform(PAIRS[:1])
    assert b"(NN dog)" in files()["parses-v1.sqlite"]


def test_files_are_private_in_a_public_folder():
    folder = Path(os.environ["RELSVM_CACHE"])
    folder.mkdir(0o755)
    for name in ("parses-v1.sqlite", "words-v1.sqlite", "notes.txt"):
        (folder / name).touch()
        (folder / name).chmod(0o644)
    DependencyLinker(embeddings="static").fit_transform(PAIRS)
    assert {path.name: stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {
        "linked-v1.sqlite": 0o600,
        "parses-v1.sqlite": 0o600,
        "words-v1.sqlite": 0o600,
        "notes.txt": 0o644,
    }


@pytest.mark.filterwarnings("error")
def test_a_file_that_is_only_begun_is_read_as_empty(tmp_path, monkeypatch):
    monkeypatch.setenv("RELSVM_CACHE", str(tmp_path / "what? #1 100%"))
    cache = DiskCache("linked", "maker")
    cache.path.parent.mkdir()
    cache.path.touch()
    assert cache.get("a") == {}
    assert files() == {"linked-v1.sqlite": b""}
    with keeping():
        cache.put({"a": "b"})
    assert cache.get("a") == {"a": "b"}


def test_other_processes_keep_words_only_for_training(monkeypatch):
    monkeypatch.setattr(distributed, "_EXAMPLES_PER_PROCESS", 20)
    monkeypatch.setattr(pipelines.Pipeline, "_parsed", None)
    linker = DependencyLinker(embeddings="static", n_jobs=2)
    linker.transform(PAIRS)
    assert not files()
    linker.fit_transform(PAIRS)
    assert files().keys() == {"linked-v1.sqlite", "words-v1.sqlite"}


def test_a_cluster_keeps_words_only_for_training():
    dask = pytest.importorskip("distributed", reason="the extra relsvm[dask] is not installed")
    linker = DependencyLinker(embeddings="static")
    options = {"n_workers": 1, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with dask.Client(processes=False, **options) as own:
        list(linker.stream(PAIRS[:2], client=own))
        assert not files()
        with keeping():
            list(linker.stream(PAIRS[:2], client=own))
    assert files().keys() == {"words-v1.sqlite"}


def test_the_latest_unseen_words_are_encoded_once(monkeypatch):
    monkeypatch.setattr(encoder, "_REMEMBERED_VECTORS", 2)
    own, encoded = encoder.Encoder(encoder.find_encoder("default")), []
    embed = own.embed_texts
    monkeypatch.setattr(own, "embed_texts", lambda t, n: encoded.extend(t) or embed(t, n))
    for word in ["cat", "dog", "cat", "cow", "cat", "dog"]:
        vectors = encoder.cached_word_vectors(own, [word, word])
        assert np.array_equal(vectors[1], embed([[word]])[0].text)
    assert encoded == [["cat"], ["dog"], ["cow"], ["dog"]]
    assert not files()


@pytest.mark.parametrize("job", ["pairs", "spans"])
def test_commands_keep_training_data_and_nothing_else(job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = ["none", "bites"] * 35
    for name in ("Tarquin", "Perpetua", "Zebulon"):
        texts = [f"The dog bit {name} {times} times." for times in range(70)]
        pairs = [SentencePair(text, "A dog bit.") for text in texts]
        spans = [SpanPair(text, (4, 7), (12, 12 + len(name))) for text in texts]
        write_examples(f"{name}.jsonl", pairs if job == "pairs" else spans, labels)
    assert not main("train Tarquin.jsonl model.h5 --embeddings static".split())
    assert not main("prepare Perpetua.jsonl ready.jsonl --embeddings static".split())
    before = files()
    last = "extract" if job == "spans" else "explain --index 0"
    for command in ("predict", "evaluate", last):
        assert not main([*command.split(), "model.h5", "Zebulon.jsonl"])
    assert files() == before
    kept = b"".join(before.values())
    assert b"Tarquin" in kept and b"Perpetua" in kept and b"Zebulon" not in kept


def test_the_smoothed_kernel_keeps_only_training_s_words():
    kernel = TreeKernel(kind="sptk", embeddings="default")
    model = RelationalSVC(kernel=kernel).fit(["(S (NN dog))", "(S (NN car))"], [0, 1])
    before = files()
    assert model.predict(["(S (NN puppy))"]) == [0]
    assert before.keys() == {"words-v1.sqlite"} and files() == before
