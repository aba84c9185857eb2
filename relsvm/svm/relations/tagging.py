"""Mentions as a tag on each word: it begins one, is inside, is last, is one alone, or is outside.

With K types, tag 0 is outside, and tag 1 + K × place + type is any other.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from relsvm._util.arrays import Floats, Indices

BEGINS, INSIDE, LAST, ALONE = PLACES = range(4)


class Tagged(NamedTuple):
    """A mention's first and last word, and its type's number. ``margin`` is how sure it is."""

    first: int
    last: int
    type: int
    margin: float = 0.0


def tags_of(mentions: Iterable[Tagged], words: int, types: int) -> Indices:
    """Of mentions that overlap, the first and longest."""
    tags, free = np.zeros(words, np.int64), 0
    for first, last, kind, _ in sorted(mentions, key=lambda own: (own.first, -own.last)):
        if first >= free:
            places = [ALONE] if first == last else [BEGINS, *[INSIDE] * (last - first - 1), LAST]
            tags[first : last + 1], free = 1 + types * np.array(places) + kind, last + 1
    return tags


def best_mentions(scores: Floats) -> list[Tagged]:
    """The valid sequence of tags with the highest sum, by Viterbi's algorithm."""
    words, types = len(scores), (scores.shape[1] - 1) // len(PLACES)
    outside = scores[:, 0].tolist()
    by_place = scores[:, 1:].reshape(words, len(PLACES), types).tolist()
    # The best sum with no mention open; and for each type, with one open, and where it began.
    closed, opened = 0.0, [(-np.inf, 0)] * types
    endings: list[tuple[int, int] | None] = []
    for at, own in enumerate(by_place):
        best, ending = closed + outside[at], None
        for kind, (total, first) in enumerate(opened):
            if total + own[LAST][kind] > best:
                best, ending = total + own[LAST][kind], (first, kind)
            if closed + own[ALONE][kind] > best:
                best, ending = closed + own[ALONE][kind], (at, kind)
            opened[kind] = max((total + own[INSIDE][kind], first), (closed + own[BEGINS][kind], at))
        closed = best
        endings.append(ending)
    found, last = [], words - 1
    while last >= 0:
        if ending := endings[last]:
            found.append(Tagged(ending[0], last, ending[1]))
        last = (ending[0] if ending else last) - 1
    tags, rows = tags_of(found, words, types), np.arange(words)
    rivals = scores.copy()
    rivals[rows, tags] = -np.inf
    leads = scores[rows, tags] - rivals.max(axis=1)
    # The words beside a mention have a say in where it ends.
    return [
        own._replace(margin=float(leads[max(0, own.first - 1) : own.last + 2].min()))
        for own in reversed(found)
    ]
