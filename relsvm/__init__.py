"""Support vector machines on parse trees and on pairs of them."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from relsvm import _aliases

if TYPE_CHECKING:
    from relsvm.auditing import audit
    from relsvm.compute.gram import fill_store, write_gram
    from relsvm.data.documents import Document
    from relsvm.data.examples import Example, Pair, Sentence, SentencePair
    from relsvm.data.spans import SpanPair, span_pairs
    from relsvm.data.trees import Tree
    from relsvm.errors import DataWarning, InputError, LimitError
    from relsvm.formats import (
        iter_examples,
        read_conllu,
        read_documents,
        read_examples,
        write_documents,
        write_examples,
    )
    from relsvm.svm.estimators import RelationalRanker, RelationalSVC, RelationalSVR, load
    from relsvm.svm.tuning import tune
    from relsvm.text import DependencyLinker, Linker, RelationLinker

__version__ = "0.4.0"

if not os.path.isdir(os.path.join(os.path.dirname(__file__), "solvers")):
    # Python was started in a checkout. The compiled parts are in the installed copy.
    __path__ = import_module("pkgutil").extend_path(__path__, __name__)

_aliases.install()

# Names are imported on first use: scikit-learn alone takes longer than many a training run.
_EXPORTS = {
    "auditing": ("audit",),
    "compute.gram": ("fill_store", "write_gram"),
    "data.documents": ("Document",),
    "data.examples": ("Example", "Pair", "Sentence", "SentencePair"),
    "data.spans": ("SpanPair", "span_pairs"),
    "data.trees": ("Tree",),
    "errors": ("DataWarning", "InputError", "LimitError"),
    "formats": (
        "iter_examples",
        "read_conllu",
        "read_documents",
        "read_examples",
        "write_documents",
        "write_examples",
    ),
    "svm.estimators": ("RelationalRanker", "RelationalSVC", "RelationalSVR", "load"),
    "svm.tuning": ("tune",),
    "text": ("DependencyLinker", "Linker", "RelationLinker"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

# Spelled out, since type checkers read nothing else.
__all__ = [
    "DataWarning",
    "DependencyLinker",
    "Document",
    "Example",
    "InputError",
    "LimitError",
    "Linker",
    "Pair",
    "RelationLinker",
    "RelationalRanker",
    "RelationalSVC",
    "RelationalSVR",
    "Sentence",
    "SentencePair",
    "SpanPair",
    "Tree",
    "audit",
    "fill_store",
    "iter_examples",
    "load",
    "read_conllu",
    "read_documents",
    "read_examples",
    "span_pairs",
    "tune",
    "write_documents",
    "write_examples",
    "write_gram",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'relsvm' has no attribute {name!r}")
    return getattr(import_module(f"relsvm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
