"""Offsets into a text, checked against the words that they should hold."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from relsvm.data.spans import Pieces, pieces_of
from relsvm.errors import InputError
from relsvm.formats.origin import quoted

Offsets = Sequence[tuple[int, int]]
# A form of a text, and what turns a file's offsets into positions in it.
Counting = tuple[str, Callable[[Offsets], Offsets]]

# In the scripts that always part their words with spaces.
_IN_A_WORD = re.compile(r"[0-9A-Za-z\u00c0-\u052f]{2}")
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def fits(text: str, pieces: Offsets, words: str | None) -> bool:
    """Files join pieces, and lines, with any white space or none.

    Without ``words``, whether the pieces start and end as words do.
    """
    if words is None:
        return all(
            0 <= start < end <= len(text)
            and not (text[start].isspace() or text[end - 1].isspace())
            and not (start and _IN_A_WORD.match(text, start - 1))
            and not _IN_A_WORD.match(text, end - 1)
            for start, end in pieces
        )
    if sum(min(end, len(text)) - start for start, end in pieces) > 100 + 10 * len(words):
        return False  # at once, since a file may have many such
    return "".join("".join(text[a:b] for a, b in pieces).split()) == "".join(words.split())


def fitted(text: str, pieces: Offsets, words: str) -> Pieces:
    """A mention's own ``words`` settle whether its offsets include their ends."""
    for own in (pieces, [(start, end + 1) for start, end in pieces]):
        if fits(text, own, words):
            return pieces_of(own, text)
    found = " ".join(text[start:end][:100] for start, end in pieces)
    offsets = ", ".join(f"{start}-{end}" for start, end in pieces)
    raise InputError(
        f"the span {offsets} holds {quoted(found)}, and is not {quoted(words)} with or without "
        "its end"
    )


def best_counting(
    text: str, spans: Sequence[tuple[Offsets, str | None]], *, prefers_utf16: bool = False
) -> Counting:
    """That under which most ``spans`` fit. Tools differ on emoji, CRLF and a byte order mark."""
    countings = list(_countings(text, prefers_utf16))

    def fitting(counting: Counting) -> int:
        form, convert = counting
        return sum(fits(form, convert(pieces), words) for pieces, words in spans)

    return max(countings, key=fitting) if len(countings) > 1 else countings[0]


def from_utf16(text: str) -> Callable[[Offsets], Offsets]:
    """Java and JavaScript count an emoji as two."""
    doubled = [found.start() + before for before, found in enumerate(_TWO_UNITS.finditer(text))]
    halves = {unit + 1 for unit in doubled}

    def position(unit: int) -> int:
        return -1 if unit in halves else unit - bisect_left(doubled, unit)

    return lambda pieces: [(position(start), position(end)) for start, end in pieces]


def _countings(text: str, prefers_utf16: bool) -> Iterator[Counting]:
    unix = text.replace("\r\n", "\n")
    # git and editors rewrite line ends.
    forms = (text, unix, unix.replace("\n", "\r\n"))
    for form in dict.fromkeys(way for own in forms for way in (own.removeprefix("\ufeff"), own)):
        ways: list[Any] = [list, from_utf16(form)] if _TWO_UNITS.search(form) else [list]
        spaced = form.replace("\ufeff", " ", 1) if form.startswith("\ufeff") else form
        yield from ((spaced, way) for way in (reversed(ways) if prefers_utf16 else ways))
