"""The parts of WordNet's database that the linker needs, read into memory.

NLTK's reader seeks in open files, which neither threads nor forked processes can share.
"""

import math
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from relsvm.text.constituency.resources import damaged, read_resource

SynsetId = tuple[str, int]  # category, and offset in that category's data file

HYPERNYM, INSTANCE_OF, ANTONYM, DERIVATION, PERTAINYM = "@", "@i", "!", "+", "\\"
ENTAILS, CAUSES, SIMILAR, PART_OF = "*", ">", "&", "#p"

PEOPLE, PLACES = 18, (15, 17)  # topics: noun.person; noun.location and noun.object

_COUNTS_FILE = "ic-semcor.dat"
_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_ENDINGS = {
    "n": "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
    "r": "",
}


class Pointer(NamedTuple):
    """A relation. ``source`` and ``word`` count from 1; 0 means the whole synset."""

    symbol: str
    target: SynsetId
    source: int
    word: int


class Synset(NamedTuple):
    topic: int  # the number of the lexicographers' file, such as 18 for people
    words: tuple[str, ...]
    pointers: tuple[Pointer, ...]
    definition: str


class WordNet:
    """Lookups by lower-case word and category: ``n``, ``v``, ``a`` or ``r``."""

    def __init__(self, database: Path, counts: Path) -> None:
        self._location = database
        self._data = {c: read_resource(database, f"data.{name}") for c, name in _FILES.items()}
        self._index = {c: _table(database, f"index.{name}") for c, name in _FILES.items()}
        self._irregular = {c: _table(database, f"{name}.exc") for c, name in _FILES.items()}
        compounds = [w.split("_") for c in "nv" for w in self._index[c] if "_" in w]
        self.compound_starts = {"_".join(w[:end]) for w in compounds for end in range(1, len(w))}
        self._counts = _table(counts, _COUNTS_FILE)
        self._totals = dict.fromkeys("nv", 0.0)
        for key, count in self._counts.items():
            if count.endswith("ROOT"):
                self._totals[key[-1]] += float(count.split()[0])
        if not all(self._totals.values()):
            raise damaged(counts, f"{_COUNTS_FILE} has no roots")
        self.synset = cache(self._read_synset)

    def lemmas(self, form: str, category: str) -> list[str]:
        """The dictionary forms that a word may have."""
        bases = self._irregular[category].get(form, "").split()
        if not bases:
            rules = (rule.split(":") for rule in _ENDINGS[category].split())
            bases = [form.removesuffix(old) + new for old, new in rules if form.endswith(old)]
        return [lemma for lemma in dict.fromkeys([form, *bases]) if lemma in self._index[category]]

    def senses(self, lemma: str, category: str) -> list[SynsetId]:
        """The synsets of a lemma, the most frequent first."""
        fields = self._index[category].get(lemma, "").split()
        return [(category, int(offset)) for offset in fields[-int(fields[1]) :]] if fields else []

    def targets(self, senses: Iterable[SynsetId], *symbols: str) -> frozenset[SynsetId]:
        """Where one step along any of these relations leads."""
        pointers = (pointer for sense in senses for pointer in self.synset(sense).pointers)
        return frozenset(pointer.target for pointer in pointers if pointer.symbol in symbols)

    def closure(self, sense: SynsetId, *symbols: str) -> frozenset[SynsetId]:
        """The sense, and where any number of steps lead."""
        reached = frontier = frozenset({sense})
        while frontier := self.targets(frontier, *symbols) - reached:
            reached |= frontier
        return reached

    def related_words(self, lemma: str, sense: SynsetId, *symbols: str) -> list[str]:
        """The words that this lemma, not its synonyms, points to in one sense."""
        synset = self.synset(sense)
        return [
            self.synset(p.target).words[p.word - 1]
            for p in synset.pointers
            if p.symbol in symbols and p.source and synset.words[p.source - 1] == lemma
        ]

    def information(self, sense: SynsetId) -> float | None:
        """Minus the logarithm of a concept's probability; None if it was never seen."""
        category, offset = sense
        count = float(self._counts.get(f"{offset}{category}", "0").split()[0])
        return -math.log(count / self._totals[category]) if count else None

    def _read_synset(self, sense: SynsetId) -> Synset:
        category, offset = sense
        data = self._data[category]
        line = data[offset : data.find(b"\n", offset)].decode(errors="replace")
        columns, _, gloss = line.partition("|")
        fields = columns.split()
        if not fields or fields[0] != f"{offset:08}":
            raise damaged(self._location, f"data.{_FILES[category]} has no entry at {offset}")
        words_end = 4 + 2 * int(fields[3], 16)
        words = tuple(word.lower().partition("(")[0] for word in fields[4:words_end:2])
        pointers = []
        for start in range(words_end + 1, words_end + 1 + 4 * int(fields[words_end]), 4):
            symbol, target, kind, ends = fields[start : start + 4]
            target_id = ("a" if kind == "s" else kind, int(target))
            pointers.append(Pointer(symbol, target_id, int(ends[:2], 16), int(ends[2:], 16)))
        return Synset(int(fields[1]), words, tuple(pointers), gloss.partition('"')[0])


def _table(location: Path, name: str) -> dict[str, str]:
    """Each line's first field, with the rest. The licence's lines begin with a space."""
    lines = read_resource(location, name).decode(errors="replace").splitlines()
    return {key: rest for key, _, rest in (line.partition(" ") for line in lines) if key}
