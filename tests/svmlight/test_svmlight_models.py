import random
import warnings
from pathlib import Path

import numpy as np
import pytest

from relsvm.compute.machine import Machine
from relsvm.data.examples import Example, Pair
from relsvm.errors import DataWarning, InputError
from relsvm.kernels import PairKernel, TreeKernel, VectorKernel
from relsvm.svmlight import is_model_file, load_model, save_model

EXAMPLES = [
    Example(["(S (A a) (B b))", "(S[x] (A a))"], [[1, 0.5], [0, 1 / 3]]),
    Example(["(S (A a) (B c))", ""], [[], [0.25, 0, 1]]),
    Pair("(S (A[1] a))", r"(B hot\ dog)", features={"unused": 1}),
    Example(),
]


def machine(kernel, support=EXAMPLES):
    coefficients = np.array([[1 / 3, -2.0, 0.75, 0.5][: len(support)]])
    return Machine(kernel, support, coefficients, np.array([0.1]))


def saved(kernel):
    save_model(machine(kernel), "model")
    return Path("model").read_text()


@pytest.mark.parametrize(
    "kernel",
    [
        TreeKernel(),
        TreeKernel("st_v12", slots="preference"),
        3 * TreeKernel("ptk", decay=1 / 3, mu=0.9, normalize=False, slots="all"),
        VectorKernel(slots="first"),
        VectorKernel("poly", degree=2, gamma=0.5, coef0=2, slots="first"),
        VectorKernel("rbf", gamma=0.3, normalize=True),
        VectorKernel("rbf", gamma=0.3, damped=True),
        VectorKernel("sigmoid", gamma=0.1, normalize=True, slots="preference"),
        2 * (0.5 * VectorKernel("poly") + 3 * TreeKernel("sst_bow")),
        0.5 * ((2 * TreeKernel("st")) * (3 * VectorKernel())),
    ],
    ids=repr,
)
def test_saving_then_loading_keeps_the_decision_values(kernel):
    saved(kernel)
    assert is_model_file("model")
    expected = machine(kernel).decide(EXAMPLES)
    assert load_model("model").decide(EXAMPLES) == pytest.approx(expected, abs=1e-14)


def test_the_damped_rbf():
    [[value]] = VectorKernel("rbf", gamma=0.5, damped=True)([[1.0]], [[3.0]])
    assert value == pytest.approx(np.exp(-0.5 * 4) * np.exp(-0.5 * (1 + 9)))


def test_a_model_without_support_vectors_is_a_constant():
    save_model(machine(TreeKernel(), []), "model")
    assert load_model("model").decide(EXAMPLES[:1]).tolist() == [[0.1]]
    assert load_model("model").decide(["(S (N x))"]).tolist() == [[0.1]]


def test_only_the_older_subtree_kernel_is_written_for_version_1_2():
    assert saved(TreeKernel("st")).startswith("SVM-light Version V5.01-TK-1.5\n")
    assert saved(TreeKernel("st_v12")).startswith("SVM-light Version V5.01-TK-1.2\n")


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (PairKernel(), r"cannot express PairKernel\(\)"),
        (TreeKernel() + TreeKernel("st"), "one TreeKernel with one VectorKernel"),
        (TreeKernel("ptk", max_subsequence=3), "max_subsequence=3"),
        (TreeKernel(slots="first"), "slots='first'"),
        (TreeKernel() + VectorKernel(slots="first"), "slots='first'"),
        (TreeKernel() + 0 * VectorKernel(), "vectors weigh 0"),
        (VectorKernel("rbf", slots="all"), "an RBF across slots"),
    ],
)
def test_a_kernel_without_flags_is_refused_by_name(kernel, message):
    with pytest.raises(InputError, match=message):
        saved(kernel)
    assert not Path("model").exists()


def test_what_else_the_format_cannot_hold_is_refused():
    with pytest.raises(InputError, match="two classes, not 3"):
        save_model(Machine(TreeKernel(), EXAMPLES, np.ones((3, 4)), np.zeros(3)), "model")
    with pytest.raises(InputError, match=r"support example 0 \(id q\): .* '\(' in a tree"):
        save_model(machine(TreeKernel(), [Example(r"(A \()", id="q")]), "model")
    with pytest.raises(InputError, match="-W R is not supported past three slots"):
        kernel = TreeKernel("st_v12", slots="preference")
        save_model(machine(kernel, [Example(["(A a)"] * 4)]), "model")
    with pytest.raises(InputError, match="-V R is not supported with normalised vectors"):
        saved(TreeKernel("st_v12") + VectorKernel(normalize=True, slots="preference"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("SVM-light Version", "svm_type", "not an SVM-light-TK model"),
        ("V5.01-TK-1.5", "V6.02", "SVM-light 'V6.02'; only"),
        ("5 # kernel type", "14 # kernel type", "model: -t 14 is not supported"),
        ("0 # kernel parameter -U", "1 #", "model: -U 1 is not supported"),
        ("0.4 # kernel parameter -L", "x #", "model: -L must be a finite number"),
        ("-0.1 # threshold", "nan #", "line 21: the threshold b is 'nan'"),
        ("5 # number of support", "9 #", "declares 8 support vectors and holds 4"),
        ("(B c)", "(B c", "line 23, column"),
    ],
)
def test_a_foreign_or_damaged_model_is_named(old, new, message):
    Path("model").write_text(saved(TreeKernel()).replace(old, new))
    with pytest.raises(InputError, match=message):
        load_model("model")


def test_flags_that_the_kernel_never_reads_may_have_any_value():
    Path("model").write_text(saved(TreeKernel()).replace("1 # kernel parameter -S", "4 #"))
    assert load_model("model").kernel == TreeKernel()


def test_a_model_cut_anywhere_is_refused():
    save_model(machine(TreeKernel() + VectorKernel(), EXAMPLES[:2]), "model")
    whole = Path("model").read_text().rstrip()
    for length in range(len(whole)):
        Path("model").write_text(whole[:length])
        with pytest.raises(InputError):
            load_model("model")


def test_damaged_models_give_only_input_errors():
    whole = saved(TreeKernel("ptk") + VectorKernel("poly"))
    rng = random.Random(0)
    for _ in range(500):
        at = rng.choice(
            [rng.randrange(len(whole)), whole.find("\n", rng.randrange(len(whole))) + 1]
        )
        piece = rng.choice([*"()#|:-.09 \n", "1e300", "|BV|", "|BT|", ""])
        Path("model").write_text(whole[:at] + piece + whole[at + rng.randrange(3) :])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)
            try:
                assert load_model("model").decide(EXAMPLES).shape == (4, 1)
            except InputError as error:
                assert "\n" not in str(error)


def test_other_files_are_not_models():
    Path("data").write_text("1 1:1\n")
    assert not any(map(is_model_file, ["data", "absent", "."]))
