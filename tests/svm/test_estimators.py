import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR

from generators import random_pairs
from relsvm import InputError, Linker, Pair, RelationalSVC, RelationalSVR, read_examples
from relsvm.errors import IndefiniteKernelWarning
from relsvm.kernels import LexicalKernel, PairKernel, TreeKernel, VectorKernel

VALID = LexicalKernel() + PairKernel("mean")


def test_decisions_match_svm_light_tk(data):
    expected = json.loads((data / "expected/kmax_decisions.json").read_text())
    chosen = {}
    for part, name in [("train", "dev"), ("test", "test")]:
        X, y = read_examples(data / f"linked/rte2_{name}.jsonl")
        by_id = {pair.id: (pair, label) for pair, label in zip(X, y, strict=True)}
        chosen[part] = list(zip(*map(by_id.get, expected[f"{part}_ids"]), strict=True))
    model = RelationalSVC(tol=1e-7).fit(*chosen["train"])
    assert expected["C"] == pytest.approx(model.C_)
    assert_allclose(
        model.decision_function(chosen["test"][0]), expected["decision_values"], atol=1e-5
    )


@pytest.mark.parametrize("solver", ["smo", "qp"])
@pytest.mark.parametrize("class_weight", [None, "balanced", {1: 3}])
def test_it_matches_a_precomputed_svc(sample, held_out, solver, class_weight):
    (X, y), T = (part[:110] for part in sample), held_out[0]
    weights = np.linspace(0.5, 2, len(y))
    model = RelationalSVC(VALID, 2, solver, 1e-6, class_weight=class_weight).fit(X, y, weights)
    if class_weight == "balanced":
        class_weight = {label: len(y) / 2 / np.sum(y == label) for label in (-1, 1)}
    peer = SVC(kernel="precomputed", C=2, tol=1e-8, class_weight=class_weight).fit(
        VALID(X), y, weights
    )
    assert_allclose(model.decision_function(T), peer.decision_function(VALID(T, X)), atol=1e-4)
    by_hand = VALID(T, [X[at] for at in model.support_]) @ model.dual_coef_[0] + model.intercept_
    assert_allclose(model.decision_function(T), by_hand, atol=1e-12)


def test_regression_matches_scikit_learn(sample, held_out):
    X, T = sample[0], held_out[0]
    scores = [5 * pair.features["same_words"] for pair in X]
    model = RelationalSVR(VALID, C=2, epsilon=0.2, tol=1e-6).fit(X, scores)
    peer = SVR(kernel="precomputed", C=2, epsilon=0.2, tol=1e-8).fit(VALID(X), scores)
    assert_allclose(model.predict(T), peer.predict(VALID(T, X)), atol=1e-4)


def test_several_classes_share_one_cache(sample):
    X = sample[0]
    y = np.array(["one", "two", "more"])[[min(len(pair.placeholders), 5) % 3 for pair in X]]
    model = RelationalSVC(VALID, C=1, tol=1e-6).fit(X, y)
    peer = OneVsRestClassifier(SVC(kernel="precomputed", tol=1e-8)).fit(VALID(X), y)
    assert_allclose(model.decision_function(X), peer.decision_function(VALID(X)), atol=1e-4)
    assert_array_equal(model.predict(X), peer.predict(VALID(X)))
    assert model.stats_.cache_misses <= len(X)


def test_threads_change_nothing_and_the_cache_size_little():
    X = random_pairs(0, 600, most_placeholders=3)
    y = np.random.default_rng(0).integers(2, size=600)
    huge, threaded, tiny = (
        RelationalSVC(**p).fit(X, y) for p in ({}, {"n_jobs": 2}, {"cache_mb": 0})
    )
    assert_array_equal(threaded.dual_coef_, huge.dual_coef_)
    assert_array_equal(threaded.intercept_, huge.intercept_)
    assert threaded.stats_.delta_iterations == huge.stats_.delta_iterations
    assert tiny.objective_ == pytest.approx(huge.objective_, rel=5e-3)
    assert huge.stats_.cache_evictions == 0 < tiny.stats_.cache_evictions


def test_only_needed_rows_are_computed():
    X = [f"(S (A {'xy'[n % 2]}) (B w))" for n in range(400)]
    model = RelationalSVC(C=100).fit(X, [n % 2 for n in range(400)])
    assert len(model.support_) == 2 and model.stats_.cache_misses <= 50  # one request's rows
    assert model.stats_.kernel_evaluations <= 51 * 400
    assert model.decide(X)[1].kernel_evaluations == 2 * 400


def test_batches_change_no_value(sample, monkeypatch):
    model = RelationalSVC(VALID * TreeKernel() + TreeKernel()).fit(*sample)
    whole = model.decision_function(sample[0])
    monkeypatch.setattr("relsvm.compute.machine._BATCH_EXAMPLES", 7)
    assert_allclose(model.decision_function(sample[0]), whole, rtol=1e-12)
    assert model.decision_function([]).shape == (0,)


@pytest.mark.parametrize(
    "labels", [("yes", "no"), (True, False), (0.5, 2.5), (1, "a"), ((0, 1), (2,))]
)
def test_any_label_type(labels):
    X = ["(S (A x))", "(T (B y))"]
    assert RelationalSVC().fit(X, list(labels)).predict(X).tolist() == list(labels)


def test_vectors_as_a_sparse_matrix():
    X = sparse.random(60, 30, 0.1, "csr", random_state=0)
    y = np.arange(60) % 2
    model = RelationalSVC(VectorKernel("rbf"), C=1, tol=1e-6).fit(X, y)
    assert_allclose(
        model.decision_function(X), SVC(gamma=1, tol=1e-8).fit(X, y).decision_function(X), atol=1e-4
    )


def test_scikit_learn_tools(sample, held_out):
    X, y = sample
    model = RelationalSVC(PairKernel())
    search = GridSearchCV(model, {"kernel__decay": [0.1, 0.8], "C": [1, 10]}, cv=3).fit(X, y)
    assert len(set(search.cv_results_["mean_test_score"])) > 1
    assert model.kernel.decay == 0.4
    assert cross_val_score(make_pipeline(Linker("stem"), RelationalSVC()), X, y, cv=3).mean() > 0.6
    probabilities = CalibratedClassifierCV(model, cv=3).fit(X, y).predict_proba(held_out[0])
    assert brier_score_loss(held_out[1], probabilities[:, 1]) < 0.22  # a coin gets 0.25


def test_pickling_and_cloning(sample):
    model = RelationalSVC.from_preset("best", C=2).fit(*sample)
    values = model.decision_function(sample[0])
    assert_array_equal(pickle.loads(pickle.dumps(model)).decision_function(sample[0]), values)
    with pytest.raises(NotFittedError):
        clone(model).predict(sample[0])
    model.set_params(kernel__pair__decay=0.9)
    assert_array_equal(model.decision_function(sample[0]), values)


TWO = [Pair("(A a)", "(B b)"), Pair("(A c)", "(B d)")]


@pytest.mark.parametrize(
    ("params", "X", "y", "message"),
    [
        ({}, TWO, [1, 1], "one class"),
        ({}, [], [], "no examples"),
        ({}, TWO, [1, -1, 1], "2 examples, but y has 3"),
        ({}, TWO, None, "a label for each"),
        ({}, TWO, [1, float("nan")], "example 1 has no label"),
        ({}, TWO * 10, np.linspace(0, 1, 20), "continuous"),
        ({"C": 0}, TWO, [1, -1], "C must"),
        ({"kernel": PairKernel(decay=2)}, TWO, [1, -1], "decay must"),
        ({"kernel": "rbf"}, TWO, [1, -1], "relsvm.kernels"),
        ({"n_jobs": 0}, TWO, [1, -1], "n_jobs"),
        ({"repair": "clip"}, TWO, [1, -1], "repair applies"),
        ({"class_weight": {"yes": 2}}, TWO, [1, -1], "names 'yes'"),
    ],
)
def test_mistakes_fail_before_any_kernel_work(params, X, y, message, monkeypatch):
    monkeypatch.delattr(PairKernel, "encode")
    with pytest.raises(InputError, match=message):
        RelationalSVC(**params).fit(X, y)


@pytest.mark.parametrize("C", [None, 1])
def test_a_kernel_that_sees_nothing_is_an_error(C):
    with pytest.raises(InputError, match="the kernel is 0"):
        RelationalSVC(VectorKernel(), C).fit(TWO, [1, -1])


@pytest.mark.parametrize(
    ("trained_on", "given"), [(["(A a)", "(B b)"], [[1.0, 2.0]]), ([[1.0], [-1.0]], ["(A a)"])]
)
def test_predicting_another_kind_of_data_is_an_error(trained_on, given):
    with pytest.raises(InputError, match="but the examples have none"):
        RelationalSVC().fit(trained_on, [0, 1]).predict(given)


def test_a_fit_that_k_max_spoils_is_warned_of(data):
    X, y = (part[:3000] for part in read_examples(data / "linked/snli_dev.jsonl.gz"))
    scores = (y == "entailment") * 1.0 - (y == "contradiction")
    with pytest.warns(IndefiniteKernelWarning, match="mean"):
        RelationalSVR(PairKernel(), C=10).fit(X, scores)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("preset", [None, "paper", "best"])
def test_the_usual_configurations_fit_without_a_warning(sample, preset):
    assert RelationalSVC(preset=preset).fit(*sample).score(*sample) > 0.8
