"""One candidate's trees and vector, which docs/reference/relations.md describes."""

from collections import defaultdict
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from relsvm.data.dependencies import DependencyParse
from relsvm.data.spans import RELATION_TREES, SpanPair
from relsvm.data.trees import Node, Tree
from relsvm.data.vectors import ByteVector
from relsvm.errors import InputError
from relsvm.text.encoder import Vectors, unit
from relsvm.text.relations.mentions import facts_of
from relsvm.text.relations.tokens import Wording

_CONTEXT = 6
# Of a longer stretch only the two ends count, which bounds the work on a sentence of many mentions.
_MOST_BETWEEN = 40
# Version 2 bounds the rest of it. Of a longer path, and of its words between, a few near each end.
_LONGEST_PATH, _NEAR, _MOST_DEPENDENTS, _LARGEST_SUBTREE = 16, 3, 12, 80
_ROOT = -1


class Candidate:
    """``x`` and ``y`` are the positions of the two spans' words, and ``path`` leads from X to Y."""

    def __init__(
        self, parse: DependencyParse, wording: Wording, pair: SpanPair, version: int
    ) -> None:
        ends, self._facts, self._layout = pair.ends, facts_of(pair), _layout_of(parse)
        self._tokens, self._hidden, self._ends = parse.tokens, wording.hidden, ends
        self.x, self.y = (wording.words_of(end.pieces) for end in ends)
        if not (self.x and self.y):
            raise InputError("a span holds only characters that cannot be seen")
        # A span's head is its highest word, and of several the last.
        up, down = (min(map(self._ancestry, reversed(own)), key=len) for own in (self.x, self.y))
        self._top = next(filter(set(down).__contains__, up))
        self._up, self._down = up[: up.index(self._top)], down[: down.index(self._top)][::-1]
        self._is_far = version > 1 and len(self._up) + len(self._down) > _LONGEST_PATH
        self._most_dependents = _MOST_DEPENDENTS if version > 1 else None
        if self._is_far:
            self._up, self._down = self._up[:_NEAR], self._down[-_NEAR:]
        self.path = [*self._up, self._top, *self._down]
        self._names = {self.path[-1]: "Y", self.path[0]: "X" if len(self.path) > 1 else "X=Y"}
        self._left, self._right = sorted([self.x, self.y])
        between = range(self._left[-1] + 1, self._right[0])
        self._distance, half = len(between), _NEAR if self._is_far else _MOST_BETWEEN // 2
        self.between = (
            [*between] if len(between) <= 2 * half else [*between[:half], *between[-half:]]
        )

    def trees(self) -> dict[str, Tree]:
        roots = self._words(), self._path(), self._spans(), self._subtree()
        return dict(zip(RELATION_TREES, map(Tree, roots), strict=True))

    def vector(self, words: Vectors) -> ByteVector:
        """Of length 1, unless one of its five parts is empty."""
        path = [at for at in self.path[1:-1] + self._ancestry(self._top)[1:3] if at != _ROOT]
        parts = unit(
            np.array([words[own].sum(axis=0) for own in (self.x, self.y, path, self.between)])
        )
        return ByteVector.of(np.append(parts, unit(parts[0] - parts[1])) / 5**0.5)

    def _ancestry(self, at: int) -> list[int]:
        if at not in (known := self._layout.ancestries):
            found = [at]
            while found[-1] != _ROOT:
                found.append(self._tokens[found[-1]].head)
            known[at] = found
        return known[at]

    def _form(self, at: int) -> str:
        if at in self._hidden:
            return (self._hidden[at] or "entity").upper()
        return self._tokens[at].form.lower()

    def _lemma(self, at: int) -> str:
        return self._form(at) if at in self._hidden else self._tokens[at].lemma.lower()

    def _relation(self, at: int) -> str:
        return self._tokens[at].relation.lower()

    def _words(self) -> Node:
        first, last = self._left[0], max(self.x[-1], self.y[-1])
        names = ("X", "Y") if self._left is self.x else ("Y", "X")
        parts = {
            "before": range(max(0, first - _CONTEXT), first),
            names[0]: self._left,
            "between": self.between,
            names[1]: self._right,
            "after": range(last + 1, min(len(self._tokens), last + 1 + _CONTEXT)),
        }
        return Node("words", [_flat(n, [*map(self._form, own)]) for n, own in parts.items() if own])

    def _path(self) -> Node:
        steps = [f"←{self._relation(at)}" for at in self._up]
        steps += [f"→{self._relation(at)}" for at in self._down]
        skipped, children = {*self.path, *self.x, *self.y}, []
        for at, step in zip(self.path, [*steps, None], strict=True):
            if at == _ROOT:  # the spans are in two sentences
                children.append(_flat("word", ["ROOT", "ROOT"]))
            else:
                name = self._names.get(at)
                spellings = [name or self._lemma(at), name or self._tokens[at].pos]
                others = (own for own in self._layout.dependents[at] if own not in skipped)
                for other in islice(others, self._most_dependents):
                    spellings.append(f"→{self._relation(other)} {self._lemma(other)}")
                children.append(_flat("word", spellings))
            if step:
                children.append(_flat("step", [step]))
        return Node("path", children)

    def _apart(self) -> str:
        """The number of words between the spans, or else how they overlap."""
        if self._left[-1] < self._right[0]:
            return str(self._distance)
        x, y = set(self.x), set(self.y)
        if x == y:
            return "same"
        if x > y:
            return "X holds Y"
        return "Y holds X" if y > x else "mixed"

    def _spans(self) -> Node:
        children = [_flat("distance", [self._apart()])]
        if self._facts:
            children.append(_flat("mentions", self._facts))
        if any(end.type for end in self._ends):
            children.append(_flat("types", [end.type or "?" for end in self._ends]))
        for name, own in (("X", self.x), ("Y", self.y)):
            lemmas = [self._lemma(at) for at in own if at not in self._hidden]
            if lemmas:
                children.append(_flat(name, lemmas))
        return Node("spans", children)

    def _subtree(self) -> Node:
        """The smallest one that holds the path and the words between."""
        words = [*self.path, *(at for at in self.between if self._tokens[at].pos != "PUNCT")]
        top, members = (self._top, set(self.path)) if self._is_far else self._spanning(words)
        if self._most_dependents and len(members) > _LARGEST_SUBTREE:
            top, members = self._top, set(self.path)
        nodes = {at: Node(self._names.get(at, "") + self._relation(at)) for at in members - {_ROOT}}
        nodes[_ROOT] = Node("ROOT")
        for at in sorted(members - {_ROOT}):
            word = self._names[at] if at in self._names.keys() & self._hidden else self._lemma(at)
            nodes[at].children.append(_flat(self._names.get(at, self._tokens[at].pos), [word]))
            if at != top:
                nodes.get(self._tokens[at].head, nodes[top]).children.append(nodes[at])
        return nodes[top]

    def _spanning(self, words: list[int]) -> tuple[int, set[int]]:
        """The lowest word above them all, and the words on the way up to it."""
        line = self._ancestry(words[0])
        heights, highest, members = {at: height for height, at in enumerate(line)}, 0, set[int]()
        for at in words:
            while at not in heights and at not in members:
                members.add(at)
                at = self._tokens[at].head
            highest = max(highest, heights.get(at, 0))
        return line[highest], members.union(line[: highest + 1])


class _Layout(NamedTuple):
    """What all of a sentence's candidates need of its parse. ``dependents`` are no punctuation."""

    dependents: dict[int, list[int]]
    ancestries: dict[int, list[int]]


@lru_cache(maxsize=1)  # a sentence's candidates come in a run
def _layout_of(parse: DependencyParse) -> _Layout:
    dependents = defaultdict(list)
    for at, token in enumerate(parse.tokens):
        if token.pos != "PUNCT":
            dependents[token.head].append(at)
    return _Layout(dependents, {})


def _flat(label: str, words: list[str]) -> Node:
    return Node(label, [*map(Node, words)])
