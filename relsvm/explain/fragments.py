"""The largest fragments that two trees share under a correspondence."""

from collections.abc import Mapping

from relsvm.data.trees import Node, Tree
from relsvm.errors import LimitError

# Each match is spelled out, at a few microseconds apiece.
MAX_MATCHES = 500_000

_Production = tuple[tuple[str, object], ...]


def shared_fragments(
    first: Tree, second: Tree, names: tuple[Mapping[str, str], Mapping[str, str]], decay: float
) -> dict[str, float]:
    """Each largest fragment, with the sum of Δ over its nodes. Together they make up Eq. 1.

    ``names`` gives the common name of each tree's linked placeholders.
    """
    ours, theirs = (
        _productions(tree, own) for tree, own in zip((first, second), names, strict=True)
    )
    partners: dict[_Production, list[Node]] = {}
    for node, production in theirs.items():
        partners.setdefault(production, []).append(node)
    if sum(len(partners.get(production, ())) for production in ours.values()) > MAX_MATCHES:
        raise LimitError(f"more than {MAX_MATCHES:,} pairs of nodes match")

    # For each match that no parent has absorbed yet: its Δ, the sum of Δ in it, and its spelling.
    largest: dict[tuple[Node, Node], tuple[float, float, str]] = {}
    for node, production in ours.items():
        for partner in partners.get(production, ()):
            delta, below, spelled = decay, 0.0, [_spelling(node, names[0])]
            for children in zip(node.children, partner.children, strict=True):
                unmatched = 0.0, 0.0, _spelling(children[0], names[0])
                child_delta, child_sum, child_spelled = largest.pop(children, unmatched)
                delta, below = delta * (1 + child_delta), below + child_sum
                spelled.append(child_spelled)
            largest[node, partner] = delta, delta + below, f"({' '.join(spelled)})"

    weights: dict[str, float] = {}
    for _, weight, brackets in largest.values():
        weights[brackets] = weights.get(brackets, 0.0) + weight
    return weights


def _productions(tree: Tree, names: Mapping[str, str]) -> dict[Node, _Production]:
    """Of the nodes that can match, children first."""
    if (root := tree.to_node()) is None:
        return {}
    productions: dict[Node, _Production] = {}
    for node in reversed(list(root.walk())):
        symbols = [node, *node.children]
        if node.children and all(s.placeholder is None or s.placeholder in names for s in symbols):
            productions[node] = tuple(
                (s.label, s.placeholder and names[s.placeholder]) for s in symbols
            )
    return productions


def _spelling(node: Node, names: Mapping[str, str]) -> str:
    return node.label if node.placeholder is None else f"{node.label}[{names[node.placeholder]}]"
