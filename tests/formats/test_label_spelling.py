import numpy as np
import pytest

from relsvm.data.labels import choose_positive, match_labels, polarity
from relsvm.errors import DataWarning, InputError, LimitError


def table(labels):
    return "text,hypothesis,label\n" + "".join(f"a,b,{label}\n" for label in labels)


@pytest.mark.parametrize(
    ("spelled", "expected", "kind"),
    [
        (["+1", "-1", "1.0", "−1", " 1 "], [1, -1, 1, -1, 1], "i"),
        (["0", "1"], [0, 1], "i"),
        (["4", "2.5", "1e-1"], [4.0, 2.5, 0.1], "f"),
        (["yes", "Yes ", "Yes", "NO"], ["Yes", "Yes", "Yes", "NO"], "U"),
        (["TRUE", "FALSE"], ["TRUE", "FALSE"], "U"),
    ],
)
def test_labels_come_back_in_the_files_own_terms(read, spelled, expected, kind):
    _, y = read(table(spelled))
    assert (y.tolist(), y.dtype.kind) == (expected, kind)


def test_missing_labels_are_counted_or_kept(read):
    content = table(["1", "-", "", "N/A", "nan", "-1"])
    with pytest.warns(DataWarning, match=r"skipped 4 of 6 .* \(lines 3, 4, 5 and 1 more\)"):
        X, y = read(content)
    assert (len(X), y.tolist()) == (2, [1, -1])
    assert read(content, unlabelled="keep")[1].tolist() == [1, None, None, None, None, -1]
    X, y = read(table(["", "-"]))
    assert (len(X), y) == (2, None)


def test_a_word_among_numbers_is_pointed_out(read):
    content = table(["1", "-1", "l", "1"])
    with pytest.warns(DataWarning, match=r"but 'l' is not, so all are read as text \(line 4\)"):
        read(content)
    with pytest.raises(InputError, match="line 4: the label 'l' is not a number"):
        read(content, regression=True)


def test_a_very_long_label_is_refused(read):
    with pytest.raises(LimitError, match="line 3: the label is longer"):
        read(table(["a", "b" * 201]))


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        (1, -1),
        ("+1", "-1"),
        (np.int64(1), 0.0),
        (True, False),
        ("TRUE", "false"),
        ("Yes", "no"),
        ("entailment", "not_entailment"),
        ("ENTAILMENT", "No Entailment"),
        ("entailment", "neutral"),
        ("VALIDATED", "REJECTED"),
    ],
)
def test_known_spellings(positive, negative):
    assert (polarity(positive), polarity(negative)) == (True, False)
    assert (
        choose_positive([positive, negative]).label
        == choose_positive([negative, positive]).label
        == positive
    )


def test_other_spellings():
    assert polarity("cat") is polarity(2) is None
    for classes in (["cat", "dog"], [1, 2], ["9", "10"], ["other", "entailment"], ["no", "maybe"]):
        assert choose_positive(classes).label == classes[1]


@pytest.mark.parametrize(
    ("y", "classes", "expected"),
    [
        (["YES", "NO"], ["FALSE", "TRUE"], ["TRUE", "FALSE"]),
        ([1, -1, 0], ["FALSE", "TRUE"], ["TRUE", "FALSE", "FALSE"]),
        (["neutral", "entailment", "contradiction"], [-1, 1], [-1, 1, -1]),
        (["Dog", "cat "], ["cat", "dog", "eel"], ["dog", "cat"]),
        (["2", 3.0], [2, 3], [2, 3]),
        ([], [2, 3], []),
    ],
)
def test_labels_are_matched_to_a_models_classes(y, classes, expected):
    assert match_labels(y, np.array(classes)).tolist() == expected


@pytest.mark.parametrize(
    ("label", "classes", "message"),
    [
        ("maybe", ["FALSE", "TRUE"], "'maybe' matches none of the model's classes: FALSE, TRUE"),
        ("NO", ["contradiction", "entailment", "neutral"], "'NO' matches more than one"),
        ("YES", [0, 1, 2], "'YES' matches none"),
    ],
)
def test_a_label_that_matches_no_one_class_is_refused(label, classes, message):
    with pytest.raises(InputError, match=message):
        match_labels([label], classes)
