"""Scores of a pair as a whole, each from 0 to 1."""

from relsvm.text.anchors import Alignment
from relsvm.text.spelling import idf

FEATURE_NAMES = ("lexical",)


def pair_features(alignment: Alignment) -> dict[str, float]:
    total = sum(idf(word.form) for word in alignment.hypothesis.content)
    matched = sum(idf(word.form) * a.similarity for word, a in alignment.anchors.items())
    return {"lexical": matched / total if total else 0.0}
