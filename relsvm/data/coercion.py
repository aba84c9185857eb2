"""From the forms in which Python programs hold their data, to examples."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

from relsvm.data.examples import AnyExample, Example, Pair, Sentence, SentencePair, is_tree
from relsvm.data.labels import as_number
from relsvm.data.spacy_docs import is_parse
from relsvm.data.spans import SpanPair, has_marks
from relsvm.data.vectors import SparseVector
from relsvm.errors import InputError, placed

# "(S (" or "(NN dog)", but not "(AP) Markets fell".
_BRACKETED = re.compile(r"(\(\s*(?:[^\s()]+\s*)?\(|\([^()]*\)\s*$|$)")
# "(S (NP" opens a tree; "(laughs (softly))" and "( see : List ( nominal ) )" are asides.
NESTED = re.compile(r"\s*\(\s*(?:[^\s()]+\s*)?\(.*\)\s*\)\s*", re.S)


def looks_like_tree(text: str) -> bool:
    """Whether a string that may be a sentence is meant as a bracketed tree."""
    return _BRACKETED.match(text.lstrip()) is not None


def as_examples(X: Any) -> list[AnyExample]:
    """Take a collection of examples in any accepted form.

    An item may be an example, one tree or sentence, a (text, hypothesis) tuple of trees or of
    sentences, or a vector. So the rows of a matrix, or of a two-column table, are examples too.
    """
    if hasattr(X, "tocsr"):
        X = X.tocsr(copy=True)
        X.sum_duplicates()
        X = [(X.indices[a:b], X.data[a:b], X.shape[1]) for a, b in pairwise(X.indptr.tolist())]
        convert = _sparse_row
    else:
        X, convert = X.to_numpy() if hasattr(X, "to_numpy") else X, _as_example
    is_one = is_tree(X) or is_parse(X) or isinstance(X, bytes | Mapping)
    if is_one or not isinstance(X, Iterable):
        raise InputError(f"expected a list of examples, got one {type(X).__name__}")
    examples = list(X)
    for position, item in enumerate(examples):
        if not isinstance(item, AnyExample):
            try:
                examples[position] = convert(item)
            except InputError as error:
                raise placed(f"example {position}", error) from None
    return examples


def with_features_from_columns(example: Example, names: set[str]) -> Example:
    """The example, with those of the features that it lacks and that its row has numbers for."""
    cells = example.columns or {}
    numbers = {name: as_number(cells.get(name)) for name in sorted(names - example.features.keys())}
    found = {name: number for name, number in numbers.items() if number is not None}
    return example.replace(features=example.features | found) if found else example


def _sparse_row(item: Any) -> AnyExample:
    return Example((), (SparseVector.from_entries(*item),))


def _as_example(item: Any) -> AnyExample:
    if has_marks(item) and not NESTED.fullmatch(item):
        with suppress(InputError):  # which a RelationLinker raises, and another linker need not
            return SpanPair.from_marked(str(item))
    if is_parse(item) or (isinstance(item, str) and item.lstrip()[:1] not in ("(", "")):
        return Sentence(item)
    if is_tree(item):
        return Example((item,))
    is_numeric = getattr(getattr(item, "dtype", None), "kind", "O") in "biuf"
    if isinstance(item, Mapping | SparseVector) or (is_numeric and item.ndim):
        return Example((), (item,))
    if isinstance(item, bytes) or not isinstance(item, Iterable):
        raise InputError(f"expected a pair, a tree or a vector, got {type(item).__name__}")
    parts = list(item)
    if not any(is_tree(part) or is_parse(part) for part in parts):
        return Example((), (parts,))
    return _as_pair(*parts) if len(parts) == 2 else Example(parts)


def _as_pair(text: Any, hypothesis: Any) -> AnyExample:
    parts = {"text": text, "hypothesis": hypothesis}
    raw = [
        role
        for role, part in parts.items()
        if is_parse(part) or (isinstance(part, str) and not looks_like_tree(part))
    ]
    if not raw:
        return Pair(text, hypothesis)
    for role, part in parts.items():
        if role not in raw and (not isinstance(part, str) or NESTED.fullmatch(part)):
            found = "a tree" if is_tree(part) else f"{part!r}"
            raise InputError(
                f"the {role} is {found} and the {raw[0]} is a sentence: give two trees or two "
                "sentences, or a SentencePair if both are meant as sentences"
            )
    return SentencePair(*(str(p) if isinstance(p, str) else p for p in parts.values()))
