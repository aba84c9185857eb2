"""The unified XML of the corpora of protein and drug interactions."""

import re
from collections.abc import Iterator
from typing import Any

from relsvm.data.labels import polarity
from relsvm.data.spans import NONE, Mention
from relsvm.errors import InputError
from relsvm.formats.annotated.mentions import Annotated, Relation, candidate_rows
from relsvm.formats.limits import MAX_XML_DEPTH
from relsvm.formats.offsets import fitted
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row, quoted
from relsvm.formats.source import Source
from relsvm.formats.xml_parser import XmlParser, tag_of, too_deep

_OURS = re.compile(r"<(?:\w+:)?(?:sentence|document)[\s/>]", re.I)
_RTE_OR_AVE = re.compile(r"<(?:\w+:)?(?:t|q_str)[\s>]", re.I)
_FALSE_PAIR = re.compile(r"""(?:interaction|ddi)\s*=\s*["']false""", re.I)
_PIECE = re.compile(r"\s*([0-9]{1,9})-([0-9]{1,9})\s*")


def recognises(source: Source, options: ReadingOptions) -> bool:
    text = source.sample.lstrip()
    return text.startswith("<") and bool(_OURS.search(text)) and not _RTE_OR_AVE.search(text)


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    # A corpus that lists false pairs has chosen its candidates.
    only_listed = any(map(_FALSE_PAIR.search, source.blocks()))
    for name, sentences, relations in _Parser(source).items():
        document = source.document(name)
        yield from candidate_rows(source, document, sentences, relations, only_listed=only_listed)


class _Parser(XmlParser):
    """Gives a document at a time, since a relation may name a mention of a later sentence."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._document: str | None = None
        self._documents = self._depth = 0
        self._sentence: Annotated | None = None
        self._sentences: list[Annotated] = []
        self._relations: list[Relation] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if self._depth == MAX_XML_DEPTH:
            raise too_deep()
        tag, self._depth = tag_of(name), self._depth + 1
        own = {key.lower(): value for key, value in attributes.items()}
        if tag == "document":
            self._document = own.get("id") or f"d{self._documents}"
        elif tag == "sentence":
            name = own.get("id") or f"{self._document or self._documents}.s{len(self._sentences)}"
            columns = {"sentence": name} if own.get("id") else {}
            self._sentence = Annotated(self.line, name, _needed(own, tag, "text"), columns)
            self._sentences.append(self._sentence)
        elif tag in ("entity", "interaction", "pair", "ddi"):
            try:
                self._add_mention(own) if tag == "entity" else self._add_relation(tag, own)
            except InputError as error:
                self.faults.append((self.line, error))

    def end(self, name: str) -> None:
        tag, self._depth = tag_of(name), self._depth - 1
        if tag == "sentence":
            self._sentence = None
        if tag == ("sentence" if self._document is None else "document") and self._sentences:
            name = self._document or self._sentences[0].id
            self.found.append((name, self._sentences, self._relations))
            self._sentences, self._relations, self._documents = [], [], self._documents + 1
        if tag == "document":
            self._document = None

    def _add_mention(self, own: dict[str, str]) -> None:
        if self._sentence is None:
            raise InputError("an <entity> stands outside a <sentence>")
        name, mentions = _needed(own, "entity", "id"), self._sentence.mentions
        if name in mentions:
            raise InputError(f"a second <entity> has the id {quoted(name)}")
        mentions[name] = None
        offsets, words = _needed(own, "entity", "charOffset"), _needed(own, "entity", "text")
        found: list[Any] = [_PIECE.fullmatch(piece) for piece in re.split("[,;]", offsets)]
        if not all(found):
            raise InputError(f"the charOffset of {name} is {quoted(offsets)}, not like 4-9;12-15")
        try:
            pieces = fitted(self._sentence.text, [(int(m[1]), int(m[2])) for m in found], words)
        except InputError as error:
            raise InputError(f"in {name}, {error}") from None
        mentions[name] = Mention(pieces, own.get("type"))

    def _add_relation(self, tag: str, own: dict[str, str]) -> None:
        ends = _needed(own, tag, "e1"), _needed(own, tag, "e2")
        label = own.get("type") or (None if tag == "pair" else tag)
        for key in own.keys() & {"interaction", "ddi"}:
            if (is_true := polarity(own[key])) is None:
                raise InputError(f"{key} is {quoted(own[key])}, not true or false")
            label = (label or key) if is_true else NONE
        is_directed = label not in (NONE, None) and bool(polarity(own.get("directed")))
        self._relations.append(Relation(self.line, ends, label, is_directed, self._sentence))


def _needed(attributes: dict[str, str], tag: str, name: str) -> str:
    if name.lower() not in attributes:
        raise InputError(f"the <{tag}> has no attribute {name}")
    return attributes[name.lower()]
