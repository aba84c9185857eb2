"""Beside SVM-light-TK. Its times are those of whole runs of its programs, once each."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any, Literal

import numpy as np

from experiments.benchmark.corpora import linked
from experiments.benchmark.measuring import Result, Setup, medians, seconds, speed_up
from relsvm import Pair, RelationalSVC, Tree, load, read_examples
from relsvm.kernels import PairKernel, TreeKernel

_PEER_CACHE = ("-m", "500")
# Both solvers stop at a tolerance of 0.001; more than this means two different problems.
_AGREEMENT = 0.02


def entailment(setup: Setup) -> Iterator[Result]:
    pairs, labels = linked(setup.data, "rte2_dev")
    small = [len(pair.placeholders) <= 6 for pair in pairs]
    X, y = [pair for pair, kept in zip(pairs, small, strict=True) if kept], labels[small]
    model, theirs = RelationalSVC(PairKernel()), None
    (ours,) = medians(setup.repeats, lambda: model.fit(X, y))
    if setup.tk12:
        train, test, peer_model = (setup.scratch / name for name in ("train", "test", "model"))
        _write_renamings(train, X, y)
        theirs = _run(setup.tk12 / "svm_learn", "-t", "14", *_PEER_CACHE, train, peer_model)
        _write_renamings(test, X[:30], y[:30])
        _classify(setup.tk12, test, peer_model, model.decision_function(X[:30]))
    yield speed_up(f"`fit`, K_max, {len(X)} RTE2 pairs", ours, theirs, "1.2 `-t 14`", 1000)


def questions(setup: Setup) -> Iterator[Result]:
    yield from _questions(setup, "sst", "1", 15)
    yield from _questions(setup, "ptk", "3", 10)


def _questions(
    setup: Setup, kind: Literal["sst", "ptk"], flag: str, target: float
) -> Iterator[Result]:
    train, peer_model = setup.data / "questions/NUM_train.dat", setup.scratch / "model"
    X, y = read_examples(train)
    flags = ("-t", "5", "-F", flag, *_PEER_CACHE)
    model = RelationalSVC(TreeKernel(kind), cache_mb=500)
    (fit,) = medians(setup.repeats, lambda: model.fit(X, y))
    learn = classify = None
    if setup.tk15:
        learn = _run(setup.tk15 / "svm_learn", *flags, train, peer_model)
        # 1.5 writes one question's word "ask a" so that it reads it back as a subtree.
        peer_model.write_bytes(peer_model.read_bytes().replace(b"(ask a)", b"ask a"))
        classify = _classify(setup.tk15, train, peer_model, model.decision_function(X))
    yield speed_up(f"{kind.upper()} `fit`, {len(X):,} questions", fit, learn, "1.5", target)
    if kind != "sst":
        return

    command = (Path(sys.executable), "-m", "relsvm", "learn", *flags, train, setup.scratch / "ours")
    (whole,) = medians(setup.repeats, lambda: _run(*command))
    yield speed_up("SST, the whole `relsvm learn` command", whole, learn, "1.5", 8)

    # A fresh model each time, so that building its DAG is counted.
    model.save(setup.scratch / "model.h5")
    fresh = [load(setup.scratch / "model.h5") for _ in range(setup.repeats)]
    (decide,) = medians(setup.repeats, lambda: fresh.pop().decide(X))
    yield speed_up("SST `decision_function` on them", decide, classify, "1.5", 100)


def _run(*command: Path | str) -> float:
    silent = subprocess.DEVNULL
    return seconds(lambda: subprocess.run(command, check=True, stdin=silent, stdout=silent))


def _classify(peer: Path, data: Path, model: Path, ours: Any) -> float:
    predictions = model.with_name("predictions")
    time = _run(peer / "svm_classify", data, model, predictions)
    difference = np.abs(np.loadtxt(predictions) - ours).max()
    if difference > _AGREEMENT:
        raise RuntimeError(f"the peer's decision values differ from ours by up to {difference:.3g}")
    return time


def _write_renamings(path: Path, pairs: Sequence[Pair], labels: Any) -> None:
    """The input of ``-t 14``: the plain pair, then the pair under every order of its names."""
    with path.open("w", encoding="utf-8") as file:
        for pair, label in zip(pairs, labels, strict=True):
            trees = [tree.without_placeholders() for tree in pair.trees]
            for order in permutations(range(len(pair.placeholders))):
                names = dict(zip(pair.placeholders, order, strict=True))
                trees += [_renamed(tree, names) for tree in pair.trees]
            file.write(f"{label} {' '.join(f'|BT| {tree}' for tree in trees)} |ET|\n")


def _renamed(tree: Tree, names: dict[str, int]) -> Tree:
    root = tree.to_node()
    for node in root.walk() if root else ():
        node.placeholder = node.placeholder and str(names[node.placeholder])
    return Tree(root or "")
