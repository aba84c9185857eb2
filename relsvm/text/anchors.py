"""Anchoring each content word of the hypothesis to its most similar word of the text."""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import groupby

from relsvm.text.lexicon import Entry, Lexicon, similarity
from relsvm.text.syntax import Syntax, Word

# Of a word that the text repeats more often, only the nearest occurrences are weighed.
_MOST_CANDIDATES = 16


@dataclass(frozen=True, slots=True)
class Anchor:
    """The text's word for a word of the hypothesis."""

    word: Word
    similarity: float


@dataclass(slots=True)
class Alignment:
    """A pair's words and their entries; ``anchors`` is keyed by words of the hypothesis."""

    text: Syntax
    hypothesis: Syntax
    lexicon: Lexicon
    entries: dict[Word, Entry]
    anchors: dict[Word, Anchor]


def align(text: Syntax, hypothesis: Syntax, lexicon: Lexicon) -> Alignment:
    entries = {w: lexicon.entry(w.form, w.category) for w in text.content + hypothesis.content}
    occurrences: dict[Entry, list[Word]] = defaultdict(list)
    for word in text.content:
        occurrences[entries[word]].append(word)
    matches = {
        entry: _most_similar(entry, occurrences)
        for entry in dict.fromkeys(entries[word] for word in hypothesis.content)
    }
    candidates: dict[Word, list[Word]] = {}
    for word in hypothesis.content:
        if found := matches[entries[word]][1]:
            expected = word.position * len(text.words) // len(hypothesis.words)
            candidates[word] = _nearest(found, expected)
    anchors = {
        word: Anchor(chosen, matches[entries[word]][0])
        for word, chosen in _settle(candidates).items()
    }
    return Alignment(text, hypothesis, lexicon, entries, anchors)


def _most_similar(entry: Entry, occurrences: dict[Entry, list[Word]]) -> tuple[float, list[Word]]:
    same = [other for other in occurrences if not other.keys.isdisjoint(entry.keys)]
    scores = {other: similarity(other, entry) for other in same or occurrences}
    best = max(scores.values(), default=0.0)
    words = [w for other, score in scores.items() if score == best > 0 for w in occurrences[other]]
    return best, sorted(words, key=_position)


def _nearest(words: list[Word], position: int) -> list[Word]:
    start = max(bisect_left(words, position, key=_position) - _MOST_CANDIDATES // 2, 0)
    start = min(start, max(len(words) - _MOST_CANDIDATES, 0))
    return words[start : start + _MOST_CANDIDATES]


def _settle(candidates: dict[Word, list[Word]]) -> dict[Word, Word]:
    """Choose among equally similar words so that a chunk links to the fewest chunks.

    Ties go to a word that is still free, and then to the one nearest an unambiguous anchor.
    """
    certain = [word for word, options in candidates.items() if len(options) == 1]
    taken = {candidates[word][0] for word in certain}
    chosen: dict[Word, Word] = {}
    for _, members in groupby(candidates, key=lambda word: word.chunk):
        chunk = list(members)
        votes = Counter(c for word in chunk for c in {option.chunk for option in candidates[word]})
        for word in chunk:
            after = bisect_left(certain, word.position, key=_position)
            near = [candidates[w][0].position for w in certain[max(after - 2, 0) : after + 2]]
            ranks = [
                (-votes[o.chunk], o in taken, sum(abs(o.position - p) for p in near))
                for o in candidates[word]
            ]
            chosen[word] = candidates[word][ranks.index(min(ranks))]
            taken.add(chosen[word])
    return chosen


def _position(word: Word) -> int:
    return word.position
