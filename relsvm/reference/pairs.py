"""Eq. 1 and 2 of Moschitti and Zanzotto (2007) in plain Python.

This is the specification that the engine is tested against. It takes factorial time, and nothing
else in the library calls it.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations

from relsvm.data.examples import Pair
from relsvm.data.trees import Node, Tree

Correspondence = dict[str, str]
OnTrees = Callable[[Tree, Tree, Correspondence], float]


def correspondences(first: Pair, second: Pair) -> Iterator[Correspondence]:
    """C of Sec. 2.3: every injection from the smaller set of placeholders into the larger."""
    ours, theirs = first.placeholders, second.placeholders
    if len(ours) <= len(theirs):
        return (dict(zip(ours, image, strict=True)) for image in permutations(theirs, len(ours)))
    return (dict(zip(source, theirs, strict=True)) for source in permutations(ours, len(theirs)))


def same_symbol(first: Node, second: Node, c: Correspondence) -> bool:
    if first.placeholder is None or second.placeholder is None:
        return first.label == second.label and first.placeholder == second.placeholder
    return first.label == second.label and c.get(first.placeholder) == second.placeholder


def same_production(first: Node, second: Node, c: Correspondence) -> bool:
    ours, theirs = [first, *first.children], [second, *second.children]
    if first.is_word or len(ours) != len(theirs):
        return False
    return all(same_symbol(a, b, c) for a, b in zip(ours, theirs, strict=True))


def delta(first: Node, second: Node, c: Correspondence, decay: float) -> float:
    """Δ of Sec. 3.3: the weight of the fragments that both nodes root."""
    if not same_production(first, second, c):
        return 0.0
    children = zip(first.children, second.children, strict=True)
    return decay * math.prod(1 + delta(a, b, c, decay) for a, b in children)


def nodes(tree: Tree) -> list[Node]:
    root = tree.to_node()
    return list(root.walk()) if root else []


def tree_kernel(first: Tree, second: Tree, c: Correspondence, decay: float) -> float:
    """Eq. 1, under a correspondence as in Eq. 4."""
    theirs = nodes(second)
    return math.fsum(delta(a, b, c, decay) for a in nodes(first) for b in theirs)


def pair_kernel(
    first: Pair,
    second: Pair,
    aggregate: str = "max",
    combine: str = "sum",
    decay: float = 0.4,
    normalize: str | None = "tree",
) -> float:
    """Eq. 2, with the parameters of ``PairKernel``."""
    on_trees = partial(tree_kernel, decay=decay)
    return over_correspondences(first, second, on_trees, aggregate, combine, normalize)


def over_correspondences(
    first: Pair, second: Pair, on_trees: OnTrees, aggregate: str, combine: str, norms: str | None
) -> float:
    """Eq. 2 for any kernel on trees."""
    if norms == "pair":
        sides = (first, second), (first, first), (second, second)
        value, *own = (over_correspondences(*s, on_trees, aggregate, combine, None) for s in sides)
        return value / (math.sqrt(math.prod(own)) or 1)
    if aggregate == "none":
        first, second = (Pair(*map(Tree.without_placeholders, p.trees)) for p in (first, second))

    def norm(tree: Tree) -> float:
        identity = {name: name for name in tree.placeholders}
        return math.sqrt(on_trees(tree, tree, identity)) or 1 if norms else 1

    slots = [(a, b, norm(a) * norm(b)) for a, b in zip(first.trees, second.trees, strict=True)]
    join = math.prod if combine == "product" else math.fsum
    values = [
        join(on_trees(a, b, c) / scale for a, b, scale in slots)
        for c in correspondences(first, second)
    ]
    if aggregate == "max":
        return max(values)
    return math.fsum(values) / (len(values) if aggregate == "mean" else 1)


def projection(c: Correspondence, first: Node, second: Node) -> frozenset[tuple[str, str]]:
    """c restricted to the placeholders below two nodes. By Eq. 5, Δ depends on nothing more."""
    ours, theirs = ({node.placeholder for node in root.walk()} for root in (first, second))
    return frozenset((a, b) for a, b in c.items() if a in ours and b in theirs)
