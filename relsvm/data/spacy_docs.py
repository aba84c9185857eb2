"""spaCy's parses, read by their shape, so that spaCy need not be imported."""

import sys
from itertools import pairwise
from typing import Any

from relsvm.data.dependencies import DependencyParse, Token
from relsvm.errors import InputError


def is_parse(value: Any) -> bool:
    """Whether it is a ``DependencyParse`` or a spaCy ``Doc`` or ``Span``."""
    return (
        isinstance(value, DependencyParse)
        or hasattr(value, "has_annotation")
        or hasattr(value, "as_doc")
    )


def parse_of(doc: Any) -> DependencyParse:
    """What relsvm reads of a spaCy ``Doc`` or ``Span``. A word whose head is outside is a root."""
    if len(doc) and not doc.doc.has_annotation("DEP"):
        raise InputError("this spaCy Doc has no dependency parse: use a pipeline with a parser")
    intern, start, count = sys.intern, getattr(doc, "start", 0), len(doc)
    return DependencyParse(
        tuple(
            Token(
                intern(token.text),
                intern(token.lemma_ or token.text),
                intern(token.pos_ or token.tag_ or "X"),
                head if 0 <= (head := token.head.i - start) < count and head != at else -1,
                intern(token.dep_ or "dep"),
                intern(str(token.morph)),
                bool(token.whitespace_),
            )
            for at, token in enumerate(doc)
        )
    )


def has_sentences(doc: Any) -> bool:
    return hasattr(doc, "has_annotation") and doc.has_annotation("SENT_START")


def entities_by_sentence(doc: Any) -> list[tuple[str, list[Any]]]:
    """Each sentence of a ``Doc``, with its entities as ((start, end), type).

    An entity that crosses the end of a sentence joins it to the next.
    """
    sentences = doc.sents if has_sentences(doc) and len(doc) else [doc[:]]
    entities = [(e.start_char, e.end_char, e.label_) for e in doc.ents]
    starts = [s.start_char for s in sentences]
    starts = [at for at in starts if not any(start < at < end for start, end, _ in entities)]
    text, shift = doc.text, getattr(doc, "start_char", 0)
    return [
        (
            text[first - shift : last - shift].rstrip(),
            [((a - first, b - first), kind) for a, b, kind in entities if first <= a < last],
        )
        for first, last in pairwise([*starts, shift + len(text)])
    ]
