"""An example's trees and vectors by name, and KeLP's three trees of a dependency parse."""

from collections.abc import Sequence
from typing import Any, TypeVar

from relsvm._util.checks import check_choice
from relsvm.data.dependencies import DEPENDENCY, DependencyParse
from relsvm.data.examples import AnyExample, Example
from relsvm.data.spacy_docs import is_parse, parse_of
from relsvm.data.trees import Node, Tree
from relsvm.data.vectors import SparseVector
from relsvm.errors import InputError

T = TypeVar("T")

CONVERSIONS = ("grct", "lct", "loct")
# KeLP ends a word with the first letter of its Penn tag, and its word spaces are keyed so.
_PENN_INITIALS = {
    "ADJ": "j",
    "ADP": "i",
    "ADV": "r",
    "AUX": "v",
    "INTJ": "u",
    "NUM": "c",
    "PART": "t",
    "PROPN": "n",
    "SCONJ": "i",
}


def dependency_tree(parse: Any, representation: str) -> Tree:
    """A dependency parse as one of the trees of Croce, Moschitti and Basili (2011).

    The labels are KeLP's: ``SYNT##nsubj``, ``POS##NOUN`` and ``LEX##dog::n``. Punctuation is left
    out, and a text of several sentences keeps a ``ROOT`` above them.

    Parameters
    ----------
    parse : DependencyParse, spaCy Doc, or the Tree of ``DependencyParse.tree``
    representation : {"grct", "lct", "loct"}
        Relations above tags above words; words above their dependents, tag and relation; or
        words alone.
    """
    check_choice("representation", representation, CONVERSIONS)
    root = _as_tree(parse).to_node()
    if root is None:
        return Tree("")
    converted: dict[Node, Node] = {}
    for node in reversed(list(root.walk())[1:]):
        if not node.is_word and not node.is_preterminal:
            converted[node] = _converted(node, converted, representation)
    if root.is_word or not all(child in converted for child in root.children):
        raise _not_a_dependency_tree(root)
    sentences = [converted[child] for child in root.children]
    return Tree(sentences[0] if len(sentences) == 1 else Node(root.label, sentences))


def named_trees(example: Example, representation: str | None) -> Sequence[Tree]:
    """The trees of that name, in order, or all for None. Dependency trees convert as needed."""
    if representation is None:
        return example.trees
    found = _named(example.trees, example.tree_names, representation)
    if not found and representation in CONVERSIONS:
        parses = _named(example.trees, example.tree_names, DEPENDENCY)
        found = [dependency_tree(tree, representation) for tree in parses]
    if not found:
        raise missing_representation("tree", representation, example)
    return found


def named_vectors(example: Example, representation: str | None) -> Sequence[SparseVector]:
    """The vectors of that name, in order, or all for None."""
    if representation is None:
        return example.vectors
    found = _named(example.vectors, example.vector_names, representation)
    if not found:
        raise missing_representation("vector", representation, example)
    return found


def vectors_by_name(example: AnyExample) -> dict[str, SparseVector]:
    """One without a name goes by its slot, as it must beside a linker's."""
    own = example if isinstance(example, Example) else Example((), example.vectors)
    names = own.vector_names or [f"vector {slot}" for slot in range(len(own.vectors))]
    return dict(zip(names, own.vectors, strict=True))


def tree_representations(example: Example) -> list[str]:
    """The names that ``named_trees`` takes."""
    names = example.tree_names or ()
    if DEPENDENCY in names:
        names += CONVERSIONS
    return list(dict.fromkeys(filter(None, names)))


def vector_representations(example: Example) -> list[str]:
    """The names that ``named_vectors`` takes."""
    return list(dict.fromkeys(filter(None, example.vector_names or ())))


def missing_representation(kind: str, representation: str, example: Example) -> InputError:
    listed = {"trees": tree_representations(example), "vectors": vector_representations(example)}
    held = [
        f"its {kinds} are {', '.join(map(repr, names))}" for kinds, names in listed.items() if names
    ]
    return InputError(
        f"it has no {kind} named {representation!r}; "
        + (" and ".join(held) or "none has a name, as those of KeLP's and CoNLL-U files do")
    )


def _named(items: Sequence[T], names: Sequence[str] | None, wanted: str) -> list[T]:
    return [item for item, name in zip(items, names or (), strict=False) if name == wanted]


def _as_tree(parse: Any) -> Tree:
    if isinstance(parse, Tree):
        return parse
    if not is_parse(parse):
        raise InputError(f"a parse is a DependencyParse or a spaCy Doc, not {type(parse).__name__}")
    return (parse if isinstance(parse, DependencyParse) else parse_of(parse)).tree()


def _converted(relation: Node, converted: dict[Node, Node], representation: str) -> Node:
    """``converted`` holds the dependents already."""
    heads = [child for child in relation.children if child not in converted]
    if len(heads) != 1 or len(heads[0].children) != 1:
        raise _not_a_dependency_tree(relation)
    tag, lemma = heads[0].label, heads[0].children[0].label
    word = f"LEX##{lemma}::{_PENN_INITIALS.get(tag, tag[:1].lower())}"
    if representation == "grct":
        head = Node(f"POS##{tag}", [Node(word)])
        children = [converted.get(child, head) for child in relation.children]
        return Node(f"SYNT##{relation.label}", children)
    children = [converted[child] for child in relation.children if child in converted]
    if representation == "lct":
        children += [Node(f"POS##{tag}"), Node(f"SYNT##{relation.label}")]
    return Node(word, children)


def _not_a_dependency_tree(node: Node) -> InputError:
    return InputError(
        f"the node {node.label!r} is not part of a dependency tree, where each child of the root "
        "is (relation dependents… (tag lemma) dependents…)"
    )
