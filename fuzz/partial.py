"""The partial tree extension against its plain Python statement, and the reader of word vectors."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from fuzz.scratch import holding
from relsvm import Pair, Tree
from relsvm.data.trees import Node
from relsvm.formats.word_vectors import WordVectorFile
from relsvm.kernels import Kernel, PairKernel, StringKernel, TreeKernel
from relsvm.reference.partial import partial_pair_kernel, smoothed_kernel, string_kernel

_LABELS = ("A", "A", "a", "b", "LEX##a::n", "LEX##b::n", "LEX##b::v", "LEX##c", "POS##A")
_VECTORS = {"a": [1.0, 0.0], "b": [0.6, 0.8], "c": [-1.0, 0.1]}
_MOST_NODES = 9


def compare_with_reference(data: bytes) -> None:
    stream = iter(data)

    def pick(count: int) -> int:
        return next(stream, 0) % count

    def tree(labels: tuple[str, ...]) -> Tree:
        nodes = [Node("A")]
        for _ in range(pick(_MOST_NODES)):
            nodes.append(Node(labels[pick(len(labels))]))
            nodes[pick(len(nodes) - 1)].children.append(nodes[-1])
        for node in nodes:
            node.placeholder = (None, *"xyz")[pick(4)] if node.children else None
        return Tree(nodes[0])

    decay, longest = (0.4, 1.0, 1e-3)[pick(3)], (None, 1, 2, 3)[pick(4)]
    weights: dict[str, Any] = {
        "decay": decay,
        "max_subsequence": longest,
        "terminal_factor": pick(3),
    }
    options: dict[str, Any] = {
        "aggregate": ("max", "mean", "sum", "none")[pick(4)],
        "combine": ("sum", "product")[pick(2)],
        "normalize": ("tree", "pair", None)[pick(3)],
    }
    pairs = [Pair(tree(_LABELS[:3]), tree(_LABELS[:3])) for _ in range(2)]
    trees = [tree(_LABELS).without_placeholders() for _ in range(3)]
    smoothed = TreeKernel("sptk", normalize=False, embeddings=_VECTORS).set_params(**weights)
    cases: list[tuple[Kernel, list[Any], Callable[[Any, Any], float]]] = [
        (
            PairKernel(kind="ptk").set_params(**weights, **options),
            pairs,
            lambda a, b: partial_pair_kernel(a, b, **weights, **options),
        ),
        (smoothed, trees, lambda a, b: smoothed_kernel(a, b, _VECTORS, **weights)),
        (
            StringKernel(decay, longest, normalize=False),
            trees,
            lambda a, b: string_kernel(a.words(), b.words(), decay, longest),
        ),
    ]
    for kernel, examples, reference in cases:
        expected = np.array([[reference(a, b) for b in examples] for a in examples])
        np.testing.assert_allclose(kernel(examples), expected, rtol=1e-9)
        np.testing.assert_allclose(kernel(examples[1:], examples), expected[1:], rtol=1e-9)
        np.testing.assert_allclose(kernel.diag(examples), expected.diagonal(), rtol=1e-9)


def seeds() -> list[bytes]:
    return [random.Random(seed).randbytes(150) for seed in range(20)]


def read_word_vectors(data: bytes) -> None:
    file = WordVectorFile(str(holding(data)))
    file.read([word for word in data.decode(errors="replace").split() if word in file])


def word_vector_seeds() -> list[bytes]:
    return [b"2 2\ndog 1 0.5\ncat -1e-3 2\n", b" 3\na 1\n. . . 2\n", b"dog::n\t1.0\t0\t1,2\n"]
