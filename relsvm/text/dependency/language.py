"""The little that the linker knows of a language beyond what its parser tells."""

from __future__ import annotations

import math
from functools import cache, cached_property

from relsvm.data.dependencies import Token

_NEGATING_FEATURES = ("Polarity=Neg", "PronType=Neg")
_NEGATING_RELATIONS = frozenset({"neg", "ng", "advmod:neg"})
# Negations to which spaCy's pipelines give neither such a feature nor such a relation.
_UNMARKED_NEGATIONS = {
    "en": "no nobody noone none nothing nowhere neither nor without never not",
    "de": "kein keine keinen keinem keiner keines nicht nichts nie niemals niemand ohne weder",
    "zh": "不 没 没有 未 无",
}
# On the Zipf scale: the logarithm of a word's occurrences in a billion.
_COMMONEST, _RAREST = 7.5, 3.0


class Language:
    def __init__(self, code: str) -> None:
        self._code = code
        self._negations = frozenset(_UNMARKED_NEGATIONS.get(code, "").split())

    @cached_property
    def _frequencies(self) -> dict[str, float]:
        import wordfreq  # late: a model that is given linked pairs does without

        known = self._code in wordfreq.available_languages("small")
        return wordfreq.get_frequency_dict(self._code, "small") if known else {}

    def is_negation(self, token: Token) -> bool:
        return (
            token.relation in _NEGATING_RELATIONS
            or token.form.lower() in self._negations
            or any(feature in token.morphology for feature in _NEGATING_FEATURES)
        )

    def rarity(self, form: str) -> float:
        """From about 0 for the commonest word to 1; always 1 in a language that wordfreq lacks."""
        frequency = self._frequencies.get(form.casefold())
        zipf = _RAREST if frequency is None else math.log10(frequency) + 9
        return min(max((_COMMONEST - zipf) / (_COMMONEST - _RAREST), 0.02), 1.0)


language_named = cache(Language)
