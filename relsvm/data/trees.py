"""Parse trees: ``Tree`` is the immutable value, ``Node`` its editable form."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from relsvm import _engine
from relsvm._engine import Dialect, Marks
from relsvm.errors import InputError, TreeLimitError, TreeSyntaxError

_STANDARD, _KEEP = Dialect.standard, Marks.keep


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A node of a tree. A word is a node without children, and has no placeholder."""

    label: str
    children: list[Node] = field(default_factory=list)
    placeholder: str | None = None

    @property
    def is_word(self) -> bool:
        return not self.children

    @property
    def is_preterminal(self) -> bool:
        return bool(self.children) and all(child.is_word for child in self.children)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in preorder. Reversed, children come before parents."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))

    def words(self) -> list[str]:
        return [node.label for node in self.walk() if node.is_word]

    def __repr__(self) -> str:
        return f"Node({_spell(self)!r})"


class Tree:
    r"""A checked, immutable parse tree; ``str(tree)`` is its canonical bracketed form.

    Parameters
    ----------
    source : str, Node, nltk.Tree or Tree
        In a string, a backslash makes the next bracket, backslash or space part of the word.
    literal_labels : bool
        Take ``S[dcl]`` as one label, not as ``S`` with the placeholder ``dcl``.
    """

    __slots__ = ("brackets",)
    brackets: str

    def __init__(self, source: Any, *, literal_labels: bool = False) -> None:
        if not isinstance(source, str):
            source = source.brackets if isinstance(source, Tree) else _spell(source)
        self.brackets = _canonical(source, _STANDARD, Marks.literal if literal_labels else _KEEP)

    @classmethod
    def from_svmlight(cls, text: str) -> Tree:
        """Read as SVM-light-TK does: no escapes, and ``(NN hot dog)`` holds one word."""
        return cls._wrap(_canonical(text, Dialect.svmlight, _KEEP))

    @classmethod
    def _wrap(cls, brackets: str) -> Tree:
        tree = cls.__new__(cls)
        tree.brackets = brackets
        return tree

    def to_node(self) -> Node | None:
        """A fresh, editable copy of the root; None for the empty tree."""
        finished: list[Node] = []
        for label, placeholder, arity in reversed(_engine.preorder(self.brackets)):
            children = [finished.pop() for _ in range(arity)]
            finished.append(Node(label, children, placeholder or None))
        return finished[0] if finished else None

    def words(self) -> list[str]:
        return [label for label, _, arity in _engine.preorder(self.brackets) if not arity]

    def parts(self) -> list[tuple[str, list[str]]]:
        """Of a tree of two levels: each child's label, and the words under it."""
        parts: list[tuple[str, list[str]]] = []
        for label, _, arity in _engine.preorder(self.brackets)[1:]:
            if arity or not parts:
                parts.append((label, []))
            else:
                parts[-1][1].append(label)
        return parts

    @property
    def placeholders(self) -> tuple[str, ...]:
        """The distinct names, in order of first appearance."""
        return tuple({name: None for _, name, _ in _engine.preorder(self.brackets) if name})

    def without_placeholders(self) -> Tree:
        return self._wrap(_canonical(self.brackets, _STANDARD, Marks.drop))

    def __str__(self) -> str:
        return self.brackets

    def __repr__(self) -> str:
        return f"Tree({self.brackets!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self.brackets == other.brackets

    def __hash__(self) -> int:
        return hash(self.brackets)


def is_nltk_tree(value: Any) -> bool:
    # By shape, so that NLTK need not be imported.
    return isinstance(value, list) and callable(getattr(value, "label", None))


def _canonical(text: str, dialect: Dialect, marks: Marks) -> str:
    try:
        return _engine.canonical(text, dialect, marks)
    except _engine.BracketError as error:
        cause, offset, past_limit = error.args
        before = text.encode()[:offset].decode(errors="ignore")
    except TypeError:
        cause, past_limit = "a lone surrogate, which is not Unicode text", False
        before = text[: next(i for i, c in enumerate(text) if "\ud800" <= c <= "\udfff")]
    kind = TreeLimitError if past_limit else TreeSyntaxError
    raise kind(cause, before.count("\n") + 1, len(before) - before.rfind("\n"))


def _spell(root: Any) -> str:
    """Bracket a Node or an nltk.Tree, without recursion."""
    if not isinstance(root, Node) and not is_nltk_tree(root):
        raise InputError(
            f"a tree is a bracketed string, an nltk.Tree or a Node, not {type(root).__name__}"
        )
    close = object()
    parts: list[str] = []
    stack = [root]
    while stack:
        item = stack.pop()
        if item is close:
            parts.append(")")
            continue
        head, children = _head_and_children(item)
        parts.append("(" + head)
        stack.append(close)
        stack.extend(reversed(children))
    return "".join(parts)


def _head_and_children(item: Any) -> tuple[str, list[Any]]:
    if isinstance(item, Node):
        return spelled_head(item.label, item.placeholder, item.is_word), item.children
    if is_nltk_tree(item):
        # Its labels spell their placeholders, so their square brackets stay unescaped.
        return _escape(str(item.label()), is_label=False), item
    return _escape(str(item), is_label=False), []


def spelled_head(label: str, placeholder: str | None, is_word: bool) -> str:
    """What follows a node's opening bracket."""
    head = _escape(label, is_label=True)
    if placeholder is None:
        return head
    if is_word or not label or not f"_{placeholder}".isidentifier():
        raise InputError(f"{label!r} cannot take the placeholder {placeholder!r}")
    return f"{head}[{placeholder}]"


def _escape(token: str, *, is_label: bool) -> str:
    try:
        return _engine.escape(token, is_label)
    except TypeError:
        raise InputError(f"{token!r} is not Unicode text") from None
