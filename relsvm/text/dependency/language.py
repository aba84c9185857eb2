"""The little that the linker knows of a language beyond what its parser tells."""

import math
from collections.abc import Sequence
from functools import cache

from relsvm.data.dependencies import Token
from relsvm.text.dependency.negations import idioms_in, is_marked, negations_in
from relsvm.text.warm import kept_warm

# All that version 1 adds to the negations that the parser marks.
_UNMARKED_NEGATIONS = {
    "en": "no nobody noone none nothing nowhere neither nor without never not",
    "de": "kein keine keinen keinem keiner keines nicht nichts nie niemals niemand ohne weder",
    "zh": "不 没 没有 未 无",
}
# Other words under which a more specific statement follows from a more general one: in all that
# comes after them, and in the phrase that they head or belong to.
_LIMITING = {
    "en": "few hardly rarely seldom less fewer at_most",
    "de": "wenige kaum selten höchstens",
}
_GENERALISING = {
    "en": "every all each any everyone everybody everything anyone if when whenever unless",
    "de": "jede jeder jeden jedem jedes alle allen alles wenn falls",
    "zh": "每 所有 如果",
}
_DISJUNCTIONS = {"en": "or", "de": "oder", "zh": "或 或者"}
# On the Zipf scale: the logarithm of a word's occurrences in a billion.
_COMMONEST, _RAREST = 7.5, 3.0
# The languages that wordfreq lists under another code.
_WORDFREQ_CODES = {"bs": "sh", "hr": "sh", "sr": "sh", "nn": "nb", "no": "nb", "tl": "fil"}


class Language:
    """``version`` is the linker's."""

    def __init__(self, code: str, version: int = 1) -> None:
        self.code, self.version = code, version
        self._wordfreq_code = _WORDFREQ_CODES.get(code, code) if version > 2 else code
        self._negations = frozenset(_UNMARKED_NEGATIONS.get(code, "").split())
        self.limiting, self.generalising, self.disjunctions = (
            frozenset(words.get(code, "").split())
            for words in (_LIMITING, _GENERALISING, _DISJUNCTIONS)
        )

    def negations(self, tokens: Sequence[Token]) -> set[int]:
        """Their positions."""
        if self.version > 1:
            return negations_in(tokens, self.code, self.idioms(tokens))
        return {
            at
            for at, token in enumerate(tokens)
            if is_marked(token) or token.form.lower() in self._negations
        }

    def idioms(self, tokens: Sequence[Token]) -> set[int]:
        """The positions of negative words that negate nothing, as in "not only"."""
        return idioms_in(tokens, self.code) if self.version > 2 else set()

    def only_negates(self, token: Token, is_counted: bool) -> bool:
        """As French "pas" does, counted or not, and a verb with a negative affix does not."""
        if self.version == 1:
            return is_counted
        return (is_counted or is_marked(token)) and token.pos != "VERB"

    def is_rare(self, form: str) -> bool:
        """Whether it is under one word in a million; never in a language that wordfreq lacks."""
        frequencies = _frequencies(self._wordfreq_code)
        return bool(frequencies) and self._as_listed(form) not in frequencies

    def rarity(self, form: str) -> float:
        """From about 0 for the commonest word to 1; always 1 in a language that wordfreq lacks."""
        frequency = _frequencies(self._wordfreq_code).get(self._as_listed(form))
        zipf = _RAREST if frequency is None else math.log10(frequency) + 9
        return min(max((_COMMONEST - zipf) / (_COMMONEST - _RAREST), 0.02), 1.0)

    def _as_listed(self, form: str) -> str:
        if self.version > 2 and self._wordfreq_code == "sh":
            from wordfreq.transliterate import SR_LATN_TABLE

            # Its list is in Latin letters alone.
            return form.casefold().translate(SR_LATN_TABLE)
        return form.casefold()


language_named = cache(Language)


@kept_warm
def _frequencies(code: str) -> dict[str, float]:
    import wordfreq  # late: a model that is given linked pairs does without

    known = code in wordfreq.available_languages("small")
    return wordfreq.get_frequency_dict(code, "small") if known else {}
