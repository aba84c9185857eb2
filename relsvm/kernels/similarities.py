"""σ of the smoothed kernel, as one table over distinct words.

Symbols are in groups, and σ is 0 between groups. A word with a vector is in the group of its part
of speech. Any other symbol is in the group of its label, where σ is 1.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from relsvm._util.arrays import Floats, Indices
from relsvm.kernels.embeddings import Embeddings, Word

# A label, and its parent's if it is a leaf without one of KeLP's prefixes.
Symbol = tuple[str, str | None]
# A label, or the part of speech of KeLP's words. Plain words are one group, since two of them
# match under any tags if they are equal.
GroupName = str | tuple[str | None]
Mask = NDArray[np.bool_]

# Unit vectors in multiples of 2^-26 have dot products that float64 holds exactly at every step, so
# no cosine depends on the order in which BLAS adds.
_GRID = 2.0**26
# Few enough to stay in the processor's cache from one step to the next.
_CELLS_AT_ONCE = 2**15


class Words(NamedTuple):
    """Some words of one group. ``labels`` and ``tags`` are hashes."""

    symbols: Indices
    vectors: Floats
    labels: NDArray[np.uint64]
    tags: NDArray[np.uint64]


class Vocabulary:
    """The symbols of a forest: ``groups`` numbers each one's group."""

    def __init__(
        self, symbols: Sequence[Symbol], embeddings: Embeddings | None, n_threads: int
    ) -> None:
        names: list[GroupName] = [label for label, _ in symbols]
        members: dict[GroupName, list[tuple[int, Floats]]] = defaultdict(list)
        if embeddings is not None:
            words = {at: word for at, symbol in enumerate(symbols) if (word := word_of(symbol))}
            vectors = embeddings.vectors_of(list(words.values()), n_threads)
            for (at, word), vector in zip(words.items(), vectors, strict=True):
                if vector is not None and vector.any():
                    names[at] = (word.pos,)
                    members[names[at]].append((at, vector))
        self._numbers = {name: at for at, name in enumerate(dict.fromkeys(names))}
        self.groups = np.array([self._numbers[name] for name in names], dtype=np.int64)
        self.words = {name: _words(own, symbols) for name, own in members.items()}

    def groups_in(self, other: Vocabulary) -> Indices:
        """Each symbol's group by its number in ``other``, or -1."""
        if other is self:
            return self.groups
        numbers = [other._numbers.get(name, -1) for name in self._numbers]
        return np.array(numbers, dtype=np.int64)[self.groups]

    def words_among(self, used: Mask) -> dict[GroupName, Words]:
        kept = {name: np.flatnonzero(used[words.symbols]) for name, words in self.words.items()}
        return {
            name: Words._make(array[kept[name]] for array in words)
            for name, words in self.words.items()
            if len(kept[name])
        }

    def places(self, words: dict[GroupName, Words]) -> Indices:
        """Each symbol's column in a table whose columns are ``words``."""
        places = np.zeros(len(self.groups), dtype=np.int64)
        for own in words.values():
            places[own.symbols] = np.arange(len(own.symbols))
        return places

    def table(
        self, rows: dict[GroupName, Words], columns: dict[GroupName, Words], threshold: float
    ) -> tuple[Indices, Floats]:
        """Where each symbol's row starts, or -1 for none, and the rows end to end."""
        starts = np.full(len(self.groups), -1, dtype=np.int64)
        table, filled = np.empty(table_size(rows, columns)), 0
        for name, ours in rows.items():
            if name in columns:
                shape = len(ours.symbols), len(columns[name].symbols)
                starts[ours.symbols] = filled + shape[1] * np.arange(shape[0])
                block = table[filled : filled + shape[0] * shape[1]].reshape(shape)
                _fill(block, ours, columns[name], threshold, by_tag=name == (None,))
                filled += block.size
        return starts, table


def table_size(rows: dict[GroupName, Words], columns: dict[GroupName, Words]) -> int:
    shared = rows.keys() & columns.keys()
    return sum(len(rows[name].symbols) * len(columns[name].symbols) for name in shared)


def word_of(symbol: Symbol) -> Word | None:
    """KeLP's ``LEX##lemma::pos``, or a plain leaf that is not punctuation."""
    label, parent = symbol
    if label.startswith("LEX##"):
        lemma, separator, pos = label.removeprefix("LEX##").rpartition("::")
        return Word(lemma, pos) if separator else Word(pos, "")
    return Word(label, None) if parent is not None and any(map(str.isalnum, label)) else None


def _words(members: list[tuple[int, Floats]], symbols: Sequence[Symbol]) -> Words:
    vectors = np.array([vector for _, vector in members], dtype=np.float64)
    vectors /= np.abs(vectors).max(axis=1, keepdims=True)  # so that no square overflows
    vectors *= _GRID / np.sqrt(np.square(vectors).sum(axis=1, keepdims=True))
    labels, tags = (
        np.array([_hash(symbols[at][part]) for at, _ in members], dtype=np.uint64)
        for part in (0, 1)
    )
    return Words(np.array([at for at, _ in members]), np.rint(vectors) / _GRID, labels, tags)


def _hash(text: str | None) -> int:
    return xxhash.xxh3_64_intdigest((text or "").encode())


def _fill(block: Floats, rows: Words, columns: Words, threshold: float, *, by_tag: bool) -> None:
    # For one array against its own transpose, numpy has BLAS compute just a triangle.
    np.matmul(rows.vectors, columns.vectors.T, out=block)
    step = 1 + _CELLS_AT_ONCE // max(1, block.shape[1])
    for first in range(0, len(block), step):
        part, own = block[first : first + step], slice(first, first + step)
        kept = part >= threshold
        if by_tag:
            kept &= rows.tags[own, None] == columns.tags
        part *= kept
        np.copyto(part, 1, where=rows.labels[own, None] == columns.labels)
