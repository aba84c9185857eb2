import gzip
import pickle
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from generators import random_tree
from relsvm import RelationalSVC, load
from relsvm.compute.engine import EngineSource
from relsvm.data.coercion import as_examples
from relsvm.data.examples import Example
from relsvm.data.trees import Tree
from relsvm.errors import DataWarning, InputError, LimitError, MissingResourceError
from relsvm.kernels import TreeKernel, kernel_from_dict, smoothed
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context
from relsvm.reference.partial import smoothed_kernel

VECTORS = {
    "dog": [1.0, 0.25, 0.0],
    "cat": [1.0, 0.5, 0.0],
    "cat::v": [0.0, 1.0, 1.0],
    "wolf": [2.0, 0.0, 0.25],
    "car": [0.0, 0.25, 1.0],
    "bus": [-0.25, 0.25, 1.0],
    "zero": [0.0, 0.0, 0.0],
}
WORDS = ["dog", "Dog", "cat", "wolf", "car", "bus", "zero", "unknown"]


def mixed_tree(rng, depth, width):
    """KeLP's words at any level, and plain ones as leaves."""
    kelp = f"LEX##{rng.choice(WORDS)}::{rng.choice('nnv')}"
    if depth == 0 or rng.random() < 0.2:
        return f"({rng.choice([kelp, kelp, 'POS##N', 'A', rng.choice(WORDS)])})"
    children = (mixed_tree(rng, depth - 1, width) for _ in range(rng.randint(1, width)))
    return f"({rng.choice([kelp, kelp, 'A', 'B'])} {' '.join(children)})"


@pytest.fixture(scope="module")
def trees():
    rng = random.Random(3)
    deep, wide = (mixed_tree(rng, 3, 3) for _ in range(9)), (mixed_tree(rng, 1, 7) for _ in "abcde")
    return [*deep, *wide, "(A (. .) dog)", "(B (. .) dog cat)", ""]


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"max_subsequence": None, "terminal_factor": 0.2, "threshold": 0.5},
        {"max_subsequence": 1, "threshold": 0},
        {"max_subsequence": 2, "terminal_factor": 5},
        {"max_subsequence": 3, "terminal_factor": 0},
    ],
)
def test_every_path_agrees_with_the_definition(trees, params):
    params = {"decay": 0.7, "mu": 0.6, **params}
    expected = np.array(
        [[smoothed_kernel(Tree(a), Tree(b), VECTORS, **params) for b in trees] for a in trees]
    )
    kernel = TreeKernel("sptk", normalize=False, embeddings=VECTORS, **params)
    assert_allclose(kernel(trees), expected, rtol=1e-12)
    assert_allclose(kernel(trees[3:], trees[:9]), expected[3:, :9], rtol=1e-12)
    assert_allclose(kernel.diag(trees), expected.diagonal(), rtol=1e-12)

    kernel.set_params(normalize=True, slots="all")
    norms = np.sqrt(np.where(expected.diagonal() > 0, expected.diagonal(), 1))
    total = (expected / np.outer(norms, norms)).sum()
    assert kernel.diag([Example(trees)]) == pytest.approx(total, rel=1e-12)


def test_a_value_by_hand():
    kernel = TreeKernel("sptk", 1, 1, False, embeddings={"a": [3, 4], "b": [4, 3]})
    same, other = kernel(["(N a)"], ["(N b)", "(V b)"])[0]
    assert (same, other) == (pytest.approx(0.96 + (1 + 0.96)), 0)


@pytest.mark.parametrize("embeddings", [None, {}])
def test_without_vectors_it_is_the_partial_tree_kernel(trees, embeddings):
    rng = random.Random(0)
    trees = [*trees, *(random_tree(rng, depth=2, width=7) for _ in range(5)), "(A A (B x))"]
    for params in [{}, {"terminal_factor": 5, "max_subsequence": None}]:
        values = TreeKernel("sptk", embeddings=embeddings, **params)(trees)
        assert_allclose(values, TreeKernel("ptk", **params)(trees), rtol=1e-12)


def test_values_depend_on_neither_threads_nor_blocks_nor_memory(monkeypatch):
    rng = random.Random(5)
    trees = [mixed_tree(rng, 4, 4) for _ in range(600)]
    noise = np.random.default_rng(0).normal(0.3, 1, (len(WORDS), 300))
    kernel = TreeKernel("sptk", embeddings=dict(zip(WORDS, noise, strict=True)))
    whole = kernel(trees, trees)
    assert_array_equal(kernel(trees, trees, n_jobs=3), whole)
    assert_array_equal(np.triu(kernel(trees)), np.triu(whole))

    rows, columns = np.array([7, 599, 3]), np.arange(590, 10, -7)
    for room in (smoothed.MAX_SIMILARITIES, 200):
        monkeypatch.setattr(smoothed, "MAX_SIMILARITIES", room)
        axis = Axis(as_examples(trees))
        source = EngineSource(kernel, axis, axis, Context())
        assert_array_equal(source.block(rows, columns), whole[np.ix_(rows, columns)])
        square = source.block(columns, columns)
        assert_array_equal(np.triu(square), np.triu(whole[np.ix_(columns, columns)]))
        assert_array_equal(square, square.T)


def as_text(vectors, line="{} {}\n", comma=" "):
    return "".join(line.format(word, comma.join(map(str, own))) for word, own in vectors.items())


GLOVE = as_text(VECTORS)
FILES = {
    "blank_word.txt": ("  " + GLOVE.split("\n")[0].partition(" ")[2] + "\n" + GLOVE).encode(),
    "glove.txt": GLOVE.encode(),
    "word2vec.txt": ("7 3\n" + as_text(VECTORS, "{} {} \n")).encode(),
    "windows.txt": ("\ufeff7 3\n" + GLOVE + "\n").replace("\n", "\r\n").encode(),
    "tabs.tsv": as_text(VECTORS, "{}\t{}\n", "\t").strip().encode(),
    "fasttext.vec.gz": gzip.compress(f"7 3\n{GLOVE}".encode()),
    "odd_words.txt": f"5 1 1 1\n{GLOVE}. . . 1 2 3\ndog 9 9 9\n".encode(),
    "kelp.txt": ("7\t3\t0\t0\n" + as_text(VECTORS, "{}\t1.0\t0\t{}\n", ",")).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_the_values_of_its_mapping(tmp_path, trees, name):
    (tmp_path / name).write_bytes(FILES[name])
    expected = TreeKernel("sptk", embeddings=VECTORS)(trees)
    assert_array_equal(TreeKernel("sptk", embeddings=tmp_path / name)(trees), expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no word vectors"),
        (b"3 2\ndog 1 2\ncat 1 2\n", "declares 3 words and holds 2"),
        (b"dog 1 2\ncat 1", "line 2: it has 1 numbers, not 2"),
        (b"a 1 2\ndog 1 nan\ncat 1 2", "line 2: it holds a number that is not finite"),
        (b"1 2\ndog " + np.float32([0.3, 0.7]).tobytes(), "line 2: .*binary format"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(InputError, match=message):
        TreeKernel("sptk", embeddings=tmp_path / "vectors")(["(N dog)"])


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"kind": "ptk", "embeddings": VECTORS}, 'read by kind="sptk" only'),
        ({"embeddings": {"a": [1], "b": [1, 2]}}, "vectors of one length"),
        ({"embeddings": {"a": [np.inf]}}, "'a' holds a number that is not finite"),
        ({"embeddings": 3}, "must be a path, a mapping"),
        ({"embeddings": ["a", "b"]}, "must be a path, a mapping"),
        ({"embeddings": "missing.txt"}, "no file of word vectors at missing.txt"),
        ({"threshold": -1}, "threshold must be"),
    ],
)
def test_bad_parameters_are_refused(params, message):
    with pytest.raises(InputError, match=message):
        TreeKernel(**{"kind": "sptk", **params})(["(N dog)"])


TRAINING = ["(S (N dog))", "(S (N cat))", "(S (N car))"], ["animal", "animal", "vehicle"]
UNSEEN = ["(S (N wolf))", "(S (N bus))"]


def fitted(embeddings, **options):
    return RelationalSVC(TreeKernel("sptk", embeddings=embeddings), C=100, **options).fit(*TRAINING)


def test_vectors_that_fit_no_word_are_pointed_out():
    with pytest.warns(DataWarning, match="no word of the data has a vector"):
        fitted({"Hund": [1, 0]})


def test_a_saved_model_holds_its_mapping_and_knows_unseen_words(tmp_path):
    vectors = {**VECTORS, "third": [1 / 3, 0, 0]}
    model = fitted(vectors)
    model.save(tmp_path / "model.h5")
    vectors.clear()
    for copy in (load(tmp_path / "model.h5"), pickle.loads(pickle.dumps(model))):
        assert copy.predict(UNSEEN).tolist() == ["animal", "vehicle"]
        assert_array_equal(copy.decision_function(UNSEEN), model.decision_function(UNSEEN))
    assert kernel_from_dict(model.kernel_.to_dict()) == model.kernel_


def test_a_saved_model_finds_and_checks_its_file(tmp_path, monkeypatch):
    (tmp_path / "old").mkdir()
    monkeypatch.chdir(tmp_path / "old")
    (tmp_path / "old/vectors.txt").write_text(GLOVE)
    fitted("vectors.txt").save(tmp_path / "model.h5")
    monkeypatch.chdir(tmp_path)
    assert load("model.h5").predict(UNSEEN).tolist() == ["animal", "vehicle"]

    (tmp_path / "old/vectors.txt").unlink()
    with pytest.raises(MissingResourceError, match=r"no longer at .*old/vectors.txt"):
        load("model.h5").predict(UNSEEN)
    (tmp_path / "vectors.txt").write_text(GLOVE)
    assert load("model.h5").predict(UNSEEN).tolist() == ["animal", "vehicle"]
    (tmp_path / "vectors.txt").write_text(GLOVE.replace("2.0", "3.0"))
    with pytest.raises(InputError, match="not those that the model was trained with"):
        load("model.h5").predict(UNSEEN)


def test_the_stores_key_covers_the_vectors_and_not_their_place(tmp_path):
    def computed(embeddings):
        return fitted(embeddings, store=tmp_path / "store").stats_.kernel_evaluations > 0

    first, second = tmp_path / "first.txt", tmp_path / "second.txt"
    first.write_text(GLOVE)
    second.write_text(GLOVE)
    assert [computed(first), computed(second)] == [True, False]
    first.write_text(GLOVE.replace("0.5", "0.75"))
    assert computed(first)
    changed = {**VECTORS, "dog": [1, 1, 1]}
    assert [computed(v) for v in (VECTORS, dict(VECTORS), changed)] == [True, False, True]


def test_the_default_encoder_knows_unseen_words(tmp_path):
    pytest.importorskip("onnxruntime", reason="the extra relsvm[nlp] is not installed")
    try:
        model = fitted("default")
    except MissingResourceError as error:
        pytest.skip(str(error))
    assert model.kernel_.embeddings_version
    model.save(tmp_path / "model.h5")
    unseen = ["(S (N puppy))", "(S (N truck))"]
    first, cached = (load(tmp_path / "model.h5").decision_function(unseen) for _ in range(2))
    assert first[0] < first[1]
    assert_array_equal(cached, first)


def test_extreme_trees():
    assert TreeKernel("sptk")(["(A " * 2000 + "x" + ")" * 2000]).item() == pytest.approx(1)
    wide = "(S " + " ".join(f"(X w{n})" for n in range(11_000)) + ")"
    with pytest.raises(LimitError, match="example 1 is past a limit"):
        TreeKernel("sptk")(["(A a)", wide])
