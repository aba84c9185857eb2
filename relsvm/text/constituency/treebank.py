"""Splitting a sentence as the Penn Treebank does, where Charniak's own tokenizer does not."""

import re
from collections.abc import Callable

# The Treebank writes a pound as "#", and has no other currency's sign than the dollar's.
_KNOWN_SIGNS = {"£": "#", "€": "$", "¥": "$", "₹": "$"}
_ALONE = re.compile(rf"[][{{}}(){''.join(_KNOWN_SIGNS)}]")
_CONTRACTED = re.compile(r"\b(can(?=not\b)|gon(?=na\b)|wan(?=na\b)|got(?=ta\b))", re.I)
_INNER_APOSTROPHE = re.compile(r"(?<=[^\W\d])'(?=[^\W\d])(?!(?:s|t|d|m|re|ve|ll|em)\b)", re.I)
_QUOTES = re.compile("``|''")
# To the tokenizer these are letters. A sentence has no control characters of its own by now.
_HIDDEN = {"'": "\x80", "``": "\x81", "''": "\x82"}
_LEAF = re.compile(r"(?<= )[^ ()]+(?=\))")


def treebank_tokens(sentence: str, tokenize: Callable[[str], list[str]]) -> list[str]:
    sentence = _CONTRACTED.sub(r"\1 ", _ALONE.sub(r" \g<0> ", sentence))
    sentence = _QUOTES.sub(lambda quote: f" {_HIDDEN[quote[0]]} ", sentence)
    tokens = tokenize(_INNER_APOSTROPHE.sub(_HIDDEN["'"], sentence))
    shown = {ord(hidden): mark for mark, hidden in _HIDDEN.items()}
    return [token.translate(shown) for token in tokens]


def with_known_signs(tokens: list[str]) -> list[str]:
    return [_KNOWN_SIGNS.get(token, token) for token in tokens]


def with_own_signs(tree: str, tokens: list[str]) -> str:
    """The tree of ``with_known_signs(tokens)``, with the sentence's own signs back in it."""
    own = iter(tokens)
    return _LEAF.sub(lambda leaf: t if (t := next(own, "")) in _KNOWN_SIGNS else leaf[0], tree)
