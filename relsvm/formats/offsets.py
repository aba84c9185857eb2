"""Offsets into a text, checked against the words that they should hold."""

from collections.abc import Sequence

from relsvm.data.spans import Pieces, pieces_of
from relsvm.errors import InputError
from relsvm.formats.origin import quoted


def fits(text: str, pieces: Sequence[tuple[int, int]], words: str) -> bool:
    """Files join pieces, and lines, with any white space or none."""
    return "".join("".join(text[a:b] for a, b in pieces).split()) == "".join(words.split())


def fitted(text: str, pieces: Sequence[tuple[int, int]], words: str) -> Pieces:
    """A mention's own ``words`` settle whether its offsets include their ends."""
    for own in (pieces, [(start, end + 1) for start, end in pieces]):
        if fits(text, own, words):
            return pieces_of(own, text)
    found = " ".join(text[start:end] for start, end in pieces)
    offsets = ", ".join(f"{start}-{end}" for start, end in pieces)
    raise InputError(
        f"the span {offsets} holds {quoted(found)}, and is not {quoted(words)} with or without "
        "its end"
    )
