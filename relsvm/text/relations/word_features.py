"""What the mention finder knows of each word. A saved model depends on all of it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

import numpy as np
import xxhash
from numpy.typing import NDArray

from relsvm.data.dependencies import DependencyParse
from relsvm.text.dependency.language import language_named
from relsvm.text.encoder import Vectors, unit

FEATURES_A_WORD = 40
_EDGE = "#"
_NEIGHBOURS_WEIGHT, _SHARED = np.float32(0.5), np.float32(0.7)


def word_keys(parse: DependencyParse, language: str) -> NDArray[np.uint64]:
    """A row of hashed features for each word, so that a saved model spells no word."""
    tokens, rarity = parse.tokens, language_named(language, version=3).rarity

    def padded(values: list[str]) -> list[str]:
        return [_EDGE, _EDGE, *values, _EDGE, _EDGE]

    forms = padded([token.form.lower() for token in tokens])
    shapes = padded([_shape(token.form) for token in tokens])
    tags = padded([token.pos for token in tokens])
    relations = padded([token.relation for token in tokens])
    spaces = padded([" " * token.space_after for token in tokens])
    names, end = [], len(tokens) + 2
    for at, (token, (first, last)) in enumerate(zip(tokens, _runs(shapes), strict=True), 2):
        form, shape, head = forms[at], shapes[at], token.head + 2
        mark = "" if forms[at + 1].isalnum() else forms[at + 1]
        own = [
            *(value for column in (forms, shapes, tags) for value in column[at - 2 : at + 3]),
            *relations[at - 1 : at + 2],
            *(form[:3], form[-2:], form[-3:], form[-4:], token.lemma, forms[head]),
            *(
                " ".join(column[a : a + 2])
                for column in (forms, shapes, tags)
                for a in (at - 1, at)
            ),
            f"{token.relation} {max(-2, min(2, head - at))}",
            f"{shape[0]} {rarity(form) * 7:.0f}",
            *(token.form, forms[first - 1], forms[first], forms[last], forms[last + 1]),
            f"{min(at - first, 2)} {min(last - at, 2)} {shape[0] == 'X'}",
            # Whether a mark clings to a word tells whether it is a part of the name.
            f"{spaces[at - 1] != ''} {spaces[at] == ' '} {shape[-1]} {at == end - 1}",
            f"{spaces[at] == ' '} {mark} {at == end - 2}",
        ]
        names += [f"{number} {value}".encode(errors="replace") for number, value in enumerate(own)]
    keys = np.fromiter(map(xxhash.xxh3_64_intdigest, names), np.uint64, len(names))
    return keys.reshape(len(tokens), FEATURES_A_WORD)


def word_vectors(vectors: Vectors) -> Vectors:
    """Each word's, and then its two neighbours', less most of what the whole sentence shares."""
    vectors = unit(vectors - _SHARED * vectors.sum(axis=0) / max(1, len(vectors)))
    padded = np.pad(vectors, ((1, 1), (0, 0))) * _NEIGHBOURS_WEIGHT
    return np.hstack([vectors, padded[:-2], padded[2:]])


def _runs(shapes: list[str]) -> Iterator[tuple[int, int]]:
    """For each word, the first and the last of the capitalised words around it, or else itself."""
    places = range(2, len(shapes) - 2)
    for is_capitalised, run in groupby(places, lambda at: shapes[at][0] == "X"):
        own = list(run)
        yield from ((own[0], own[-1]) if is_capitalised else (at, at) for at in own)


@lru_cache(2**14)
def _shape(word: str) -> str:
    """Such as Xxx for "Lincoln", and dd-dd for "1861-65"."""
    return re.sub(r"(.)\1+", r"\1\1", "".join(map(_kind, word)))


def _kind(character: str) -> str:
    if character.isdigit():
        return "d"
    if character.isupper():
        return "X"
    return "x" if character.isalpha() else character
