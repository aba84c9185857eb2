import pytest

from relsvm import Example, InputError, Pair
from relsvm.formats import to_record

SIDES = {"text": "(A[1] a)", "hypothesis": "(B[1] b)"}
NAMED = Example({"words": "(A a)"}, {"bow": [1]})


@pytest.mark.parametrize(
    "changes",
    [
        {"vectors": [[1, 2]]},
        {"vectors": {3: 0.5}},
        {"vectors": {"dense": [0, 2], "bow": {7: 1}}},
        {"features": {"n": 1}, "id": 7, "group": 2, "columns": {"genre": "news"}},
        {"features": None, "id": None},
        {"hypothesis": "(C  c)"},
        {"text": "(S[dcl] (A a))", "literal_labels": True},
    ],
)
def test_a_pair_takes_what_its_constructor_does(changes):
    arguments = {**SIDES, "features": {"old": 0.5}, "id": "a"}
    pair = Pair(**arguments)
    changed, made = pair.replace(**changes), Pair(**arguments | changes)
    assert (changed, to_record(changed)) == (made, to_record(made))
    assert to_record(pair) == to_record(Pair(**arguments))


@pytest.mark.parametrize(
    ("changes", "tree_names", "vector_names"),
    [
        ({"trees": "(B b)", "vectors": [[2]]}, ("words",), ("bow",)),
        ({"trees": ["(B b)", "(C c)"], "vectors": ()}, None, None),
        ({"trees": {"tags": "(B b)"}, "vectors": {"a": [1], "b": [2]}}, ("tags",), ("a", "b")),
        ({"tree_names": ("t", "t"), "trees": ["(B b)", "(C c)"]}, ("t", "t"), ("bow",)),
    ],
)
def test_names_stay_in_step(changes, tree_names, vector_names):
    changed = NAMED.replace(**changes)
    assert changed == Example(changes["trees"], changes.get("vectors", NAMED.vectors))
    assert (changed.tree_names, changed.vector_names) == (tree_names, vector_names)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"trees": ["(A a)"]}, "a pair has two trees, not 1"),
        ({"hypothesis": "(B b"}, "hypothesis tree, column"),
        ({"features": {"n": float("nan")}}, "the feature 'n' is nan"),
        ({"vectors": [["a"]]}, "not a vector of numbers"),
    ],
)
def test_what_the_constructor_refuses_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        Pair(**SIDES).replace(**changes)
