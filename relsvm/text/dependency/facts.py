"""Whether a hypothesis changes one fact of its text: a number, a name, or an order."""

import re
from collections.abc import Iterator

import numpy as np

from relsvm.text.dependency.alignment import Alignment
from relsvm.text.dependency.words import Analysis

NUMBER, NAME, ORDER = FACT_FEATURES = "number_changed", "name_changed", "order_changed"

_SPELLED = {
    word: str(value)
    for value, word in enumerate("zero one two three four five six seven eight nine ten".split())
}
_SEPARATORS = re.compile(r"[,.\s]")
# After these a number is a bound or an estimate, which another number may satisfy.
_VAGUE = frozenset(
    "about almost approximately around least most nearly over roughly some than to under".split()
)
_OPPOSITES = [
    {*pair.split(":")}
    for pair in """before:after above:below over:under inside:outside more:less more:few
    large:small big:small high:low old:young tall:short long:short fast:slow early:late""".split()
]
# Their two sides cannot change places.
_ORDERING = frozenset("than before after above below over under behind inside beneath".split())


def fact_features(alignment: Alignment) -> dict[str, float]:
    """Like a role's feature, each is 0, or falls steeply from 1 with what else the text lacks."""
    changed = {
        kind: set(_replaced(alignment, tag)) for kind, tag in ((NUMBER, "NUM"), (NAME, "PROPN"))
    }
    found = {kind for kind, ranks in changed.items() if ranks}
    if alignment.text.language.code == "en" and _has_another_order(alignment):
        found.add(ORDER)
    if not found:
        return dict.fromkeys(FACT_FEATURES, 0.0)
    is_kept = alignment.equal.sum(axis=0) > 0
    is_kept[[*changed[NUMBER], *changed[NAME]]] = True
    if ORDER in found:
        opposites = set().union(*_OPPOSITES)
        is_kept |= np.isin(alignment.hypothesis.content_lemmas, [*opposites])
    value = round(float(is_kept.mean()) ** 4, 4) if len(is_kept) else 0.0
    return {name: value * (name in found) for name in FACT_FEATURES}


def _replaced(alignment: Alignment, tag: str) -> Iterator[int]:
    """The hypothesis's words of that tag, in whose place the text has another."""
    text, hypothesis = alignment.text, alignment.hypothesis
    ours, theirs = _own(hypothesis, text, tag), _own(text, hypothesis, tag)
    for rank in ours:
        before = hypothesis.parse.tokens[
            max(0, hypothesis.content[rank] - 2) : hypothesis.content[rank]
        ]
        if tag == "NUM" and not _VAGUE.isdisjoint(token.form.lower() for token in before):
            continue
        if any(_place(text, other) == _place(hypothesis, rank) for other in theirs):
            yield rank


def _own(words: Analysis, other: Analysis, tag: str) -> list[int]:
    """Those of its content words with that tag which the other side lacks in any spelling."""
    if not (ranks := [rank for rank, own in enumerate(words.tags) if own == tag]):
        return []
    known = set(map(_plain, [*other.content_forms, *other.content_lemmas]))
    return [rank for rank in ranks if _plain(words.content_forms[rank]) not in known]


def _plain(word: str) -> str:
    return _SPELLED.get(word) or _SEPARATORS.sub("", word)


def _place(words: Analysis, rank: int) -> tuple[str, str]:
    above = words.governors[rank]
    return words.relations[rank], words.content_lemmas[above] if above >= 0 else ""


def _has_another_order(alignment: Alignment) -> bool:
    """Two things have changed places, or a word has become its opposite; not both."""
    text, hypothesis = _orders(alignment.text), _orders(alignment.hypothesis)
    for first, words, second in hypothesis - text:
        for other_first, other_words, other_second in text:
            is_opposite = words ^ other_words in _OPPOSITES
            if (first, second) == (other_first, other_second) and is_opposite:
                return True
            if (second, words, first) == (other_first, other_words, other_second):
                return True
    return False


def _orders(words: Analysis) -> set[tuple[str, frozenset[str], str]]:
    """Each subject and object of a word such as "before", with the words that say how."""
    tokens, found = words.parse.tokens, set()
    lemmas = [(token.lemma or token.form).lower() for token in tokens]
    for at in (at for at, lemma in enumerate(lemmas) if lemma in _ORDERING):
        objects = [n for n, own in enumerate(tokens) if own.head == at and own.relation == "pobj"]
        above, subjects = at, list[int]()
        while not subjects and (above := tokens[above].head) >= 0:
            subjects = [
                n for n, own in enumerate(tokens) if own.head == above and "subj" in own.relation
            ]
        if objects and subjects:
            between = range(subjects[0], at) if lemmas[at] == "than" else ()
            compared = (lemmas[n] for n in between if "Degree=Cmp" in tokens[n].morphology)
            found.add((lemmas[subjects[0]], frozenset([lemmas[at], *compared]), lemmas[objects[0]]))
    return found
