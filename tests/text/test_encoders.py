"""Encoders in folders and repositories, and what happens when those move."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import xxhash

from relsvm import DependencyLinker, RelationalSVC, load, read_examples, write_examples
from relsvm.cli import main
from relsvm.errors import DataWarning, InputError, MissingResourceError
from relsvm.sample import sample_path
from relsvm.text import linker_from_dict
from relsvm.text.dependency import linking
from relsvm.text.disk_cache import keeping
from relsvm.text.encoder import cached_word_vectors, load_encoder
from relsvm.text.encoder_files import find_encoder

pytestmark = [
    pytest.mark.usefixtures("english_pipeline"),
    pytest.mark.filterwarnings("error::relsvm.errors.DataWarning"),
]
PIECES, WIDTH = 30522, 8
GUITAR = ("A man is playing a guitar", "Nobody is playing")


def message(*fields):
    """Protobuf of (number, value) pairs, which spares the tests the package onnx."""

    def varint(n):
        return bytes([n]) if n < 128 else bytes([n % 128 + 128]) + varint(n // 128)

    return b"".join(
        varint(8 * number) + varint(value)
        if isinstance(value, int)
        else varint(8 * number + 2) + varint(len(value)) + value
        for number, value in fields
    )


def write_encoder(
    folder,
    network="onnx/model.onnx",
    weights=None,
    seed=0,
    output=b"states",
    given=b"input_ids",
    shape=(PIECES, WIDTH),
):
    """A network that looks each piece up in a table, which is returned."""
    table = np.random.default_rng(seed).normal(size=shape).astype("<f4")
    path = Path(folder, network)
    path.parent.mkdir(parents=True, exist_ok=True)
    content = [(9, table.tobytes())]
    if weights:
        (path.parent / weights).write_bytes(table.tobytes())
        content = [(13, message((1, b"location"), (2, weights.encode()))), (14, 1)]
    graph = message(
        (1, message((1, b"table"), (1, given), (2, output), (4, b"Gather"))),
        (2, b"lookup"),
        (5, message(*[(1, n) for n in shape], (2, 1), (8, b"table"), *content)),
        (11, message((1, given), (2, message((1, message((1, 7))))))),
        (12, message((1, output), (2, message((1, message((1, 1))))))),
    )
    path.write_bytes(message((1, 8), (7, graph), (8, message((2, 13)))))
    shutil.copy(find_encoder("default").tokenizer, Path(folder, "tokenizer.json"))
    return table


def test_every_generation_of_tokenizers_gives_the_same_pieces(tmp_path):
    pieces = {
        "Guitar": [2858],
        "naïve": [15743],
        "[SEP]": [1031, 19802, 1033],
        "学生": [1817, 1910],
        "🎸": [100],
        "a-" * 100: [1037, 1011] * 100,  # past the file's own limit of 128
    }
    table = write_encoder(tmp_path)
    (vectors,) = load_encoder(tmp_path).embed_texts([list(pieces)])
    sums = np.array([table[own].sum(axis=0) for own in pieces.values()])
    assert vectors.words == pytest.approx(sums / np.linalg.norm(sums, axis=1)[:, None], abs=1e-5)
    whole = sums.sum(axis=0) + table[101] + table[102]  # [CLS] and [SEP]
    assert vectors.text == pytest.approx(whole / np.linalg.norm(whole), abs=1e-5)


def test_a_folders_digest_covers_its_weights(tmp_path):
    for seed in (0, 1):
        write_encoder(tmp_path / str(seed), weights="model.onnx_data", seed=seed)
    assert load_encoder(tmp_path / "0").version != load_encoder(tmp_path / "1").version
    write_encoder(tmp_path / "whole", "model.onnx")
    content = [(tmp_path / "whole" / n).read_bytes() for n in ("tokenizer.json", "model.onnx")]
    assert load_encoder(tmp_path / "whole").version == xxhash.xxh3_64_hexdigest(b"".join(content))


@pytest.mark.parametrize("name", ["tokenizer.json", "onnx/model.onnx", "onnx/model.onnx_data"])
def test_a_folder_says_what_it_lacks(tmp_path, name):
    write_encoder(tmp_path, weights="model.onnx_data")
    (tmp_path / name).unlink()
    with pytest.raises(MissingResourceError, match=f"has no {name}.*optimum-cli export onnx"):
        load_encoder(tmp_path)


@pytest.mark.parametrize(
    "head", [{"output": b"logits"}, {"shape": (1100, 8193)}, {"shape": (PIECES,)}]
)
def test_an_output_that_is_no_hidden_state_is_refused(tmp_path, head):
    write_encoder(tmp_path, **head)
    with pytest.raises(InputError, match=r"not a hidden state.* --task feature-extraction"):
        load_encoder(tmp_path)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("tokenizer.json", "cannot load the tokenizer"),
        ("onnx/model.onnx", "cannot load the network"),
        ("onnx/model.onnx_data", "cannot load the network"),
    ],
)
def test_a_damaged_file_is_named_as_the_cause(tmp_path, name, cause):
    write_encoder(tmp_path, weights="model.onnx_data")
    (tmp_path / name).write_text("damaged")
    with pytest.raises(InputError, match=cause):
        load_encoder(tmp_path)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"given": b"pixel_values"}, "needs the input 'pixel_values'"),
        ({"shape": (5, WIDTH)}, "cannot run the network"),
        ({"weights": "../weights"}, "weights outside its folder"),
    ],
)
def test_an_unusable_network_says_why(tmp_path, fault, cause):
    write_encoder(tmp_path, **fault)
    with pytest.raises(InputError, match=cause):
        load_encoder(tmp_path)


def test_weights_may_be_a_link_to_another_folder(tmp_path):
    guitar = write_encoder(tmp_path / "encoder", weights="model.onnx_data")[2858]
    weights = tmp_path / "encoder/onnx/model.onnx_data"
    weights.symlink_to(weights.rename(tmp_path / "blob"))
    (vectors,) = load_encoder(tmp_path / "encoder").embed_texts([["guitar"]])
    assert vectors.words[0] == pytest.approx(guitar / np.linalg.norm(guitar), abs=1e-6)


@pytest.fixture
def hub(tmp_path):
    """Runs a program against a mock hub, whose repository ``some/encoder`` is ``tmp_path/repo``."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = tmp_path.joinpath("repo", *self.path.split("/")[5:])
            content = path.read_bytes() if path.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", "c" * 40)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("ETag", xxhash.xxh3_64_hexdigest(content))
            if not content:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *arguments):
            pass

    def run(*arguments, offline=False):
        own = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "home"),
            "HF_HUB_CACHE": str(tmp_path / "home/hub"),
            "HF_HUB_OFFLINE": str(int(offline)),
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=os.environ | own, capture_output=True, text=True)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield run
        server.shutdown()


DOWNLOAD = ["-m", "relsvm", "download", "--embeddings", "some/encoder"]


@pytest.mark.parametrize(
    ("network", "weights"),
    [
        ("onnx/model.onnx", "model.onnx_data"),
        ("model.onnx", None),
        ("model.onnx", "model.onnx.data"),
    ],
)
def test_a_repository_is_fetched_whole_and_then_works_offline(hub, tmp_path, network, weights):
    guitar = write_encoder(tmp_path / "repo", network, weights)[2858]
    fetched = hub(*DOWNLOAD)
    assert fetched.returncode == 0, fetched.stderr
    program = (
        "from relsvm.text.encoder import load_encoder\n"
        "print(load_encoder('some/encoder').embed_texts([['guitar']])[0].words[0].tolist())"
    )
    used = hub("-c", program, offline=True)
    assert used.returncode == 0, used.stderr
    assert json.loads(used.stdout) == pytest.approx(guitar / np.linalg.norm(guitar), abs=1e-6)


def test_a_repository_without_a_network_is_told_from_one_out_of_reach(hub, tmp_path):
    write_encoder(tmp_path / "repo", "model.safetensors")
    assert "cannot download tokenizer.json" in hub(*DOWNLOAD, offline=True).stderr
    refusal = hub(*DOWNLOAD).stderr
    assert "some/encoder has no onnx/model.onnx or model.onnx" in refusal
    assert (
        "`optimum-cli export onnx --model some/encoder --task feature-extraction FOLDER`" in refusal
    )


def test_only_training_is_advised_to_do_without_the_encoder(hub, tmp_path):
    model, data = tmp_path / "model.h5", sample_path("sentences.csv")
    X, y = read_examples(data)
    RelationalSVC.from_preset("rules").fit(X[:12], y[:12]).save(model)
    refusal = hub("-m", "relsvm", "predict", model, data, offline=True).stderr
    assert refusal.endswith("run `relsvm download` with a network\n")
    program = (
        "import relsvm; relsvm.DependencyLinker(embeddings='a/b@v1').fit_transform([('a', 'b')])"
    )
    refusal = hub("-c", program, offline=True).stderr
    assert "`relsvm download --embeddings a/b@v1` with a network, or do without" in refusal


def test_word_vectors_are_cached_for_each_encoder(tmp_path, monkeypatch):
    for seed in (0, 1):
        write_encoder(tmp_path / str(seed), seed=seed)
    first, second = load_encoder(tmp_path / "0"), load_encoder(tmp_path / "1")
    with keeping():
        vectors = cached_word_vectors(first, ["cat", "dog", "cat"])
    assert np.array_equal(vectors[1], first.embed_texts([["dog"]])[0].text)
    assert not np.allclose(cached_word_vectors(second, ["cat"]), vectors[0])
    first._recent_vectors.clear()
    monkeypatch.setattr(first, "embed_texts", None)
    assert np.array_equal(cached_word_vectors(first, ["dog", "cat"]), vectors[1:])


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working directory, with sentences, an encoder and a pipeline; ``..`` is elsewhere."""
    import en_core_web_sm

    write_encoder(tmp_path / "project/encoder")
    monkeypatch.chdir(tmp_path / "project")
    shutil.copytree(next(Path(en_core_web_sm.__path__[0]).glob("en_core_web_sm-*")), "parser")
    X, y = read_examples(sample_path("sentences.csv"))
    write_examples("raw.jsonl", X[:12], y[:12])
    return X[:12], y[:12]


@pytest.fixture
def run(capsys):
    def printed(command):
        assert not main(command.split())
        out, err = capsys.readouterr()
        assert "warning" not in err
        return out

    return printed


def test_relative_folders_are_found_from_elsewhere(project, run):
    run("prepare raw.jsonl linked.jsonl --embeddings encoder --pipeline parser")
    run("train raw.jsonl model.h5 --embeddings encoder --pipeline parser")
    scores = run("predict model.h5 raw.jsonl --scores")
    os.chdir("..")
    run("train project/linked.jsonl other.h5")
    for model in ("project/model.h5", "other.h5"):
        assert run(f"predict {model} project/raw.jsonl --scores") == scores


def test_a_fitted_model_keeps_its_relative_folders(project):
    linker = DependencyLinker(model=Path("parser"), embeddings="encoder")
    model = RelationalSVC(linker=linker).fit(*project)
    expected = model.decision_function([GUITAR])
    os.chdir("..")
    write_encoder("encoder", seed=1)
    model.save("model.h5")
    for same in (model, pickle.loads(pickle.dumps(model)), load("model.h5")):
        assert same.decision_function([GUITAR]) == pytest.approx(expected, abs=1e-12)
    assert load_encoder("encoder").version != model.linker_.to_dict()["encoder_version"]


def test_commands_are_told_where_an_encoder_has_moved(project, run, capsys, monkeypatch):
    run("prepare raw.jsonl linked.jsonl --embeddings encoder")
    run("train linked.jsonl model.h5")
    commands = ["predict --scores", "evaluate", "explain --index 0", "compare model.h5"]
    before = [run(f"{command} model.h5 raw.jsonl") for command in commands]
    os.rename("encoder", "moved")
    assert main(["predict", "model.h5", "raw.jsonl"])
    assert "give --embeddings the folder where it is" in capsys.readouterr().err
    assert [run(f"{c} model.h5 raw.jsonl --embeddings moved") for c in commands] == before

    run("prepare raw.jsonl later.jsonl --embeddings moved")
    monkeypatch.delattr(linking, "_linked")
    run("train linked.jsonl again.h5 --embeddings moved")
    assert load("again.h5").linker_.embeddings == os.path.abspath("moved")
    for data in ("linked.jsonl", "linked.jsonl --embeddings moved", "later.jsonl"):
        assert run(f"predict --scores model.h5 {data}") == before[0]


def test_a_command_is_told_where_a_pipeline_has_moved(project, run, capsys):
    run("train raw.jsonl model.h5 --pipeline parser --embeddings none")
    scores = run("predict model.h5 raw.jsonl --scores")
    os.rename("parser", "moved")
    assert main(["predict", "model.h5", "raw.jsonl"])
    assert "say where it is with --pipeline" in capsys.readouterr().err
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        assert not main(["predict", "model.h5", "raw.jsonl", "--scores", "--pipeline", "moved"])
    out, err = capsys.readouterr()
    assert out == scores
    assert "so results may differ" in err  # a pipeline has no digest


def test_the_digest_tells_a_moved_encoder_from_another(project):
    RelationalSVC(linker=DependencyLinker(embeddings="encoder")).fit(*project).save("model.h5")
    model = load("model.h5")
    expected, linked = model.decision_function([GUITAR]), model.prepare([GUITAR])
    os.rename("encoder", "moved")
    model.set_params(linker__embeddings="moved").save("again.h5")
    assert model.decision_function([GUITAR]) == expected
    assert model.linker_.transform(linked)[0] is linked[0]
    assert load("again.h5").decision_function([GUITAR]) == expected
    write_encoder("other", seed=1)
    with pytest.warns(DataWarning, match="embedded by version"):
        model.set_params(linker__embeddings="other").predict([GUITAR])
    with pytest.warns(DataWarning, match="parsed again"):
        assert DependencyLinker(embeddings="other").transform(linked) != linked


def test_relative_folders_that_version_0_2_wrote_still_work(project):
    (pair,) = DependencyLinker(model="parser", embeddings="encoder").transform([GUITAR])
    as_typed = {"model": "parser", "pipeline": "parser", "embeddings": "encoder"}
    old = pair.replace(columns=pair.columns | {"linker": pair.columns["linker"] | as_typed})
    linker = linker_from_dict(old.columns["linker"])
    assert linker.transform([GUITAR]) == [pair]
    assert list(map(id, linker.transform([old, pair]))) == [id(old), id(pair)]
    assert linker.to_dict() == pair.columns["linker"]
