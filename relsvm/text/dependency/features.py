"""Scores of a pair as a whole. docs/reference/linker.md describes them one by one."""

from itertools import pairwise
from math import log1p
from sys import intern

import numpy as np

from relsvm._util.arrays import Floats
from relsvm.data.dependencies import DependencyParse
from relsvm.text.dependency.alignment import Alignment, align
from relsvm.text.dependency.language import language_named
from relsvm.text.dependency.words import Analysis

COSINE = "sentence_cosine"  # only with an encoder
_KINDS = {
    "NUM": "numbers",
    "PROPN": "names",
    "NOUN": "nouns",
    "VERB": "verbs",
    "ADJ": "modifiers",
    "ADV": "modifiers",
}


def pair_features(alignment: Alignment) -> dict[str, float]:
    text, hypothesis, anchors = alignment.text, alignment.hypothesis, alignment.anchors
    sides = {
        "text": _side(text, hypothesis, alignment.similarity, set(anchors.values())),
        "hypothesis": _side(hypothesis, text, alignment.similarity.T, set(anchors)),
    }
    features = {
        f"{side}_{name}": value for side, own in sides.items() for name, value in own.items()
    }
    features |= _polarity(alignment) | _monotonicity(alignment)
    features |= _structure(alignment) | _order(alignment)
    if text.text_vector is not None and hypothesis.text_vector is not None:
        features[COSINE] = float(text.text_vector.astype(float) @ hypothesis.text_vector)
    return _rounded(features)


def sentence_features(words: Analysis) -> dict[str, float]:
    return _rounded({f"text_{name}": value for name, value in _shape(words).items()})


def _rounded(features: dict[str, float]) -> dict[str, float]:
    # So that the last bits of a machine's arithmetic seldom make two pairs differ.
    values = (v if v.is_integer() else round(v, 4) for v in map(float, features.values()))
    return dict(zip(map(intern, features), values, strict=True))


def _shape(words: Analysis) -> dict[str, float]:
    return {"words": log1p(len(words.lemmas)), "negations": min(words.negations, 2)}


def _side(
    words: Analysis, other: Analysis, similarity: Floats, anchored: set[int]
) -> dict[str, float]:
    """How much of one side is found in the other. ``similarity`` has a row for each word."""
    best = similarity.max(axis=1, initial=0.0)
    rarities, count = words.rarities, len(best)
    total = rarities.sum()
    unmatched = dict.fromkeys(_KINDS.values(), 0)
    for rank, tag in enumerate(words.tags):
        unmatched[_KINDS[tag]] += rank not in anchored
    shared = (words.lemma_counts & other.lemma_counts).total()
    losses = rarities * (1 - best)
    others = iter(other.lemmas)
    letters, spelled = " ".join(words.content_forms), " ".join(other.content_forms)
    runs = [letters[at : at + 4] for at in range(len(letters) - 3)]
    return {
        **_shape(words),
        "similarity": _share(best.sum(), count),
        "rare_similarity": _share(rarities @ best, total),
        "least_similarity": best.min(initial=1.0),
        "anchored": _share(len(anchored), count),
        "same_words": _share(rarities @ (best == 1), total),
        "missing": log1p(losses.sum()),
        "rarest_missing": losses.max(initial=0.0),
        **{f"lone_{kind}": log1p(number) for kind, number in unmatched.items()},
        "lemmas": _share(shared, len(words.lemmas)),
        "lone_lemmas": log1p(len(words.lemmas) - shared),
        "bigrams": _share(len(words.bigrams & other.bigrams), len(words.bigrams)),
        "letters": _share(sum(run in spelled for run in runs), len(runs)),
        "contained": all(lemma in others for lemma in words.lemmas),
        "main_similarity": min(
            (best[rank] for rank, above in enumerate(words.governors) if above < 0), default=0.0
        ),
        "punctuated": words.ends_in_punctuation,
    }


def _polarity(alignment: Alignment) -> dict[str, float]:
    text, hypothesis = alignment.text, alignment.hypothesis
    return {
        "one_negated": bool(text.negations) != bool(hypothesis.negations),
        "both_negated": bool(text.negations and hypothesis.negations),
        "anchor_negated": any(
            (ours in hypothesis.negated) != (theirs in text.negated)
            for ours, theirs in alignment.anchors.items()
        ),
    }


def _monotonicity(alignment: Alignment) -> dict[str, float]:
    """A statement stays true with a word less, or a more general one. Under "no" it is reversed."""
    text, hypothesis = alignment.text, alignment.hypothesis
    dropped, added = ~alignment.equal.any(axis=1), ~alignment.equal.any(axis=0)
    downward = np.concatenate([text.downward[dropped], hypothesis.downward[added]])
    direction = 1 - 2 * downward.mean() if len(downward) else 0.0
    alternatives = np.sign(hypothesis.disjunctions - text.disjunctions)
    commoner = 0.0
    if dropped.any() and added.any():
        commoner = text.rarities[dropped].mean() - hypothesis.rarities[added].mean()
    return {
        "change_direction": direction,
        "added_alternative": alternatives,
        "commoner_words": commoner,
        "weaker_statement": direction * (alternatives or np.sign(dropped.sum() - added.sum())),
        "weaker_words": direction * commoner,
    }


def _structure(alignment: Alignment) -> dict[str, float]:
    """What the anchors keep of the hypothesis's dependencies."""
    text, hypothesis, anchors = alignment.text, alignment.hypothesis, alignment.anchors
    edges = [(rank, above) for rank, above in enumerate(hypothesis.governors) if above >= 0]
    spans = [
        _distance(text, anchors[rank], anchors[above])
        for rank, above in edges
        if rank in anchors and above in anchors
    ]
    relations = sum(hypothesis.relations[h] == text.relations[t] for h, t in anchors.items())
    return {
        "anchors": log1p(len(anchors)),
        "loose_anchors": log1p(sum(not alignment.equal[t, h] for h, t in anchors.items())),
        "kept_edges": _share(spans.count(1), len(edges)),
        "near_edges": _share(sum(1 / span for span in spans), len(edges)),
        "broken_edges": log1p(sum(span > 2 for span in spans)),
        "kept_relations": _share(relations, len(anchors)),
        "anchor_depth": log1p(min((len(_lineage(text, t)) for t in anchors.values()), default=6)),
    }


def _order(alignment: Alignment) -> dict[str, float]:
    """Where the anchors lie in the text."""
    places = list(alignment.anchors.values())
    steps = [after - before for before, after in pairwise(places)]
    return {
        "crossed_anchors": log1p(sum(step < 0 for step in steps)),
        "anchor_proximity": _share(
            sum(1 / abs(step) for step in steps), len(alignment.hypothesis.content) - 1
        ),
        "anchor_density": _share(len(places), np.ptp(places) + 1 if places else 0),
        "first_anchor": 1 / (1 + min(places)) if places else 0.0,
    }


def _lineage(words: Analysis, rank: int) -> list[int]:
    line = [rank]
    while len(line) < 6 and words.governors[line[-1]] >= 0:
        line.append(words.governors[line[-1]])
    return line


def _distance(words: Analysis, first: int, second: int) -> int:
    """The number of dependencies between two content words, up to a limit."""
    above_first = _lineage(words, first)
    for steps, rank in enumerate(_lineage(words, second)):
        if rank in above_first:
            return steps + above_first.index(rank)
    return 10


def _share(part: float, whole: float) -> float:
    return part / whole if whole > 0 else 0.0


_NO_WORDS = Analysis(DependencyParse(()), language_named(""), None)
PAIR_FEATURES = tuple(pair_features(align(_NO_WORDS, _NO_WORDS)))
SENTENCE_FEATURES = tuple(sentence_features(_NO_WORDS))
