"""The features of ``RuleKernel``, by their spellings."""

from collections.abc import Collection, Iterator
from itertools import combinations, product

from relsvm import _engine
from relsvm.data.examples import Example, Pair
from relsvm.data.trees import Node, Tree
from relsvm.reference.pairs import nodes


def rule_features(
    example: Example,
    fragments: int = 2,
    rules: bool = True,
    edits: bool = True,
    words: bool = True,
    paths: bool = False,
    swaps: bool = False,
) -> dict[str, float]:
    """Each group is a set, scaled to length 1. The kernel is the dot product of two of these."""
    groups: list[set[str]] = []
    if isinstance(example, Pair) or (len(example.trees) == 2 and not example.tree_names):
        text, hypothesis = map(nodes, example.trees)
        sides = {"text: ": text, "hypothesis: ": hypothesis}
        linked = [
            (left, right)
            for left, right in product(text, hypothesis)
            if left.placeholder and left.placeholder == right.placeholder
        ]
        if rules:
            groups.append({_rule(left, right) for left, right in linked})
        if edits:
            groups.append({edit for left, right in linked for edit in _edits(left, right)})
        if words:
            groups.append(_lone_words(text, hypothesis))
        if paths:
            groups.append(set(_paths(text, hypothesis)))
        if swaps:
            groups.append(set(_swaps(text, hypothesis)))
    else:
        sides = {
            f"tree {slot}: " if slot else "": nodes(Tree(tree, literal_labels=True))
            for slot, tree in enumerate(example.trees)
        }
    groups.append(
        {
            side + _spelling(root, expanded, {})
            for side, roots in sides.items()
            for root in roots
            for expanded in _fragments(root, fragments)
        }
    )
    return {spelling: len(group) ** -0.5 for group in groups for spelling in group}


def _fragments(root: Node, most: int) -> set[frozenset[Node]]:
    """A fragment is the set of the nodes whose productions it has."""
    found: set[frozenset[Node]] = set()
    newest = {frozenset([root])} if root.children else set()
    for _ in range(most):
        found |= newest
        newest = {
            fragment | {child}
            for fragment in newest
            for node in fragment
            for child in node.children
            if child.children
        }
    return found


def _label(node: Node) -> str:
    return "\\…" if node.label == "…" else _engine.escape(node.label, True)


def _spelling(node: Node, expanded: Collection[Node], names: dict[str, str]) -> str:
    """``names`` gains each placeholder as it first appears."""
    head = _label(node)
    if node.placeholder:
        fresh = "XYZWVUTSRQ"[len(names)] if len(names) < 10 else f"X{len(names)}"
        head += f"[{names.setdefault(node.placeholder, fresh)}]"
    if node not in expanded:
        return head
    return f"{head}({' '.join(_spelling(child, expanded, names) for child in node.children)})"


def _rule(left: Node, right: Node) -> str:
    names: dict[str, str] = {}
    return f"{_spelling(left, [left], names)} ⇒ {_spelling(right, [right], names)}"


def _edits(left: Node, right: Node) -> Iterator[str]:
    before, after = _children(left), _children(right)
    if not before or not after:  # a tag, against which every child of a phrase would seem edited
        return
    dropped, added = before - after, after - before
    swapped = {label for label, _ in dropped} & {label for label, _ in added}
    for edited, form in (dropped, "[X](… {}) ⇒ [X](…)"), (added, "[X](…) ⇒ [X](… {})"):
        for label, detail in edited:
            if label not in swapped:
                yield form.format(label)
                yield form.format(label + detail)
    for (label, old), (other, new) in product(dropped, added):
        if label == other:
            yield f"[X](… {label}) ⇒ [X](… {label}′)"
            yield f"[X](… {label}{old}) ⇒ [X](… {label}{new})"


def _children(parent: Node) -> set[tuple[str, str]]:
    """Each one's label, with its link or else its own word."""
    described = set()
    for child in (child for child in parent.children if not child.is_word):
        if child.placeholder:
            detail = "[X]" if child.placeholder == parent.placeholder else "[Y]"
        else:
            word = _own_word(child)
            detail = f"({_label(word)})" if word else ""
        described.add((_label(child), detail))
    return described


def _own_word(node: Node) -> Node | None:
    """Its last child that is a word, or a tag over one word."""
    for child in reversed(node.children):
        if child.is_word:
            return child
        if child.is_preterminal and len(child.children) == 1:
            return child.children[0]
    return None


def _lone_words(text: list[Node], hypothesis: list[Node]) -> set[str]:
    ours, theirs = ({_label(node) for node in own if node.is_word} for own in (text, hypothesis))
    return {f"only in the text: {word}" for word in ours - theirs} | {
        f"only in the hypothesis: {word}" for word in theirs - ours
    }


def _paths(text: list[Node], hypothesis: list[Node]) -> Iterator[str]:
    """A placeholder's anchor in a tree is the first node that bears it."""
    theirs, ours = (
        {name: next(n for n in own if n.placeholder == name) for name in _names(own)}
        for own in (text, hypothesis)
    )
    for x, y in combinations([name for name in ours if name in theirs], 2):
        before, after = _path(text, theirs[x], theirs[y], 4), _path(hypothesis, ours[x], ours[y], 3)
        if before and after and before != after:
            yield f"{before} ⇒ {after}"


def _names(tree: list[Node]) -> list[str]:
    return [*dict.fromkeys(node.placeholder for node in tree if node.placeholder)]


def _path(tree: list[Node], first: Node, last: Node, most: int) -> str | None:
    """Each step has the label of its lower node."""
    parents = {child: node for node in tree for child in node.children}
    up, down = [first], [last]
    for line in (up, down):
        while line[-1] in parents:
            line.append(parents[line[-1]])
    top = next(node for node in up if node in down)
    steps = [("←", node, parents[node]) for node in up[: up.index(top)]]
    steps += [("→", node, node) for node in reversed(down[: down.index(top)])]
    if len(steps) > most:
        return None
    spelling = "X"
    for arrow, lower, reached in steps:
        word = None if reached.placeholder else _own_word(reached)
        name = "Y" if reached is last else _label(word) if word else "_"
        spelling += f" {arrow}{_label(lower)} {name}"
    return spelling


def _swaps(text: list[Node], hypothesis: list[Node]) -> Iterator[str]:
    dropped, added = _lone_tags(text, hypothesis), _lone_tags(hypothesis, text)
    for (_, tag, word), (_, other, new) in product(dropped, added):
        if tag == other:
            yield f"{word} ⇒ {new}"
    for relation, _, word in added:
        yield f"added as {relation}: {word}"


def _lone_tags(own: list[Node], other: list[Node]) -> set[tuple[str, str, str]]:
    """Each word that the other tree lacks, and that is alone under a tag, after its two labels."""
    shared = {_label(node) for node in other if node.is_word}
    return {
        (_label(node), _label(tag), _label(tag.children[0]))
        for node in own
        for tag in node.children
        if len(tag.children) == 1 and tag.children[0].is_word
        if _label(tag.children[0]) not in shared
    }
