"""Texts of several sentences: where these lie, and which of them a linker has read."""

import re
from collections.abc import Iterator
from typing import Any

from relsvm.data.examples import AnyExample, Example

Span = tuple[int, int]
# Of a pair whose text is a passage, the [start, end] of each sentence that its tree was made from.
READ_COLUMN = "sentences_read"

_ENDS = ".!?…。！？؟।"
_INNER_END = re.compile(rf"[{_ENDS}\n][^\w{_ENDS}\n]*\w")
_SURROGATE = re.compile("[\ud800-\udfff]")
# The library never splits between these, so a quoted passage would be one sentence.
_ENCLOSING = re.compile(r"""["“”«»„()\[\]]|(?<!\w)['‘]|['’](?!\w)""")
_LONG_FOR_A_SENTENCE = 150
# The library is ten times as slow on a much longer text, unless that is ASCII.
_WINDOW = 2000
_ABBREVIATION = re.compile(r"\b[A-Z][a-z]{1,2}\.")
_LINE = re.compile(r"[^\n]+")


def may_be_a_passage(text: str) -> bool:
    return bool(_INNER_END.search(text))


def sentence_spans(text: str, language: str) -> list[Span]:
    """Without the white space around them, and without pieces that have no word."""
    text, spans = _SURROGATE.sub(" ", text), list[Span]()
    has_capitals = text != text.lower()
    for start, end in _pieces(text, language):
        before = text[max(0, spans[-1][1] - 5) : spans[-1][1]] if spans else ""
        # As in "Pty. Ltd. of Perth", with abbreviations that the library does not know.
        goes_on = has_capitals and before.endswith(".") and text[start].islower()
        if goes_on or (_ABBREVIATION.search(before) and _ABBREVIATION.match(text, start)):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _pieces(text: str, language: str, is_inner: bool = False) -> Iterator[Span]:
    end = 0
    for piece in map(str.strip, _split(text, language, is_inner)):
        start = text.index(piece, end)
        end = start + len(piece)
        inner = []
        if len(piece) > _LONG_FOR_A_SENTENCE and not is_inner and may_be_a_passage(piece):
            inner = list(_pieces(_ENCLOSING.sub(" ", piece), language, is_inner=True))
        if len(inner) > 1:
            yield from ((start + first, start + last) for first, last in inner)
        elif any(map(str.isalnum, piece)):
            yield start, end


def _split(text: str, language: str, may_be_a_list: bool) -> list[str]:
    if not may_be_a_passage(text):
        return [text]
    if may_be_a_list and not any(end in text.rstrip()[:-1] for end in _ENDS):
        lines = _LINE.findall(text)
        # A sentence that is wrapped goes on in lower case.
        return [text] if any(line.strip()[:1].islower() for line in lines) else lines
    from sentencex import segment  # late, since most texts are one sentence

    pieces: list[str] = []
    start, size = 0, _WINDOW
    while start + size < len(text):
        # The last piece may be cut short, so the next window starts with it.
        found = [own for own in segment(language, text[start : start + size]) if own.strip()]
        if len(found) > 1:
            pieces += found[:-1]
            start, size = text.rindex(found[-1], start, start + size), _WINDOW
        else:
            size *= 2
    return pieces + segment(language, text[start:])


def sentences_read(example: AnyExample) -> dict[Span, str]:
    """By their places in the passage. There are none if its text is one sentence."""
    columns = (example.columns or {}) if isinstance(example, Example) else {}
    text, spans = columns.get("text"), columns.get(READ_COLUMN)
    try:
        return {(start, end): text[start:end] for start, end in spans}  # type: ignore[index, union-attr]
    except (TypeError, ValueError):  # there is none, or a user's column has that name
        return {}


def read_columns(example: Example) -> dict[str, Any]:
    """Its columns, with only that part of a passage as the text which its tree was made from."""
    read = " ".join(sentences_read(example).values())
    return {**(example.columns or {}), **({"text": read} if read else {})}
