"""How well a word of the text stands for one of the hypothesis (Zanzotto & Moschitti 2006)."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import chain

from relsvm.text.constituency.lexicon import FARTHEST, Entry
from relsvm.text.constituency.spelling import idf, one_edit_apart, plain

IMPLIED = 0.8
_DEFINING = 0.6
_HALF_OF_COMPOUND = 0.5
# Two common words one edit apart, such as "horse" and "house", are not a misspelling.
_RARE = 0.7


def same_word(a: Entry, b: Entry) -> bool:
    return not a.keys.isdisjoint(b.keys)


def similarity(text: Entry, hypothesis: Entry) -> float:
    """From 0 to 1. It is not symmetric: "spaniel" implies "dog", but not the reverse."""
    if same_word(text, hypothesis) or text.parts & hypothesis.keys:
        return 1.0
    if text.value is not None or hypothesis.value is not None:
        return 0.0
    if (
        text.derived & hypothesis.keys
        or text.keys & hypothesis.derived
        or text.senses & hypothesis.senses
        or text.entailed & hypothesis.senses
        or _is_misspelling(text, hypothesis)
    ):
        return 1.0
    if text.antonyms & hypothesis.keys:
        return 0.0
    if text.implied & hypothesis.senses:
        return IMPLIED
    if text.keys & hypothesis.parts:
        return _HALF_OF_COMPOUND
    if text.is_individual and hypothesis.is_individual:
        return 0.0
    defines = text.defined_by & hypothesis.keys or text.keys & hypothesis.defined_by
    return max(_jiang_conrath(text, hypothesis), _DEFINING if defines else 0.0)


class EntryIndex:
    """The text's entries, indexed so that a search for one of ``wanted`` skips the unrelated."""

    def __init__(self, entries: Iterable[Entry], wanted: Iterable[Entry]) -> None:
        sought = set().union(*(chain(_clues(entry), entry.senses) for entry in wanted))
        self._holders: dict[Hashable, list[Entry]] = defaultdict(list)
        for entry in entries:
            for clue in sought.intersection(chain(_clues(entry), entry.entailed, entry.implied)):
                self._holders[clue].append(entry)

    def most_similar(self, wanted: Entry) -> tuple[float, list[Entry]]:
        """The highest similarity and the entries that have it. The word itself beats a synonym."""
        if same := [entry for entry in self._holding(wanted.keys) if same_word(entry, wanted)]:
            return 1.0, same
        found = self._holding(chain(_clues(wanted), wanted.senses))
        scores = {entry: similarity(entry, wanted) for entry in found}
        best = max(scores.values(), default=0.0)
        return best, [entry for entry, score in scores.items() if score == best > 0]

    def _holding(self, clues: Iterable[Hashable]) -> set[Entry]:
        return {entry for clue in clues for entry in self._holders.get(clue, ())}


def _clues(entry: Entry) -> Iterable[Hashable]:
    return chain(
        entry.keys, entry.parts, entry.derived, entry.defined_by, entry.near_spellings, entry.losses
    )


def _is_misspelling(a: Entry, b: Entry) -> bool:
    return (
        not a.near_spellings.isdisjoint(b.near_spellings)
        and one_edit_apart(plain(a.form), plain(b.form))
        and max(idf(a.form), idf(b.form)) > _RARE
    )


def _jiang_conrath(a: Entry, b: Entry) -> float:
    shared = a.losses.keys() & b.losses.keys()
    distance = min((a.losses[kind] + b.losses[kind] for kind in shared), default=FARTHEST)
    return min(1 / max(distance, 1.0), IMPLIED) if distance < FARTHEST else 0.0
