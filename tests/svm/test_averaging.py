import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from relsvm import InputError, RelationalRanker, RelationalSVC, RelationalSVR, load
from relsvm.cli import main
from relsvm.data.examples import Example
from relsvm.kernels import VectorKernel
from relsvm.svm.parts import deal

RBF = VectorKernel("rbf", gamma=0.5)


def blobs(count=600, classes=3):
    rng = np.random.default_rng(0)
    y = np.sort(rng.integers(classes, size=count))
    return rng.normal(size=(count, 4)) + 3 * np.eye(4)[y], y


def averaged(estimator=RelationalSVC, part_size=200, **more):
    return estimator(RBF, C=1, solver="averaged", part_size=part_size, **more)


@pytest.mark.parametrize("count", [200, 201, 399, 400, 1001])
def test_parts_are_full_cover_all_and_have_each_class_share(count):
    strata = (np.arange(count) < count // 10).astype(int)
    parts = deal(strata, np.arange(count), 200)
    assert [len(part) for part in parts] == [200] * -(-count // 200)
    uses = np.bincount(np.concatenate(parts), minlength=count)
    assert uses.min() >= max(1, uses.max() - 1)
    assert all(abs(strata[part].sum() - 20) <= 1 for part in parts)


def test_no_part_holds_a_piece_of_a_group():
    units = np.random.default_rng(0).integers(70, size=500)
    parts = deal(np.arange(500) % 2, units, 120)
    assert len(np.unique(np.concatenate(parts))) == 500
    for part in parts:
        assert_array_equal(part, np.flatnonzero(np.isin(units, units[part])))


def test_it_is_the_mean_of_the_parts_models(tmp_path):
    X, y = blobs()
    model = averaged(tol=1e-8).fit(X, y)
    parts = deal(y + 1, np.arange(len(y)), 200)
    each = [RelationalSVC(RBF, C=1, tol=1e-8).fit(X[p], y[p]).decision_function(X) for p in parts]
    assert_allclose(model.decision_function(X), np.mean(each, axis=0), atol=1e-6)
    model.save(tmp_path / "model.h5")
    loaded = load(tmp_path / "model.h5")
    assert (loaded.solver, loaded.part_size) == ("averaged", 200)
    assert_allclose(loaded.decision_function(X), model.decision_function(X))


def test_one_part_is_the_exact_model():
    X, y = blobs()
    exact = RelationalSVC(RBF).fit(X, y)
    assert_array_equal(RelationalSVC(RBF, solver="averaged").fit(X, y).dual_coef_, exact.dual_coef_)


def test_a_class_that_most_parts_lack_is_still_predicted():
    X, y = blobs()
    X[0], y[0] = -9, 3
    model = averaged(part_size=100).set_params(C=10).fit(X, y)
    assert model.predict(X[:1]) == [3]
    assert model.score(X, y) > 0.95


def test_a_class_without_weight_is_never_predicted():
    X, y = blobs()
    assert 2 not in averaged(class_weight={2: 0}).fit(X, y).predict(X)


def test_examples_without_weight_take_no_place():
    X, y = blobs()
    weighted = averaged().fit(X, y, sample_weight=np.arange(len(y)) % 4 == 0)
    assert_allclose(
        weighted.decision_function(X), averaged().fit(X[::4], y[::4]).decision_function(X)
    )


def test_groups_that_keep_the_classes_apart_are_refused():
    X, y = blobs(400, 2)
    grouped = [Example((), [row], group=str(label)) for row, label in zip(X, y, strict=True)]
    with pytest.raises(InputError, match="no part has examples both"):
        averaged(part_size=50).fit(grouped, y)


def test_scores_ranks_and_probabilities():
    X, y = blobs()
    assert averaged(RelationalSVR).fit(X, X[:, 0]).score(X, X[:, 0]) > 0.7
    groups = np.arange(len(y)) % 60
    ranks = averaged(RelationalRanker).fit(X, y == 2, groups=groups).predict(X)
    assert np.mean(ranks[y == 2] > np.quantile(ranks[y < 2], 0.9)) > 0.95
    probabilities = averaged(probability=True).fit(X, y).predict_proba(X)
    assert probabilities[np.arange(len(y)), y].mean() > 0.85


def test_held_out_examples_take_no_part():
    X, _ = blobs()
    y, every = np.random.default_rng(1).integers(2, size=len(X)), np.arange(len(X))
    folds = [(every[every % 3 != n], every[n::3]) for n in range(3)]
    values, _ = averaged().set_params(C=100).cross_decide(X, y, folds)
    assert np.mean((values[0, :, 0] > 0) == y) < 0.56


def test_the_command_line_tells_the_parts(tmp_path, capsys):
    assert main(["sample", str(tmp_path)]) == 0
    line = ["train", str(tmp_path / "train.jsonl"), str(tmp_path / "model.h5")]
    assert main([*line, "--solver=auto", "--part-size=100", "--cache-mb=auto"]) == 0
    told = capsys.readouterr().err
    assert "solver averaged: for over 100 examples" in told
    assert "part size 100: as given; 2 parts" in told
