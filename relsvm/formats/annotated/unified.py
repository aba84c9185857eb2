"""The unified XML of the corpora of protein and drug interactions."""

import re
from collections.abc import Iterator
from typing import Any

from relsvm.data.documents import Segment
from relsvm.data.labels import is_missing, polarity
from relsvm.data.spans import NONE
from relsvm.errors import InputError
from relsvm.formats.annotated.drafts import Draft, Placed
from relsvm.formats.limits import MAX_XML_DEPTH
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import quoted
from relsvm.formats.source import Source
from relsvm.formats.xml_parser import XmlParser, tag_of, too_deep

_OURS = re.compile(r"<(?:\w+:)?(?:sentence|document)[\s/>]", re.I)
_RTE_OR_AVE = re.compile(r"<(?:\w+:)?(?:t|q_str)[\s>]", re.I)
_FALSE_PAIR = re.compile(r"""(?:interaction|ddi)\s*=\s*["']false""", re.I)
_TYPED_PAIR = re.compile(r"""<(?:\w+:)?pair\s[^<>]*\btype\s*=\s*["']\w""", re.I)
_PIECE = re.compile(r"\s*([0-9]{1,9})-([0-9]{1,9})\s*")

# An element's line, tag and attributes, and the number of its sentence if it is within one.
_Element = tuple[int, str, dict[str, str], int | None]


def recognises(source: Source, options: ReadingOptions) -> bool:
    text = source.sample.lstrip()
    return text.startswith("<") and bool(_OURS.search(text)) and not _RTE_OR_AVE.search(text)


def documents(source: Source, options: ReadingOptions) -> Iterator[Placed]:
    # A corpus that lists false pairs has chosen its candidates.
    only_listed = any(map(_FALSE_PAIR.search, source.blocks()))
    for number, (name, elements) in enumerate(_Parser(source).items()):
        sentences = [own for own in elements if own[1] == "sentence"]
        draft = Draft(source, sentences[0][0], name or sentences[0][2].get("id") or f"d{number}")
        draft.only_listed, draft.is_counted, start = only_listed, True, 0
        for _, _, own, _ in sentences:
            draft.sentences.append(Segment(start, start + len(own["text"]), own.get("id") or None))
            start += len(own["text"]) + 1
        draft.text = "\n".join(own["text"] for _, _, own, _ in sentences)
        # Some corpora number their mentions anew in each sentence.
        names: dict[tuple[int | None, str], str] = {}
        for line, _, own, at in (element for element in elements if element[1] == "entity"):
            id = name = own.get("id", "")
            if (None, id) in names and (at, id) not in names:
                name = f"{at}.{id}"
            names[at, id] = names[None, id] = name
            try:
                _add_mention(draft, line, name, own, at)
            except InputError as error:
                draft.bad_mention(name, error, line)
        for line, tag, own, at in (e for e in elements if e[1] not in ("entity", "sentence")):
            ids = own.get("e1", ""), own.get("e2", "")
            head, tail = (names.get((at, id), names.get((None, id), id)) for id in ids)
            try:
                label = _label(source, tag, own)
                draft.relation(head, tail, label, bool(polarity(own.get("directed"))), line)
            except InputError as error:
                draft.bad_relation(head, tail, error, line)
        yield draft.finished()


class _Parser(XmlParser):
    """Gives a document at a time, since a relation may name a mention of a later sentence."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._document: str | None = None
        self._sentence: int | None = None
        self._sentences = self._depth = 0
        self._elements: list[_Element] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if self._depth == MAX_XML_DEPTH:
            raise too_deep()
        tag, self._depth = tag_of(name), self._depth + 1
        own = {key.lower(): value for key, value in attributes.items()}
        if tag == "document":
            self._document = own.get("id", "")
        elif tag == "sentence":
            _needed(own, tag, "text")
            self._sentence, self._sentences = self._sentences, self._sentences + 1
        if tag in ("sentence", "entity", "interaction", "pair", "ddi"):
            self._elements.append((self.line, tag, own, self._sentence))

    def end(self, name: str) -> None:
        tag, self._depth = tag_of(name), self._depth - 1
        if tag == "sentence":
            self._sentence = None
        if tag == ("sentence" if self._document is None else "document") and self._sentences:
            self.found.append((self._document, self._elements))
            self._elements, self._sentences, self._sentence = [], 0, None
        if tag == "document":
            self._document = None


def _add_mention(draft: Draft, line: int, name: str, own: dict[str, str], at: int | None) -> None:
    if at is None:
        raise InputError("an <entity> stands outside a <sentence>")
    _, offsets, words = (_needed(own, "entity", key) for key in ("id", "charOffset", "text"))
    found: list[Any] = [_PIECE.fullmatch(piece) for piece in re.split("[,;]", offsets)]
    if not all(found):
        raise InputError(f"the charOffset of {name} is {quoted(offsets)}, not like 4-9;12-15")
    pieces = [(int(piece[1]), int(piece[2])) for piece in found]
    draft.mention(name, pieces, own.get("type"), words, line, within=draft.sentences[at])


def _label(source: Source, tag: str, own: dict[str, str]) -> str | None:
    for end in ("e1", "e2"):
        _needed(own, tag, end)
    label = own.get("type") or (None if tag == "pair" else tag)
    for key in own.keys() & {"interaction", "ddi"}:
        if is_missing(own[key]):
            return None
        if (is_true := polarity(own[key])) is None:
            raise InputError(f"{key} is {quoted(own[key])}, not true or false")
        if is_true and not label and source.corpus_has(_TYPED_PAIR):
            raise InputError("this true <pair> has no type, and others have")
        label = (label or key) if is_true else NONE
    return label


def _needed(attributes: dict[str, str], tag: str, name: str) -> str:
    if name.lower() not in attributes:
        raise InputError(f"the <{tag}> has no attribute {name}")
    return attributes[name.lower()]
