"""Whether a hypothesis changes one fact of its text: a number, a name, or an order."""

from collections.abc import Iterator

import numpy as np

from relsvm.text.constituency.spelling import number
from relsvm.text.dependency.alignment import Alignment
from relsvm.text.dependency.words import Analysis

NUMBER, NAME, ORDER = FACT_FEATURES = "number_changed", "name_changed", "order_changed"

# After these a number is a bound or an estimate, which another number may satisfy.
_VAGUE = frozenset(
    """about almost approximately around close least most nearly over roughly some than under
    up""".split()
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
    for rank in (rank for rank, own in enumerate(hypothesis.tags) if own == tag):
        at, word = hypothesis.content[rank], hypothesis.content_forms[rank]
        before = (token.form.lower() for token in hypothesis.parse.tokens[max(0, at - 2) : at])
        if tag == "NUM" and not _VAGUE.isdisjoint(before):
            continue
        rivals = [
            other
            for other, own in enumerate(text.tags)
            if own == tag and _place(text, other) == _place(hypothesis, rank)
        ]
        if any(
            _differ(word, text.content_forms[other])
            and _value(text.content_forms[other]) not in map(_value, hypothesis.content_forms)
            and _value(word) not in map(_value, _sentence_of(text, other))
            for other in rivals
        ):
            yield rank


def _value(word: str) -> float | str:
    return word if (value := number(word)) is None else value


def _differ(first: str, second: str) -> bool:
    """Digits may be what a word of unknown value spells."""
    are_comparable = first[:1].isdigit() == second[:1].isdigit()
    are_known = number(first) is not None and number(second) is not None
    return (are_known or are_comparable) and _value(first) != _value(second)


def _sentence_of(words: Analysis, rank: int) -> list[str]:
    """Its content words, since another sentence of a passage may have any number or name."""

    def root(at: int) -> int:
        while (head := words.parse.tokens[at].head) >= 0:
            at = head
        return at

    own = root(words.content[rank])
    return [w for w, at in zip(words.content_forms, words.content, strict=True) if root(at) == own]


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
