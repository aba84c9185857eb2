"""XML as a stream, with line numbers."""

from collections.abc import Iterator
from functools import lru_cache
from html.entities import html5
from itertools import chain
from typing import Any
from xml.parsers import expat

from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_XML_DEPTH
from relsvm.formats.origin import quoted
from relsvm.formats.source import Source


@lru_cache(maxsize=256)
def tag_of(name: str) -> str:
    return name.rpartition(":")[2].lower()


def too_deep() -> LimitError:
    return LimitError(f"elements are nested deeper than the limit of {MAX_XML_DEPTH}")


class XmlParser:
    """A format's ``start`` and ``end`` add to ``found``, or to ``faults`` for a bad row.

    They keep the limit on depth themselves, since a call between would cost a tenth of the time.
    Expat gives line numbers, and opens no DTD or entity unless it is given a handler to.
    """

    def __init__(self, source: Source) -> None:
        self.found: list[Any] = []
        self.faults: list[tuple[int, InputError]] = []
        self._source, self._lines_above = source, 0
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = self.parser.specified_attributes = True
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.SkippedEntityHandler = self._undeclared_entity
        self.parser.EntityDeclHandler = self._declared_entity

    def start(self, name: str, attributes: dict[str, str]) -> None:
        raise NotImplementedError

    def end(self, name: str) -> None:
        raise NotImplementedError

    @property
    def line(self) -> int:
        return self._lines_above + self.parser.CurrentLineNumber

    def items(self) -> Iterator[Any]:
        source, blocks, block = self._source, self._source.blocks(), ""
        while not block.strip():
            self._lines_above += block.count("\n")
            block = next(blocks)
        self._lines_above += block.count("\n", 0, -len(block.lstrip()))
        for text in chain([block.lstrip()], filter(None, blocks), [""]):
            try:
                self.parser.Parse(text.encode(), not text)
            except expat.ExpatError as error:
                cause = f"column {error.offset + 1}: malformed XML: {expat.ErrorString(error.code)}"
                raise source.error(self.line, cause) from None
            except InputError as error:
                raise source.error(self.line, error) from None
            for line, fault in self.faults:
                source.bad_row(line, fault)
            yield from self.found
            self.found, self.faults = [], []

    def _undeclared_entity(self, name: str, _is_parameter: bool) -> None:
        # The DTD that is not read would declare it; in practice it has HTML's meaning.
        if f"{name};" not in html5:
            raise InputError(f"the entity {quoted(name)} is unknown, and no DTD is read")
        if self.parser.CharacterDataHandler:
            self.parser.CharacterDataHandler(html5[f"{name};"])

    def _declared_entity(self, name: str, *_definition: Any) -> None:
        raise InputError(f"the file declares the entity {quoted(name)}; entities are not expanded")
