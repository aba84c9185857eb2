"""A model's decisions beside the right answers, and the figures that they give."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relsvm import metrics
from relsvm._util.arrays import Floats, Indices
from relsvm.data.examples import AnyExample
from relsvm.data.labels import (
    Positive,
    choose_positive,
    identity,
    match_labels,
    none_class,
    polarity,
    two_way_classes,
    unknown_labels,
)
from relsvm.data.spans import are_candidates
from relsvm.errors import DataWarning, InputError
from relsvm.formats.spellings import listed
from relsvm.metrics import Comparison, Resampling
from relsvm.metrics.groups import are_documents
from relsvm.metrics.ranking import Ranked
from relsvm.metrics.scores import class_codes
from relsvm.svm.classifier import Classifier, _encode
from relsvm.svm.model import Model
from relsvm.svm.prepare import TrainingPlan
from relsvm.svm.ranker import Ranker, relevance

_READ_UNLIKE = "the two models do not read the labels alike: name their column with --label-column"


@dataclass(frozen=True)
class Outcome:
    """What a model said of some labelled examples.

    A classifier has ``classes`` and ``labels``. ``relevant`` is there if ``scores`` can rank: for
    a ranker, and for two classes. ``merged`` tells what each of a model's own classes counts as.
    ``none_label`` is the class of "no relation", or "". Unless it ``ranks``, groups only keep
    examples together. ``values`` has a column for each class, if there are over two. A model
    of two has a ``positive`` one. Labels that the model never saw are the last of ``classes``.
    ``lost`` has the group and the class of each relation that no candidate holds.
    """

    gold: NDArray[Any]
    groups: NDArray[Any] | None
    classes: list[Any] | None = None
    labels: NDArray[Any] | None = None
    scores: Floats | None = None
    relevant: NDArray[np.bool_] | None = None
    merged: Mapping[Any, Any] | None = None
    none_label: Any = ""
    ranks: bool = True
    values: Floats | None = None
    positive: Positive | None = None
    lost: Sequence[tuple[str, Any]] = ()

    @property
    def is_regression(self) -> bool:
        return self.labels is None and self.relevant is None

    def take(self, positions: Indices) -> Outcome:
        arrays: dict[str, Any] = {n: v for n, v in vars(self).items() if isinstance(v, np.ndarray)}
        groups = set(self.groups[positions]) if self.lost and self.groups is not None else ()
        lost = [own for own in self.lost if own[0] in groups]
        return replace(self, lost=lost, **{name: own[positions] for name, own in arrays.items()})

    def figures(self, ranked: Ranked = "mixed") -> dict[str, Any]:
        found: dict[str, Any] = {"examples": len(self.gold)}
        if self.classes is not None:
            found |= metrics.classification_metrics(*self.classified(), **self._named())
        if self.lost:
            missed = metrics.classification_metrics(*self.with_the_lost(), **self._named())
            found |= missed | {"accuracy": found["accuracy"], "without_a_candidate": len(self.lost)}
        if curve := self._curve():
            found["auc"] = metrics.auc(*curve)
        if self.scores is not None and self.is_regression:
            found |= metrics.regression_metrics(self.gold, self.scores)
        if self.ranks and (ranking := self._ranking()):
            found |= metrics.ranking_metrics(*ranking, ranked=ranked)
        return found

    def figures_of_parts(
        self, parts: Mapping[Any, Sequence[int]], ranked: Ranked = "mixed"
    ) -> list[dict[str, Any]]:
        """For each value's positions, the figures that mean something on so few examples."""
        sizes = Counter(() if self.groups is None else self.groups)
        rows = []
        for value, positions in parts.items():
            part = self.take(np.array(positions))
            found = replace(part, ranks=False).figures()
            # With one class a precision is 0 or 1, and two points correlate perfectly.
            if len(part.gold) < 3 if self.is_regression else len(set(part.gold.tolist())) < 2:
                found = {n: found[n] for n in ("examples", "accuracy", "mse") if n in found}
            if self.ranks and part.groups is not None:
                # A piece of a group is easier to rank than the group.
                own = Counter(part.groups)
                whole = np.flatnonzero([own[group] == sizes[group] for group in part.groups])
                if ranking := part.take(whole)._ranking():
                    found |= metrics.ranking_metrics(*ranking, ranked=ranked)
            rows.append({"value": value, **found})
        return rows

    def mistakes(self) -> list[tuple[int, Any, Any, float]]:
        """The position, gold answer, prediction and margin of each, the widest first.

        Not for a ranker.
        """
        predicted = self.scores if self.labels is None else self.labels
        assert predicted is not None
        if self.values is not None:
            gold, labels, classes = self.classified()
            rows = np.arange(len(gold))
            margins = self.values[rows, class_codes(labels, classes)]
            margins -= self.values[rows, class_codes(gold, classes)]
        elif self.relevant is not None and self.scores is not None:
            margins = np.where(self.relevant, -self.scores, self.scores)
        else:
            margins = np.abs(predicted - self.gold)
        each = zip(self.gold.tolist(), predicted.tolist(), margins.tolist(), strict=True)
        wrong = [(at, *own) for at, own in enumerate(each) if own[0] != own[1]]
        return sorted(wrong, key=lambda mistake: -mistake[3])

    def classified(self) -> tuple[list[Any], list[Any], list[Any]]:
        """The gold labels, the predicted ones and the classes."""
        assert self.labels is not None and self.classes is not None
        return self.gold.tolist(), self.labels.tolist(), self.classes

    def with_the_lost(self) -> tuple[list[Any], list[Any], list[Any]]:
        """The same, and then the relations without a candidate, which are missed."""
        gold, labels, classes = self.classified()
        lost = [label for _, label in self.lost]
        unseen = [label for label in dict.fromkeys(lost) if label not in classes]
        return gold + lost, labels + [self.none_label] * len(lost), classes + unseen

    def compare(
        self, other: Outcome, ranked: Ranked, resampling: Resampling
    ) -> dict[str, Comparison]:
        """By each figure that both have. A classifier and a ranker share MAP and MRR."""
        ours, theirs = on_the_same_classes(self, other)
        groups = None if self.groups is None else self.groups.tolist()
        found: dict[str, Comparison] = {}
        if ours.is_regression and theirs.is_regression:
            assert ours.scores is not None and theirs.scores is not None
            found |= metrics.compare_regression(
                ours.gold, ours.scores, theirs.scores, groups, resampling=resampling
            )
        if ours.labels is not None and theirs.labels is not None:
            gold, labels, classes = ours.with_the_lost()
            found |= metrics.compare_classification(
                gold,
                labels,
                theirs.labels.tolist() + labels[len(ours.gold) :],
                classes,
                groups and groups + [group for group, _ in ours.lost],
                resampling=resampling,
                **ours._named(),
            )
        if (a := ours._curve()) and (b := theirs._curve()):
            # Their positive classes may differ, and then one's scores point the other way.
            scores = b[1] if (a[0] == b[0]).all() else -b[1]
            found["auc"] = metrics.compare_auc(*a, scores, groups, resampling=resampling)
        ranks = ours.ranks or theirs.ranks
        if ranks and (first := ours._ranking()) and (second := theirs._ranking()):
            if (first[0] != second[0]).any():
                raise InputError("the two models do not take the same labels to be relevant")
            found |= metrics.compare_ranking(
                first[0], first[1], second[1], first[2], ranked=ranked, resampling=resampling
            )
        if not found:
            raise InputError("the two models have no figure in common on this data")
        return found

    def _named(self) -> dict[str, Any]:
        positive = self.positive and self.positive.label
        return {"none_label": self.none_label, "positive_label": positive}

    def _curve(self) -> tuple[NDArray[np.bool_], Floats] | None:
        """What an AUC is made of, for a classifier that has met both of its two classes."""
        if self.labels is None or self.relevant is None or self.scores is None:
            return None
        return (self.relevant, self.scores) if len(set(self.relevant.tolist())) == 2 else None

    def _ranking(self) -> tuple[NDArray[np.bool_], Floats, list[Any]] | None:
        if self.groups is None or self.relevant is None or self.scores is None:
            return None
        return self.relevant, self.scores, self.groups.tolist()


def outcome_of(
    model: Model, X: Sequence[AnyExample], y: Any, client: Any = None, none_label: Any = None
) -> Outcome:
    """Of a fitted model, with the labels respelled as its classes."""
    if not isinstance(model, Classifier):
        none_of(model, X, y, none_label)
        return _scored(model, y, _groups(model, X), model.decide(X, client=client)[0])
    own, labels = model.classes_.tolist(), y.tolist() if isinstance(y, np.ndarray) else list(y)
    merged = two_way_classes(labels, own)
    classes = sorted({*merged.values()}) if merged else own
    gold, unknown = _gold(labels, classes if merged else model.classes_)
    positive = choose_positive(classes) if merged else model.positive_
    known = _unanswered(model, X, gold, classes, unknown, none_label, positive)
    known = _with_lost(known, getattr(X, "lost", ()))
    values = model.decide(X, client=client)[0]
    return _answered(replace(known, merged=merged), own, model.labels_for(values), values)


def held_out_outcomes(
    model: Model,
    plan: TrainingPlan,
    y: Any,
    values: Floats,
    predictions: Any,
    none_label: Any = None,
) -> list[Outcome]:
    """One for each C of a cross-validation."""
    if not isinstance(model, Classifier):
        return [_scored(model, y, _groups(model, plan.examples), own) for own in values]
    classes, codes = _encode(y)
    own = classes.tolist()
    known = _unanswered(model, plan.examples, classes[codes], own, [], none_label, plan.positive)
    known = _with_lost(known, plan.lost)
    return [_answered(known, own, *answers) for answers in zip(predictions, values, strict=True)]


def none_of(model: Model, X: Sequence[AnyExample], labels: Any, none_label: Any) -> Any:
    """The one of these labels that means "no relation", or ""."""
    if not isinstance(model, Classifier):
        if none_label not in (None, ""):
            raise InputError("none_label (--none-label) applies only to a classifier")
        return ""
    none = none_class(dict.fromkeys(labels), none_label, candidates=are_candidates(X))
    return "" if none is None else none


def _gold(labels: list[Any], classes: Any) -> tuple[NDArray[Any], list[Any]]:
    """The labels as the model spells them, and those that it never saw."""
    if not (unknown := unknown_labels(labels, classes)):
        return match_labels(labels, classes), []
    gold = np.array(labels, dtype=object)
    is_known = np.array([label not in unknown for label in labels])
    gold[is_known] = match_labels(gold[is_known], classes).tolist()
    warnings.warn(
        f"{np.count_nonzero(~is_known):,} example(s) count as wrong, since training never saw "
        f"their labels: {listed(list(map(str, unknown)))}; label_names (--label-names) respells "
        "labels",
        DataWarning,
        stacklevel=3,
    )
    return gold, unknown


def _unanswered(
    model: Model,
    X: Sequence[AnyExample],
    gold: NDArray[Any],
    classes: list[Any],
    unknown: list[Any],
    none_label: Any,
    positive: Positive | None,
) -> Outcome:
    """All that is known before the model decides."""
    none = none_of(model, X, classes + unknown, none_label)
    if none_label not in (None, "") and none in classes:
        positive = choose_positive(classes, none=none)
    return Outcome(
        gold,
        _groups(model, X),
        classes + unknown,
        none_label="" if positive and positive.label == none else none,
        ranks=not are_candidates(X),
        positive=positive,
    )


def _with_lost(known: Outcome, lost: Sequence[tuple[str, Any]]) -> Outcome:
    if known.none_label == "":
        return known
    classes = {identity(own): own for own in known.classes or ()}
    spelled = [(group, classes.get(identity(label), label)) for group, label in lost]
    kept = [own for own in spelled if own[1] not in (known.none_label, None)]
    if known.positive:  # whose figures are the only ones, so that any other class would escape
        kept = [(group, known.positive.label) for group, _ in kept]
    return replace(known, lost=kept)


def _answered(known: Outcome, own: list[Any], labels: NDArray[Any], values: Floats) -> Outcome:
    """Where three classes count as two, the score is the positive one's lead over the next."""
    if known.positive is None:
        unknown = len(known.classes or ()) - len(own)
        return replace(known, labels=labels, values=np.pad(values, ((0, 0), (0, unknown))))
    positive = known.positive.label
    if merged := known.merged:
        is_positive = np.array([merged[label] == positive for label in own])
        scores = values[:, is_positive].max(axis=1) - values[:, ~is_positive].max(axis=1)
        labels = np.array([merged[label] for label in labels.tolist()])
    else:
        scores = values[:, 0] if positive == own[1] else -values[:, 0]
    return replace(known, labels=labels, scores=scores, relevant=known.gold == positive)


def _groups(model: Model, X: Sequence[AnyExample]) -> NDArray[Any] | None:
    groups = None if are_documents(X) and not isinstance(model, Ranker) else metrics.groups_of(X)
    if groups is None and isinstance(model, Ranker):
        raise InputError("a ranker is scored within groups: name their column with --group-column")
    return None if groups is None else np.array(groups, dtype=object)


def _scored(model: Model, y: Any, groups: Any, values: Floats) -> Outcome:
    if isinstance(model, Ranker):
        grades = relevance(y)
        return Outcome(grades, groups, scores=values[:, 0], relevant=grades > 0)
    return Outcome(np.asarray(y, dtype=np.float64), groups, scores=values[:, 0])


def on_the_same_classes(first: Outcome, second: Outcome) -> tuple[Outcome, Outcome]:
    """Both in the classes of the one that has fewer, such as two of entailment against three."""
    if first.classes is None or second.classes is None:
        if first.classes is second.classes and (first.gold != second.gold).any():
            raise InputError(_READ_UNLIKE)
        return first, second
    if len(first.classes) > len(second.classes):
        return on_the_same_classes(second, first)[::-1]
    # The gold labels, which each has in its own spelling, show which classes correspond.
    seen = set(zip(second.gold.tolist(), first.gold.tolist(), strict=True))
    respelled = dict(seen)
    merges = len(set(respelled.values())) < len(seen)
    if len(respelled) < len(seen) or (merges and len(first.classes) == len(second.classes)):
        raise InputError(_READ_UNLIKE)
    classes = list(first.classes)
    for label in second.classes:
        if label not in respelled:
            alike = [c for c in classes if polarity(c) is polarity(label) is not None]
            respelled[label] = alike[0] if label not in classes and len(alike) == 1 else label
    classes += [label for label in dict.fromkeys(respelled.values()) if label not in classes]
    labels = np.array([respelled[label] for label in second.classified()[1]], dtype=object)
    merged = respelled if len(classes) < len(second.classes) else second.merged
    return (
        replace(first, classes=classes),
        replace(
            second,
            gold=first.gold,
            classes=classes,
            labels=labels,
            merged=merged,
            none_label=first.none_label,
            positive=first.positive,
        ),
    )
