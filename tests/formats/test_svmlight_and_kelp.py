import subprocess
import sys

import pytest

from relsvm.data.examples import Example
from relsvm.errors import DataWarning, InputError
from relsvm.kernels import VectorKernel


@pytest.mark.parametrize(
    ("line", "trees", "vectors"),
    [
        ("|BT| (S (A (a))(# #)) |ET|", ["(S (A a) (# #))"], []),
        ("|BT| (NN hot dog) |BT| |BT| (A 1\\) |ET| # x", [r"(NN hot\ dog)", "", r"(A 1\\)"], []),
        ("|BT| (A a) |ET| |EV|", ["(A a)"], [{}]),
        ("|BT| (A a) |ET| |BV| 2:1 |EV| anything", ["(A a)"], [{}, {1: 1}]),
        ("|BT| (A a) |ET| 3:1e-1 1:2 |BV|", ["(A a)"], [{0: 2, 2: 0.1}, {}]),
        ("1:0.5 |BV| 2:1", [], [{0: 0.5}, {1: 1}]),
        ("1:0.5 # was |BT| (A a) |ET|", [], [{0: 0.5}]),
    ],
)
def test_svmlight_lines(read, line, trees, vectors):
    X, y = read(f"# a comment\n\n+1 {line}\n")
    assert (X, y.tolist()) == ([Example(trees, vectors)], [1])


def test_qid_is_the_group(read):
    X, _ = read("1 qid:3 |BT| (A a) |ET|\n1 qid:4 1:1\n1 |BT| (A a) |ET| qid:5 1:1 |EV|\n")
    assert [example.group for example in X] == ["3", "4", "5"]


def test_text_before_the_trees_is_told(read):
    with pytest.warns(DataWarning, match=r"between the label and \|BT\| is ignored.*line 1"):
        assert read("1 Who is # 4? |BT| (A a) |ET|")[0] == [Example("(A a)")]


def test_what_zero_means(read):
    with pytest.warns(DataWarning, match="skipped 1 of 3"):
        assert read("1 1:1\n0 1:1\n-1 1:1\n")[1].tolist() == [1, -1]
    assert read("1 1:1\n0 1:1\n-1 1:1\n", regression=True)[1].tolist() == [1, 0, -1]
    assert read("1 1:1\n0 1:1\n")[1].tolist() == [1, 0]
    assert read("0.5 1:1\n0 1:1\n-1 1:1\n")[1].tolist() == [0.5, 0, -1]
    assert read("0 1:1\n0 1:1\n")[1] is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 |BT| (A a) |BT| (B b)) |ET|", r", column 24: this '\)' closes nothing"),
        ("1 |BT| (A a)", r": \|BT\| is never closed"),
        ("x 1:1", ": a line starts with a number, its label, not 'x'"),
        ("1 x:1", ": feature numbers go up to"),
        ("1 1:nan", ": '1:nan' is not a feature and a finite value"),
        ("1 1:1 1:2", ": the feature '1' is given twice"),
        ("1 1:1 |EV| 2:1 |EV|", r": trees or vectors follow \|EV\|"),
    ],
)
def test_svmlight_errors_name_the_line_and_the_cause(read, line, message):
    with pytest.raises(InputError, match=f"data, line 2{message}"):
        read(f"1 1:1\n{line}\n")


def test_column_options_are_not_ignored(read):
    with pytest.raises(InputError, match="svmlight data, without a column 'gold'"):
        read("1 1:1", label_column="gold")


def test_reading_imports_nothing_heavy(tmp_path):
    (tmp_path / "data").write_text("1 |BT| (A a) |ET| 1:1 |EV|\n")
    code = "import sys, relsvm.formats as f; f.read_examples('data'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert not {"scipy", "sklearn", "h5py", "nltk"} & set(modules.split())


def test_kelp_representations_take_slots_by_name(read):
    X, y = read(
        "NUM |BS:q| how (far |ES| |BT:a| (S(LEX##far::r)) |ET||BT:b| (B(b)) |ET| |BDV| 1,2 |EDV|\n"
        "LOC |BT:b| (C(c)) |ET| |BV:bow| 3:1.0 |EV|\n"
    )
    assert y.tolist() == ["NUM", "LOC"]
    assert X[0] == Example(["(S LEX##far::r)", "(B b)"], [[1, 2], {}])
    assert X[1] == Example(["", "(C c)"], [{}, {2: 1}])


def test_kelp_feature_names_agree_between_files(read):
    [train], _ = read("a |BV| dog::n:2.0 _,:1.0 |EV|")
    [test], _ = read("a |BV| cat::n:5.0 dog::n:3.0 |EV|")
    left, right = dict(train.vectors[0].items()), dict(test.vectors[0].items())
    assert [(left[index], right[index]) for index in left.keys() & right.keys()] == [(2, 3)]


def test_kelp_pairs_and_regression_targets(read):
    X, y = read("r:1.5 |<||BT:t| (A(a)) |ET| |,| x |BT:t| (B(b)) |ET| |>| |BV:s| 1:2 |EV|")
    assert (X, y.tolist()) == ([Example(["(A a)", "(B b)"], [{0: 2}])], [1.5])


def test_the_name_decides_a_line_that_both_formats_allow(read):
    assert read("+1 |BV| 2:1 |EV|", "a.klp")[0] == [Example((), [{1: 1}])]
    assert read("+1 |BV| 2:1 |EV|", "a.dat")[0] == [Example((), [{}, {1: 1}])]


def test_what_kelp_holds_beyond_one_label_trees_and_vectors_is_told(read):
    with pytest.warns(DataWarning, match="several labels"):
        assert read("service food |BV:b| 1:1 |EV|")[1].tolist() == ["food service"]
    with pytest.warns(DataWarning, match="sequences and graphs are left out"):
        read("a |BSQ:s| (x) |ESQ| |BV:b| 1:1 |EV|")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a |BT:t| (A(a) |ET|", r"line 1, column 10: this '\(' is never closed"),
        ("a |BV:v| x:1", r"line 1, column 3: \|BV:v\| has no \|EV\|"),
        ("a |BV:v| x:1 |EV| y:1", "'y:1' is in no representation"),
        ("a |BDV| 1,x |EDV|", "'x' is not a finite number"),
        ("a |BSQ:s| (x) |ESQ|", "has no trees or vectors"),
    ],
)
def test_kelp_errors(read, line, message):
    with pytest.raises(InputError, match=message):
        read(line)


def test_feature_zero_leaves_the_other_features_where_they_are(read):
    [with_zero, other], _ = read("1 0:0.5 2:1\n-1 0:3\n")
    [without], _ = read("1 2:4\n")
    kernel = VectorKernel("linear", normalize=False)
    assert kernel([with_zero], [other, without]).tolist() == [[1.5, 4]]
    assert read("1 0:0.5 2:1\n", zero_based=True)[0] == [Example((), [[0.5, 0, 1]])]


def test_kelp_examples_know_their_names(read):
    X, _ = read(
        "a |BT:x| (A(a)) |ET| |BT:y| (B(b)) |ET|\nb |BT:y| (B(b)) |ET| |BT:x| (A(a)) |ET|\n"
    )
    assert X[0] == X[1]
    assert (X[1].tree_names, X[1].vector_names) == (("x", "y"), None)
    [pair], _ = read("a |<| |BT:t| (A(a)) |ET| |,| |BT:t| (B(b)) |ET| |>| |BDV:v| 1 |EDV|")
    assert (pair.tree_names, pair.vector_names) == (("t", "t"), ("v",))


def test_kelp_variations(read):
    [example], _ = read("a |BDV:d| 1;2 |EDV| |BV:s| x:1 x:3 2\xa01/4:5 |EV|")
    assert example.vectors[0].values.tolist() == [1, 2]
    assert sorted(example.vectors[1].values) == [3, 5]
