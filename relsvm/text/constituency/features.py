"""Scores of a pair as a whole, each from 0 to 1. docs/reference/charniak.md describes them."""

from collections.abc import Callable, Iterable

from relsvm.data.trees import Tree
from relsvm.text.constituency.anchors import Anchoring, find_anchors
from relsvm.text.constituency.lexicon import STEM_LEXICON
from relsvm.text.constituency.polarity import polarity_features
from relsvm.text.constituency.questions import question_features
from relsvm.text.constituency.similarity import same_word
from relsvm.text.constituency.spelling import idf, stem, stems_of, word_set
from relsvm.text.constituency.structure import saturated, structure_features
from relsvm.text.constituency.syntax import Leaf, Syntax

# A hypothesis says "is located in" or "people" where a text needs no word at all.
_LIGHT_WORDS = word_set(
    "also based called exists happened held known located made make named occurred people person "
    "place said says situated someone something take took very"
)
_LIGHT_IDF = 0.02


def pair_features(anchoring: Anchoring) -> dict[str, float]:
    features = (
        _coverage_features(anchoring)
        | _omission_features(anchoring)
        | structure_features(anchoring)
        | polarity_features(anchoring)
        | question_features(anchoring)
    )
    # Rounded, so that the last bits of a machine's logarithm do not make two pairs differ.
    return {name: round(value, 6) for name, value in features.items()}


def _coverage_features(anchoring: Anchoring) -> dict[str, float]:
    """How much of one side is found in the other."""
    text, hypothesis, entries = anchoring.text, anchoring.hypothesis, anchoring.entries
    similarity = anchoring.similarity
    anchored = {anchor.word for anchor in anchoring.anchors.values()}
    repeated = {w for w, anchor in anchoring.firm.items() if same_word(entries[w], entries[anchor])}
    forms = {word.form for word in text.words}
    return {
        "lexical": _mean(hypothesis.content, similarity, idf_power=0.5),
        "rare_words": _mean(hypothesis.content, similarity, idf_power=2),
        "same_words": _mean(hypothesis.content, repeated.__contains__, idf_power=1),
        "tokens": _mean(hypothesis.words, lambda w: w.form in forms or similarity(w) == 1, 0),
        "matched": saturated(sum(_importance(w) * similarity(w) for w in hypothesis.content), 2),
        "text_covered": _mean(text.content, anchored.__contains__, idf_power=1),
        "text_length": saturated(len(text.content), 15),
    }


def _omission_features(anchoring: Anchoring) -> dict[str, float]:
    """What the hypothesis has and the text has not."""
    content, firm = anchoring.hypothesis.content, anchoring.firm
    losses = [_importance(word) * (1 - anchoring.similarity(word)) for word in content]
    numbers = {
        word
        for word in content
        if anchoring.entries[word].value is not None or any(map(str.isdigit, word.form))
    }
    names = [word for word in content if word.is_name and word not in numbers]
    # One word of a name is enough: texts shorten names.
    named_chunks = {word.chunk for word in names if word in firm}
    return {
        "missing": saturated(sum(losses), 1),
        "rarest_missing": max(losses, default=0.0),
        "missing_name": float(any(word.chunk not in named_chunks for word in names)),
        "missing_number": float(not numbers <= firm.keys()),
        "substituted": saturated(len(anchoring.anchors) - len(firm), 1),
    }


def _mean(words: Iterable[Leaf], score: Callable[[Leaf], float], idf_power: float) -> float:
    weights = {word: _importance(word) ** idf_power for word in words}
    total = sum(weights.values())
    return sum(weight * score(word) for word, weight in weights.items()) / total if total else 0.0


def _importance(word: Leaf) -> float:
    return _LIGHT_IDF if stem(word.form) in stems_of(_LIGHT_WORDS) else idf(word.form)


_NO_WORDS = Syntax(Tree(""))
FEATURE_NAMES = tuple(pair_features(find_anchors(_NO_WORDS, _NO_WORDS, STEM_LEXICON)))
