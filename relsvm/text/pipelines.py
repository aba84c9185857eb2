"""spaCy's pipelines, which make a ``DependencyParse`` of a text."""

from __future__ import annotations

import os
import sys
import threading
import unicodedata
from collections.abc import Sequence
from importlib import metadata
from typing import Any

from relsvm.data.dependencies import DependencyParse, Token
from relsvm.errors import InputError, MissingResourceError, import_extra
from relsvm.text.warm import kept_warm

# Names come from the tags, and finding entities would take as long as parsing.
_UNUSED = ("ner", "entity_ruler", "entity_linker", "textcat", "textcat_multilabel", "spancat")
_SIZES = ("sm", "md", "lg", "trf")
_TEXTS_PER_BATCH = 64


class Pipeline:
    """A loaded pipeline. It is safe across threads; get it from ``load_pipeline``."""

    def __init__(self, name: str) -> None:
        spacy = import_extra("spacy", "nlp", "Parsing sentences")
        # spaCy would import any package of that name, and the name may come from a model's file.
        if name not in installed_pipelines() and not os.path.isfile(f"{name}/config.cfg"):
            raise MissingResourceError(
                f"the spaCy pipeline {name!r} is not installed: run `python -m spacy download {name}`"
            )
        try:
            self._nlp = spacy.load(name, exclude=_UNUSED)
        except (ImportError, OSError, ValueError) as error:
            cause = " ".join(str(error).split())[:300]
            raise MissingResourceError(
                f"cannot load the spaCy pipeline {name!r}: {cause}"
            ) from None
        self.name = name
        self.language: str = self._nlp.lang
        self.version: str = self._nlp.meta["version"]
        self.longest_text: int = self._nlp.max_length
        self._lock = threading.Lock()
        if not self._nlp("a b").has_annotation("DEP"):
            raise InputError(f"the spaCy pipeline {name!r} has no dependency parser")

    def parse(self, texts: Sequence[str]) -> list[DependencyParse]:
        # Outside a memory zone the vocabulary would keep every word that it ever met.
        with self._lock, self._nlp.memory_zone():
            docs = self._nlp.pipe(map(tidied, texts), batch_size=_TEXTS_PER_BATCH)
            return [parse_of(doc) for doc in docs]


load_pipeline = kept_warm(Pipeline)


def installed_pipelines() -> list[str]:
    return sorted(metadata.entry_points(group="spacy_models").names)


def pipeline_for(language: str) -> str:
    """The name of the language's smallest installed pipeline."""
    names = [name for name in installed_pipelines() if name.startswith(f"{language}_")]
    if names:
        ranks = {size: rank for rank, size in enumerate(_SIZES)}
        return min(
            names, key=lambda n: ("_core_" not in n, ranks.get(n.split("_")[-1], len(ranks)))
        )
    spacy = import_extra("spacy", "nlp", "Parsing sentences")
    if not os.path.isdir(os.path.join(spacy.__path__[0], "lang", language)):
        raise InputError(f"spaCy has no language {language!r}: give a code such as en, de or zh")
    genre = "web" if language in ("en", "zh") else "news"
    raise MissingResourceError(
        f"no spaCy pipeline is installed for the language {language!r}: "
        f"run `python -m spacy download {language}_core_{genre}_sm`"
    )


def tidied(text: str) -> str:
    """Without the differences that a reader cannot see, which would each change the parse."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


_INVISIBLE = {0x200B: " ", 0xFEFF: None, 0xAD: None, 0: " ", **dict.fromkeys(range(0xD800, 0xE000))}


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
