"""The things that are classified: pairs of trees, pairs of sentences, and forests with vectors."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Real
from typing import Any

from relsvm.drawing import draw_trees, tags_for
from relsvm.errors import InputError, TreeSyntaxError, placed
from relsvm.trees import Node, Tree, is_nltk_tree
from relsvm.vectors import SparseVector


class Example:
    """Any number of trees and vectors, each in its slot: a line of SVM-light-TK's format.

    ``id`` names the example in messages and output; ``group`` is the question it answers.
    Neither reaches a kernel, and neither counts for equality.
    """

    __slots__ = ("group", "id", "trees", "vectors")

    def __init__(
        self,
        trees: Iterable[Any] = (),
        vectors: Iterable[Any] = (),
        *,
        id: str | None = None,
        group: str | None = None,
    ) -> None:
        if _is_tree(trees):
            trees = (trees,)
        if isinstance(vectors, Mapping | SparseVector):
            vectors = (vectors,)
        self.trees = tuple([tree if isinstance(tree, Tree) else Tree(tree) for tree in trees])
        self.vectors = tuple(
            [v if isinstance(v, SparseVector) else SparseVector(v) for v in vectors]
        )
        self.id = None if id is None else str(id)
        self.group = None if group is None else str(group)

    def _content(self) -> tuple[Any, ...]:
        return type(self), self.trees, self.vectors

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Example) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def __repr__(self) -> str:
        return f"Example({[str(tree) for tree in self.trees]}, {list(self.vectors)})"


class Pair(Example):
    """A text and a hypothesis, as trees that share placeholders.

    Parameters
    ----------
    text, hypothesis : str, nltk.Tree, Node or Tree
    features : mapping of str to float
        Named scores of the pair as a whole, such as the linker's ``"lexical"``.
    vectors : iterable of vectors
        For ``VectorKernel``.
    literal_labels : bool
        Take ``S[dcl]`` as a plain label.
    """

    __slots__ = ("features",)

    def __init__(
        self,
        text: Any,
        hypothesis: Any,
        *,
        features: Mapping[str, float] | None = None,
        vectors: Iterable[Any] = (),
        id: str | None = None,
        group: str | None = None,
        literal_labels: bool = False,
    ) -> None:
        trees = (
            named_tree(text, "text tree", literal_labels),
            named_tree(hypothesis, "hypothesis tree", literal_labels),
        )
        super().__init__(trees, vectors, id=id, group=group)
        self.features = {name: _finite(name, value) for name, value in (features or {}).items()}

    @property
    def text(self) -> Tree:
        return self.trees[0]

    @property
    def hypothesis(self) -> Tree:
        return self.trees[1]

    @property
    def placeholders(self) -> tuple[str, ...]:
        """The distinct names of both trees, in order of first appearance."""
        return tuple(dict.fromkeys(self.text.placeholders + self.hypothesis.placeholders))

    def _content(self) -> tuple[Any, ...]:
        return *super()._content(), frozenset(self.features.items())

    def __repr__(self) -> str:
        return f"Pair({str(self.text)!r}, {str(self.hypothesis)!r})"

    def _repr_svg_(self) -> str:
        """Jupyter's picture of the pair."""
        trees = {"text": self.text, "hypothesis": self.hypothesis}
        return draw_trees(trees, tags_for(self.placeholders))

    _repr_html_ = _repr_svg_


@dataclass(frozen=True, slots=True)
class SentencePair:
    """A text and a hypothesis that are not parsed yet; a ``Linker`` makes a ``Pair`` of it."""

    text: str
    hypothesis: str
    id: str | None = field(default=None, kw_only=True, compare=False)
    group: str | None = field(default=None, kw_only=True, compare=False)


AnyExample = Example | SentencePair

# "(S (" or "(NN dog)", but not "(AP) Markets fell".
_BRACKETED = re.compile(r"(\(\s*(?:[^\s()]+\s*)?\(|\([^()]*\)\s*$|$)")


def looks_like_tree(text: str) -> bool:
    """Whether a string that may be a sentence is meant as a bracketed tree."""
    return _BRACKETED.match(text.lstrip()) is not None


def name_of(example: AnyExample, position: int) -> str:
    """How messages refer to an example."""
    return f"example {position}" if example.id is None else f"example {position} (id {example.id})"


def as_examples(X: Any) -> list[AnyExample]:
    """Take a collection of examples in any accepted form.

    An item may be an example, one tree, a (text, hypothesis) tuple of trees or of sentences, or a
    vector. So the rows of a matrix, dense or sparse, or of a two-column table are examples too.
    """
    if hasattr(X, "tocsr"):
        X = _sparse_rows(X)
    elif hasattr(X, "to_numpy"):
        X = X.to_numpy()
    if _is_tree(X) or isinstance(X, bytes | Mapping) or not isinstance(X, Iterable):
        raise InputError(f"expected a list of examples, got one {type(X).__name__}")
    examples = list(X)
    for position, item in enumerate(examples):
        if not isinstance(item, AnyExample):
            try:
                examples[position] = _as_example(item)
            except InputError as error:
                raise placed(f"example {position}", error) from None
    return examples


def _as_example(item: Any) -> AnyExample:
    if _is_tree(item):
        return Example((item,))
    if isinstance(item, Mapping | SparseVector) or hasattr(item, "tocsr"):
        return Example((), (item,))
    if isinstance(item, bytes) or not isinstance(item, Iterable):
        raise InputError(f"expected a pair, a tree or a vector, got {type(item).__name__}")
    parts = list(item)
    if not any(_is_tree(part) for part in parts):
        return Example((), (parts,))
    if len(parts) != 2:
        return Example(parts)
    if all(isinstance(part, str) for part in parts) and not all(map(looks_like_tree, parts)):
        return SentencePair(*map(str, parts))
    return Pair(*parts)


def _sparse_rows(matrix: Any) -> list[dict[int, float]]:
    matrix = matrix.tocsr(copy=True)
    matrix.sum_duplicates()
    indices, values, starts = matrix.indices.tolist(), matrix.data.tolist(), matrix.indptr.tolist()
    return [
        dict(zip(indices[start:end], values[start:end], strict=True))
        for start, end in pairwise(starts)
    ]


def _is_tree(value: Any) -> bool:
    return isinstance(value, (str, Tree, Node)) or is_nltk_tree(value)


def named_tree(source: Any, name: str, literal_labels: bool) -> Tree:
    """A tree whose syntax errors call it ``name``."""
    if isinstance(source, Tree) and not literal_labels:
        return source
    try:
        return Tree(source, literal_labels=literal_labels)
    except TreeSyntaxError as error:
        raise type(error)(error.cause, error.line, error.column, name) from None


def _finite(name: str, value: Any) -> float:
    is_number = isinstance(value, Real)
    if not (isinstance(name, str) and is_number and abs(value) < 1e150):
        raise InputError(f"the feature {name!r} is {value!r}; features are named, finite numbers")
    return float(value)
