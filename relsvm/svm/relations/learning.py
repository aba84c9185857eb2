"""All that a classifier of relations learns beside its kernel machine."""

from __future__ import annotations

import math
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from relsvm._util.arrays import Floats, Indices, numbered
from relsvm.data.examples import AnyExample
from relsvm.data.labels import none_class
from relsvm.data.spans import Mention, SpanPair, span_pair_of
from relsvm.errors import DataWarning, InputError, MissingExtraError, MissingResourceError
from relsvm.metrics import make_folds
from relsvm.metrics.groups import fold_units
from relsvm.svm.calibration import Calibration, by_class
from relsvm.svm.prepare import TrainingPlan
from relsvm.svm.relations.mention_finder import Found, MentionFinder, MentionTraining
from relsvm.svm.relations.thresholds import Precisions, Signatures, best_shift, types_of
from relsvm.svm.training import Folds, Trainer

_FOLDS, _FOLDS_OF_MENTIONS = 5, 3
# Further folds are not solved, once so many relations have been held out.
_ENOUGH_HELD_OUT = 2500
_FEW_SENTENCES = 400
# The characters that the mention finder learns from: where all mentions are marked, and where not.
_MOST_CHARACTERS = {True: 600_000, False: 150_000}


@dataclass(eq=False)
class RelationKnowledge:
    """``from_text`` weighs a relation's log odds, its less sure mention's margin, and 1.

    ``precisions`` are for mentions that are "given", and for those that the ``finder`` has "found".
    ``undirected`` has the relations that the documents give no direction.
    """

    signatures: Signatures
    finder: MentionFinder | None = None
    from_text: list[float] = field(default_factory=lambda: [1.0, 0.0, 0.0])
    precisions: dict[str, Precisions] = field(default_factory=dict)
    undirected: list[str] = field(default_factory=list)

    def allowed(self, values: Floats, examples: Sequence[AnyExample]) -> Floats:
        return self.signatures.applied(values, list(map(types_of, examples)))

    def probability_from_text(self, probabilities: Any, margins: Any) -> Floats:
        """That a relation is right, and both of its mentions too."""
        return 1 / (1 + np.exp(-_evidence(probabilities, margins) @ self.from_text))

    def to_saved(self) -> dict[str, Any]:
        return {
            "signatures": self.signatures.to_saved(),
            "mention_types": self.finder and self.finder.types,
            "from_text": self.from_text,
            "precisions": {name: own.steps for name, own in self.precisions.items()},
            "undirected": self.undirected,
        }

    @classmethod
    def from_saved(cls, saved: Any, arrays: Mapping[str, Any], classes: int) -> RelationKnowledge:
        types, (odds, margin, bias) = saved["mention_types"], map(float, saved["from_text"])
        return cls(
            Signatures.from_saved(saved["signatures"], classes),
            MentionFinder.from_saved(types, arrays) if types else None,
            [odds, margin, bias],
            {
                name: Precisions([(float(least), float(reached)) for least, reached in steps])
                for name, steps in dict(saved["precisions"]).items()
            },
            list(map(str, saved["undirected"])),
        )


class RelationLearner:
    """``task`` has the ``classes``, and the examples' ``codes`` and ``weights``."""

    def __init__(self, plan: TrainingPlan, task: Any) -> None:
        self._plan, self._task = plan, task
        self._classes, self._types = task.classes.tolist(), list(map(types_of, plan.examples))
        none = none_class(self._classes, candidates=True)
        self._none = None if none is None else self._classes.index(none)

    def held_out(self, folds: Folds, values: Floats) -> Floats:
        """The values as a model would give them, whose threshold comes from the other folds."""
        found = values.copy()
        for trained, held in folds:
            signatures = self._signatures(trained)
            seen = trained[np.isfinite(values[trained, 0])]
            shift = self._shift(self._allowed(signatures, values[seen], seen), seen)
            found[held] = self._allowed(signatures, values[held] + shift, held)
        return found

    def learn(
        self, trainer: Trainer, C: float | None
    ) -> tuple[RelationKnowledge, Floats | float, Calibration | None]:
        """With what to add to the intercepts. Too few examples for folds give no probabilities."""
        task, everyone = self._task, np.arange(len(self._plan.examples))
        links = [link for document in self._plan.documents for link in document.relations]
        undirected = {own.label for own in links} - {own.label for own in links if own.is_directed}
        knowledge = RelationKnowledge(self._signatures(everyone), undirected=sorted(undirected))
        if not (folds := self._folds()):
            knowledge.finder = self._mentions(with_held_out=False)[0]
            return knowledge, 0.0, None
        held = np.sort(np.concatenate([own for _, own in folds]))
        values, codes = trainer.held_out(folds, [C])[0][held], task.codes[held]
        shift = self._shift(self._allowed(knowledge.signatures, values, held), held)
        values = self._allowed(knowledge.signatures, values + shift, held)
        calibration = Calibration.fitted(values, codes, task.weights[held])
        winners = by_class(values).argmax(axis=1)
        said = np.flatnonzero(winners != self._none)
        probabilities = calibration.probabilities(values)[said, winners[said]]
        is_right = winners[said] == codes[said]
        knowledge.precisions["given"] = Precisions.of(probabilities, is_right)
        knowledge.finder, found = self._mentions(with_held_out=True)
        if knowledge.finder:
            pairs = [span_pair_of(self._plan.examples[at]) for at in held[said]]
            _learn_from_text(knowledge, pairs, found, probabilities, is_right)
        return knowledge, shift, calibration

    def _signatures(self, among: Indices) -> Signatures:
        among = among[self._task.weights[among] > 0]
        types = [self._types[at] for at in among]
        return Signatures.of(types, self._task.codes[among], self._classes, self._none)

    def _allowed(self, signatures: Signatures, values: Floats, among: Indices) -> Floats:
        return signatures.applied(values, [self._types[at] for at in among])

    def _shift(self, values: Floats, among: Indices) -> Floats | float:
        """Class weights are the user's own way to say where "none" begins."""
        if self._none is None or self._plan.class_weight is not None:
            return 0.0
        return best_shift(values, self._task.codes[among], self._task.weights[among], self._none)

    def _folds(self) -> Folds:
        used = np.flatnonzero(self._task.weights[: len(self._plan.examples)] > 0)
        examples, codes = [self._plan.examples[at] for at in used], self._task.codes[used]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)  # the user has not asked for these folds
            count = min(_FOLDS, len(set(fold_units(examples, _FOLDS).tolist())))
            if count < 2 or np.sort(np.bincount(codes, minlength=2))[-2] < 2:
                return []
            try:
                folds = make_folds(examples, codes, count)
            except InputError:  # some fold would be empty
                return []
        relations = np.cumsum([np.count_nonzero(codes[held] != self._none) for _, held in folds])
        needed = folds[: 1 + np.searchsorted(relations, _ENOUGH_HELD_OUT)]
        return [(used[trained], used[held]) for trained, held in needed]

    def _mentions(self, *, with_held_out: bool) -> tuple[MentionFinder | None, dict[str, Any]]:
        """The finder, and by sentence what it finds there when that is held out."""
        plan = self._plan
        key = "mentions", (self._task.weights > 0).tobytes(), with_held_out
        if key in plan.learnt:  # since it does not depend on C or the kernel
            return plan.learnt[key]
        mentions, groups, are_complete = _training_sentences(plan, self._task.weights)
        step = 1 + sum(map(len, mentions)) // _MOST_CHARACTERS[are_complete]
        if not (texts := list(mentions)[::step]):
            return None, {}
        marked = [mentions[text] for text in texts]
        try:
            analyser = plan.linker.analyser()
            training = MentionTraining(texts, marked, analyser, are_complete=are_complete)
        except (MissingExtraError, MissingResourceError) as error:
            cause = f"the model learns no mentions, so extract will take spaCy's entities: {error}"
            warnings.warn(cause, DataWarning, stacklevel=2)
            return None, {}
        found = {}
        if with_held_out:
            folds = numbered([groups[text] for text in texts])
            folds = folds if folds.max() >= _FOLDS_OF_MENTIONS else np.arange(len(texts))
            found = dict(zip(texts, training.held_out(folds % _FOLDS_OF_MENTIONS), strict=True))
        plan.learnt[key] = training.finder(), found
        return plan.learnt[key]


def _training_sentences(
    plan: TrainingPlan, weights: Floats
) -> tuple[dict[str, dict[Mention, None]], dict[str, Any], bool]:
    """By sentence, the mentions and the group; and whether these are all of its mentions."""
    mentions: dict[str, dict[Mention, None]] = defaultdict(dict)
    groups, unused = {}, set()
    for pair, weight in zip(map(span_pair_of, plan.examples), weights, strict=False):
        if pair and weight:
            mentions[pair.text] |= dict.fromkeys(pair.ends)
            groups[pair.text] = pair.group or pair.text
        elif pair:
            unused.add(pair.group)
    with_several = sum(len(own) > 2 for own in mentions.values())
    annotated = {own.id for own in plan.documents if not own.only_listed}
    of_documents = sum(group in annotated for group in groups.values())
    are_complete = 2 * of_documents > len(mentions) or 4 * with_several > len(mentions)
    lone: dict[str, tuple[Any, list[Mention]]] = {}
    for document in (own for own in plan.documents if own.is_annotated and own.id not in unused):
        for (start, end, _), entities in document.by_sentence():
            text = document.text[start:end]
            is_spoilt = any(isinstance(at, int) and start <= at <= end for at in document.spoilt)
            if text in mentions:
                mentions[text] |= dict.fromkeys(own.within(start) for own in entities)
            elif len(entities) < 2 and text.strip() and not is_spoilt:
                lone[text] = document.id, [own.within(start) for own in entities]
    # Those without a candidate teach less, and each takes a parse of its own.
    step = max(1, math.ceil(len(lone) / max(len(mentions) / 2, _FEW_SENTENCES)))
    for text, (group, own) in list(lone.items())[::step]:
        mentions[text], groups[text] = dict.fromkeys(own), group
    return mentions, groups, are_complete


def _learn_from_text(
    knowledge: RelationKnowledge,
    pairs: Sequence[SpanPair | None],
    found: Mapping[str, list[Found]],
    probabilities: Floats,
    is_right: Any,
) -> None:
    """From held-out relations, of whose ends held-out mentions cover at least a part.

    Such a relation would be found too, and would be wrong unless both mentions are exact.
    """
    kept, margins, are_exact = [], [], []
    for at, pair in enumerate(pairs):
        ends = [_covering(found.get(pair.text, ()), end) for end in pair.ends] if pair else [None]
        if pair and ends[0] and ends[1] and ends[0] != ends[1]:
            kept.append(at)
            margins.append(min(ends[0].margin, ends[1].margin))
            are_exact.append((ends[0].mention, ends[1].mention) == pair.ends)
    is_right = is_right[kept] & np.array(are_exact, bool)
    if len(set(is_right.tolist())) == 2:
        from sklearn.linear_model import LogisticRegression

        evidence = _evidence(probabilities[kept], margins)[:, :2]
        fitted = LogisticRegression().fit(evidence, is_right)
        knowledge.from_text = [*fitted.coef_[0].tolist(), float(fitted.intercept_[0])]
    chances = knowledge.probability_from_text(probabilities[kept], margins)
    knowledge.precisions["found"] = Precisions.of(chances, is_right)


def _covering(found: Sequence[Found], mention: Mention) -> Found | None:
    """The last, since the head of a phrase tends to stand at its end."""
    start, end = mention.pieces[0][0], mention.pieces[-1][1]
    overlapping = (
        f for f in found if f.mention.pieces[0][0] < end and start < f.mention.pieces[0][1]
    )
    return max(overlapping, default=None, key=lambda own: own.mention.pieces)


def _evidence(probabilities: Any, margins: Any) -> Floats:
    clipped = np.clip(probabilities, 1e-4, 1 - 1e-4)
    odds = np.log(clipped / (1 - clipped))
    return np.column_stack([odds, np.minimum(margins, 2.0), np.ones(len(odds))])
