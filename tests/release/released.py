"""What the tests of every release share: its folder, and the kernels that its user wrote."""

import json
from pathlib import Path

import numpy as np

from relsvm import read_examples
from relsvm.kernels import Kernel, TreeKernel

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASES = ["v1", "v2"]
X, y = read_examples(FIXTURES / "v1" / "pairs.jsonl")


def recorded(release, name="expected.json"):
    return json.loads((FIXTURES / release / name).read_text("utf-8"))


def assert_decides(model, examples, decisions):
    np.testing.assert_allclose(model.decide(examples)[0].squeeze(), decisions, rtol=0, atol=1e-12)


def shared_new_words(X, Y):
    ours, theirs = ([{*p.hypothesis.words()} - {*p.text.words()} for p in side] for side in (X, Y))
    return np.array([[len(a & b) for b in theirs] for a in ours])


# Pickles name these classes and this module.
class NewWords(Kernel):
    def __init__(self, degree=1):
        self.degree = degree

    def compute(self, X, Y):
        return (1 + shared_new_words(X, Y)) ** self.degree


class SquaredTrees(TreeKernel):
    def compute(self, X, Y):
        return super().compute(X, Y) ** 2


OWN_KERNELS = {"NewWords": NewWords, "SquaredTrees": SquaredTrees, "mine": shared_new_words}
