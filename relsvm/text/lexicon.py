"""How alike two words are: by spelling alone, or with WordNet (Zanzotto & Moschitti 2006)."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from relsvm.text import wordnet as wn
from relsvm.text.spelling import MEMO_SIZE, number, one_edit_apart, plain, stem

THRESHOLD = 0.2
SENSES = 99
_SHORTEST_MISSPELLING = 5


@dataclass(slots=True, eq=False)
class Entry:
    """What is known of a word in one category."""

    form: str
    category: str
    value: float | None
    keys: frozenset[str]  # two words that share one are forms of the same word
    parts: frozenset[str] = frozenset()  # the stems in a hyphenated word
    derived: frozenset[str] = frozenset()
    antonyms: frozenset[str] = frozenset()
    senses: tuple[wn.SynsetId, ...] = ()
    entailed: frozenset[wn.SynsetId] = frozenset()
    # Each concept above the word, with the information that is lost on the way up to it.
    losses: dict[wn.SynsetId, float] = field(default_factory=dict)
    above: dict[wn.SynsetId, int] = field(default_factory=dict)


class Lexicon:
    """Entries of words, from their spelling and, if it is given, from WordNet."""

    def __init__(self, wordnet: wn.WordNet | None) -> None:
        self.wordnet = wordnet
        self.entry = lru_cache(MEMO_SIZE)(self._entry)

    def _entry(self, form: str, category: str) -> Entry:
        value = number(form)
        keys = {stem(form)} if value is None else {f"={value:f}"}
        entry = Entry(form, category, value, frozenset(keys))
        if "-" in form:
            entry.parts = frozenset(_key(part) for part in form.split("-") if part)
        if self.wordnet and value is None:
            _look_up(entry, self.wordnet)
        return entry


def _key(form: str) -> str:
    value = number(form)
    return stem(form) if value is None else f"={float(value):f}"


@lru_cache(maxsize=4)
def load_lexicon(database: Path, counts: Path) -> Lexicon:
    return Lexicon(wn.WordNet(database, counts))


STEM_LEXICON = Lexicon(None)


def similarity(text: Entry, hypothesis: Entry) -> float:
    """From 0 for unrelated words to 1 where the text's word can stand for the hypothesis's."""
    if not text.keys.isdisjoint(hypothesis.keys) or not text.parts.isdisjoint(hypothesis.keys):
        return 1.0
    if text.value is not None or hypothesis.value is not None:
        return 0.0
    if not (
        text.derived.isdisjoint(hypothesis.keys)
        and hypothesis.derived.isdisjoint(text.keys)
        and text.entailed.isdisjoint(hypothesis.senses)
    ):
        return 1.0
    if len(text.form) >= _SHORTEST_MISSPELLING <= len(hypothesis.form) and one_edit_apart(
        plain(text.form), plain(hypothesis.form)
    ):
        return 1.0
    if not text.keys.isdisjoint(hypothesis.parts):
        return 0.5
    shared = text.losses.keys() & hypothesis.losses.keys()
    if not shared:
        return 0.0
    distance = min(text.losses[concept] + hypothesis.losses[concept] for concept in shared)
    closeness = 1 / max(distance, 1.0)  # Jiang and Conrath's
    return closeness if closeness > THRESHOLD else 0.0


def _look_up(entry: Entry, wordnet: wn.WordNet) -> None:
    # Taggers mistake participles and names for adjectives, and the reverse.
    for category in dict.fromkeys([entry.category, *"nva"]):
        if lemmas := wordnet.lemmas(entry.form, category):
            break
    meanings = [(w, sense) for w in lemmas for sense in wordnet.senses(w, category)[:SENSES]]

    def stems(*symbols: str) -> frozenset[str]:
        related = (wordnet.related_words(lemma, sense, *symbols) for lemma, sense in meanings)
        return frozenset(stem(word) for words in related for word in words)

    entry.keys |= {stem(lemma) for lemma in lemmas}
    entry.derived = stems(wn.DERIVATION, wn.PERTAINYM)
    entry.antonyms = stems(wn.ANTONYM)
    entry.senses = tuple(sense for _, sense in meanings)
    entry.entailed = frozenset(t for s in entry.senses for t in wordnet.targets(s, wn.ENTAILS))
    for sense in entry.senses:
        entry.losses[sense] = 0.0
        own = wordnet.information(sense)
        for concept, steps in wordnet.closure(sense, wn.HYPERNYM, wn.INSTANCE_OF).items():
            entry.above[concept] = min(steps, entry.above.get(concept, steps))
            if own is not None and (general := wordnet.information(concept)) is not None:
                entry.losses[concept] = min(own - general, entry.losses.get(concept, own))
