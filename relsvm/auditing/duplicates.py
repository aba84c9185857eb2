"""Examples that occur twice, within a data set or in two."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from relsvm.data.examples import AnyExample, Example
from relsvm.data.wording import plain_sentences, sentences_of, without_marks


class Duplicate(NamedTuple):
    """Where one example occurs, and with which labels."""

    positions: list[int]
    labels: list[Any]
    texts: dict[str, str]

    @property
    def conflicts(self) -> bool:
        return len(set(self.labels)) > 1


class Shared(NamedTuple):
    """Of the other data's ``examples``: the positions of those that the audited data has too,
    each with the first there; and the number of the rest that share a sentence with it."""

    examples: int
    same: list[tuple[int, int]]
    with_a_sentence: int


def duplicates_in(examples: Sequence[AnyExample], labels: Sequence[Any]) -> list[Duplicate]:
    """Those whose labels conflict come first."""
    places = defaultdict(list)
    for at, example in enumerate(examples):
        places[_identity(example)].append(at)
    found = (
        Duplicate(own, [labels[at] for at in own], sentences_of(examples[own[0]]))
        for own in places.values()
        if len(own) > 1
    )
    return sorted(found, key=lambda own: (not own.conflicts, -len(own.positions)))


def shared_by(examples: Sequence[AnyExample], others: Sequence[AnyExample]) -> Shared:
    known = {_identity(examples[at]): at for at in reversed(range(len(examples)))}
    sentences = {part for identity in known for part in _unmarked(identity)}
    theirs = list(map(_identity, others))
    same = [(at, known[own]) for at, own in enumerate(theirs) if own in known]
    partly = sum(own not in known and not sentences.isdisjoint(_unmarked(own)) for own in theirs)
    return Shared(len(others), same, partly)


def _identity(example: AnyExample) -> tuple[Hashable, ...]:
    """Its sentences, or else its numbers."""
    plain = plain_sentences(example)
    return (example,) if isinstance(example, Example) and not any(plain) else plain


def _unmarked(identity: tuple[Hashable, ...]) -> list[str]:
    return [without_marks(part) for part in identity if isinstance(part, str)]
