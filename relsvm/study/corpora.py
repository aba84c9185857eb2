"""The subsets and synthetic pairs that the studies run on."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relsvm.data.coercion import as_examples
from relsvm.data.examples import Pair, name_of
from relsvm.data.trees import Tree
from relsvm.errors import InputError


@dataclass(frozen=True)
class Corpus:
    """Pairs in a shuffled order whose every prefix has the classes in about their usual shares."""

    pairs: list[Pair]
    labels: NDArray[Any]

    @classmethod
    def shuffled(cls, name: str, X: Any, y: Any, seed: int) -> "Corpus":
        examples = as_examples(X)
        for at, example in enumerate(examples):
            if not isinstance(example, Pair):
                raise InputError(f"{name}, {name_of(example, at)}: a study needs pairs of trees")
        pairs = [example for example in examples if isinstance(example, Pair)]
        labels = np.zeros(len(pairs)) if y is None else np.asarray(y)
        if labels.shape != (len(pairs),):
            raise InputError(f"{name} has {len(pairs)} pairs, but labels of shape {labels.shape}")
        rng, turn = np.random.default_rng(seed), np.empty(len(pairs))
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            turn[members] = rng.permutation(len(members)) / len(members)
        return cls(pairs, labels).take(np.argsort(turn, kind="stable").tolist())

    def take(self, positions: list[int]) -> "Corpus":
        return Corpus([self.pairs[at] for at in positions], self.labels[positions])

    def capped(self, cap: int) -> "Corpus":
        return self.take(
            [at for at, pair in enumerate(self.pairs) if len(pair.placeholders) <= cap]
        )

    def prefix(self, share: float) -> "Corpus":
        size = max(len(np.unique(self.labels)), round(share * len(self.pairs)))
        return self.take(list(range(size)))


def texts_to_mark(corpus: Corpus, placeholders: int, count: int) -> list[Tree]:
    """Distinct texts with a word for each placeholder; failing that, the longest."""
    texts = dict.fromkeys(pair.text.without_placeholders() for pair in corpus.pairs)
    return sorted(texts, key=lambda text: -min(markable_nodes(text), placeholders))[:count]


def markable_nodes(text: Tree) -> int:
    root = text.to_node()
    return sum(node.is_preterminal for node in root.walk()) if root else 0


def self_pair(text: Tree, placeholders: int, seed: int) -> Pair:
    """The text paired with itself, with so many random words linked.

    Each name climbs for as long as it is the last one among its siblings, a rough head rule.
    """
    root = text.to_node()
    assert root is not None
    nodes = list(root.walk())
    words = [node for node in nodes if node.is_preterminal]
    random.Random(seed).shuffle(words)
    for name, node in enumerate(words[:placeholders]):
        node.placeholder = str(name)
    for node in reversed(nodes):
        for child in node.children:
            node.placeholder = child.placeholder or node.placeholder
    return Pair(root, root)
