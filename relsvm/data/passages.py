"""Texts of several sentences: where these lie, and which of them a linker has read."""

import re
from typing import Any

from relsvm.data.examples import AnyExample, Example

Span = tuple[int, int]
# Of a pair whose text is a passage, the [start, end] of each sentence that its tree was made from.
READ_COLUMN = "sentences_read"

_INNER_END = re.compile(r"[.!?…。！？؟।\n]\W*\w")
_SURROGATE = re.compile("[\ud800-\udfff]")


def sentence_spans(text: str, language: str) -> list[Span]:
    """Without the white space around them, and without pieces that have no word."""
    pieces = [text]
    if _INNER_END.search(text):  # most texts are one sentence, and do without the import
        from sentencex import segment

        text = _SURROGATE.sub(" ", text)
        pieces = segment(language, text)
    spans, end = [], 0
    for piece in map(str.strip, pieces):
        start = text.index(piece, end)
        end = start + len(piece)
        if any(map(str.isalnum, piece)):
            spans.append((start, end))
    return spans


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
