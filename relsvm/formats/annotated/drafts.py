"""What a reader has found of a document, checked and made into a ``Document``."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from relsvm.data.documents import Document, Entity, Link, Segment
from relsvm.data.labels import is_none
from relsvm.data.spans import NONE, Pieces, pieces_of
from relsvm.errors import InputError, placed
from relsvm.formats.offsets import Offsets, best_counting, fits, fitted
from relsvm.formats.origin import quoted
from relsvm.formats.records import checked_text, plain_token
from relsvm.formats.source import Source


class Placed(NamedTuple):
    """A document, with the line of each of its mentions by id, and of each pair by ``Link.key``."""

    line: int
    document: Document
    lines: dict[Any, int]


class _Mention(NamedTuple):
    line: int
    pieces: Offsets
    type: str | None
    words: str | None
    within: Segment | None


class _Relation(NamedTuple):
    line: int
    ends: tuple[Hashable, Hashable]
    label: Any
    is_directed: bool


class Draft:
    """A reader adds mentions under names of its own, and relations between those names.

    Where ``line`` is that of a whole record, messages name the document too.
    """

    def __init__(self, source: Source, line: int, id: str, text: str = "") -> None:
        self.source, self.line, self.id, self.text = source, line, id, text
        self.sentences: list[Segment] = []
        self.only_listed = self.prefers_utf16 = self.is_checked = False
        # Whether the user has said how its offsets count, so that they may cut words.
        self.is_trusted = False
        # Where the text is put together from parts, the reader has counted the offsets itself.
        self.is_counted = False
        self._mentions: dict[Hashable, _Mention | None] = {}
        self._relations: list[_Relation] = []
        self._spoilt_pairs: list[tuple[Hashable, Hashable]] = []

    def take_tokens(self, sentences: Iterable[Sequence[Any]]) -> list[tuple[int, int]]:
        """As its text, with a line for each sentence. It returns where each token lies."""
        lines = [[plain_token(token) for token in own] for own in sentences]
        lines = [own for own in lines if own]
        self.text, self.is_counted = "\n".join(map(" ".join, lines)), True
        lengths = [len(token) for own in lines for token in own]
        starts = accumulate((length + 1 for length in lengths), initial=0)
        places = [(at, at + length) for at, length in zip(starts, lengths, strict=False)]
        first = 0
        for own in lines:
            self.sentences.append(Segment(places[first][0], places[first + len(own) - 1][1]))
            first += len(own)
        return places

    def take_sentences(self, saved: Any) -> None:
        """As relsvm has written them beside the text, unless that has changed since."""
        places = [
            tuple(map(int, own)) for own in re.findall(r"([0-9]{1,9})-([0-9]{1,9})", str(saved))
        ]
        if places and places[-1][1] == len(self.text.rstrip()):
            self.sentences = [Segment(start, end) for start, end in places if start < end]

    def has(self, name: Hashable) -> bool:
        return name in self._mentions

    def mention(
        self,
        name: Hashable,
        pieces: Offsets,
        type: Any,
        words: str | None = None,
        line: int = 0,
        within: Segment | None = None,
    ) -> None:
        """``words`` are what the file says that it holds. Its offsets may count ``within``."""
        if name in self._mentions:
            self.bad_row(line, f"a second mention has the id {quoted(name)}")
        else:
            kind = None if type is None else checked_text(type, "a mention's type").strip() or None
            self._mentions[name] = _Mention(line, pieces, kind, words, within)

    def bad_mention(self, name: Hashable, cause: str | InputError, line: int = 0) -> None:
        self._mentions.setdefault(name, None)
        self.bad_row(line, cause)

    def relation(
        self, head: Hashable, tail: Hashable, label: Any, is_directed: bool = True, line: int = 0
    ) -> None:
        """A ``label`` of None says that the pair has none."""
        label = None if label is None else checked_text(label, "a relation's label").strip() or None
        self._relations.append(_Relation(line, (head, tail), label, is_directed))

    def bad_relation(
        self, head: Hashable, tail: Hashable, cause: str | InputError, line: int = 0
    ) -> None:
        self._spoilt_pairs.append((head, tail))
        self.bad_row(line, cause)

    def bad_row(self, line: int, cause: str | InputError) -> None:
        self.source.bad_row(line or self.line, self._named(line, cause))

    def finished(self) -> Placed:
        entities, spoilt = self._entities()
        lines: dict[Any, int] = {}
        for name, entity in entities.items():
            lines[entity.id] = getattr(self._mentions[name], "line", 0) or self.line
        for head, tail in self._spoilt_pairs:
            if head in entities and tail in entities:
                spoilt.add(frozenset((entities[head].id, entities[tail].id)))
        links, verdicts = [], {}
        for line, ends, label, is_directed in self._relations:
            if unknown := [end for end in ends if end not in self._mentions]:
                self.bad_row(line, f"there is no mention {quoted(unknown[0])}")
            elif not all(end in entities for end in ends):
                self.source.count(line or self.line, "relation{s} of a skipped mention")
            else:
                link = Link(entities[ends[0]], entities[ends[1]], label, is_directed)
                lines[link.key] = line or self.line
                if label is None or (is_none(label) and label.lower() != "other"):
                    verdicts[link.key] = label and NONE
                else:
                    links.append(link)
        document = Document(
            self.text,
            list(entities.values()),
            links,
            self.source.document(self.id),
            sentences=self.sentences or None,
            verdicts=verdicts,
            only_listed=self.only_listed,
            is_checked=self.is_checked,
            spoilt=frozenset(spoilt),
        )
        return Placed(self.line, document, lines)

    def _entities(self) -> tuple[dict[Hashable, Entity], set[Any]]:
        """Those whose offsets fit, by their names, and where the others lie."""
        mentions = {name: own for name, own in self._mentions.items() if own}
        convert: Any = list
        if not self.is_counted:
            spans = [(own.pieces, own.words) for own in mentions.values()]
            self.text, convert = best_counting(self.text, spans, prefers_utf16=self.prefers_utf16)
        entities, misfits = {}, set()
        are_named = all(isinstance(name, str) and name for name in mentions)
        for number, (name, (line, offsets, kind, words, within)) in enumerate(mentions.items(), 1):
            id, offsets = str(name) if are_named else f"T{number}", convert(offsets)
            shift = within.start if within else 0
            text = self.text[shift : within.end] if within else self.text
            try:
                pieces = fitted(text, offsets, words) if words else pieces_of(offsets, text)
                pieces = _joined_over_lines(text, pieces, shift)
                if not (words or self.is_counted or self.is_trusted or fits(text, pieces, None)):
                    self.source.cutting.add(line or self.line)
                entities[name] = Entity.of(self.text, pieces, kind, id)
            except InputError as error:
                cause = self._named(line, f"in {name}, {error}" if are_named else error)
                if self.source.misfit(line or self.line, cause):
                    misfits.add(shift if within else offsets[0][0])
        self.source.mentions += len(mentions)
        return entities, misfits

    def _named(self, line: int, cause: str | InputError) -> str | InputError:
        return cause if line else placed(f"document {quoted(self.id)}", cause)


def _joined_over_lines(text: str, pieces: Pieces, shift: int) -> Pieces:
    """And moved by ``shift``. brat cuts a mention in pieces wherever its text is wrapped."""
    joined = [pieces[0]]
    for start, end in pieces[1:]:
        gap = text[joined[-1][1] : start]
        is_wrapped = gap.isspace() and ("\n" in gap or "\r" in gap)
        joined.append((joined.pop()[0] if is_wrapped else start, end))
    return tuple((start + shift, end + shift) for start, end in joined)
