"""Splitting a text into sentences, in the spelling that a Penn Treebank parser expects."""

import unicodedata
from typing import Any

from relsvm.text.warm import kept_warm

_ABBREVIATIONS = """
    mr mrs ms messrs dr prof rev fr sr jr st sen rep gov pres gen lt col maj capt sgt cpl adm cmdr
    jan feb mar apr jun jul aug sep sept oct nov dec inc corp co ltd bros dept univ assn
    mt ft ave blvd rd vs v etc e.g i.e cf al approx est vol fig pp no a.m p.m ph.d
    u.s u.s.a u.k u.n e.u d.c l.a n.y n.j n.c s.c n.h n.m b.c a.d
    ala ariz calif colo conn fla ga ky md mich minn mo neb nev okla pa tenn tex va vt wis wyo
"""
_PLAIN = str.maketrans(
    {"‘": "'", "’": "'", "“": '"', "”": '"', "„": '"', "—": " -- ", "–": "-", "…": "..."}
)


@kept_warm
def _splitter() -> Any:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    # A fixed list, not a trained model: NLTK's versions cannot read each other's models.
    parameters = PunktParameters()
    parameters.abbrev_types = set(_ABBREVIATIONS.split())
    return PunktSentenceTokenizer(parameters)


def split_sentences(text: str) -> list[str]:
    """The sentences of a text, with plain quotes and single spaces."""
    spaced = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)
    plain = " ".join(unicodedata.normalize("NFC", spaced).translate(_PLAIN).split())
    sentences: list[str] = []
    for piece in _splitter().tokenize(plain):
        # In tokenised text a closing quote comes after the full stop and a space.
        if sentences and not (_has_words(piece) and _has_words(sentences[-1])):
            sentences[-1] += f" {piece}"
        else:
            sentences.append(piece)
    return sentences


def _has_words(piece: str) -> bool:
    return any(map(str.isalnum, piece))
