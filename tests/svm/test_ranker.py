import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import LinearSVC

from relsvm import InputError, RelationalRanker, load
from relsvm.kernels import LexicalKernel, PairKernel

RNG = np.random.default_rng(0)
GROUPS = np.repeat(np.arange(25), 6)
# Each group has an offset of its own, which only a comparison within groups cancels.
X = RNG.normal(size=(150, 4))
GRADES = np.digitize(X @ [1, -1, 0.5, 0] + RNG.normal(size=150) / 2, [0, 1])
X += 3 * RNG.normal(size=(25, 4))[GROUPS]


@pytest.mark.parametrize(
    "params",
    [{}, {"cache_mb": 0.01}, {"solver": "qp"}, {"solver": "linear", "max_iter": 10**5}],
    ids=str,
)
def test_it_is_an_svm_without_bias_on_the_differences(params):
    better, worse = np.nonzero((GRADES[:, None] > GRADES) & (GROUPS[:, None] == GROUPS))
    differences = X[better] - X[worse]
    peer = LinearSVC(loss="hinge", C=0.25, fit_intercept=False, tol=1e-10, max_iter=10**6)
    peer.fit(np.r_[differences, -differences], np.repeat([1, -1], len(better)))
    model = RelationalRanker(C=0.5, tol=1e-6, **params).fit(X, GRADES, GROUPS)
    assert_allclose(model.predict(X), X @ peer.coef_[0], atol=2e-3)
    assert model.score(X, GRADES, GROUPS) > 0.9


def test_pairs_with_their_own_groups_and_words_for_labels(sample, tmp_path):
    pairs = [pair.replace(group=str(at // 6)) for at, pair in enumerate(sample[0])]
    labels = np.where(sample[1] > 0, "correct", "wrong")
    model = RelationalRanker(LexicalKernel() + PairKernel("mean")).fit(pairs, labels)
    assert model.score(pairs, labels) > 0.9
    model.save(tmp_path / "m.h5")
    loaded = load(tmp_path / "m.h5")
    assert isinstance(loaded, RelationalRanker)
    assert_array_equal(loaded.predict(pairs), model.predict(pairs))
    assert loaded.explain(pairs[0]).score == pytest.approx(model.predict(pairs[:1])[0])


@pytest.mark.parametrize(
    ("y", "groups", "message"),
    [
        ([0, 1, 0], None, "needs groups"),
        ([0, 1, 1], [0, 1, 1], "nothing to rank"),
        ([0, 1, 1], [0, 1], "groups has 2"),
        (["yes", "no", "blue"], [0, 0, 0], "example 2: the label 'blue'"),
    ],
)
def test_mistakes_are_named(y, groups, message):
    with pytest.raises(InputError, match=message):
        RelationalRanker().fit(np.eye(3), y, groups)
