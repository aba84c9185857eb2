"""Signs that the text denies, doubts or opposes what the hypothesis states."""

from collections.abc import Iterable

from relsvm.text.constituency.anchors import Anchoring
from relsvm.text.constituency.similarity import same_word
from relsvm.text.constituency.spelling import stem, stems_of, word_set
from relsvm.text.constituency.syntax import Leaf

_NEGATIONS = word_set("not n't no never nobody nothing none neither nor without cannot nowhere")
_HEDGES = word_set(
    "may might could would should if unless whether possibly perhaps probably allegedly reportedly"
)
# Words whose complement need not have happened.
_NON_FACTIVES = word_set(
    "accuse allege appear ask attempt believe claim consider decline deny expect fail forget "
    "forgot hope intend likely plan possible prevent promise propose refuse reject seek seem "
    "suggest suspect think threaten try unable unlikely urge want"
)


def polarity_features(anchoring: Anchoring) -> dict[str, float]:
    return {
        "negation": float(_negation_differs(anchoring)),
        "modality": float(_is_hedged(anchoring)),
        "antonym": float(_has_antonym(anchoring)),
    }


def _negation_differs(anchoring: Anchoring) -> bool:
    """One side is negated and the other not. In the text only the anchored part counts."""
    negations = [word for word in anchoring.text.words if word.form in _NEGATIONS]
    if any(word.form in _NEGATIONS for word in anchoring.hypothesis.words):
        return not negations
    anchored = {anchor.word for anchor in anchoring.anchors.values()}
    # "Not" hangs from the copula, which has no anchor of its own.
    anchored |= {word.governor for word in anchored if word.governor and not word.governor.category}
    return any(word.governor in anchored for word in negations)


def _is_hedged(anchoring: Anchoring) -> bool:
    """An anchored verb of the text is under a hedge that the hypothesis lacks."""
    stated = {stem(word.form) for word in anchoring.hypothesis.words}
    added = [word for word in anchoring.text.words if stem(word.form) not in stated]
    hedged = {word.governor for word in added if word.form in _HEDGES}
    embedding = {word for word in added if stem(word.form) in stems_of(_NON_FACTIVES)}
    lineages = (anchor.lineage(2) for w, anchor in anchoring.firm.items() if w.category == "v")
    return any(hedged.intersection(up) or embedding.intersection(up[1:]) for up in lineages)


def _has_antonym(anchoring: Anchoring) -> bool:
    """The text lacks a word of the hypothesis, and has its opposite."""
    entries, firm = anchoring.entries, anchoring.firm

    def keys(words: Iterable[Leaf]) -> set[str]:
        return {key for word in words for key in entries[word].keys}

    only_in_text = keys(anchoring.text.content) - keys(anchoring.hypothesis.content)
    return any(
        entries[word].antonyms & only_in_text
        for word in anchoring.hypothesis.content
        if word not in firm or not same_word(entries[word], entries[firm[word]])
    )
