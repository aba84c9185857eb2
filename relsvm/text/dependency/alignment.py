"""Anchoring the content words of a pair one to one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from relsvm._util.arrays import Floats
from relsvm.data.trees import Tree
from relsvm.errors import LimitError
from relsvm.text.dependency.words import Analysis

LEAST_COSINE = 0.6
# Without their mean, static vectors lie further apart.
LEAST_STATIC_COSINE = 0.45
MOST_WORD_PAIRS = 4_000_000


@dataclass(frozen=True, slots=True)
class Alignment:
    """Matrices have a row for each content word of the text, and a column for the hypothesis's.

    ``anchors`` maps a content word of the hypothesis to the text's, by their ranks.
    """

    text: Analysis
    hypothesis: Analysis
    equal: NDArray[np.bool_]
    similarity: Floats
    anchors: dict[int, int]

    def trees(self) -> tuple[Tree, Tree]:
        """Placeholders are numbered in the order of the text."""
        text_names, hypothesis_names = {}, {}
        for number, ours in enumerate(sorted(self.anchors, key=self.anchors.__getitem__), 1):
            text_names[self.text.content[self.anchors[ours]]] = str(number)
            hypothesis_names[self.hypothesis.content[ours]] = str(number)
        return self.text.parse.tree(text_names), self.hypothesis.parse.tree(hypothesis_names)


def align(text: Analysis, hypothesis: Analysis, least_cosine: float = LEAST_COSINE) -> Alignment:
    if len(text.content) * len(hypothesis.content) > MOST_WORD_PAIRS:
        raise LimitError(
            f"its {len(text.content):,} and {len(hypothesis.content):,} content words make more "
            f"than the limit of {MOST_WORD_PAIRS:,} pairs of words"
        )
    equal = _same(text.content_lemmas, hypothesis.content_lemmas)
    equal |= _same(text.content_forms, hypothesis.content_forms)
    cosines = np.zeros(equal.shape)
    if text.word_vectors is not None and hypothesis.word_vectors is not None:
        cosines = text.word_vectors.astype(float) @ hypothesis.word_vectors.astype(float).T
    similarity = np.where(equal, 1.0, np.clip(cosines, 0, 1))
    # An encoder finds all numbers alike.
    words = np.outer([t != "NUM" for t in text.tags], [t != "NUM" for t in hypothesis.tags])
    rows, columns = np.nonzero(equal | ((cosines > least_cosine) & (words > 0)))
    # Among equal lemmas, a word with the same governor or relation comes first.
    fit = cosines + equal * (
        4
        + _same(_governing_lemmas(text), _governing_lemmas(hypothesis))
        + 0.1 * _same(text.relations, hypothesis.relations)
    )
    order = np.argsort(-fit[rows, columns], kind="stable")
    anchors: dict[int, int] = {}
    taken = set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if column not in anchors and row not in taken:
            anchors[column] = row
            taken.add(row)
    return Alignment(text, hypothesis, equal, similarity, dict(sorted(anchors.items())))


def _governing_lemmas(words: Analysis) -> list[str]:
    return [words.content_lemmas[rank] if rank >= 0 else "" for rank in words.governors]


def _same(rows: list[str], columns: list[str]) -> NDArray[np.bool_]:
    codes = {name: code for code, name in enumerate(rows)}
    return np.equal.outer([codes[name] for name in rows], [codes.get(name, -1) for name in columns])
