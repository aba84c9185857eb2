"""A sentence's words, cut so that each mention begins and ends with one."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from relsvm.data.spans import Mention, Pieces
from relsvm.text.dependency.pipelines import TYPEWRITTEN, tidied

# What the parser and the encoder read in place of a blinded mention: a name in any language.
STAND_IN = "Entity"
_WORD_OR_SIGN = re.compile(r"\w+|\S")


class Wording(NamedTuple):
    """A parse depends on ``forms`` and ``spaces`` alone. ``hidden`` has blinded words' types."""

    forms: tuple[str, ...]
    spaces: tuple[bool, ...]
    starts: list[int]
    ends: list[int]
    hidden: dict[int, str | None]

    def words_of(self, pieces: Pieces) -> list[int]:
        runs = (
            range(bisect_left(self.ends, a + 1), bisect_left(self.starts, b)) for a, b in pieces
        )
        return sorted({at for run in runs for at in run})


def wording(text: str, tokens: Pieces, mentions: Sequence[Mention], blind: bool) -> Wording:
    """``tokens`` are the tokenizer's own. Mentions that overlap are blinded as one word."""
    cuts = sorted({offset for mention in mentions for piece in mention.pieces for offset in piece})
    words = dict.fromkeys(part for token in tokens for part in _cut(text, token, cuts))
    stand_ins = _merged(mentions) if blind else {}
    covered = {offset for start, end in stand_ins for offset in range(start, end)}
    spelled = {
        word: tidied(text[slice(*word)].translate(TYPEWRITTEN))
        for word in words
        if word[0] not in covered
    }
    spelled |= dict.fromkeys(stand_ins, STAND_IN)
    kept = sorted(word for word, form in spelled.items() if form)
    return Wording(
        tuple(map(spelled.__getitem__, kept)),
        (*(earlier[1] < later[0] for earlier, later in pairwise(kept)), False)[: len(kept)],
        [start for start, _ in kept],
        [end for _, end in kept],
        {at: stand_ins[word] for at, word in enumerate(kept) if word in stand_ins},
    )


def _cut(text: str, token: tuple[int, int], cuts: list[int]) -> Iterable[tuple[int, int]]:
    start, end = token
    inner = cuts[bisect_left(cuts, start + 1) : bisect_left(cuts, end)]
    if not inner:
        return [token]
    # What is left of "IL-4-induced" is a hyphen and a verb.
    parts = pairwise([start, *inner, end])
    return [found.span() for a, b in parts for found in _WORD_OR_SIGN.finditer(text, a, b)]


def _merged(mentions: Sequence[Mention]) -> dict[tuple[int, int], str | None]:
    runs: list[tuple[int, int, str | None]] = []
    for start, end, kind in sorted((*p, m.type or "") for m in mentions for p in m.pieces):
        if runs and start < runs[-1][1]:
            runs[-1] = runs[-1][0], max(end, runs[-1][1]), runs[-1][2]
        else:
            runs.append((start, end, kind or None))
    return {(start, end): kind for start, end, kind in runs}
