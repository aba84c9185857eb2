"""What the mention finder knows of each word. A saved model depends on all of it."""

import re
from functools import lru_cache

import numpy as np
import xxhash
from numpy.typing import NDArray

from relsvm.data.dependencies import DependencyParse
from relsvm.text.dependency.language import language_named
from relsvm.text.encoder import Vectors

FEATURES_A_WORD = 30
_EDGE = "#"
_NEIGHBOURS_WEIGHT = np.float32(0.5)


def word_keys(parse: DependencyParse, language: str) -> NDArray[np.uint64]:
    """A row of hashed features for each word, so that a saved model spells no word."""
    tokens, rarity = parse.tokens, language_named(language, version=3).rarity

    def padded(values: list[str]) -> list[str]:
        return [_EDGE, _EDGE, *values, _EDGE, _EDGE]

    forms = padded([token.form.lower() for token in tokens])
    shapes = padded([_shape(token.form) for token in tokens])
    tags = padded([token.pos for token in tokens])
    relations = padded([token.relation for token in tokens])
    names = []
    for at, token in enumerate(tokens, 2):
        form, shape, head = forms[at], shapes[at], token.head + 2
        own = [
            *(value for column in (forms, shapes, tags) for value in column[at - 2 : at + 3]),
            *relations[at - 1 : at + 2],
            *(form[:3], form[-2:], form[-3:], form[-4:], token.lemma, forms[head]),
            *(" ".join(column[a : a + 2]) for column in (shapes, tags) for a in (at - 1, at)),
            f"{token.relation} {max(-2, min(2, head - at))}",
            f"{shape[0]} {rarity(form) * 7:.0f}",
        ]
        names += [f"{number} {value}".encode(errors="replace") for number, value in enumerate(own)]
    keys = np.fromiter(map(xxhash.xxh3_64_intdigest, names), np.uint64, len(names))
    return keys.reshape(len(tokens), FEATURES_A_WORD)


def word_vectors(vectors: Vectors) -> Vectors:
    """Each word's, and then its two neighbours'."""
    padded = np.pad(vectors, ((1, 1), (0, 0))) * _NEIGHBOURS_WEIGHT
    return np.hstack([vectors, padded[:-2], padded[2:]])


@lru_cache(2**14)
def _shape(word: str) -> str:
    """Such as Xxx for "Lincoln", and dd-dd for "1861-65"."""
    kinds = (
        "d" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c for c in word
    )
    return re.sub(r"(.)\1+", r"\1\1", "".join(kinds))
