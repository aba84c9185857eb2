"""What a word's letters alone tell: its stem, its value as a number, its rarity."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

MEMO_SIZE = 1 << 15

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_NUMBER_WORDS = {
    **{word: value for value, word in enumerate(_UNITS.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    **_MULTIPLES,
}
_NUMERAL = re.compile(r"([0-9]{1,30}(?:,[0-9]{3}){0,9}(?:\.[0-9]+)?)(?:st|nd|rd|th)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_SEPARATOR = re.compile(r"((?<=\d)\W+|^[-.]+)(?=\d)")
MONTHS = "january february march april may june july august september october november december"
_SHORT_FORMS = {f"{month[:3]}.": month for month in MONTHS.split()} | {
    "sept.": "september",
    "%": "percent",
}
_COMMONEST_ZIPF, _RAREST_ZIPF = 7.5, 1.5


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@lru_cache(MEMO_SIZE)
def plain(form: str) -> str:
    """A lower-case form without accents, full stops or hyphens."""
    letters = unicodedata.normalize("NFKD", _SHORT_FORMS.get(form, form))
    return "".join(filter(str.isalnum, letters)) or form


def with_separators(form: str) -> str | None:
    """The spelling of "1.5bn", "3:30" or "2-1", whose marks ``plain`` would lose; else None."""
    parts = _SEPARATOR.split(_THOUSANDS.sub("", form))
    if len(parts) == 1:
        return None
    return "".join(part if at % 2 else plain(part) for at, part in enumerate(parts))


@lru_cache(MEMO_SIZE)
def stem(form: str) -> str:
    return _stemmer().stem(plain(form))


@cache
def stems_of(words: frozenset[str]) -> frozenset[str]:
    return frozenset(map(stem, words))


@cache
def _stemmer() -> Any:
    from nltk.stem.snowball import EnglishStemmer  # late, since linked pairs do without NLTK

    return EnglishStemmer()


@lru_cache(MEMO_SIZE)
def number(form: str) -> float | None:
    """The value of "1,200", "7th" or "seven"."""
    if numeral := _NUMERAL.fullmatch(form):
        return float(numeral[1].replace(",", ""))
    return _NUMBER_WORDS.get(form)


@lru_cache(MEMO_SIZE)
def idf(form: str) -> float:
    """Rarity in general English, from about 0 for "the" to 1 for an unknown word."""
    from wordfreq import zipf_frequency

    zipf = min(max(zipf_frequency(form[:100], "en"), _RAREST_ZIPF), _COMMONEST_ZIPF - 0.1)
    return (_COMMONEST_ZIPF - zipf) / (_COMMONEST_ZIPF - _RAREST_ZIPF)


def one_edit_apart(a: str, b: str) -> bool:
    from nltk import edit_distance

    return edit_distance(a, b) <= 1
