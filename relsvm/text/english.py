"""Noticing text that is not English, which an English parser would take without complaint."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from relsvm.data.wording import UNSPACED
from relsvm.errors import DataWarning, InputError
from relsvm.text.warm import kept_warm

_COMMON = frozenset(
    {"the", "of", "and", "to", "is", "are", "that", "with", "for", "it", "you", "what", "not", "on"}
)
# Common in no other language, as "is" is in Dutch and "on" in French.
_ONLY_ENGLISH = frozenset({"the", "and", "that", "with", "you", "what", "this", "how", "from"})
_WORD = re.compile(r"[^\W\d_]+")
# What tells a language: a Chinese or Japanese character, or a word that is no letter and no code.
_TELLING = re.compile(rf"[{UNSPACED}]|\b[^\W\d_{UNSPACED}]{{2,}}\b")
_LATIN = re.compile("[a-zA-Z\u00c0-\u024f\u1e00-\u1eff]")
# English has about 0.2 of these common words, and other languages next to none.
_LEAST_COMMON_SHARE = 0.03
_ENOUGH_WORDS = 100
_SAMPLE = 1000
_CHARACTERS_OF_A_TEXT = 1000

# wordfreq's unit of rarity is the centibel: a word at 500 is one in 10 ** 5.
_RAREST_ENGLISH, _RAREST_FOREIGN, _USUAL = 600, 500, 350
# A word speaks for a language in which it is ten times as frequent as in the other.
_TEN_TIMES = 100
_FEWEST_FOREIGN_WORDS, _LEAST_FOREIGN_SHARE = 5, 0.3
# The share of words that wordfreq lists as English: above it a text is English, and below it
# whole sentences are not.
_SURELY_ENGLISH, _SURELY_FOREIGN = 0.9, 0.4
_WORDS_OF_A_SENTENCE = 5


def in_another_script(text: str) -> bool:
    if text.isascii():
        return False
    return 2 * len(_LATIN.findall(text)) < sum(map(str.isalpha, text))


def reads_as_foreign(texts: Iterable[str]) -> bool:
    """Whether a corpus is in another script, or lacks the commonest words of English."""
    sample = " ".join(islice(texts, _SAMPLE))
    words = _WORD.findall(sample.lower())
    common = sum(word in _COMMON for word in words)
    lacks_them = len(words) >= _ENOUGH_WORDS and common < _LEAST_COMMON_SHARE * len(words)
    return lacks_them or in_another_script(sample)


def foreign_language(texts: Sequence[Any]) -> str | None:
    """The code of their likeliest language, or "" if it is unknown. None unless clearly foreign."""
    sample = [str(text)[:_CHARACTERS_OF_A_TEXT] for text in _spread(texts)]
    joined = " ".join(sample)
    words = Counter(_TELLING.findall(joined.casefold()))
    if in_another_script(joined):
        return _likeliest(words) or ""
    total = words.total()
    if sum(words[word] for word in _ONLY_ENGLISH) >= _LEAST_COMMON_SHARE * total:
        return None
    english = _rarities("en")
    english_share = sum(count for word, count in words.items() if word in english) / total
    if english_share >= _SURELY_ENGLISH:
        return None
    # Reading every language's list takes a second, which a sentence with a name should not cost.
    unusual = [word for word in words if english.get(word, _RAREST_ENGLISH) >= _USUAL]
    if len(unusual) >= _FEWEST_FOREIGN_WORDS and (code := _likeliest(words)):
        return code
    are_sentences = total >= max(_ENOUGH_WORDS, _WORDS_OF_A_SENTENCE * len(sample))
    return "" if are_sentences and english_share < _SURELY_FOREIGN else None


def check_english(texts: Sequence[Any], remedy: str) -> None:
    """For training. ``remedy`` may hold "{code}"."""
    if (code := foreign_language(texts)) is None:
        return
    finding = f"looks like the language {code!r}" if code else "does not look like English"
    raise InputError(
        f"this text {finding}, but would be treated as English: "
        f"{remedy.format(code=code or 'CODE')}; to insist on English, give --language en or "
        'language="en"'
    )


def warn_if_foreign(texts: Sequence[tuple[str, Any]], remedy: str) -> None:
    """``texts`` holds each text after the name of its example."""
    if foreign := [
        place for place, text in texts if in_another_script(str(text)[:_CHARACTERS_OF_A_TEXT])
    ]:
        others = len(set(foreign)) - 1
        subject = foreign[0] + (f", like {others:,} more," if others else "")
        finding = f"{subject} is not in Latin script"
    elif foreign_language([text for _, text in texts]) is not None:
        finding = "this text does not look like English"
    else:
        return
    warnings.warn(f"{finding}, but is treated as English: {remedy}", DataWarning, stacklevel=2)


def _spread(texts: Sequence[Any]) -> Sequence[Any]:
    # An odd step takes both sides of pairs.
    return texts[:: 1 + 2 * (len(texts) // (2 * _SAMPLE))]


def _likeliest(words: Counter[str]) -> str | None:
    """The language that fits best, if many words speak for it and few for English."""

    def rarity_in(code: str) -> int:
        own = _rarities(code)
        return sum(count * own.get(word, _RAREST_ENGLISH) for word, count in words.items())

    code = min(sorted(_word_lists().keys() - {"en"}), key=rarity_in)
    english, other = _rarities("en"), _rarities(code)
    for_english, for_other = Counter[str](), Counter[str]()
    for word, count in words.items():
        lead = english.get(word, _RAREST_ENGLISH) - other.get(word, _RAREST_ENGLISH)
        if lead >= _TEN_TIMES:
            for_other[word] = count
        elif lead <= -_TEN_TIMES:
            for_english[word] = count
    needed = max(_LEAST_FOREIGN_SHARE * words.total(), 2 * for_english.total())
    if len(for_other) < _FEWEST_FOREIGN_WORDS or for_other.total() < needed:
        return None
    return "hr" if code == "sh" else code  # as spaCy calls it


@kept_warm
def _word_lists() -> dict[str, str]:
    import wordfreq  # late: most English does without

    return wordfreq.available_languages("small")


@kept_warm
def _rarities(code: str) -> dict[str, int]:
    """From the file, since wordfreq's other functions would keep every language's whole list."""
    path = _word_lists()[code]
    from wordfreq import read_cBpack

    by_rarity = read_cBpack(path)[: _RAREST_ENGLISH if code == "en" else _RAREST_FOREIGN]
    return {word: rarity for rarity, words in enumerate(by_rarity) for word in words}
