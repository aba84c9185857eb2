"""The things that are classified: trees with vectors, pairs of trees, and raw sentences."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from numbers import Real
from types import MappingProxyType
from typing import Any, ClassVar, TypeVar

from relsvm.data.drawing import draw_trees, tags_for
from relsvm.data.trees import Node, Tree, is_nltk_tree
from relsvm.data.vectors import SparseVector
from relsvm.errors import InputError, TreeSyntaxError

Self = TypeVar("Self", bound="Example")
# A string, or a sentence that is parsed already: a spaCy Doc or a DependencyParse.
Text = Any
_SLOTS = ("trees", "tree_names", Tree), ("vectors", "vector_names", SparseVector)


class Example:
    """Any number of trees and vectors, each in its slot: a line of SVM-light-TK's format.

    Parameters
    ----------
    trees : tree, iterable of trees, or mapping of name to tree
    vectors : vector, iterable of vectors, or mapping of name to vector
        Names are what a kernel's ``representation`` refers to.
    features : mapping of str to float
        Named scores of the example as a whole, for ``FeatureKernel``.
    id, group : str
        Its name in messages and output, and the question that it answers.
    columns : mapping of str to JSON values
        Whatever else its row held. ``write_examples`` keeps it.

    Only the trees, vectors and features count for equality.
    """

    __slots__ = (
        "columns",
        "features",
        "group",
        "id",
        "reading",
        "tree_names",
        "trees",
        "vector_names",
        "vectors",
    )

    def __init__(
        self,
        trees: Iterable[Any] = (),
        vectors: Iterable[Any] = (),
        *,
        features: Mapping[str, float] | None = None,
        id: str | None = None,
        group: str | None = None,
        columns: Mapping[str, Any] | None = None,
    ) -> None:
        self.trees: tuple[Tree, ...]
        self.vectors: tuple[SparseVector, ...]
        self.tree_names, self.trees = _named(trees, Tree)
        self.vector_names, self.vectors = _named(vectors, SparseVector)
        self.features = _finite(features) if features else {}
        self.id = None if id is None else str(id)
        self.group = None if group is None else str(group)
        self.columns = columns
        self.reading: Mapping[str, Any] | None = None

    def replace(self: Self, **attributes: Any) -> Self:
        """A copy with other attributes, given as to the constructor.

        Trees and vectors without names keep the old ones, if there are as many as before.
        """
        changed = copy.copy(self)
        for part, key, kind in _SLOTS:
            if part in attributes:
                names, items = _named(attributes[part], kind)
                is_as_long = len(items) == len(getattr(self, part))
                names = names or (getattr(self, key) if is_as_long else None)
                attributes = {key: names} | attributes | {part: items}
        for name, value in attributes.items():
            if name == "features":
                value = _finite(value or {})
            elif name in ("id", "group") and value is not None:
                value = str(value)
            setattr(changed, name, value)
        return changed

    @property
    def is_empty(self) -> bool:
        """Whether it has trees, and nothing in them."""
        return bool(self.trees) and not any(tree.brackets for tree in self.trees)

    def __setstate__(self, state: tuple[dict[str, Any] | None, dict[str, Any]]) -> None:
        # An earlier version's pickle may lack these.
        self.features = {}
        self.columns = self.tree_names = self.vector_names = self.reading = None
        for name, value in {**(state[0] or {}), **state[1]}.items():
            setattr(self, name, value)

    def _content(self) -> tuple[Any, ...]:
        return type(self), self.trees, self.vectors, frozenset(self.features.items())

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
    vectors, id, group, columns
        As for ``Example``.
    literal_labels : bool
        Take ``S[dcl]`` as a plain label.
    """

    __slots__ = ()

    def __init__(
        self,
        text: Any,
        hypothesis: Any,
        *,
        features: Mapping[str, float] | None = None,
        vectors: Iterable[Any] = (),
        id: str | None = None,
        group: str | None = None,
        columns: Mapping[str, Any] | None = None,
        literal_labels: bool = False,
    ) -> None:
        trees = (
            named_tree(text, "text tree", literal_labels),
            named_tree(hypothesis, "hypothesis tree", literal_labels),
        )
        super().__init__(trees, vectors, features=features, id=id, group=group, columns=columns)

    def replace(self, *, literal_labels: bool = False, **attributes: Any) -> Pair:
        """As for ``Example``; it takes ``text`` and ``hypothesis`` too."""
        if literal_labels or "text" in attributes or "hypothesis" in attributes:
            sides = [attributes.pop(side, getattr(self, side)) for side in ("text", "hypothesis")]
            attributes["trees"] = Pair(*sides, literal_labels=literal_labels).trees
        changed = super().replace(**attributes)
        if len(changed.trees) != 2:
            raise InputError(f"a pair has two trees, not {len(changed.trees)}")
        return changed

    @property
    def text(self) -> Tree:
        return self.trees[0]

    @property
    def hypothesis(self) -> Tree:
        return self.trees[1]

    @property
    def is_empty(self) -> bool:
        """Whether either tree is."""
        return not (self.trees[0].brackets and self.trees[1].brackets)

    @property
    def placeholders(self) -> tuple[str, ...]:
        """The distinct names of both trees, in order of first appearance."""
        return tuple(dict.fromkeys(self.text.placeholders + self.hypothesis.placeholders))

    def __repr__(self) -> str:
        return f"Pair({str(self.text)!r}, {str(self.hypothesis)!r})"

    def _repr_svg_(self) -> str:
        """Jupyter's picture of the pair."""
        trees = {"text": self.text, "hypothesis": self.hypothesis}
        return draw_trees(trees, tags_for(self.placeholders))

    _repr_html_ = _repr_svg_


@dataclass(frozen=True)
class Raw:
    """An example that a linker has yet to make trees of. The rest rides along with the text."""

    _: KW_ONLY
    id: str | None = field(default=None, compare=False)
    group: str | None = field(default=None, compare=False)
    features: Mapping[str, float] | None = field(default=None, hash=False, repr=False)
    vectors: Any = field(default=(), hash=False, repr=False)
    columns: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)
    reading: ClassVar[Mapping[str, Any] | None] = None

    def riders(self) -> dict[str, Any]:
        """Keyword arguments for the ``Example`` or ``Pair`` that it becomes."""
        return {own.name: getattr(self, own.name) for own in fields(Raw)}

    def __setstate__(self, state: dict[str, Any] | list[Any]) -> None:
        # Version 0.1 pickled a list.
        names = ("text", "hypothesis", "id", "group")
        vars(self).update(zip(names, state, strict=True) if isinstance(state, list) else state)


@dataclass(frozen=True)
class Sentence(Raw):
    """One sentence, of which a ``DependencyLinker`` makes an ``Example``.

    Parameters
    ----------
    text : str, spaCy Doc or DependencyParse
    features, vectors, id, group, columns
        As for ``Example``.
    """

    text: Text


@dataclass(frozen=True)
class SentencePair(Raw):
    """A text and a hypothesis, of which a linker makes a ``Pair``.

    Parameters
    ----------
    text, hypothesis : str, spaCy Doc or DependencyParse
    features, vectors, id, group, columns
        As for ``Example``.
    """

    text: Text
    hypothesis: Text


AnyExample = Example | SentencePair | Sentence


class ExampleList(list[AnyExample]):
    """A file's examples. ``reading`` holds the reader's options, for a model to remember.

    ``account`` tells how the file was read: its ``format``, the ``columns`` by their roles, and
    what was ``skipped``. Candidates come with their ``documents``, and with the document and the
    class of each relation that they have ``lost``.
    """

    account: Mapping[str, Any] = MappingProxyType({})
    documents: Sequence[Any] = ()
    lost: Sequence[tuple[str, Any]] = ()

    def __init__(
        self, examples: Iterable[AnyExample] = (), reading: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(examples)
        self.reading = dict(reading or {})

    def take_documents(self, kept: Sequence[Any], class_of: Callable[[Any], Any]) -> None:
        """``kept`` has each document, with the labels of its lost relations."""
        self.documents = [document for document, _ in kept]
        self.lost = [(own.id, class_of(label)) for own, labels in kept for label in labels]

    def remember(self, reading: dict[str, Any]) -> None:
        self.reading = reading
        for example in self:
            set_reading(example, reading)


def set_reading(example: AnyExample, reading: Mapping[str, Any] | None) -> None:
    """Each example knows how its file was read, so that any part of the file does."""
    object.__setattr__(example, "reading", reading)


def reading_of(X: Any) -> Mapping[str, Any]:
    """That of a file's examples, or of some of them; else nothing."""
    if isinstance(X, ExampleList):
        return X.reading
    first = X[0] if isinstance(X, list | tuple) and X else None
    return getattr(first, "reading", None) or {}


def name_of(example: AnyExample, position: int) -> str:
    """How messages refer to an example."""
    return f"example {position}" if example.id is None else f"example {position} (id {example.id})"


def is_derived(example: AnyExample) -> bool:
    """By its id, since a column of that name may be the user's."""
    return (example.id or "").startswith("derived from ")


def is_tree(value: Any) -> bool:
    return isinstance(value, (str, Tree, Node)) or is_nltk_tree(value)


def named_tree(source: Any, name: str, literal_labels: bool) -> Tree:
    """A tree whose syntax errors call it ``name``."""
    if isinstance(source, Tree) and not literal_labels:
        return source
    try:
        return Tree(source, literal_labels=literal_labels)
    except TreeSyntaxError as error:
        raise type(error)(error.cause, error.line, error.column, name) from None


def _named(source: Any, kind: Any) -> tuple[tuple[str, ...] | None, tuple[Any, ...]]:
    """The names and the items of trees or of vectors. A mapping of numbers is one vector."""
    names = None
    if type(source) not in (tuple, list):
        is_mapping = isinstance(source, Mapping)
        if is_mapping and (kind is Tree or (source and all(isinstance(n, str) for n in source))):
            names, source = tuple(map(str, source)), source.values()
        elif is_mapping or is_tree(source) or isinstance(source, SparseVector):
            source = (source,)
    return names, tuple([item if isinstance(item, kind) else kind(item) for item in source])


def _finite(features: Mapping[str, Any]) -> dict[str, float]:
    checked = dict(features)
    is_plain = {*map(type, checked)} == {str} and {*map(type, checked.values())} == {float}
    if is_plain and sum(map(abs, checked.values())) < 1e150:  # the usual case, without a loop
        return checked
    for name, value in checked.items():
        is_number = type(value) is float or isinstance(value, Real)
        if not (isinstance(name, str) and is_number and abs(value) < 1e150):
            cause = "features are named, finite numbers"
            raise InputError(f"the feature {name!r} is {value!r}; {cause}")
        checked[name] = float(value)
    return checked
