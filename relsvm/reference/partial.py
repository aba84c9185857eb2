"""The partial tree kernels and the string kernel in plain Python, by listing every subsequence.

This is the specification that the engines are tested against. It takes exponential time, and
nothing else in the library calls it.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations
from typing import Any, TypeVar

from relsvm.data.examples import Pair
from relsvm.data.trees import Node, Tree
from relsvm.reference.pairs import Correspondence, nodes, over_correspondences, same_symbol

T = TypeVar("T")
Similarity = Callable[[Node, Node], float]

_KELP_PREFIXES = ("LEX##", "POS##", "SYNT##", "COMP##")


def subsequence_sum(
    first: Sequence[T],
    second: Sequence[T],
    weight: Callable[[T, T], float],
    decay: float,
    max_subsequence: int | None,
) -> float:
    """Over two subsequences of one length: their matches' weights, times λ for each gap."""

    def terms() -> Iterator[float]:
        for length in range(1, (max_subsequence or len(first)) + 1):
            for ours in combinations(range(len(first)), length):
                for theirs in combinations(range(len(second)), length):
                    gaps = ours[-1] - ours[0] + theirs[-1] - theirs[0] - 2 * (length - 1)
                    matches = zip(ours, theirs, strict=True)
                    yield decay**gaps * math.prod(weight(first[i], second[j]) for i, j in matches)

    return math.fsum(terms())


def string_kernel(
    first: Sequence[str],
    second: Sequence[str],
    decay: float = 0.4,
    max_subsequence: int | None = 5,
    match_weight: float = 1.0,
) -> float:
    """``StringKernel``, not normalised."""
    return subsequence_sum(
        first, second, lambda a, b: match_weight * (a == b), decay, max_subsequence
    )


def partial_tree_kernel(
    first: Sequence[Node],
    second: Sequence[Node],
    similarity: Similarity,
    decay: float = 0.4,
    mu: float = 0.4,
    terminal_factor: float = 1.0,
    max_subsequence: int | None = 5,
) -> float:
    """The sum of Δ over two trees' nodes (Moschitti 2006), with σ as in Croce et al. (2011)."""

    @cache
    def delta(a: Node, b: Node) -> float:
        if not (sigma := similarity(a, b)):
            return 0.0
        if a.is_word or b.is_word:
            return sigma * mu * decay**2 * terminal_factor
        below = subsequence_sum(a.children, b.children, delta, decay, max_subsequence)
        return sigma * mu * (decay**2 + below)

    return math.fsum(delta(a, b) for a in first for b in second)


def smoothed_kernel(
    first: Tree,
    second: Tree,
    vectors: Mapping[str, Sequence[float]],
    threshold: float = 0.01,
    **weights: Any,
) -> float:
    """``TreeKernel("sptk")``, not normalised. ``weights`` are those of ``partial_tree_kernel``."""
    ours, theirs = nodes(first), nodes(second)
    tags = {child: node.label for node in ours + theirs for child in node.children}

    def word(node: Node) -> tuple[tuple[str, str], list[float]] | None:
        """Its part of speech and unit vector, rounded to 26 binary places."""
        if node.label.startswith("LEX##"):
            lemma, pos = [*node.label.removeprefix("LEX##").rsplit("::", 1), ""][:2]
            tag, keys = ("LEX", pos), [f"{lemma}::{pos}", lemma, lemma.lower()]
        elif node.is_word and not node.label.startswith(_KELP_PREFIXES):
            keys = [node.label, node.label.lower()] * any(map(str.isalnum, node.label))
            tag = "leaf", tags.get(node, "")
        else:
            return None
        vector = next((vectors[key] for key in keys if key in vectors), ())
        norm = math.hypot(*vector)
        return (tag, [round(x / norm * 2**26) / 2**26 for x in vector]) if norm else None

    def similarity(a: Node, b: Node) -> float:
        one, other = word(a), word(b)
        if one is None or other is None:
            return one is other and same_symbol(a, b, {name: name for name in first.placeholders})
        if a.label == b.label:
            return 1.0
        cosine = math.fsum(x * y for x, y in zip(one[1], other[1], strict=True))
        return cosine if one[0] == other[0] and cosine >= threshold else 0.0

    return partial_tree_kernel(ours, theirs, similarity, **weights)


def partial_pair_kernel(
    first: Pair,
    second: Pair,
    aggregate: str = "max",
    combine: str = "sum",
    normalize: str | None = "tree",
    **weights: Any,
) -> float:
    """``PairKernel(kind="ptk")``: Eq. 2 over partial trees, one correspondence after another."""

    def under(a: Tree, b: Tree, c: Correspondence) -> float:
        return partial_tree_kernel(nodes(a), nodes(b), lambda x, y: same_symbol(x, y, c), **weights)

    return over_correspondences(first, second, under, aggregate, combine, normalize)
