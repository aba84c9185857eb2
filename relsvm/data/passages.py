"""Which sentences of a passage a linker has read."""

from typing import Any

from relsvm.data.examples import AnyExample, Example
from relsvm.data.sentences import Span

# Of a pair whose text is a passage, the [start, end] of each sentence that its tree was made from.
READ_COLUMN = "sentences_read"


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
