import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from relsvm.cli.svmlight import classify, learn
from relsvm.errors import DataWarning, InputError

# The trees share nothing, so under -t 5 the kernel matrix is the identity.
TWO_TREES = "{} |BT| (A a) |ET|\n{} |BT| (B b) |ET|\n"


def train(content, flags="-t 5"):
    Path("data").write_text(content)
    learn([*flags.split(), "data"])


def scores(data="data", model="svm_model"):
    classify([str(data), str(model)])
    return np.loadtxt("svm_predictions").tolist()


def test_default_files_and_printed_lines(capsys):
    train(TWO_TREES.format(1, -1))
    classify(["data"])
    assert Path("svm_predictions").read_text() == "1\n-1\n"
    printed = capsys.readouterr().out
    assert "Setting default regularization parameter C=1.0000\n" in printed
    assert "Accuracy on test set: 100.00% (2 correct, 0 incorrect, 2 total)\n" in printed
    learn(["-v", "0", "-t", "5", "data"])
    classify(["-v", "0", "-f", "0", "data"])
    assert Path("svm_predictions").read_text() == "1:+1 -1:-1\n1:-1 -1:+1\n"
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("labels", [(1, 0), (2.5, -3), ("yes", "no")])
def test_other_spellings_of_two_classes(labels):
    train(TWO_TREES.format(*labels))
    assert scores() == [1, -1]


def test_unlabelled_lines_are_skipped_and_keep_their_place_among_the_alphas():
    with pytest.warns(DataWarning, match="skipped 1 of 3 .* transduction is not supported"):
        train("0 |BT| (C c) |ET|\n" + TWO_TREES.format(2, -1), "-t 5 -c 0.5 -a alphas")
    assert Path("alphas").read_text() == "0\n0.5\n-0.5\n"
    assert scores() == [0, 0.5, -0.5]


def test_regression_takes_zero_as_a_target():
    train(TWO_TREES.format(0, -1), "-t 5 -z r -w 0.25 -a alphas")
    assert scores() == [-0.25, -0.75]
    assert np.loadtxt("alphas").tolist() == [0.25, 0, -0.25, 0]


def test_the_default_C_of_a_vector_kernel_measures_from_the_origin(capsys):
    # (x.y + 1)^2: K(x, x) - 2 K(x, 0) + K(0, 0) is 3 for both.
    train("1 1:1\n-1 2:1\n", "-t 1 -d 2")
    assert "C=0.3333" in capsys.readouterr().out


def test_a_missing_first_vector_is_the_zero_vector():
    train("1 1:1\n-1 |BT| (A a) |ET|\n", "-t 2 -c 100")
    assert scores() == pytest.approx([1, -1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-t 14 data", "-t 14 is not supported; -t takes 0, 1, 2, 3, 5"),
        ("-t 5 -F 4 data", "-F 4 is not supported"),
        ("-t 5 -S 4 data", "-S 4 is not supported"),
        ("-z p data", "-z p is not supported"),
        ("-b 0 data", "-b 0 is not supported"),
        ("-x 1 data", "-x 1 is not supported"),
        ("-U 1 data", "-U 1 is not supported"),
        ("-q 20 data", "the flag -q is not supported"),
        ("-h 50 data", "the flag -h is not supported"),
        ("-t 5 -z r -j 2 data", "-j is not supported with -z r"),
        ("-t 5 -D 0 -F 3 data", "-D 0 and -F 3 ask for different"),
        ("-t 5 -C + -S 2 -V A data", "-S 2 with -V A cannot match"),
        ("-L 1.5 data", "-L must be a finite number above 0 and at most 1"),
        ("-c nan data", "-c must be a finite number"),
        ("-d 2.5 data", "-d must be a whole number"),
        ("-t", "the flag -t needs a value"),
        ("data model -t 5", "the flag -t follows a file name"),
        ("-t 5", "got 0 file names; usage"),
        ("data", "-t 0 reads each example's first vector, and all are empty; -t 5 reads trees"),
        ("-t 5 absent no/model", "cannot write no/model"),
        ("-t 5 -a no/alphas data", "cannot write no/alphas"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(arguments, message):
    Path("data").write_text(TWO_TREES.format(1, -1))
    with pytest.raises(InputError, match=message):
        learn(arguments.split())
    assert not Path("svm_model").exists()


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        (learn, "-t 5 data data"),
        (learn, "-t 5 data link"),
        (learn, "-t 5 -a ./data data"),
        (learn, "-t 5 -a ./svm_model data"),
        (learn, "-t 5 svm_model"),
        (classify, "data svm_model data"),
        (classify, "data svm_model svm_model"),
    ],
)
def test_no_output_overwrites_an_input_or_another_output(command, arguments):
    train(TWO_TREES.format(1, -1))
    Path("link").symlink_to("data")
    before = {path: path.read_bytes() for path in map(Path, ["data", "svm_model"])}
    with pytest.raises(InputError, match=r"also an input|both for the model"):
        command(arguments.split())
    assert {path: path.read_bytes() for path in before} == before


def test_the_string_kernel():
    # Two single matches, and a b with one gap; the second example shares nothing.
    train("1 |BT| (S (a) (x) (b)) |ET|\n-1 |BT| (S y) |ET|\n", "-t 5 -F 6 -N 0 -L 0.5 -c 0.125")
    Path("test").write_text("1 |BT| (T (a z) (b z)) |ET|\n1 |BT| (S z) |ET|\n")
    matching, other = scores("test")
    assert matching - other == pytest.approx(0.125 * 2.5)


def test_the_feature_zero_is_refused_before_training():
    with pytest.raises(InputError, match="example 1 has the feature 0"):
        train("1 1:1\n-1 0:1\n", "-t 0")


@pytest.mark.parametrize(("labels", "message"), [((1, 2), "both above 0"), ((0, 0), "no labels")])
def test_one_class_is_refused(labels, message):
    with pytest.raises(InputError, match=message):
        train(TWO_TREES.format(*labels))


@pytest.mark.parametrize("flag", ["-?", "-h", "--help"])
def test_help(flag, capsys):
    learn([flag])
    assert "  -L 0.4   the tree kernel's decay" in capsys.readouterr().out
    classify([flag])
    assert capsys.readouterr().out.startswith("usage: relsvm classify")


def test_trees_alone_import_nothing_heavy():
    Path("data").write_text(TWO_TREES.format(1, -1))
    code = (
        "import sys; from relsvm.cli.svmlight import learn, classify; "
        "learn(['-t', '5', 'data']); classify(['data']); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "sklearn", "h5py", "nltk"} & set(modules)


@pytest.mark.parametrize("name", ["sst", "sst_tight", "ptk_tight", "sst_raw_j2", "sst_v12"])
def test_recorded_models_and_predictions(data, name, capsys):
    folder = data / "expected" / "svmlight"
    expected = np.loadtxt(folder / f"{name}.pred")
    test = folder / "test.dat"
    assert scores(test, folder / f"{name}.model") == pytest.approx(expected, abs=1e-5)
    case = json.loads((folder / "cases.json").read_text()).get(name)
    if case:
        learn([*case["flags"].split(), str(folder / "train.dat")])
        assert f"C={case['C']:.4f}" in capsys.readouterr().out
        assert scores(test) == pytest.approx(expected, abs=1e-5 if "-e" in case["flags"] else 1e-3)


@pytest.mark.parametrize(("kernel", "accuracy"), [("1", "92.60%"), ("3", "91.00%")])
def test_question_classification(data, kernel, accuracy, capsys):
    learn(["-t", "5", "-F", kernel, "-m", "500", str(data / "questions" / "NUM_train.dat")])
    classify([str(data / "questions" / "NUM_test.dat")])
    assert f"Accuracy on test set: {accuracy}" in capsys.readouterr().out
