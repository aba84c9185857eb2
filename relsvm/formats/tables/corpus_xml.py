"""The XML of the RTE challenges and of the Answer Validation Exercise (AVE)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from relsvm.errors import InputError
from relsvm.formats.limits import MAX_XML_DEPTH
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row
from relsvm.formats.records import RIDERS, Record
from relsvm.formats.source import Source
from relsvm.formats.tables.keyed import keyed_rows
from relsvm.formats.xml_parser import XmlParser, tag_of, too_deep

# Each element that holds texts, with the elements that are those texts.
_FIELDS = {"pair": ("t", "h"), "q": ("q_str",), "a": ("a_str", "t_str")}
_LABELS = ("entailment", "value", "label")
_TAKEN = frozenset({"t", "h", *RIDERS})
_HOLDER_OF = {name: holder for holder, names in _FIELDS.items() for name in names}


@dataclass(slots=True)
class _Element:
    tag: str
    line: int
    attributes: dict[str, str]
    texts: dict[str, list[str]]

    def text(self, tag: str) -> str:
        if tag not in self.texts:
            raise InputError(f"the <{self.tag}> of line {self.line} has no <{tag}>")
        text = "".join(self.texts[tag]).strip()
        return text if text.isprintable() and "  " not in text else " ".join(text.split())


_IN_A_TEXT = _Element("", 0, {}, {})  # of such an element only the characters count


def recognises(source: Source, options: ReadingOptions) -> bool:
    start = source.sample.lstrip()[:4].lower()
    return start.startswith("<") and not start.startswith(("<e1>", "<e2>", "<<"))


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    """The texts are the columns t and h, and each attribute is a column too."""
    row, records = None, _CorpusParser(source).items()
    head = list(islice(records, 1))
    first = head[0][1] if head else {}
    model = options.remembered
    label = next(
        filter(first.get, [model.label_column, model.trained_columns.label, *_LABELS]), None
    )
    options = options.assuming(text_column="t", hypothesis_column="h", label_column=label)
    options.content = options.content or "sentences"
    for row in keyed_rows(source, chain(head, records), options):
        yield row
    if row is None and not source.first_skipped:
        raise InputError(
            f"{source.name} is XML without RTE's <pair> or AVE's <q> and <a> elements, or the "
            "unified format's <sentence>"
        )


class _CorpusParser(XmlParser):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._open: list[_Element] = []
        self._text: list[str] | None = None  # of the field being read
        self._text_depth = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if (depth := len(self._open)) == MAX_XML_DEPTH:
            raise too_deep()
        tag = tag_of(name)
        if self._text is None and tag in _HOLDER_OF:
            if not depth or (holder := self._open[-1]).tag != _HOLDER_OF[tag]:
                raise _outside(tag, _HOLDER_OF[tag])
            if tag in holder.texts:
                raise InputError(f"a second <{tag}> in one <{holder.tag}>")
            self._text = holder.texts[tag] = []
            self._text_depth = depth
            self.parser.CharacterDataHandler = self._text.append
        if self._text is not None:
            self._open.append(_IN_A_TEXT)
            return
        plain = {key.lower(): value.strip() for key, value in attributes.items()}
        for key in _TAKEN.intersection(plain):
            plain[f"{key}_attribute"] = plain.pop(key)
        self._open.append(_Element(tag, self.line, plain, {}))

    def end(self, name: str) -> None:
        element = self._open.pop()
        if self._text is not None:
            if len(self._open) == self._text_depth:
                self._text = self.parser.CharacterDataHandler = None
        elif element.tag in ("pair", "a"):
            question = self._open[-1] if self._open and self._open[-1].tag == "q" else None
            if element.tag == "a" and element.texts and not question:
                raise _outside("a", "q")
            try:
                if element.tag == "pair":
                    sides = {"t": element.text("t"), "h": element.text("h")}
                    self.found.append((element.line, sides | element.attributes))
                elif question:
                    self.found.append((element.line, _ave_record(question, element)))
            except InputError as error:
                self.faults.append((self.line, error))


def _outside(tag: str, expected: str) -> InputError:
    return InputError(f"<{tag}> stands outside a <{expected}>")


def _ave_record(question: _Element, answer: _Element) -> Record:
    if not answer.texts:
        raise InputError("an <a> has no <a_str> and no <t_str>")
    hypothesis = f"{question.text('q_str')} {answer.text('a_str')}".strip()
    group = question.attributes.get("id") or question.text("q_str")
    record = {"t": answer.text("t_str"), "h": hypothesis, **answer.attributes, "group": group}
    return record | {"value": None} if record.get("value", "").upper() == "UNKNOWN" else record
