"""Each flag against the real svm_learn and svm_classify, with models passed both ways.

Without the binaries, their recorded answers stand in, and nothing can read our models.
"""

import itertools
import random
import re
from pathlib import Path

import numpy as np
import pytest

import peer
from peer import run
from relsvm import read_examples
from relsvm.cli.svmlight import classify, learn
from relsvm.sample import sample_path

BOTH_VERSIONS = [
    "-t 0",
    "-t 0 -c 0.3 -j 2",
    "-t 1",
    "-t 1 -d 2 -s 0.5 -r 2",
    "-t 3 -s 0.05 -r 0",
    "-t 5 -L 0.7 -m 5",
    "-t 5 -N 0 -L 0.1",
    "-t 5 -W A",
    "-t 5 -C V",
    "-t 5 -C V -S 0 -N 1",
    "-t 5 -C V -S 0 -V A",
    "-t 5 -C V -S 1 -d 2 -s 0.5 -r 0.25 -N 0 -V A",
    "-t 5 -C V -S 2 -g 0.3 -N 1",
    "-t 5 -C V -S 2 -g 0.3",
    "-t 5 -C V -S 3 -s 0.05 -r 0 -N 0",
    "-t 5 -C + -T 3 -j 0.5",
    "-t 5 -C + -N 2 -L 0.1 -V A",
    "-t 5 -C * -T 3 -c 2",
    "-t 0 -z r -w 0.3",
    "-t 5 -C + -z r",
]
ONLY_15 = [
    "-t 5 -F 0",
    "-t 5 -F 0 -N 0 -L 1",
    "-t 5 -F 2",
    "-t 5 -F 2 -N 0 -W A",
    "-t 5 -F 3",
    "-t 5 -F 3 -M 0.7 -L 0.3 -N 0",
    "-t 5 -F 6",
    "-t 5 -F 6 -N 0 -L 0.7 -W A",
    "-t 5 -W R",
    "-t 5 -F 3 -C + -W R -V R",
]
ONLY_12 = ["-t 5 -D 0", "-t 5 -D 0 -N 0 -C + -W A", "-t 5 -D 1"]
# The last item is the number of slots, or None for uneven and empty ones.
CASES = [
    *itertools.product(["15"], BOTH_VERSIONS + ONLY_15, [4, None]),
    *itertools.product(["12"], BOTH_VERSIONS + ONLY_12, [4, None]),
    *(("15", f"-t 5 -C + -F {kernel} -W {slots}", "sample") for kernel in "0123" for slots in "SA"),
    ("12", "-t 5 -C *", "sample"),
    # svm_learn does not converge if some examples have no pair of vectors.
    ("15", "-t 5 -C V -V R", 4),
    ("12", "-t 5 -D 0 -C + -W R -V R -N 1 -S 0", 2),
]


@pytest.fixture(scope="module", autouse=True)
def recording():
    yield
    peer.save_answers()


def random_tree(rng, depth=2):
    if depth == 0 or rng.random() < 0.25:
        return f"({rng.choice(['DT', 'NN', 'N[1]', '#'])} {rng.choice(['a', 'b', 'é', '#'])})"
    children = "".join(random_tree(rng, depth - 1) for _ in range(rng.choice([1, 2, 2, 3, 6])))
    return f"({rng.choice(['S', 'NP', 'VP'])} {children})"


def random_line(rng, label, slots):
    n_trees, n_vectors = slots or rng.randint(1, 4), slots or rng.randint(1, 3)
    trees = [random_tree(rng) if slots or rng.random() < 0.8 else "" for _ in range(n_trees)]
    vectors = [
        " ".join(f"{n}:{rng.randint(-8, 8) / 8}" for n in sorted(rng.sample(range(1, 30), size)))
        for size in (rng.choice([6, 8] if slots else [0, 4, 6, 8, 8]) for _ in range(n_vectors))
    ]
    return f"{label} |BT| {' |BT| '.join(trees)} |ET| {' |BV| '.join(vectors)} |EV|\n"


def write_sample():
    for name in ("train", "test"):
        lines = []
        for pair, label in zip(*read_examples(sample_path(f"{name}.jsonl")), strict=True):
            trees = " |BT| ".join(str(tree.without_placeholders()) for tree in pair.trees)
            lines.append(
                f"{label} |BT| {trees} |ET| 1:{round(8 * pair.features['lexical']) / 8} 2:1 |EV|\n"
            )
        Path(name).write_text("".join(lines[:50]), encoding="utf-8")


def assert_they_read_our_model(version, expected):
    if peer.is_installed(version):
        peer.run_binary(version, "classify", "test", "ours", "scores")
        assert np.loadtxt("scores") == pytest.approx(expected, abs=1e-5)


def write_data(flags, slots=None):
    if slots == "sample":
        write_sample()
        return
    rng = random.Random(0)
    labels = [0, 0.5, -1.25, 2, 1] if "-z r" in flags else [1, -1]
    for name, size in (("train", 40), ("test", 20)):
        lines = [random_line(rng, rng.choice(labels), slots) for _ in range(size)]
        Path(name).write_text("".join(lines), encoding="utf-8")


def our_scores(model):
    classify(["-v", "0", "test", model, "scores"])
    return np.loadtxt("scores")


def their_scores(version, model):
    run(version, "classify", "test", model, "scores")
    return np.loadtxt("scores")


@pytest.mark.parametrize(("version", "flags", "slots"), CASES)
def test_training_and_models_agree(version, flags, slots, capsys):
    write_data(flags, slots)
    arguments = [*flags.split(), "-e", "0.000001"]
    printed = run(version, "learn", *arguments, "train", "theirs")
    expected = their_scores(version, "theirs")
    assert np.ptp(expected) > 0.01
    assert our_scores("theirs") == pytest.approx(expected, abs=1e-5)

    learn([*arguments, "train", "ours"])
    default_C = re.compile("C=.*")
    assert default_C.findall(capsys.readouterr().out) == default_C.findall(printed)
    assert our_scores("ours") == pytest.approx(expected, abs=2e-5)
    reader = "12" if "-D 0" in flags else "15"
    assert_they_read_our_model(reader, our_scores("ours"))


@pytest.mark.parametrize("kernel", "0123")
def test_odd_trees_and_missing_parts_agree(kernel):
    lines = [
        "1 |BT| (S (A a)(B (b)(c))(d)) |ET|",
        "-1 |BT| (S (A (a x))(B (b)(c))(d)) |ET| 1:1 |EV|",
        "1 |BT| (S (A a)(B (b (x y))(c))(d (e f))) |ET| |EV|",
        "-1 |BT| ( (S (A a)(a))) |BT| (a) |ET| |BV| 2:1 |EV|",
        "1 1:1 2:0.5 |BV| 2:2 |EV|",
        r"-1 |BT| (S (A 1\/2)(B \)(: :)) |BT| (a) |ET| 2:1",
        "1 |BT| (S (A a)(A a)(A a)(A a)(A a)(A a)(A a)) |BT| |ET| 3:1 |BV|",
    ]
    for name in ("train", "test"):
        Path(name).write_text("\n".join(lines) + "\n")
    arguments = ["-t", "5", "-C", "+", "-F", kernel, "-c", "0.2", "-e", "0.000001", "train"]
    run("15", "learn", *arguments, "theirs")
    learn([*arguments, "ours"])
    expected = pytest.approx(their_scores("15", "theirs"), abs=1e-5)
    assert our_scores("theirs") == expected
    assert our_scores("ours") == expected
    assert_they_read_our_model("15", our_scores("ours"))


@pytest.mark.parametrize("version", ["15", "12"])
def test_rbf_models_agree(version):
    """Training cannot: with -t 2, svm_learn does not use the kernel that svm_classify does."""
    write_data("")
    arguments = ["-t", "2", "-g", "0.1", "-c", "1", "train"]
    run(version, "learn", *arguments, "theirs")
    assert our_scores("theirs") == pytest.approx(their_scores(version, "theirs"), abs=1e-5)
    learn([*arguments, "ours"])
    assert_they_read_our_model("15", our_scores("ours"))


@pytest.mark.parametrize("flags", ["-t 5 -j 2", "-t 5 -z r"])
def test_alpha_files_and_counts_of_support_vectors_agree(flags, capsys):
    write_data(flags, slots=2)
    arguments = [*flags.split(), "-e", "0.000001", "-a"]
    printed = run("15", "learn", *arguments, "theirs", "train")
    learn([*arguments, "ours", "train"])
    assert np.loadtxt("ours") == pytest.approx(np.loadtxt("theirs"), abs=1e-5)
    assert re.search("Number of SV.*", capsys.readouterr().out)[0] in printed


def test_printed_accuracy_and_the_old_output_form_agree(capsys):
    write_data("")
    run("15", "learn", "-t", "5", "train")
    printed = run("15", "classify", "-f", "0", "test", "svm_model", "theirs")
    classify(["-f", "0", "test"])
    ours = capsys.readouterr().out
    assert ours.startswith("Accuracy") and printed.endswith(ours)
    theirs, ours = (re.split(r"[:\s]", Path(f).read_text()) for f in ("theirs", "svm_predictions"))
    assert np.array(ours[:-1], float) == pytest.approx(np.array(theirs[:-1], float), abs=1e-5)
