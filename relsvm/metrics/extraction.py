"""Figures for what was found in plain text, where only exact spans count."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

from relsvm.data.documents import Document, Entity
from relsvm.data.labels import identity


def extraction_metrics(gold: Sequence[Document], found: Sequence[Document]) -> dict[str, float]:
    """The precision, recall and F1 of mentions and of relations, with exact spans and types.

    ``relation_f1_without_types`` ignores the types of a relation's mentions. The two lists have
    the same texts in the same order.
    """
    sets = {
        "mention": [set(_mentions(own)) for own in (gold, found)],
        "relation": [set(relation_keys(own)) for own in (gold, found)],
    }
    figures = {
        f"{kind}_{name}": value
        for kind, (right, said) in sets.items()
        for name, value in scores_of(len(right & said), len(said), len(right)).items()
    }
    right, said = (set(relation_keys(own, typed=False)) for own in (gold, found))
    f1 = scores_of(len(right & said), len(said), len(right))["f1"]
    return figures | {"relation_f1_without_types": f1}


def scores_of(right: int, said: int, gold: int) -> dict[str, float]:
    return {
        "precision": right / max(said, 1),
        "recall": right / max(gold, 1),
        "f1": 2 * right / max(said + gold, 1),
    }


def relation_keys(documents: Iterable[Document], *, typed: bool = True) -> Iterator[Hashable]:
    for at, document in enumerate(documents):
        for head, tail, label, _ in document.relations:
            yield relation_key(at, head, tail, label, typed=typed)


def relation_key(
    at: int, head: Entity, tail: Entity, label: Any, *, typed: bool = True
) -> Hashable:
    """``at`` is the position of its document."""
    types = (head.type, tail.type) if typed else None
    return at, head.pieces, tail.pieces, types, identity(label)


def _mentions(documents: Iterable[Document]) -> Iterator[Hashable]:
    for at, document in enumerate(documents):
        yield from ((at, mention.pieces, mention.type) for mention in document.mentions)
