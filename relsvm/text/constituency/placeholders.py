"""From anchors to placeholders, and the pruning of the text's tree."""

from relsvm.data.trees import Node, Tree
from relsvm.text.constituency.anchors import Anchoring
from relsvm.text.constituency.syntax import Syntax


def linked_trees(anchoring: Anchoring, prune: bool) -> tuple[Tree, Tree]:
    """Mark the anchoring's own copies of the trees, and return them."""
    text, hypothesis = anchoring.text, anchoring.hypothesis
    _name_anchors(anchoring)
    _climb(text)
    _climb(hypothesis)
    if prune:
        _prune(text)
    return Tree(text.root or ""), Tree(hypothesis.root or "")


def _name_anchors(anchoring: Anchoring) -> None:
    """Anchors that join the same two chunks share a name."""
    names: dict[tuple[int, int], str] = {}
    for word, anchor in anchoring.anchors.items():
        ends = word.node, anchor.word.node
        if not all(node.label for node in ends):
            continue
        # A node holds one name, so words that share a word of the text share its name too.
        name = anchor.word.node.placeholder or names.setdefault(
            (word.chunk, anchor.word.chunk), str(len(names) + 1)
        )
        for node in ends:
            node.placeholder = node.placeholder or name


def _climb(syntax: Syntax) -> None:
    """A phrase takes the name of its head. The root, which only joins sentences, takes none."""
    for node in reversed(syntax.nodes[1:]):
        if node.children and node.label and node.placeholder is None:
            node.placeholder = syntax.heads[node].placeholder


def _prune(syntax: Syntax) -> None:
    """Keep the marked nodes, their ancestors, and the words directly under those."""
    linked: set[Node] = set()
    for node in reversed(syntax.nodes):
        if node.placeholder or not linked.isdisjoint(node.children):
            linked.add(node)
            node.children = [
                child
                for child in node.children
                if child in linked or child.is_word or child.is_preterminal
            ]
