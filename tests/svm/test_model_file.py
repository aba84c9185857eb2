import random

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from relsvm import Example, InputError, RelationalSVC, RelationalSVR, load
from relsvm.kernels import TreeKernel, VectorKernel
from relsvm.svm.model_file import write_datasets


@pytest.fixture
def saved(sample, tmp_path):
    path = tmp_path / "model.h5"
    RelationalSVC().fit(sample[0][:20], sample[1][:20]).save(path)
    return path


def test_a_classifier_comes_back_whole(sample, held_out, tmp_path):
    X, y = sample[0], np.array(["née", "b", "c"])[np.arange(150) % 3]
    model = RelationalSVC.from_preset("best", class_weight={"b": 2}, tol=0.01).fit(X, y)
    model.save(tmp_path / "m.h5")
    loaded = load(tmp_path / "m.h5")
    assert_array_equal(loaded.decision_function(held_out[0]), model.decision_function(held_out[0]))
    assert_array_equal(loaded.predict(held_out[0]), model.predict(held_out[0]))
    assert loaded.support_vectors_ == [X[at] for at in model.support_]
    assert (loaded.kernel, loaded.class_weight, loaded.tol) == (model.kernel, {"b": 2}, 0.01)
    assert (loaded.stats_, loaded.linker_.to_dict()) == (model.stats_, model.linker_.to_dict())


@pytest.mark.parametrize("epsilon", [0.1, 100])
def test_a_regressor_on_forests_comes_back_whole(tmp_path, epsilon):
    X = [Example([rf"(S (A w\ {n % 3}))", ""], [{n % 4: n / 7}]) for n in range(12)]
    model = RelationalSVR(TreeKernel("ptk") + VectorKernel("poly"), epsilon=epsilon).fit(
        X, range(12)
    )
    model.save(tmp_path / "m.h5")
    assert_array_equal(load(tmp_path / "m.h5").predict(X), model.predict(X))


def edit(change):
    def apply(path):
        with h5py.File(path, "r+") as file:
            change(file)

    return apply


def external_storage(file):
    del file["intercepts"]
    file.create_dataset("intercepts", (1,), "<f8", external=[("elsewhere.bin", 0, 8)])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "truncated"),
        (lambda path: path.write_bytes(b""), "truncated"),
        (lambda path: path.write_text("hello"), "not HDF5"),
        (lambda path: h5py.File(path, "w").close(), "another program"),
        (lambda path: path.unlink(), "No such file"),
        (edit(lambda file: file.attrs.modify("format_version", 99)), "version 99 is newer"),
        (edit(lambda file: file.update(x=h5py.ExternalLink("other.h5", "/"))), "external"),
        (edit(external_storage), "external file"),
        (edit(lambda file: file["intercepts"].write_direct(np.zeros(1))), "digest"),
    ],
)
def test_bad_files_say_what_is_wrong(saved, damage, message):
    damage(saved)
    with pytest.raises(InputError, match=message) as caught:
        load(saved)
    assert saved.name in str(caught.value)


def test_a_flipped_byte_never_changes_a_result(saved, sample):
    content, expected = saved.read_bytes(), load(saved).decision_function(sample[0][:3])
    rng, refused = random.Random(0), 0
    for _ in range(150):
        damaged = bytearray(content)
        damaged[rng.randrange(rng.choice([3000, len(content)]))] ^= 1 << rng.randrange(8)
        saved.write_bytes(damaged)
        try:
            assert_array_equal(load(saved).decision_function(sample[0][:3]), expected)
        except InputError:
            refused += 1
    assert refused > 75


def test_a_failed_save_keeps_the_old_model(saved, monkeypatch):
    before, model = saved.read_bytes(), load(saved)

    def no_space(_):
        raise OSError(28, "")

    monkeypatch.setattr("os.fsync", no_space)
    with pytest.raises(InputError, match=r"cannot write .*No space left"):
        model.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_subclass_saves_a_model_that_loads(sample, tmp_path):
    class Tuned(RelationalSVC):
        def __init__(self, strength=2):
            super().__init__(C=strength, tol=0.01)
            self.strength = strength

    Tuned().fit(*sample).save(tmp_path / "model.h5")
    loaded = load(tmp_path / "model.h5")
    assert (loaded.C, loaded.tol) == (2, 0.01)


@pytest.mark.parametrize("number", ["NaN", "-Infinity", "1e999"])
def test_a_number_that_could_not_be_saved_again_is_refused(saved, number):
    with h5py.File(saved) as file:
        arrays = {name: file[name][()] for name in file}
    text = arrays["description"].tobytes().replace(b'"C":null', f'"C":{number}'.encode())
    arrays["description"] = np.frombuffer(text, np.uint8)
    write_datasets(saved, arrays)
    with pytest.raises(InputError, match=f"{number}, which is not finite"):
        load(saved)


@pytest.mark.parametrize("kind", [RelationalSVC, RelationalSVR])
def test_every_parameter_of_the_model_is_saved(kind):
    apart = {"kernel", "linker", "changes", "store", "n_jobs", "verbose"}
    assert set(kind._SAVED) == set(kind().get_params()) - apart
