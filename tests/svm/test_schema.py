from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from relsvm import DataWarning, Example, InputError, Pair, RelationalSVC, load, read_examples
from relsvm.kernels import FeatureKernel, PairKernel, TreeKernel, VectorKernel

V1 = Path(__file__).parents[1] / "fixtures" / "v1"
X, y = read_examples(V1 / "pairs.jsonl")


def with_features(change):
    return [pair.replace(features=change(dict(pair.features))) for pair in X]


def without(name):
    return with_features(lambda own: {n: value for n, value in own.items() if n != name})


@pytest.fixture(params=["fitted", "loaded"])
def fit(request, tmp_path):
    def fitted(kernel, examples=X, labels=y):
        model = RelationalSVC(kernel).fit(examples, labels)
        model.save(tmp_path / "m.h5")
        return model if request.param == "fitted" else load(tmp_path / "m.h5")

    return fitted


def test_a_missing_or_renamed_feature_is_an_error(fit):
    model = fit(FeatureKernel("rbf"))
    with pytest.raises(InputError, match=r"lacks features.*'same_words'"):
        model.predict(without("same_words"))
    with pytest.raises(InputError, match="'same_words'; it has 'words' instead"):
        model.predict(with_features(lambda own: {"words": own.pop("same_words"), **own}))


def test_an_extra_feature_is_left_out_with_a_warning(fit):
    model = fit(FeatureKernel("rbf"))
    with pytest.warns(DataWarning, match="'extra' are ignored"):
        values = model.decision_function(with_features(lambda own: own | {"extra": 9.0}))
    assert_array_equal(values, model.decision_function(X))


def test_what_the_kernel_does_not_read_only_warns(fit):
    model = fit(PairKernel())
    for changed in (without("same_words"), [pair.replace(vectors=()) for pair in X]):
        with pytest.warns(DataWarning):
            assert_array_equal(model.decision_function(changed), model.decision_function(X))


@pytest.mark.parametrize(
    ("vectors", "message"),
    [([], "has 0 vectors"), ([[1, 2], [3, 4]], "has 2 vectors"), ([[1, 2, 3]], "has 3 values")],
)
def test_other_vectors_are_an_error(fit, vectors, message):
    trained = [Example("(A a)", [[n, 1]]) for n in range(6)]
    model = fit(TreeKernel() + VectorKernel(), trained, [0, 1] * 3)
    with pytest.raises(InputError, match=message):
        model.predict([Example("(A a)", vectors)])


def test_named_parts_are_matched_by_name(fit):
    trained = [Example({"a": f"(A w{n % 2})", "b": f"(A w{1 - n % 2})"}) for n in range(6)]
    model = fit(TreeKernel(), trained, [0, 1] * 3)
    swapped = [Example({"b": e.trees[1], "a": e.trees[0]}) for e in trained]
    assert model.predict(swapped).tolist() == [0, 1] * 3
    assert_array_equal(TreeKernel()(swapped, trained), TreeKernel()(trained, trained))
    with pytest.raises(InputError, match="has the trees a, c, and the model was trained on a, b"):
        model.predict([Example({"a": "(A w0)", "c": "(A w1)"})])


def test_aligning_never_makes_up_a_representation():
    ours, theirs = [Example({"a": "(A w)", "c": "(C w)"})], [Example({"b": "(C w)", "a": "(A w)"})]
    assert TreeKernel()(ours, theirs) == pytest.approx(1)
    with pytest.raises(InputError, match="'b'"):
        TreeKernel(representation="b")(ours, theirs)


def unlinked(pairs):
    return [p.replace(trees=tuple(tree.without_placeholders() for tree in p.trees)) for p in pairs]


def test_unlinked_pairs_for_a_linked_model(fit):
    model = fit(PairKernel())
    with pytest.raises(InputError, match="none of these 24 has"):
        model.predict(unlinked(X))
    with pytest.warns(DataWarning, match="placeholders"):
        model.predict(unlinked(X[:3]))
    assert len(fit(PairKernel("none")).predict(unlinked(X))) == 24


def test_a_model_of_format_1_has_the_schema_of_its_support_vectors():
    model = load(V1 / "regressor.h5")
    assert (model.schema_.kind, model.schema_.features) == ("pairs", tuple(sorted(X[0].features)))
    with pytest.raises(InputError, match="has 0 vectors"):
        model.predict([pair.replace(vectors=()) for pair in X])
    with pytest.raises(InputError, match="placeholders"):
        model.predict(unlinked(X))


def test_a_matrix_of_another_width_is_an_error(fit):
    model = fit(None, np.eye(4), [0, 1] * 2)
    with pytest.raises(InputError, match=r"3 (features|values)"):
        model.predict(np.eye(3))


def test_the_reader_options_are_remembered(fit):
    examples, labels = read_examples(V1 / "pairs.jsonl", literal_labels=True)
    assert fit(None, examples, labels).schema_.reading["literal_labels"] is True
    assert isinstance(examples[0], Pair)
