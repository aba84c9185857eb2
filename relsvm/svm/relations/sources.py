"""From whatever ``extract`` is given to sentences, each placed in its document."""

import os
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, islice
from typing import Any

from relsvm.data.coercion import as_examples
from relsvm.data.documents import Document, Entity
from relsvm.data.examples import AnyExample, Sentence, name_of
from relsvm.data.sentences import LineCounter, passages, sentence_spans
from relsvm.data.spacy_docs import entities_by_sentence, has_sentences
from relsvm.data.spans import (
    MAX_MENTIONS,
    Mention,
    Mentions,
    SpanPair,
    has_marks,
    pairs_among,
    span_pair_of,
    with_its_spans,
)
from relsvm.errors import DataWarning, InputError, placed
from relsvm.formats.annotated.candidates import Candidates
from relsvm.svm.relations.terms import Terms
from relsvm.text.dependency.base import MAX_CHARACTERS
from relsvm.text.dependency.pipelines import load_recogniser, tidied

_PASSAGES_AT_ONCE = 64


@dataclass(eq=False)
class Source:
    """One item of the input, as a document. ``riders`` go to its candidates."""

    position: int
    document: Document
    riders: dict[str, Any] = field(default_factory=dict)
    # Whether it is a file's, or the user's own Document, in which lines are worth counting.
    has_lines: bool = False
    # Where a candidate's sentence starts in the document that it was taken from.
    offset: int = 0

    def name(self) -> str:
        id = self.document.id
        return f"example {self.position}" if id is None else f"example {self.position} (id {id})"


@dataclass(eq=False)
class Reading:
    """A sentence that lies in its document from ``start`` to ``end``. ``text`` may be tidied.

    ``mentions`` is None until they are found, and has how sure the finder is of each that it found.
    """

    source: Source
    start: int
    end: int
    text: str
    id: str | None = None
    mentions: dict[Mention, float | None] | None = None
    candidates: list[Any] = field(default_factory=list)
    is_found: bool = False
    # Whether relsvm has made each candidate both ways round.
    has_both_ways: bool = False

    def entity(self, mention: Mention) -> Entity:
        """As it stands in the document."""
        whole = self.source.document.text
        if (origins := self._origins) is None:
            pieces = tuple((self.start + a, self.start + b) for a, b in mention.pieces)
        else:
            pieces = tuple((origins[a][0], origins[b - 1][1]) for a, b in mention.pieces)
        return Entity.of(whole, pieces, mention.type)

    @cached_property
    def _origins(self) -> dict[int, tuple[int, int]] | None:
        whole = self.source.document.text
        if whole[self.start : self.end] == self.text:
            return None
        places = (at for at, character in enumerate(self.text) if character != " ")
        return dict(zip(places, _origins(whole, self.start, self.end), strict=False))

    def take(self, found: dict[Mention, float | None], terms: Terms | None, turned: bool) -> None:
        """Terms win over the mentions that they overlap."""
        if listed := list(terms.within(self.text)) if terms else []:
            taken = {at for own in listed for at in range(*own.pieces[0])}
            found = {m: sure for m, sure in found.items() if taken.isdisjoint(range(*m.pieces[0]))}
            found |= dict.fromkeys(listed)
        self.mentions = dict(sorted(found.items(), key=lambda item: item[0].pieces))
        if len(found) > MAX_MENTIONS and self.is_found:
            where = f"{self.source.name()}, at character {self.start:,}"
            cause = f"a sentence with over {MAX_MENTIONS} mentions is left out"
            warnings.warn(f"{where}: {cause}", DataWarning, stacklevel=2)
            return
        riders = self.source.riders | ({"id": self.id} if self.id else {})
        self.add(pairs_among(self.text, Mentions.of(self.text, self.mentions), **riders), turned)

    def add(self, pairs: Iterable[SpanPair], turned: bool) -> None:
        self.has_both_ways = turned
        for pair in pairs:
            self.candidates += [pair, pair.turned()] if turned else [pair]


def readings_of(
    items: Iterable[Any], model: Any, language: str, terms: Terms | None, *, ignores_mentions: bool
) -> Iterator[Reading]:
    """Each item gives at least one. Those without ``mentions`` are for the model's finder."""
    turned, has_finder = model.schema_.spans.turned, bool(model.mention_types_)
    sourced = (_sourced(at, item, language, has_finder) for at, item in enumerate(items))
    for is_plain, run in groupby(sourced, lambda own: own[1] is None or ignores_mentions):
        if not is_plain:
            yield from _given(run, turned, has_finder)
        elif has_finder:
            yield from (own for source, _ in run for own in _sentences(source))
        else:
            yield from _recognised((source for source, _ in run), model, terms)


def _sourced(position: int, item: Any, language: str, has_finder: bool) -> tuple[Source, Any]:
    """With the item itself, if it brings its own mentions."""
    if isinstance(item, Document):
        source = Source(position, item.in_language(language), {"group": item.id}, has_lines=True)
        return source, item if item.mentions else None
    if isinstance(item, os.PathLike):
        raise InputError(f"item {position} is a path: give its text, or read_documents(path)")
    # A string is never a tree here, whatever it starts with.
    is_text = hasattr(item, "ents") or (isinstance(item, str) and not has_marks(item))
    example: Any = Sentence(item) if is_text else as_examples([item])[0]
    if type(example) is Sentence and not has_marks(example.text):
        text, doc = str(example.text), example.text if hasattr(example.text, "ents") else None
        document = Document(text, id=example.group or example.id, language=language)
        brings = doc is not None and (len(doc.ents) or not has_finder)
        return Source(position, document, example.riders()), doc if brings else None
    try:
        pair = span_pair_of(example := with_its_spans(example))
    except InputError as error:
        raise placed(name_of(example, position), error) from None
    if pair is None:
        raise InputError(f"{name_of(example, position)} is no text, nor a sentence with two spans")
    offset = (example.columns or {}).get("offset")
    offset = offset if type(offset) is int and pair.group is not None else 0
    return Source(position, Document(pair.text, id=pair.group or pair.id), offset=offset), example


def _given(
    items: Iterable[tuple[Source, Any]], turned: bool, splits_docs: bool
) -> Iterator[Reading]:
    def sentence_of(item: tuple[Source, Any]) -> Any:
        source, given = item
        if isinstance(given, AnyExample):
            return source.document.text, given.group, source.offset
        return source.position

    for _, run in groupby(items, sentence_of):
        (source, item), *others = run
        try:
            if isinstance(item, Document):
                yield from _annotated(source, turned)
            elif isinstance(item, AnyExample):
                yield _of_rows(source, [item, *(own for _, own in others)])
            else:
                sentences = entities_by_sentence(item)
                if splits_docs and not has_sentences(item):
                    sentences = _split(*sentences[0], source.document.language)
                yield from _of_entities(source, sentences, turned)
        except InputError as error:
            raise placed(source.name(), error) from None


def _annotated(source: Source, turned: bool) -> Iterator[Reading]:
    candidates, whole = Candidates(source.document), source.document.text
    for segment, entities in candidates.sentences:
        start, end, _ = segment
        mentions: Any = dict.fromkeys(own.within(start) for own in entities)
        reading = Reading(source, start, end, whole[start:end], None, mentions)
        reading.add((pair for pair, *_ in candidates.of(segment, entities)), turned)
        yield reading


def _split(text: str, entities: list[Any], language: str) -> list[tuple[str, list[Any]]]:
    return [
        (text[start:end], [entity.within(start) for entity in own])
        for (start, end, _), own in Document(text, entities, language=language).by_sentence()
    ] or [(text, entities)]


def _of_rows(source: Source, examples: list[Any]) -> Reading:
    text, pairs = source.document.text, filter(None, map(span_pair_of, examples))
    mentions: Any = dict.fromkeys(end for pair in pairs for end in pair.ends)
    return Reading(source, 0, len(text), text, None, mentions, examples)


def _sentences(source: Source) -> Iterator[Reading]:
    whole, reading = source.document.text, None
    lines = LineCounter(whole)
    for first, last in sentence_spans(whole, source.document.language):
        # What has no full stop for pages is a table or a list, which the parser takes in parts.
        is_long = last - first > MAX_CHARACTERS // 10
        for start, end in passages(whole[first:last]) if is_long else [(0, last - first)]:
            start, end = first + start, first + end
            id = f"line {lines.at(start)}" if source.has_lines else None
            reading = Reading(source, start, end, tidied(whole[start:end]), id, is_found=True)
            yield reading
    if reading is None:
        yield Reading(source, 0, 0, "", mentions={})


def _recognised(sources: Iterable[Source], model: Any, terms: Terms | None) -> Iterator[Reading]:
    """For a model without a finder: spaCy's sentences and entities."""

    def parts() -> Iterator[tuple[Source, int, int, str | None]]:
        for source in sources:
            whole, lines = source.document.text, LineCounter(source.document.text)
            is_cut = source.has_lines or len(whole) > MAX_CHARACTERS
            for start, end in (is_cut and list(passages(whole))) or [(0, len(whole))]:
                yield source, start, end, f"line {lines.at(start)}" if source.has_lines else None

    waiting, turned = parts(), model.schema_.spans.turned
    while batch := list(islice(waiting, _PASSAGES_AT_ONCE)):
        texts = [source.document.text[start:end] for source, start, end, _ in batch]
        found = load_recogniser(model.linker_.to_dict()["pipeline"]).sentences(texts)
        for (source, start, end, id), sentences in zip(batch, found, strict=True):
            origins = list(_origins(source.document.text, start, end))
            for text, entities in sentences:
                size = len(text.replace(" ", ""))
                own, origins = origins[:size] or [(start, start)], origins[size:]
                reading = Reading(source, own[0][0], own[-1][1], text, id)
                try:
                    reading.take(dict.fromkeys(Mentions.of(text, entities)), terms, turned)
                except InputError as error:
                    raise placed(source.name(), error) from None
                yield reading


def _of_entities(source: Source, sentences: Sequence[Any], turned: bool) -> Iterator[Reading]:
    end = 0
    for text, entities in sentences:
        start = source.document.text.index(text, end)
        reading = Reading(source, start, end := start + len(text), text)
        reading.take(dict.fromkeys(Mentions.of(text, entities)), None, turned)
        yield reading


def _origins(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """For each character of the tidied text but its spaces, the part of ``text`` that gave it."""
    while start < end:
        stop = start + 1
        while stop < end and not text[stop].isascii() and _joins(text[start:stop], text[stop]):
            stop += 1
        yield from [(start, stop)] * len(tidied(text[start:stop]).replace(" ", ""))
        start = stop


def _joins(cluster: str, character: str) -> bool:
    """As an accent joins its letter."""
    whole, first = (unicodedata.normalize("NFC", own) for own in (cluster + character, cluster))
    is_absorbed = len(whole) < len(first) + len(unicodedata.normalize("NFC", character))
    return len(cluster) < 32 and (is_absorbed or bool(unicodedata.combining(character)))
