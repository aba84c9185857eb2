"""A text with its typed mentions and the relations between them, as any annotation tool has it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from numbers import Integral
from typing import Any, NamedTuple

from relsvm.data.sentences import sentence_spans
from relsvm.data.spans import Mention, Pieces, pieces_of
from relsvm.errors import InputError


@dataclass(frozen=True)
class Entity:
    """A mention in a document, whose characters its offsets count, without the end.

    A mention such as "somatic … cells" has several ``pieces``, and any other has one.
    """

    text: str
    pieces: Pieces
    type: str | None = None
    id: str = field(default="", compare=False, repr=False)

    @classmethod
    def of(cls, document: str, pieces: Pieces, type: str | None, id: str = "") -> "Entity":
        return cls(" ".join(document[start:end] for start, end in pieces), pieces, type, id)

    @property
    def start(self) -> int:
        return self.pieces[0][0]

    @property
    def end(self) -> int:
        return self.pieces[-1][1]

    def within(self, start: int) -> Mention:
        """With offsets into a sentence that begins there."""
        return Mention(tuple((a - start, b - start) for a, b in self.pieces), self.type)

    def to_dict(self) -> dict[str, Any]:
        span = {"text": self.text, "start": self.start, "end": self.end, "type": self.type}
        return span | ({"pieces": [*map(list, self.pieces)]} if len(self.pieces) > 1 else {})


class Link(NamedTuple):
    """A relation between two of a document's mentions."""

    head: Entity
    tail: Entity
    label: Any
    is_directed: bool = True

    @property
    def key(self) -> frozenset[str]:
        return frozenset((self.head.id, self.tail.id))


class Segment(NamedTuple):
    """A sentence of a document. It has an ``id`` if the file gave it one."""

    start: int
    end: int
    id: str | None = None


@dataclass(frozen=True)
class Document:
    """A text, its mentions, and the relations between those.

    Parameters
    ----------
    text : str
    mentions : list of (start, end, type)
        Character offsets, the end excluded. A mention in pieces is ([(start, end), …], type).
        They become ``Entity`` objects, which have ``text``, ``start``, ``end`` and ``type``.
    relations : list of (head, tail, label)
        The ends are positions in ``mentions``. A fourth item, False, says that the relation has
        no direction. They become objects with ``head``, ``tail``, ``label`` and ``is_directed``.
    id : str, optional
    sentences : list of (start, end), optional
        By default relsvm splits the text.
    language : str
        By whose rules it is split. A model puts its own in the place of this.
    """

    text: str
    mentions: Sequence[Any] = ()
    relations: Sequence[Any] = ()
    id: str | None = None
    _: KW_ONLY
    sentences: Sequence[Any] | None = field(default=None, compare=False, repr=False)
    language: str = field(default="en", compare=False, repr=False)
    # What a file says of pairs without a relation, by ``Link.key``: "none", or None for no label.
    verdicts: Mapping[frozenset[str], Any] = field(default_factory=dict, compare=False, repr=False)
    # Whether the file has chosen its candidates, so that no other pair is one.
    only_listed: bool = field(default=False, compare=False, repr=False)
    # Whether an annotator is known to have finished it, so that a lack of mentions means something.
    is_checked: bool = field(default=False, compare=False, repr=False)
    # What bad rows leave in doubt makes no candidate: pairs, and the sentences at these offsets.
    spoilt: frozenset[frozenset[str] | int] = field(default=frozenset(), compare=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise InputError(f"a Document's text is a string, not {type(self.text).__name__}")
        given = [_entity(self.text, item) for item in self.mentions or ()]
        mentions = given
        if len({mention.id for mention in given} - {""}) < len(given):
            mentions = [replace(own, id=f"T{number}") for number, own in enumerate(given, 1)]
        # By identity first, since a file may have one mention twice.
        places: dict[Any, int] = {own: at for at, own in enumerate(given)}
        identities = {id(own): at for at, own in enumerate(self.mentions or ())}

        def end_of(end: Any) -> Entity:
            at = identities.get(id(end), places.get(end)) if isinstance(end, Entity) else end
            if not (isinstance(at, Integral) and 0 <= int(at) < len(mentions)):
                raise InputError(f"a relation's end is {end!r}, which is not among the mentions")
            return mentions[at]

        vars(self).update(
            mentions=tuple(mentions),
            relations=tuple(_link(item, end_of) for item in self.relations or ()),
            id=None if self.id is None else str(self.id),
            sentences=self.sentences and tuple(sorted(map(_segment, self.sentences))),
        )

    @property
    def is_annotated(self) -> bool:
        return bool(self.mentions) or self.is_checked

    def in_language(self, language: str | None) -> "Document":
        return self if language in (None, self.language) else replace(self, language=str(language))

    def by_sentence(self) -> Iterator[tuple[Segment, list[Entity]]]:
        """Each sentence with its mentions, in their order. None ends within a mention."""
        waiting = sorted(self.mentions, key=lambda mention: mention.pieces)[::-1]
        segments = iter(
            self.sentences or (Segment(*own) for own in sentence_spans(self.text, self.language))
        )
        segment = next(segments, None) or (Segment(0, len(self.text)) if waiting else None)
        while segment:
            (start, end, name), own = segment, []
            while True:
                segment = next(segments, None)
                while waiting and (segment is None or waiting[-1].start < segment.start):
                    own.append(mention := waiting.pop())
                    start, end = min(start, mention.start), max(end, mention.end)
                if segment is None or end <= segment.start:
                    break
                end = max(end, segment.end)
            yield Segment(start, end, name), own


def is_of_documents(X: Any) -> bool:
    return isinstance(X, Document) or (
        isinstance(X, list | tuple) and bool(X) and isinstance(X[0], Document)
    )


def _entity(text: str, item: Any) -> Entity:
    if isinstance(item, Entity):
        entity = Entity.of(text, pieces_of(item.pieces, text), item.type, item.id)
        if entity.text != item.text:
            raise InputError(f"the text lacks the mention {item.text!r} at {item.start}")
        return entity
    parts = list(item) if isinstance(item, Iterable) else [item]
    kind = parts.pop() if parts and isinstance(parts[-1], str | None) else None
    return Entity.of(text, pieces_of(parts[0] if len(parts) == 1 else parts, text), kind or None)


def _segment(item: Any) -> Segment:
    if not (isinstance(item, tuple | list) and len(item) in (2, 3)):
        raise InputError(f"a sentence is (start, end), got {item!r}")
    return Segment(*item)


def _link(item: Any, end_of: Any) -> Link:
    if not (isinstance(item, tuple | list) and len(item) in (3, 4) and item[2] not in (None, "")):
        raise InputError(f"a relation is (head, tail, label), got {item!r}")
    head, tail, label, is_directed = (*item, True)[:4]
    head, tail = end_of(head), end_of(tail)
    if not is_directed and tail.pieces < head.pieces:
        head, tail = tail, head
    return Link(head, tail, str(label), bool(is_directed))
