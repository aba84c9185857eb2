"""spaCy's parses, read by their shape, so that spaCy need not be imported."""

import sys
from typing import Any

from relsvm.data.dependencies import DependencyParse, Token
from relsvm.errors import InputError


def is_parse(value: Any) -> bool:
    """Whether it is a ``DependencyParse`` or a spaCy ``Doc``."""
    return isinstance(value, DependencyParse) or hasattr(value, "has_annotation")


def parse_of(doc: Any) -> DependencyParse:
    """What relsvm reads of a spaCy ``Doc``."""
    if len(doc) and not doc.has_annotation("DEP"):
        raise InputError("this spaCy Doc has no dependency parse: use a pipeline with a parser")
    intern = sys.intern
    return DependencyParse(
        tuple(
            Token(
                intern(token.text),
                intern(token.lemma_ or token.text),
                intern(token.pos_ or token.tag_ or "X"),
                -1 if token.head.i == token.i else token.head.i,
                intern(token.dep_ or "dep"),
                intern(str(token.morph)),
                bool(token.whitespace_),
            )
            for token in doc
        )
    )
