"""Choosing the sentences of a passage that bear on a hypothesis, before any is parsed."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from relsvm.data.dependencies import DependencyParse
from relsvm.data.examples import SentencePair
from relsvm.data.sentences import Span, sentence_spans
from relsvm.data.wording import UNSPACED
from relsvm.text.dependency.language import Language
from relsvm.text.dependency.negations import may_negate
from relsvm.text.dependency.pipelines import TYPEWRITTEN, tidied
from relsvm.text.settings import Numbered

# The share of the passage's words that is not read, and the share of the hypothesis's weight that
# it has only outside the nearest sentence.
PASSAGE_FEATURES = "text_left_out", "text_spread"
# For each sentence of the hypothesis: so many at most, each of which adds this share of its weight.
_MOST_SENTENCES, _LEAST_GAIN = 3, 0.2
# Among so few sentences, one seldom has a word of the hypothesis by chance, so less is enough.
_FEW_SENTENCES, _LEAST_GAIN_AMONG_FEW = 5, 0.05
# What a sentence's own further words count against it, where one is chosen first.
_DIGRESSION = 0.1
# A Chinese or Japanese character is a word of its own.
_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_PRONOUNS = {
    "en": "he she it they his her its their this these those",
    "de": "er sie es ihr ihre sein seine dies diese dieser dieses",
    "fr": "il elle ils elles son sa ses leur leurs cela",
    "es": "él ella ellos ellas su sus esto",
    "it": "lui lei egli ella essi esse questo",
    "pt": "ele ela eles elas isso isto",
    "nl": "hij zij ze dit deze",
    "zh": "他 她 它 这",
}


class Focus(NamedTuple):
    """``text`` has the sentences at ``spans``."""

    spans: list[Span]
    text: Any
    features: dict[str, float]


def focused(examples: Sequence[Numbered], language: Language) -> dict[int, Focus]:
    """By position, for the pairs whose text has several sentences. Each such is split once."""
    claims = defaultdict(list)
    for position, example in examples:
        if isinstance(example, SentencePair):
            claims[example.text].append((position, str(example.hypothesis)))
    found: dict[int, Focus] = {}
    for text, own in claims.items():
        if len(spans := list(sentence_spans(str(text), language.code))) > 1:
            passage = _Passage(text, spans, language)
            found |= {position: passage.focus(hypothesis) for position, hypothesis in own}
    return found


class _Passage:
    def __init__(self, text: Any, spans: list[Span], language: Language) -> None:
        self._text, self._spelled, self._spans, self._language = text, str(text), spans, language
        self._words = [_words(self._spelled[start:end]) for start, end in spans]
        self._stems = [set(map(_stem, words)) for words in self._words]

    def focus(self, hypothesis: str) -> Focus:
        places = list(sentence_spans(hypothesis, self._language.code)) or [(0, 0)]
        claims = [self._weights(_words(hypothesis[start:end])) for start, end in places]
        chosen = {at for claim in claims for at in self._bearing_on(claim)}
        pronouns = _PRONOUNS.get(self._language.code, "").split()
        chosen |= {at - 1 for at in chosen if at and {*self._words[at][:1]} & {*pronouns}}
        spans = [self._spans[at] for at in sorted(chosen)]
        read = sum(len(self._words[at]) for at in chosen) / max(1, sum(map(len, self._words)))
        values = round(1 - read, 4), round(max(map(self._spread, claims)), 4)
        return Focus(spans, self._cut(spans), dict(zip(PASSAGE_FEATURES, values, strict=True)))

    def _spread(self, weights: dict[str, float]) -> float:
        """A claim that is pieced together from several places is more often wrong."""
        shared = {frozenset(own.intersection(weights)) for own in self._stems}
        nearest = max(math.fsum(map(weights.__getitem__, own)) for own in shared)
        anywhere = math.fsum(map(weights.__getitem__, frozenset().union(*shared)))
        return (anywhere - nearest) / (sum(weights.values()) or 1)

    def _bearing_on(self, weights: dict[str, float]) -> list[int]:
        """The sentence that has most of the claim's rare words, and those that add more."""
        share = _LEAST_GAIN if len(self._spans) > _FEW_SENTENCES else _LEAST_GAIN_AMONG_FEW
        least = share * sum(weights.values())

        def gain(at: int) -> float:
            return math.fsum(map(weights.__getitem__, self._stems[at].intersection(weights)))

        def fit(at: int) -> float:
            others = self._weights(self._words[at]).items()
            return gain(at) - _DIGRESSION * sum(own for stem, own in others if stem not in weights)

        everyone = range(len(self._spans))
        likely = sorted(everyone, key=gain, reverse=True)[:5]
        chosen = [first := max(likely, key=fit)]
        # One that says the same but for a negation adds no word, and may be what matters.
        chosen += [
            at
            for at in likely
            if gain(at) >= gain(first) >= 0.9 * sum(weights.values()) > 0
            if self._is_negated(at) != self._is_negated(first)
        ][:1]
        while len(chosen) < _MOST_SENTENCES:
            weights = {s: own for s, own in weights.items() if s not in self._stems[chosen[-1]]}
            if gain(best := max(everyone, key=gain)) <= least:
                break
            chosen.append(best)
        return chosen

    def _weights(self, words: list[str]) -> dict[str, float]:
        """Negations have none, so that a sentence which denies the claim is as near as any."""
        rarity, code = self._language.rarity, self._language.code
        return {_stem(word): rarity(word) for word in words if not may_negate(word, code)}

    def _is_negated(self, at: int) -> bool:
        return any(may_negate(word, self._language.code) for word in self._words[at])

    def _cut(self, spans: list[Span]) -> Any:
        if len(spans) == len(self._spans):
            return self._text
        if not isinstance(self._text, DependencyParse):
            return " ".join(self._spelled[start:end] for start, end in spans)
        places: dict[int, int] = {}
        offset = 0
        for at, token in enumerate(self._text.tokens):
            offset = max(offset, self._spelled.find(token.form, offset))
            if any(start <= offset < end for start, end in spans):
                places[at] = len(places)
            offset += len(token.form)
        tokens = (self._text.tokens[at] for at in places)
        return DependencyParse(tuple(t._replace(head=places.get(t.head, -1)) for t in tokens))


def _words(sentence: str) -> list[str]:
    plain = sentence if sentence.isascii() else tidied(sentence).translate(TYPEWRITTEN)
    return _WORD.findall(plain.casefold().replace("n't", " not").replace("cannot", "can not"))


@lru_cache(2**16)
def _stem(word: str) -> str:
    """Crude, since it only has to find a sentence. A number stays whole."""
    return _ENDING.sub("", word)[:6] if word.isalpha() else word
