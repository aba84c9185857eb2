"""Seeded random trees and pairs. Few labels, so that many productions match."""

import random
import re

from relsvm.data.examples import Pair


def random_tree(rng, names=(), depth=3, marked=0.5, width=3, labels="AB"):
    mark = f"[{rng.choice(names)}]" if names and rng.random() < marked else ""
    head = rng.choice(labels) + mark
    if depth == 0 or rng.random() < 0.15:
        return f"({head} {rng.choice('xy')})"
    count = rng.randint(1, width)
    children = (random_tree(rng, names, depth - 1, marked, width, labels) for _ in range(count))
    return f"({head} {' '.join(children)})"


def reshuffled(rng, tree, names):
    """The same tree with some placeholders changed, which makes terms of many links."""
    return re.sub(
        r"\[\w+\]", lambda old: f"[{rng.choice(names)}]" if rng.random() < 0.3 else old[0], tree
    )


def random_pairs(seed, count, most_placeholders=4, depth=3):
    """Unequal counts, none at all, names used twice or in one tree only, and near-copies."""
    rng = random.Random(seed)
    pairs = []
    while len(pairs) < count:
        names = "abcdefghijkl"[: rng.randint(0, most_placeholders)]
        if names and pairs and rng.random() < 0.5:
            trees = [reshuffled(rng, str(tree), names) for tree in rng.choice(pairs).trees]
        else:
            marked, labels = rng.choice([0.3, 0.7, 1.0]), rng.choice(["A", "AB"])
            trees = [random_tree(rng, names, d, marked, 2, labels) for d in (depth, depth - 1)]
        pairs.append(Pair(*trees))
    return pairs


def renamed(pair, seed):
    names = list(pair.placeholders)
    fresh = dict(zip(names, random.Random(seed).sample(range(100), len(names)), strict=True))
    return Pair(
        *(re.sub(r"\[(\w+)\]", lambda old: f"[n{fresh[old[1]]}]", str(t)) for t in pair.trees)
    )


def as_answers(pairs, size=5):
    """In groups, each with one question as its hypothesis."""
    return [
        pair.replace(
            group=at // size,
            columns={**(pair.columns or {}), "hypothesis": f"What is {at // size}?"},
        )
        for at, pair in enumerate(pairs)
    ]
