"""The XML of the RTE challenges and of the Answer Validation Exercise (AVE)."""

from __future__ import annotations

from dataclasses import dataclass, field
from html.entities import html5
from typing import Any
from xml.parsers import expat

from relsvm.data.examples import SentencePair
from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_XML_DEPTH
from relsvm.formats.source import Row, Source, quoted

# Each element that holds texts, with the elements that are those texts.
_FIELDS = {"pair": ("t", "h"), "q": ("q_str",), "a": ("a_str", "t_str")}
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
        return " ".join("".join(self.texts[tag]).split())

    def attribute(self, *names: str) -> str | None:
        return next((self.attributes[name] for name in names if self.attributes.get(name)), None)


def xml_rows(source: Source) -> list[Row]:
    document = source.data.lstrip()
    reader = _CorpusReader(source.data.count(b"\n", 0, len(source.data) - len(document)))
    try:
        reader.parser.Parse(document, True)
    except expat.ExpatError as error:
        cause = f"column {error.offset + 1}: malformed XML: {expat.ErrorString(error.code)}"
        raise source.error(reader.line, cause) from None
    except InputError as error:
        raise source.error(reader.line, error) from None
    if not reader.rows:
        raise InputError(f"{source.name} is XML without RTE's <pair> or AVE's <q> and <a> elements")
    return reader.rows


class _CorpusReader:
    """Expat gives line numbers, and opens no DTD or entity unless it is given a handler to."""

    def __init__(self, lines_above: int) -> None:
        self.rows: list[Row] = []
        self._lines_above = lines_above
        self._open: list[_Element] = []
        self._text: list[str] | None = None  # of the field being read
        self._text_depth = 0
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = self.parser.specified_attributes = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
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
        plain = {key.lower(): value.strip() for key, value in attributes.items()}
        self._open.append(_Element(tag, self.line, plain))

    def _end(self, _name: str) -> None:
        element = self._open.pop()
        if self._text is not None:
            if len(self._open) == self._text_depth:
                self._text = None
        elif element.tag == "pair":
            self.rows.append(_rte_row(element))
        elif element.tag == "a" and element.texts:
            self.rows.append(_ave_row(self._parent("a", "q"), element))
        elif element.tag == "a" and self._open and self._open[-1].tag == "q":
            raise InputError("an <a> has no <a_str> and no <t_str>")

    def _parent(self, tag: str, expected: str) -> _Element:
        if not self._open or self._open[-1].tag != expected:
            raise InputError(f"<{tag}> stands outside a <{expected}>")
        return self._open[-1]

    def _characters(self, text: str) -> None:
        if self._text is not None:
            self._text.append(text)

    def _undeclared_entity(self, name: str, _is_parameter: bool) -> None:
        # The DTD that is not read would declare it; in practice it has HTML's meaning.
        if f"{name};" not in html5:
            raise InputError(f"the entity {quoted(name)} is unknown, and no DTD is read")
        self._characters(html5[f"{name};"])

    def _declared_entity(self, name: str, *_definition: Any) -> None:
        raise InputError(f"the file declares the entity {quoted(name)}; entities are not expanded")


def _rte_row(pair: _Element) -> Row:
    id, group = pair.attribute("id"), pair.attribute("group")
    example = SentencePair(pair.text("t"), pair.text("h"), id=id, group=group)
    return pair.line, example, pair.attribute("entailment", "value", "label")


def _ave_row(question: _Element, answer: _Element) -> Row:
    hypothesis = f"{question.text('q_str')} {answer.text('a_str')}".strip()
    group = question.attribute("id") or question.text("q_str")
    example = SentencePair(answer.text("t_str"), hypothesis, id=answer.attribute("id"), group=group)
    label = answer.attribute("value")
    return answer.line, example, None if label and label.upper() == "UNKNOWN" else label
