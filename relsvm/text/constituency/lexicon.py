"""What is known of a word: from its spelling alone, or from WordNet too."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from relsvm.text.constituency import wordnet as wn
from relsvm.text.constituency.spelling import MEMO_SIZE, idf, number, plain, stem, with_separators

# Rare senses relate nearly everything to everything.
_SENSES_PER_LEMMA = 3
# Jiang and Conrath's similarity, the inverse of their distance, counts only above 0.2.
FARTHEST = 5.0
_TELLING = 0.33  # the idf from which a word of a definition counts
_LETTERS = re.compile("[a-z]+")
_MISSPELLABLE_LENGTHS = range(5, 30)


@dataclass(slots=True, eq=False)
class Entry:
    """A word in one category. Related words are held as keys, and concepts as WordNet's ids."""

    keys: frozenset[str]  # two words that share one are forms of the same word
    form: str = ""
    value: float | None = None
    parts: frozenset[str] = frozenset()  # of a hyphenated word
    near_spellings: frozenset[str] = frozenset()  # words one edit apart share one
    derived: frozenset[str] = frozenset()
    antonyms: frozenset[str] = frozenset()
    defined_by: frozenset[str] = frozenset()
    senses: frozenset[wn.SynsetId] = frozenset()
    entailed: frozenset[wn.SynsetId] = frozenset()
    kinds: frozenset[wn.SynsetId] = frozenset()  # its senses and all above them
    implied: frozenset[wn.SynsetId] = frozenset()  # its kinds, wholes, effects and the like
    # Concepts not far above the word, each with the information that is lost on the way up.
    losses: dict[wn.SynsetId, float] = field(default_factory=dict)
    topic: int | None = None  # of the first sense
    is_individual: bool = False  # as Paris is, and city is not


class Lexicon:
    """``entry(form, category)`` for lower-case words. Safe in threads: entries never change."""

    def __init__(self, wordnet: wn.WordNet | None, exact_numbers: bool = True) -> None:
        self.wordnet, self._exact_numbers = wordnet, exact_numbers
        self.entry = lru_cache(MEMO_SIZE)(self._entry)

    def separated(self, form: str) -> str | None:
        """The key of a form whose digits are parted by marks, as in "1.5bn"."""
        return with_separators(form) if self._exact_numbers else None

    def _key(self, form: str) -> str:
        value = number(form)
        return (self.separated(form) or stem(form)) if value is None else f"={float(value)!r}"

    def _entry(self, form: str, category: str) -> Entry:
        entry = Entry(frozenset({self._key(form)}), form, number(form))
        if "-" in form:
            entry.parts = frozenset(self._key(part) for part in form.split("-") if part)
        letters = plain(form)
        if letters.isalpha() and len(letters) in _MISSPELLABLE_LENGTHS:
            shortened = (letters[:i] + letters[i + 1 :] for i in range(len(letters)))
            entry.near_spellings = frozenset({letters, *shortened})
        if self.wordnet and entry.value is None and not self.separated(form):
            _add_words(entry, category, self.wordnet)
        return entry


STEM_LEXICON = Lexicon(None)


@lru_cache(maxsize=4)
def load_lexicon(*wordnet_files: Path, exact_numbers: bool = True) -> Lexicon:
    """From WordNet's database and its counts, or without files by spelling alone."""
    return Lexicon(_load_wordnet(*wordnet_files) if wordnet_files else None, exact_numbers)


_load_wordnet = lru_cache(maxsize=4)(wn.WordNet)


def _add_words(entry: Entry, tagged: str, wordnet: wn.WordNet) -> None:
    # Taggers take participles and names for adjectives, and the reverse.
    for category in dict.fromkeys([tagged, *"nva"]):
        if lemmas := wordnet.lemmas(entry.form, category):
            break
    else:
        return
    meanings = [(w, s) for w in lemmas for s in wordnet.senses(w, category)[:_SENSES_PER_LEMMA]]

    def related(*symbols: str) -> frozenset[str]:
        found = (wordnet.related_words(lemma, sense, *symbols) for lemma, sense in meanings)
        return frozenset(stem(word) for words in found for word in words)

    entry.keys |= {stem(lemma) for lemma in lemmas}
    entry.derived = related(wn.DERIVATION, wn.PERTAINYM)
    entry.antonyms = related(wn.ANTONYM)
    definitions = " ".join(wordnet.synset(sense).definition for _, sense in meanings)
    defining = _LETTERS.findall(definitions.lower())
    entry.defined_by = frozenset(stem(word) for word in defining if idf(word) > _TELLING)
    _add_concepts(entry, [sense for _, sense in meanings], wordnet)


def _add_concepts(entry: Entry, senses: list[wn.SynsetId], wordnet: wn.WordNet) -> None:
    entry.senses = frozenset(senses)
    entry.topic = wordnet.synset(senses[0]).topic
    entry.is_individual = bool(wordnet.targets(senses[:1], wn.INSTANCE_OF))
    entry.entailed = wordnet.targets(senses, wn.ENTAILS)
    for sense in senses:
        kinds = wordnet.closure(sense, wn.HYPERNYM, wn.INSTANCE_OF)
        entry.kinds |= kinds
        own = wordnet.information(sense)
        for kind in kinds:
            general = wordnet.information(kind)
            if own is not None and general is not None:
                loss = own - general
                if loss < entry.losses.get(kind, FARTHEST):
                    entry.losses[kind] = loss
    akin = wordnet.targets(senses, wn.DERIVATION, wn.PERTAINYM, wn.SIMILAR, wn.CAUSES)
    wholes = wordnet.closure(senses[0], wn.PART_OF)
    entry.implied = entry.kinds | akin | wordnet.targets(akin, wn.HYPERNYM) | wholes
