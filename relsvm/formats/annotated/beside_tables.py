"""In a folder that has both, the candidates of documents follow the ways of the tables."""

from collections.abc import Iterable
from typing import Any

from relsvm.data.labels import ends_and_relation, identity, none_class, undirected
from relsvm.data.spans import NONE, SpanPair, is_candidate, span_pair_of
from relsvm.formats.origin import Row


class TableWays:
    """Tables have their own name for "none". They show a relation's direction either in the label,
    or by putting the head first.
    """

    def __init__(self, rows: Iterable[Row]) -> None:
        labels, has_turned_pairs = set(), False
        for _, example, label in rows:
            if label is not None and is_candidate(example):
                labels.add(label)
            if pair := span_pair_of(example):
                has_turned_pairs |= pair.is_turned
        self._spellings = {_meaning(label): label for label in sorted(labels, key=str)}
        if (none := none_class(labels, candidates=True)) is not None:
            self._spellings[_meaning(NONE)] = none
        has_plain_labels = bool(labels) and all(label == undirected(label) for label in labels)
        self._puts_the_head_first = has_turned_pairs and has_plain_labels

    def follow(self, row: Row) -> Row:
        """A document's candidate, as the tables would have it."""
        line, pair, label = row
        if label is None or not self._spellings:
            return row
        if self._puts_the_head_first and isinstance(pair, SpanPair) and label != undirected(label):
            pair, label = pair.turned(), undirected(label)
        return line, pair, self._spellings.get(_meaning(label), label)


def _meaning(label: Any) -> tuple[Any, Any]:
    """What ``Part`` and ``Part(e1,e2)`` share."""
    ends, relation = ends_and_relation("XY", label)
    return ends, identity(relation)
