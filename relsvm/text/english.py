"""Noticing text that is not English, which an English parser would take without complaint."""

import re
import warnings
from collections.abc import Iterable
from itertools import islice
from typing import Any

from relsvm.errors import DataWarning

_COMMON = frozenset(
    {"the", "of", "and", "to", "is", "are", "that", "with", "for", "it", "you", "what", "not", "on"}
)
_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile("[a-zA-Z\u00c0-\u024f\u1e00-\u1eff]")
# English has about 0.2 of these common words, and other languages next to none.
_LEAST_COMMON_SHARE = 0.03
_ENOUGH_WORDS = 100
_SAMPLE = 1000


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


def warn_if_foreign(texts: Iterable[tuple[str, Any]], remedy: str) -> None:
    """``texts`` holds each text after the name of its example."""
    sample: list[str] = []
    foreign = []
    for place, text in texts:
        spelled = str(text)
        if in_another_script(spelled):
            foreign.append(place)
        if len(sample) < _SAMPLE:
            sample.append(spelled)
    if foreign:
        others = len(set(foreign)) - 1
        subject = foreign[0] + (f", like {others:,} more," if others else "")
        finding = f"{subject} is not in Latin script"
    elif reads_as_foreign(sample):
        finding = "this text does not look like English"
    else:
        return
    warnings.warn(f"{finding}, but is treated as English: {remedy}", DataWarning, stacklevel=2)
