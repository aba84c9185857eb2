import re
import threading
import time

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV

from generators import random_pairs
from relsvm import DataWarning, Example, InputError, Pair, RelationalSVC
from relsvm.compute.gram import fill_store, write_gram
from relsvm.kernels import FunctionKernel, LexicalKernel, PairKernel, TreeKernel, VectorKernel
from relsvm.store import Store


def fit(X, y, store, kernel=None, **params):
    return RelationalSVC(kernel or PairKernel(), store=store, **params).fit(X, y)


def largest_block(store):
    return max(store.glob("*/*.h5"), key=lambda path: path.stat().st_size)


@pytest.mark.parametrize(
    "kernel",
    [PairKernel(), PairKernel("mean", normalize="pair"), LexicalKernel() + TreeKernel("ptk")],
    ids=repr,
)
def test_a_store_adds_no_work_and_a_second_run_does_none(sample, held_out, tmp_path, kernel):
    plain, first, second = (fit(*sample, store, kernel) for store in (None, tmp_path, tmp_path))
    assert first.stats_.delta_iterations <= plain.stats_.delta_iterations
    assert Store(tmp_path).info().delta_iterations == first.stats_.delta_iterations
    assert second.stats_.delta_iterations == 0 < second.stats_.store_hits
    assert_allclose(second.dual_coef_, plain.dual_coef_, atol=1e-12)

    (values, cost), (again, no_cost) = first.decide(held_out[0]), second.decide(held_out[0])
    assert_allclose(values[:, 0], plain.decision_function(held_out[0]), atol=1e-12)
    assert_array_equal(again, values)
    assert no_cost.delta_iterations == 0 < cost.delta_iterations


def test_a_filled_store_serves_other_labels_weights_and_subsets(tmp_path):
    X, rng = random_pairs(0, 150), np.random.default_rng(0)
    fill_store(tmp_path, PairKernel(), X, block_size=40)
    assert fill_store(tmp_path, PairKernel(), X, block_size=64).delta_iterations == 0
    subset, labels = [X[at] for at in rng.permutation(150)[:90]], rng.integers(3, size=90)
    stored, plain = (
        fit(subset, labels, store, 0.5 * PairKernel(), C=3) for store in (tmp_path, None)
    )
    assert stored.stats_.delta_iterations == 0
    assert_allclose(stored.dual_coef_, plain.dual_coef_, atol=1e-9)


def test_only_the_gaps_are_computed(sample, tmp_path):
    X = sample[0]
    fill_store(tmp_path, PairKernel(), X[:10], X[20:100])
    stats = fill_store(tmp_path, PairKernel(), X[:20], X[:19:-1])
    assert (stats.kernel_evaluations, stats.store_hits) == (20 * 130 - 10 * 80, 10 * 80)
    assert fill_store(tmp_path, PairKernel(), X[20:], X[:20]).kernel_evaluations == 0
    # The two triangles, and the diagonal.
    assert fill_store(tmp_path, PairKernel(), X).kernel_evaluations == 210 + 130 * 131 // 2 + 150


def test_a_grid_search_costs_about_one_pass(sample, tmp_path):
    X, y = sample
    grid = {"C": [0.01, 0.1, 1, 10, 100]}
    stored, plain = (
        GridSearchCV(RelationalSVC(PairKernel(), store=s), grid).fit(X, y) for s in (tmp_path, None)
    )
    assert_array_equal(stored.cv_results_["mean_test_score"], plain.cv_results_["mean_test_score"])
    one_pass = fit(X, y, None, solver="qp", repair="shift").stats_.delta_iterations
    assert Store(tmp_path).info().delta_iterations <= 1.25 * one_pass


def test_evicted_rows_come_back_from_the_store(sample, tmp_path, monkeypatch):
    monkeypatch.setattr("relsvm.store.writer._SMALLEST_BLOCK_BYTES", 20_000)
    tiny, plain = (fit(*sample, store, cache_mb=0.02) for store in (tmp_path, None))
    assert tiny.stats_.kernel_evaluations < 0.6 * 150**2 < tiny.stats_.store_hits
    assert_allclose(tiny.dual_coef_, plain.dual_coef_, atol=1e-9)


def test_changed_trees_or_parameters_get_no_stale_values(sample, tmp_path):
    X, y = sample
    fit(X, y, tmp_path)
    edited = [Pair(str(p.text).replace("(DT The)", "(DT A)"), p.hypothesis, id=p.id) for p in X]
    for examples, kernel in [
        (edited, PairKernel()),
        (X, PairKernel(decay=0.5)),
        (X, PairKernel("mean")),
    ]:
        stored, plain = (fit(examples, y, store, kernel) for store in (tmp_path, None))
        assert_allclose(stored.dual_coef_, plain.dual_coef_, atol=1e-9)


class Squared(PairKernel):
    def compute(self, X, Y):
        return super().compute(X, Y) ** 2


def on_a_feature(power):
    def product(X, Y):
        return np.outer(*([pair.features["x"] ** power for pair in side] for side in (X, Y)))

    return FunctionKernel(product)


def test_own_kernels_and_changed_features_get_no_stale_values(sample, tmp_path):
    def featured(scale):
        return [
            Pair(pair.text, pair.hypothesis, features={"x": scale * at})
            for at, pair in enumerate(sample[0][:20])
        ]

    for examples, kernel in [
        (featured(1), PairKernel()),
        (featured(1), Squared()),
        (featured(1), Squared(decay=0.5)),
        (featured(1), on_a_feature(1)),
        (featured(1), on_a_feature(2)),
        (featured(2), on_a_feature(2)),
    ]:
        for is_stored in (False, True):
            stats = write_gram(tmp_path / "g.h5", kernel, examples, store=tmp_path / "store")
            assert (stats.kernel_evaluations == 0) == is_stored
            with h5py.File(tmp_path / "g.h5") as file:
                assert_allclose(file["gram"], kernel(examples), rtol=1e-12)


def test_a_kernel_without_a_fingerprint_is_not_stored(sample, tmp_path):
    lock = threading.Lock()

    def guarded(X, Y):
        with lock:
            return np.ones((len(X), len(Y)))

    with pytest.warns(DataWarning, match="'guarded' is not stored") as warned:
        fit(*sample, tmp_path, PairKernel() + FunctionKernel(guarded))
    assert len(warned) == 1
    assert all('"pair"' in family for family in Store(tmp_path).info().families)


def test_single_predictions_leave_the_store_alone(sample, held_out, tmp_path):
    model = fit(*sample, tmp_path)
    before = set(tmp_path.rglob("*"))
    singly = [model.decision_function([pair])[0] for pair in held_out[0]]
    assert set(tmp_path.rglob("*")) == before
    assert_allclose(singly, model.decision_function(held_out[0]), atol=1e-12)


def test_vectors_and_forests_are_stored_by_content(tmp_path):
    kernel, y = TreeKernel(slots="all") + VectorKernel("rbf"), [0, 1] * 4
    X = [Example([f"(A w{n})", "(A w0)"], [{1: n}]) for n in range(8)]
    fit(X, y, tmp_path, kernel)
    assert fit(X, y, tmp_path, kernel).stats_.kernel_evaluations == 0
    scaled = [Example(example.trees, [{1: n / 9}]) for n, example in enumerate(X)]
    assert_allclose(
        fit(scaled, y, tmp_path, kernel).dual_coef_, fit(scaled, y, None, kernel).dual_coef_
    )


def test_plain_h5py_reads_a_block(sample, tmp_path):
    stats = fill_store(tmp_path, PairKernel(), sample[0][:40], sample[0])
    with h5py.File(largest_block(tmp_path)) as file:
        assert file["parts"][:].tolist() == [[40, 150, 0]]
        assert_array_equal(file["values"], PairKernel()(sample[0][:40], sample[0]).ravel())
        (cost,) = file["cost"]
        assert cost["kernel_evaluations"] == 40 * 150
        assert 0 < cost["delta_iterations"] < stats.delta_iterations
        assert cost["seconds"] > 0 and file.attrs["format_version"] == 2


def alter_a_value(path):
    with h5py.File(path, "r+") as file:
        file["values"][35] = -1


def swap_keys(path):
    with h5py.File(path, "r+") as file:
        file["keys"][:] = file["keys"][:][::-1]


@pytest.mark.parametrize(
    "damage", [alter_a_value, swap_keys, lambda path: path.write_bytes(path.read_bytes()[:-100])]
)
def test_a_damaged_block_is_reported_and_recomputed(sample, tmp_path, damage):
    expected = fit(*sample, tmp_path).dual_coef_
    victim = largest_block(tmp_path)
    time.sleep(0.02)  # a file's clock may tick this slowly
    damage(victim)
    assert list(Store(tmp_path).verify()) == [victim]
    with pytest.warns(DataWarning, match=re.escape(victim.name)):
        assert_allclose(fit(*sample, tmp_path).dual_coef_, expected, atol=1e-12)
    assert Store(tmp_path).clean(damaged_only=True) == 1
    assert not Store(tmp_path).verify()
    assert_allclose(fit(*sample, tmp_path).dual_coef_, expected, atol=1e-12)


def test_clean_removes_only_the_stores_own_files(sample, tmp_path):
    fit(*sample, tmp_path)
    family = largest_block(tmp_path).parent
    strangers = {tmp_path / "notes.h5", family / "mine.h5"}
    for path in [*strangers, family / f".{'0' * 32}.block.h5.ab.relsvm-tmp"]:
        path.write_text("keep")
    assert Store(tmp_path).info().leftovers == 1
    assert Store(tmp_path).clean() == 4
    assert set(tmp_path.rglob("*")) == {*strangers, family}


def test_a_file_is_no_store(sample, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="not a folder"):
        fit(*sample, tmp_path / "file")
