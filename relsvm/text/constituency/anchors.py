"""Anchoring each content word of the hypothesis to its most similar word of the text."""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from relsvm.text.constituency.lexicon import Entry, Lexicon
from relsvm.text.constituency.phrases import phrases
from relsvm.text.constituency.similarity import IMPLIED, EntryIndex
from relsvm.text.constituency.syntax import Leaf, Syntax

# Of a word that the text repeats more often, only the nearest occurrences are weighed.
_MOST_CANDIDATES = 16


@dataclass(frozen=True, slots=True)
class Anchor:
    """The text's word for a word of the hypothesis."""

    word: Leaf
    similarity: float


@dataclass(frozen=True, slots=True)
class Anchoring:
    """A pair's words and their entries; ``anchors`` is keyed by words of the hypothesis."""

    text: Syntax
    hypothesis: Syntax
    entries: dict[Leaf, Entry]
    anchors: dict[Leaf, Anchor]
    # The anchors whose text word implies the hypothesis's, and does not merely resemble it.
    firm: dict[Leaf, Leaf]

    def similarity(self, word: Leaf) -> float:
        return self.anchors[word].similarity if word in self.anchors else 0.0


def find_anchors(text: Syntax, hypothesis: Syntax, lexicon: Lexicon) -> Anchoring:
    entries = {w: lexicon.entry(w.form, w.category) for w in text.content + hypothesis.content}
    occurrences: dict[Entry, list[Leaf]] = defaultdict(list)
    for word in text.content:
        occurrences[entries[word]].append(word)
    for words, entry in phrases(text, lexicon):
        occurrences[entry].append(words[-1])
    wholes = list(phrases(hypothesis, lexicon))
    wanted = {entries[word] for word in hypothesis.content} | {entry for _, entry in wholes}
    index = EntryIndex(occurrences, wanted)

    @cache
    def search(sought: Entry) -> tuple[float, list[Leaf]]:
        best, found = index.most_similar(sought)
        return best, sorted({w for entry in found for w in occurrences[entry]}, key=_position)

    matches = {word: search(entries[word]) for word in hypothesis.content}
    for words, entry in wholes:
        for word in words:
            if matches[word][0] < 1 and search(entry)[0] == 1:
                matches[word] = search(entry)

    candidates = {
        word: _nearest(found, word.position * len(text.words) // len(hypothesis.words))
        for word, (_, found) in matches.items()
        if found
    }
    anchors = {w: Anchor(chosen, matches[w][0]) for w, chosen in _settle(candidates).items()}
    firm = {word: anchor.word for word, anchor in anchors.items() if anchor.similarity >= IMPLIED}
    return Anchoring(text, hypothesis, entries, anchors, firm)


def _nearest(words: list[Leaf], position: int) -> list[Leaf]:
    start = max(bisect_left(words, position, key=_position) - _MOST_CANDIDATES // 2, 0)
    start = min(start, max(len(words) - _MOST_CANDIDATES, 0))
    return words[start : start + _MOST_CANDIDATES]


def _settle(candidates: dict[Leaf, list[Leaf]]) -> dict[Leaf, Leaf]:
    """Choose among equally similar words so that a chunk links to the fewest chunks.

    Ties go to a word that is still free, and then to the one nearest an unambiguous anchor.
    """
    certain = [word for word, options in candidates.items() if len(options) == 1]
    taken = {candidates[word][0] for word in certain}
    chosen: dict[Leaf, Leaf] = {}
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


def _position(word: Leaf) -> int:
    return word.position
