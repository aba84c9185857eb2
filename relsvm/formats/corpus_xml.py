"""The XML of the RTE challenges and of the Answer Validation Exercise (AVE)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html.entities import html5
from itertools import chain
from typing import Any
from xml.parsers import expat

from relsvm.data.examples import SentencePair
from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_XML_DEPTH
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row, quoted
from relsvm.formats.source import Source

# Each element that holds texts, with the elements that are those texts.
_FIELDS = {"pair": ("t", "h"), "q": ("q_str",), "a": ("a_str", "t_str")}
_ROLES = ("id", "group", "entailment", "value", "label")
_HOLDER_OF = {name: holder for holder, names in _FIELDS.items() for name in names}


@dataclass
class _Element:
    tag: str
    line: int
    attributes: dict[str, str]
    texts: dict[str, list[str]] = field(default_factory=dict)

    def text(self, tag: str) -> str:
        if tag not in self.texts:
            raise InputError(f"the <{self.tag}> of line {self.line} has no <{tag}>")
        text = "".join(self.texts[tag]).strip()
        return text if text.isprintable() and "  " not in text else " ".join(text.split())

    def attribute(self, *names: str) -> str | None:
        return next(filter(None, map(self.attributes.get, names)), None)


_IN_A_TEXT = _Element("", 0, {})  # of such an element only the characters count


def recognises(source: Source, options: ReadingOptions) -> bool:
    return source.sample.lstrip().startswith("<")


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    blocks, lines_above, block = source.blocks(), 0, ""
    while not block.strip():
        lines_above += block.count("\n")
        block = next(blocks)
    corpus = _CorpusParser(lines_above + block.count("\n", 0, -len(block.lstrip())))
    is_corpus = False
    for text in chain([block.lstrip()], filter(None, blocks), [""]):
        try:
            corpus.parser.Parse(text.encode(), not text)
        except expat.ExpatError as error:
            cause = f"column {error.offset + 1}: malformed XML: {expat.ErrorString(error.code)}"
            raise source.error(corpus.line, cause) from None
        except InputError as error:
            raise source.error(corpus.line, error) from None
        for line, row in corpus.rows:
            is_corpus = True
            if isinstance(row, InputError):
                source.bad_row(line, row)
            else:
                yield row
        corpus.rows.clear()
    if not is_corpus:
        raise InputError(f"{source.name} is XML without RTE's <pair> or AVE's <q> and <a> elements")


class _CorpusParser:
    """Expat gives line numbers, and opens no DTD or entity unless it is given a handler to."""

    def __init__(self, lines_above: int) -> None:
        self.rows: list[tuple[int, Row | InputError]] = []
        self._lines_above = lines_above
        self._open: list[_Element] = []
        self._text: list[str] | None = None  # of the field being read
        self._text_depth = 0
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = self.parser.specified_attributes = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.SkippedEntityHandler = self._undeclared_entity
        self.parser.EntityDeclHandler = self._declared_entity

    @property
    def line(self) -> int:
        return self._lines_above + self.parser.CurrentLineNumber

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) == MAX_XML_DEPTH:
            raise LimitError(f"elements are nested deeper than the limit of {MAX_XML_DEPTH}")
        tag = name.rpartition(":")[2].lower()
        if self._text is None and tag in _HOLDER_OF:
            holder = self._parent(tag, _HOLDER_OF[tag])
            if tag in holder.texts:
                raise InputError(f"a second <{tag}> in one <{holder.tag}>")
            self._text = holder.texts[tag] = []
            self._text_depth = len(self._open)
            self.parser.CharacterDataHandler = self._text.append
        if self._text is not None:
            self._open.append(_IN_A_TEXT)
            return
        plain = {key.lower(): value.strip() for key, value in attributes.items()}
        self._open.append(_Element(tag, self.line, plain))

    def _end(self, _name: str) -> None:
        element = self._open.pop()
        if self._text is not None:
            if len(self._open) == self._text_depth:
                self._text = self.parser.CharacterDataHandler = None
        elif element.tag == "pair":
            self._add(_rte_row, element)
        elif element.tag == "a" and element.texts:
            self._add(_ave_row, self._parent("a", "q"), element)
        elif element.tag == "a" and self._open and self._open[-1].tag == "q":
            self.rows.append((self.line, InputError("an <a> has no <a_str> and no <t_str>")))

    def _add(self, row_of: Callable[..., Row], *elements: _Element) -> None:
        try:
            self.rows.append((self.line, row_of(*elements)))
        except InputError as error:
            self.rows.append((self.line, error))

    def _parent(self, tag: str, expected: str) -> _Element:
        if not self._open or self._open[-1].tag != expected:
            raise InputError(f"<{tag}> stands outside a <{expected}>")
        return self._open[-1]

    def _undeclared_entity(self, name: str, _is_parameter: bool) -> None:
        # The DTD that is not read would declare it; in practice it has HTML's meaning.
        if f"{name};" not in html5:
            raise InputError(f"the entity {quoted(name)} is unknown, and no DTD is read")
        if self._text is not None:
            self._text.append(html5[f"{name};"])

    def _declared_entity(self, name: str, *_definition: Any) -> None:
        raise InputError(f"the file declares the entity {quoted(name)}; entities are not expanded")


def _rte_row(pair: _Element) -> Row:
    id, group = pair.attribute("id"), pair.attribute("group")
    others = {name: value for name, value in pair.attributes.items() if name not in _ROLES}
    example = SentencePair(
        pair.text("t"), pair.text("h"), id=id, group=group, columns=others or None
    )
    return pair.line, example, pair.attribute("entailment", "value", "label")


def _ave_row(question: _Element, answer: _Element) -> Row:
    hypothesis = f"{question.text('q_str')} {answer.text('a_str')}".strip()
    group = question.attribute("id") or question.text("q_str")
    example = SentencePair(answer.text("t_str"), hypothesis, id=answer.attribute("id"), group=group)
    label = answer.attribute("value")
    return answer.line, example, None if label and label.upper() == "UNKNOWN" else label
