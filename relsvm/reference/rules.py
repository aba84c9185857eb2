"""The features of ``RuleKernel``, by their spellings."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, product

from relsvm import _engine
from relsvm.data.examples import Example, Pair
from relsvm.data.trees import Node, Tree
from relsvm.reference.pairs import nodes

# A feature's spelling, and the nodes that it shows.
Occurrence = tuple[str, list[Node]]


def rule_features(
    example: Example,
    fragments: int = 2,
    rules: bool = True,
    edits: bool = True,
    words: bool = True,
    paths: bool = False,
    swaps: bool = False,
    exclude: Collection[str] = (),
) -> dict[str, float]:
    """Each group is a set, scaled to length 1. The kernel is the dot product of two of these."""
    wanted = {"rules": rules, "edits": edits, "words": words, "paths": paths, "swaps": swaps}
    sides = sides_of(example, example.trees)
    features: dict[str, float] = {}
    for group in ("fragments", *filter(wanted.get, wanted)):
        found = {spelling for spelling, _ in occurrences(sides, group, fragments)}
        kept = {s for s in found if not any(_matches(pattern, s) for pattern in exclude)}
        features |= {spelling: len(kept) ** -0.5 for spelling in kept}
    return features


def sides_of(example: Example, trees: Sequence[Tree]) -> dict[str, list[Node]]:
    """The nodes of each of these trees of the example, by the prefix of its fragments."""
    if len(trees) == 2 and (isinstance(example, Pair) or not example.tree_names):
        return {"text: ": nodes(trees[0]), "hypothesis: ": nodes(trees[1])}
    return {
        f"tree {slot}: " if slot else "": nodes(Tree(tree, literal_labels=True))
        for slot, tree in enumerate(trees)
    }


def occurrences(sides: dict[str, list[Node]], group: str, fragments: int) -> Iterator[Occurrence]:
    """A fragment shows its root and then its frontier, and a rule those of both productions."""
    if group == "fragments":
        for side, roots in sides.items():
            for root in roots:
                for expanded in _fragments(root, fragments):
                    yield side + _spelling(root, expanded, {}), [root, *_frontier(root, expanded)]
        return
    if "text: " not in sides:
        return
    text, hypothesis = sides.values()
    if group in ("rules", "edits"):
        for left, right in product(text, hypothesis):
            if left.placeholder and left.placeholder == right.placeholder:
                yield from (_rules if group == "rules" else _edits)(left, right)
    else:
        yield from {"words": _lone_words, "paths": _paths, "swaps": _swaps}[group](text, hypothesis)


def _matches(pattern: str, spelling: str) -> bool:
    return bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), spelling, re.DOTALL))


def _frontier(node: Node, expanded: Collection[Node]) -> list[Node]:
    if node not in expanded:
        return [node]
    return [end for child in node.children for end in _frontier(child, expanded)]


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


def _rules(left: Node, right: Node) -> Iterator[Occurrence]:
    names: dict[str, str] = {}
    spelling = f"{_spelling(left, [left], names)} ⇒ {_spelling(right, [right], names)}"
    yield spelling, [left, *left.children, right, *right.children]


def _edits(left: Node, right: Node) -> Iterator[Occurrence]:
    before, after = _children(left), _children(right)
    if not before or not after:  # a tag, against which every child of a phrase would seem edited
        return
    dropped, added = sorted(before.keys() - after.keys()), sorted(after.keys() - before.keys())
    swapped, children = {name for name, _ in dropped} & {name for name, _ in added}, before | after
    for edited, form in (dropped, "[X](… {}) ⇒ [X](…)"), (added, "[X](…) ⇒ [X](… {})"):
        for label, detail in edited:
            if label not in swapped:
                yield form.format(label), [left, right, children[label, detail]]
                yield form.format(label + detail), [left, right, children[label, detail]]
    for (label, old), (other, new) in product(dropped, added):
        if label == other:
            shown = [left, right, children[label, old], children[label, new]]
            yield f"[X](… {label}) ⇒ [X](… {label}′)", shown
            yield f"[X](… {label}{old}) ⇒ [X](… {label}{new})", shown


def _children(parent: Node) -> dict[tuple[str, str], Node]:
    """By each one's label, with its link or else its own word."""
    described = {}
    for child in (child for child in parent.children if not child.is_word):
        if child.placeholder:
            detail = "[X]" if child.placeholder == parent.placeholder else "[Y]"
        else:
            word = own_word(child)
            detail = f"({_label(word)})" if word else ""
        described[_label(child), detail] = child
    return described


def own_word(node: Node) -> Node | None:
    """Its last child that is a word, or a tag over one word."""
    for child in reversed(node.children):
        if child.is_word:
            return child
        if child.is_preterminal and len(child.children) == 1:
            return child.children[0]
    return None


def _lone_words(text: list[Node], hypothesis: list[Node]) -> Iterator[Occurrence]:
    for side, own, other in ("text", text, hypothesis), ("hypothesis", hypothesis, text):
        for word in _lone(own, other):
            yield f"only in the {side}: {_label(word)}", [word]


def _lone(own: list[Node], other: list[Node]) -> list[Node]:
    shared = {_label(node) for node in other if node.is_word}
    return [node for node in own if node.is_word and _label(node) not in shared]


def _paths(text: list[Node], hypothesis: list[Node]) -> Iterator[Occurrence]:
    """A placeholder's anchor in a tree is the first node that bears it."""
    theirs, ours = (
        {name: next(n for n in own if n.placeholder == name) for name in _names(own)}
        for own in (text, hypothesis)
    )
    parents = {child: node for node in (*text, *hypothesis) for child in node.children}
    for x, y in combinations([name for name in ours if name in theirs], 2):
        before, after = _path(parents, theirs[x], theirs[y], 4), _path(parents, ours[x], ours[y], 3)
        if before and after and before[0] != after[0]:
            yield f"{before[0]} ⇒ {after[0]}", before[1] + after[1]


def _names(tree: list[Node]) -> list[str]:
    return [*dict.fromkeys(node.placeholder for node in tree if node.placeholder)]


def _path(parents: dict[Node, Node], first: Node, last: Node, most: int) -> Occurrence | None:
    """Each step has the label of its lower node."""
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
        word = None if reached.placeholder else own_word(reached)
        name = _label(word) if word else "_"
        if reached is last:
            name = "Y"
        spelling += f" {arrow}{_label(lower)} {name}"
    return spelling, [first, *(reached for _, _, reached in steps)]


def _swaps(text: list[Node], hypothesis: list[Node]) -> Iterator[Occurrence]:
    dropped, added = _lone_tags(text, hypothesis), _lone_tags(hypothesis, text)
    for (_, tag, word), (_, other, new) in product(dropped, added):
        if tag.label == other.label:
            yield f"{_label(word)} ⇒ {_label(new)}", [word, new]
    for relation, _, word in added:
        yield f"added as {_label(relation)}: {_label(word)}", [word]


def _lone_tags(own: list[Node], other: list[Node]) -> list[tuple[Node, Node, Node]]:
    """Each word that the other tree lacks, and that is alone under a tag, after its two nodes."""
    lone = set(_lone(own, other))
    return [
        (node, tag, tag.children[0])
        for node in own
        for tag in node.children
        if len(tag.children) == 1 and tag.children[0] in lone
    ]
