"""A kernel of the user's own that defines only ``features``."""

from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import SVC

from relsvm import InputError, RelationalRanker, RelationalSVC, RelationalSVR, load
from relsvm.kernels import Kernel, PairKernel, RuleKernel


class Letters(Kernel):
    def features(self, example):
        return Counter(str(example.hypothesis))


class NewWords(Kernel):
    def features(self, example):
        return dict.fromkeys(set(example.hypothesis.words()) - set(example.text.words()), 0.5)


class OnlyWords(RuleKernel):
    def features(self, example):
        return {n: v for n, v in super().features(example).items() if n.startswith("only in")}


def gram(kernel, X, Y):
    vectorizer = DictVectorizer(sparse=False).fit(map(kernel.features, Y))
    ours, theirs = (vectorizer.transform(map(kernel.features, side)) for side in (X, Y))
    return ours @ theirs.T


@pytest.mark.parametrize("kernel", [Letters(), NewWords(), OnlyWords()], ids=repr)
def test_its_values_are_dot_products(sample, held_out, kernel):
    X, T = sample[0][:30], held_out[0]
    assert_allclose((2 * kernel)(T, X), 2 * gram(kernel, T, X))
    assert_allclose(kernel.diag(X), gram(kernel, X, X).diagonal())
    assert_allclose((kernel * PairKernel())(X), gram(kernel, X, X) * PairKernel()(X))


@pytest.mark.parametrize("solver", ["smo", "qp", "linear"])
def test_every_solver_reaches_the_optimum_and_explains_by_name(sample, held_out, tmp_path, solver):
    (X, y), T = sample, held_out[0]
    model = RelationalSVC(RuleKernel() + NewWords(), C=1, solver=solver, tol=1e-7).fit(X, y)
    scores = model.decision_function(T)
    train, test = (RuleKernel()(A, X) + gram(NewWords(), A, X) for A in (X, T))
    expected = SVC(kernel="precomputed", tol=1e-8).fit(train, y).decision_function(test)
    # The linear solver regularises its intercept too.
    assert_allclose(scores, expected, atol=0.1 if solver == "linear" else 1e-4)
    assert_array_equal([model.decision_function([pair])[0] for pair in T[:5]], scores[:5])

    model.save(tmp_path / "m.h5")
    loaded = load(tmp_path / "m.h5", kernels={"NewWords": NewWords})
    assert_allclose(loaded.decision_function(T), scores, atol=1e-12)
    pair = next(pair for pair in X if NewWords().features(pair))
    explanation = loaded.explain(pair)
    own = [share for share in explanation.shares if share.term == "NewWords"]
    assert {share.name: share.value for share in own} == NewWords().features(pair)
    assert sum(share.contribution for share in own) == pytest.approx(
        explanation.components["NewWords"]
    )
    rules = loaded.top_rules(5, group="features")
    assert len(rules) == 5
    assert {name for name, _ in rules} <= {name for pair in X for name in NewWords().features(pair)}


def test_it_serves_the_regressor_and_the_ranker(sample):
    X = sample[0]
    counts = np.array([Letters().features(pair)["e"] for pair in X])
    regressor = RelationalSVR(0.01 * Letters(), C=100, epsilon=0.01, solver="linear", tol=0.01)
    assert_allclose(regressor.fit(X, counts).predict(X), counts, atol=0.1)
    ranker = RelationalRanker(0.01 * Letters(), C=100, solver="linear")
    assert ranker.fit(X, counts, groups=np.arange(150) // 10).top_rules(1)[0][0] == "e"


def test_compute_wins_over_a_helper_that_is_named_features(sample):
    class Doubled(Letters):
        def compute(self, X, Y):
            return 2 * gram(self, X, Y)

    X, y = sample
    assert_allclose(Doubled()(X[:5]), 2 * Letters()(X[:5]))
    with pytest.raises(InputError, match="needs a list of features"):
        RelationalSVC(Doubled(), solver="linear").fit(X, y)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (["a"], "must return a mapping"),
        ({"a": np.nan}, "'a' the value nan"),
        ({1: 1}, "are strings"),
    ],
)
def test_faulty_features_name_the_example(sample, features, message):
    class Faulty(Kernel):
        def features(self, example):
            return features if example is sample[0][3] else {}

    with pytest.raises(InputError, match=f"example 3 .*Faulty.features .*{message}"):
        RelationalSVC(Faulty(), solver="linear").fit(*sample)
