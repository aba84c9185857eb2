import json

import numpy as np
import pytest

from relsvm import read_examples
from relsvm.data.labels import match_labels, two_way_classes, unknown_labels
from relsvm.errors import DataWarning, InputError

pytestmark = pytest.mark.filterwarnings("error")
NLI = ["contradiction", "entailment", "neutral"]


def table(labels):
    return "text,hypothesis,label\n" + "".join(f"a,b,{label}\n" for label in labels)


def test_numbers_mapped_onto_names_say_which_way(read):
    classes = ["entailment", "not_entailment"]
    with pytest.warns(DataWarning, match="0 as no, 1 as yes.*label_names"):
        match_labels(read(table([0, 1]))[1], ["no", "yes"])
    for labels, known in (([0, 1], classes), ([1], classes), (classes, [0, 1])):
        with pytest.raises(InputError, match=r"number entailment either way.*--label-names"):
            match_labels(labels, known)
    for names in (dict(enumerate(classes)), classes, {"0": classes[0], 1.0: classes[1]}):
        X, y = read(table([0, 1]), label_names=names)
        assert match_labels(y, classes).tolist() == classes
        assert read(table([1, 0]), remembered=json.loads(json.dumps(X.reading)))[1][0] == classes[1]


def test_names_that_rename_nothing_are_told(read):
    with pytest.warns(DataWarning, match="renames none"):
        read(table(["a", "b"]), label_names={0: "c"})


def test_minus_one_beside_numbered_classes(read):
    content = table([0, 1, 2, -1])
    with pytest.warns(DataWarning, match=r"skipped 1 of 4.*line 5.*no_label=\[\]"):
        X, y = read(content)
    assert (y.tolist(), X.account["skipped"]) == ([0, 1, 2], {"examples without a label": 1})
    assert read(content, regression=True)[1].tolist() == [0, 1, 2, -1]
    with pytest.warns(DataWarning, match="skipped 1 of 4"):
        assert read(content, no_label=[-1])[1].tolist() == [0, 1, 2]
    assert read(content, no_label=[])[1].tolist() == [0, 1, 2, -1]
    assert read(table([-1, 0, 1]))[1].tolist() == [-1, 0, 1]


def test_a_file_of_minus_ones_has_no_labels(read):
    with pytest.warns(DataWarning, match="every label is -1.*no_label"):
        _, y = read(table([-1, -1]))
    for classes in (NLI, [0, 1], [-1, 0, 1, 2], ["entailment", "not_entailment"]):
        with pytest.raises(InputError, match="has no labels"):
            match_labels(y, classes)
    assert match_labels(y, [-1, 1]).tolist() == [-1, -1]
    assert read(table([-1, -1]), no_label=[-1])[1] is None
    assert read(table([-1, -1]), remembered={"no_label": [-1]})[1] is None


def test_a_stray_label_is_told_and_merged(read):
    content = table([*NLI, *NLI, "contradictory"])
    with pytest.warns(DataWarning, match=r"'contradictory'.*'contradiction' \(line 8\).*label_nam"):
        read(content)
    with pytest.warns(DataWarning, match="'neutral.' is read as a class of its own"):
        assert read(table(["neutral", "ｎｅｕｔｒａｌ", "neutral."]))[1][1] == "neutral"
    assert set(read(content, label_names={"Contradictory": "contradiction"})[1]) == set(NLI)


@pytest.mark.parametrize(
    ("common", "rare"), [("entailment", "not_entailment"), ("class1", "class2"), ("cat", "dog")]
)
def test_a_rare_class_is_no_stray(read, common, rare):
    assert read(table([common] * 9 + [rare]))[1][-1] == rare


def test_a_class_named_na(read):
    content = table(["employer", "NA", "birthplace"])
    for unlabelled in ("skip", "keep"):
        with pytest.warns(DataWarning, match=r"if 'NA' is a class, no_label=\[\]"):
            read(content, unlabelled=unlabelled)
    assert read(content, no_label=[])[1].tolist() == ["employer", "NA", "birthplace"]
    assert read(content, label_names={"NA": "none"})[1][1] == "none"


def test_class_zero_in_svmlight_data(read):
    content = "-1 1:1\n0 1:1\n1 1:1\n"
    with pytest.warns(DataWarning, match=r"if '0' is a class, no_label=\[\]"):
        assert read(content)[1].tolist() == [-1, 1]
    assert read(content, no_label=[])[1].tolist() == [-1, 0, 1]
    assert read(content + "1 1:1\n" * 9, unlabelled="keep")[1][1] is None


def test_a_three_way_model_against_two_way_labels():
    counted = two_way_classes(["YES", "NO"], np.array(NLI))
    assert counted == {"contradiction": "NO", "entailment": "YES", "neutral": "NO"}
    assert two_way_classes([1, 0], NLI)["neutral"] == "not_entailment"
    for y, classes in (
        (["entailment", "neutral"], NLI),
        (["YES", "NO", "UNKNOWN"], NLI),
        ([0, 1, 2], NLI),
        (["YES", "NO"], ["a", "b", "c"]),
    ):
        assert two_way_classes(y, classes) is None


def test_anli_letters_match_the_full_names():
    assert match_labels(["c", "e", "n"], NLI).tolist() == NLI
    assert match_labels(NLI, ["c", "e", "n"]).tolist() == ["c", "e", "n"]


@pytest.mark.parametrize(
    ("remembered", "content"),
    [
        ({"format": "kelp", "literal_labels": True, "label_at_root": True}, table([1, 0])),
        ({"text_column": "left", "hypothesis_column": "text", "label_column": "x"}, table([1, 0])),
        ({"feature_columns": ["length"], "id_column": "n", "a_later_option": 1}, table([1, 0])),
        ({"header": False, "text_column": "2", "hypothesis_column": "3"}, table([1, 0])),
        ({"label_names": {"0": "yes", "1": "no"}}, table([1, -1])),
        ({"no_label": [-1]}, table([1, -1])),
        ({"no_label": []}, table(["-", "-"])),
        ({"encoding": "latin-1"}, table(["é", "à"])),
        ({"encoding": "utf-16"}, table(["é", "à"])),
        ({"label_column": "score", "content": "sentences"}, "1 |BT| (A a) |ET|\n"),
        ({"format": "kelp"}, "1 |BT| (A a) |BT| (B b) |ET|\n"),
    ],
)
def test_a_remembered_option_that_does_not_fit_changes_nothing(read, remembered, content):
    (X, y), (same_X, same_y) = read(content), read(content, remembered=remembered)
    assert same_X == X
    np.testing.assert_array_equal(same_y, y)


@pytest.mark.parametrize(
    ("options", "content"),
    [
        ({"literal_labels": True}, '{"tree": "(S[dcl] (A a))", "label": 1}'),
        ({"text_column": "b", "hypothesis_column": "a"}, "a,b,label\nx,y,1\n"),
        ({"header": False, "text_column": 3, "hypothesis_column": 2}, "1\ta b\tc d\n"),
        ({"label_at_root": True}, "(good (A a))\n"),
        ({"zero_based": True}, "1 1:1\n"),
        ({"no_label": []}, table(["NA", "x"])),
        ({"encoding": "cp1251"}, table(["кот", "пёс"]).encode("cp1251")),
        ({"encoding": "latin-1"}, table(["é", "à"]).encode("latin-1")),
        ({"format": "kelp"}, "1 |BV| 2:1 |EV|\n"),
    ],
)
def test_a_remembered_option_that_fits_applies(read, options, content):
    X, y = read(content, **options)
    again, same_y = read(content, remembered=json.loads(json.dumps(X.reading)))
    assert (again, same_y.tolist()) == (X, y.tolist())


def test_a_regression_remembers_its_label_column(read):
    X, _ = read("text,hypothesis,score\na,b,4.5\n", regression=True)
    both = "text,hypothesis,label,score\na,b,1,2.5\n"
    assert read(both, regression=True, remembered=X.reading)[1].tolist() == [2.5]
    assert read(both, label_column="label", remembered=X.reading)[1].tolist() == [1]


@pytest.mark.parametrize(
    "options",
    [{"on_bad_row": "ignore"}, {"header": "no"}, {"label_names": "a,b"}, {"label_at_root": True}],
)
def test_a_wrong_option_is_named(read, options):
    with pytest.raises(InputError, match=next(iter(options))):
        read(table([1]), **options)


@pytest.mark.parametrize("labels", [["1.1", "1.10"], ["1.9", "1.10"], ["1" * 17, "1" * 16 + "2"]])
def test_classes_that_numbers_would_lose_stay_as_they_are(read, labels):
    X, y = read(table(labels))
    assert y.tolist() == labels
    assert read(table(labels[1:]), remembered=X.reading)[1].tolist() == labels[1:]
    assert read(table(labels), label_names={labels[1]: "b"})[1].tolist() == [labels[0], "b"]


def test_padded_scores_stay_numbers(read):
    assert read(table(["3.800", "2.125"]))[1].tolist() == [3.8, 2.125]
    assert read(table(["1.1", "1.10"]), regression=True)[1].tolist() == [1.1, 1.1]


@pytest.mark.parametrize(
    ("labels", "classes", "unknown"),
    [
        (["positive", "neutral"], ["negative", "positive"], ["neutral"]),
        (["positive", "negative"], ["neutral", "positive"], ["negative"]),
        (["positive", "neutral", "negative"], [-1, 1], ["neutral"]),
        ([1, 0, -1], ["negative", "positive"], [0]),
        ([1, 0, -1], [0, 1], [-1]),
        (["entailment", "neutral", "contradiction"], ["FALSE", "TRUE"], []),
        (["YES", "NO", "UNKNOWN"], ["NO", "YES"], []),
    ],
)
def test_a_third_class_is_one_that_training_never_saw(labels, classes, unknown):
    assert unknown_labels(labels, classes) == unknown


@pytest.mark.filterwarnings("ignore:.*without a label")
@pytest.mark.parametrize("order", [1, -1])
def test_a_record_without_the_files_label_has_none(read, order):
    records = [{"text": "a", "label": "yes"}, {"text": "b", "score": 0.5}][::order]
    X, y = read("\n".join(map(json.dumps, records)), unlabelled="keep")
    assert y.tolist() == ["yes", None][::order]
    assert X[::order][1].columns == {"score": 0.5}


def test_labels_do_not_move_to_another_column(read, tmp_path):
    scored, labelled = '{"text": "b", "score": 0.5}\n', '{"text": "a", "label": "yes"}\n'
    with pytest.raises(InputError, match="line 101: the labels are in 'score' earlier"):
        read(scored * 100 + labelled)
    read(scored, name="data")
    read(labelled, name="more")
    with pytest.raises(InputError, match="more: the labels are in 'score' earlier"):
        read_examples(tmp_path)
