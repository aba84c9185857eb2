"""The engine's methods against each other, on trees that the bytes choose."""

import os
import random
from functools import partial
from typing import TypeVar
from unittest import mock

import numpy as np

from relsvm import Pair, Tree, reference
from relsvm.compute.machine import Machine
from relsvm.data.trees import Node
from relsvm.kernels import Kernel, PairKernel, TreeKernel

T = TypeVar("T")

_FEW_NAMES = (None, *"abcde")
_MANY_NAMES = (None, *"abcdefghijkl")
_MOST_NODES = 24
_assert_close = partial(np.testing.assert_allclose, rtol=1e-9, atol=1e-12)


class _Choices:
    """Each byte is one choice, and the first option is taken once they run out."""

    def __init__(self, data: bytes) -> None:
        self._bytes = iter(data)
        self.names: tuple[str | None, ...] = _FEW_NAMES

    def of(self, *options: T) -> T:
        return options[next(self._bytes, 0) % len(options)]

    def tree(self) -> Tree:
        nodes = [Node("A")]
        for _ in range(self.of(*range(_MOST_NODES))):
            nodes.append(Node(self.of("A", "A", "B")))
            self.of(*nodes[-2::-1]).children.append(nodes[-1])
        return self.marked(Tree(nodes[0]))

    def marked(self, tree: Tree) -> Tree:
        """The same shape under other placeholders, which is what makes terms of many links."""
        root = tree.to_node()
        assert root is not None
        for node in root.walk():
            if node.children:
                node.placeholder = self.of(node.placeholder, *self.names)
        return Tree(root)


def compare_methods(data: bytes) -> None:
    choose = _Choices(data)
    decay = choose.of(0.4, 1.0, 1e-3)
    on_pairs = PairKernel(decay=decay).set_params(
        aggregate=choose.of("max", "max", "mean", "sum", "none"),
        combine=choose.of("sum", "product"),
        normalize=choose.of("tree", "pair", None),
        beam_width=choose.of(1, 2, 7),
        beam_start=choose.of("assignment", "empty"),
        on_limit=choose.of("error", "best"),
    )
    on_trees = TreeKernel(decay=decay).set_params(
        kind=choose.of("ptk", "sst", "st", "sst_bow", "st_v12", "st_bow"),
        max_subsequence=choose.of(5, 1, 2, 3, None),
        terminal_factor=choose.of(1.0, 5.0),
        normalize=choose.of(True, False),
        slots=choose.of("matching", "all", "preference"),
    )
    first = Pair(choose.tree(), choose.tree())
    pairs = [first, Pair(*map(choose.marked, first.trees)), Pair(choose.tree(), first.text)]

    _check_paths(on_trees, pairs)
    exact = _check_paths(on_pairs, pairs)
    for method in ("naive", "fast"):
        _assert_close(on_pairs.set_params(method=method)(pairs), exact)
    if on_pairs.aggregate == "max":
        assert (_check_paths(on_pairs.set_params(method="beam"), pairs) <= exact * (1 + 1e-9)).all()

    choose.names = _MANY_NAMES
    _check_searches(decay, [Pair(*map(choose.marked, first.trees)) for _ in range(2)])


def seeds() -> list[bytes]:
    return [random.Random(seed).randbytes(400) for seed in range(20)]


def _check_searches(decay: float, pairs: list[Pair]) -> None:
    """Past what can be enumerated, a value and its correspondence come from separate searches."""
    kernel, (first, second) = PairKernel(decay=decay, normalize=None), pairs
    c = kernel.correspondence(first, second)
    trees = zip(first.trees, second.trees, strict=True)
    attained = sum(reference.tree_kernel(ours, theirs, c, decay) for ours, theirs in trees)
    _assert_close(kernel([first], [second]).item(), attained)


def _check_paths(kernel: Kernel, pairs: list[Pair]) -> np.ndarray:
    """The triangle, the rectangle, the diagonal and the folded weights are separate code."""
    gram = kernel(pairs)
    rounding = 1e-9 * np.abs(gram).max()
    _assert_close(kernel(pairs[::-1], pairs), gram[::-1], atol=rounding)
    _assert_close(kernel.diag(pairs), gram.diagonal(), atol=rounding)
    with mock.patch.dict(os.environ, RELSVM_VECTOR_PATH="scalar"):
        np.testing.assert_array_equal(kernel(pairs), gram)
    machine = Machine(kernel, pairs, np.eye(len(pairs)), np.zeros(len(pairs)))
    _assert_close(machine.decide(pairs), gram, atol=rounding)
    return gram
