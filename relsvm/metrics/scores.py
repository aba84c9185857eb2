"""Figures for classes and for scores.

They are plain numpy, since importing scikit-learn takes longer than most evaluations.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from relsvm._util.arrays import Floats, Indices
from relsvm.data.labels import choose_positive, none_class, undirected
from relsvm.errors import InputError


def confusion_matrix(
    gold: Sequence[Any], predicted: Sequence[Any], classes: Sequence[Any]
) -> Indices:
    """Counts, with a row for each gold class and a column for each predicted one."""
    check_lengths(gold, predicted)
    size = len(classes)
    cells = class_codes(gold, classes) * size + class_codes(predicted, classes)
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def metrics_by_class(
    gold: Sequence[Any], predicted: Sequence[Any], classes: Sequence[Any]
) -> dict[Any, dict[str, float]]:
    """Each class's precision, recall, F1 and number of gold examples. 0 / 0 counts as 0."""
    counts = confusion_matrix(gold, predicted, classes)
    totals = counts.diagonal().tolist(), counts.sum(axis=0).tolist(), counts.sum(axis=1).tolist()
    return {
        label: {
            "precision": right / max(guessed, 1),
            "recall": right / max(members, 1),
            "f1": 2 * right / max(guessed + members, 1),
            "examples": members,
        }
        for label, right, guessed, members in zip(classes, *totals, strict=True)
    }


def classification_metrics(
    gold: Sequence[Any],
    predicted: Sequence[Any],
    classes: Sequence[Any],
    *,
    none_label: Any = None,
    positive_label: Any = None,
) -> dict[str, float]:
    """Accuracy, and the precision, recall and F1 of the positive one of two classes.

    For more classes those three are means over the classes that are gold or predicted somewhere,
    unless ``positive_label`` names one.
    If a class means "none", ``micro_f1`` and ``macro_f1`` leave it out. ``none_label`` names one
    that has no usual spelling, and "" says that there is none. If labels have directions, as
    ``Cause-Effect(e1,e2)`` does, ``official_f1`` is SemEval-2010's.
    """
    by_class, none = metrics_by_class(gold, predicted, classes), none_class(classes, none_label)
    positive = positive_class(classes, positive_label, none)
    met = {*gold, *predicted} if positive is None else {positive}
    counted = [figures for label, figures in by_class.items() if label in met]
    counts = confusion_matrix(gold, predicted, classes)
    totals = np.stack([counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)])
    return {
        "accuracy": float(np.trace(counts) / len(gold)),
        **{n: float(np.mean([c[n] for c in counted])) for n in ("precision", "recall", "f1")},
        **{
            name: float(pooled_f1(name, (totals @ pools).ravel()))
            for name, pools in relation_pools(classes, none).items()
        },
    }


def positive_class(classes: Sequence[Any], named: Any, none: Any) -> Any:
    """The one that is named, or else one of two; None of more."""
    if named is not None:
        return classes[class_codes([named], classes)[0]]
    positive = choose_positive(classes, none=none)
    return positive and positive.label


def relation_pools(classes: Sequence[Any], none: Any) -> dict[str, Floats]:
    """For each figure that these classes have, which of them (rows) share an F1 (columns)."""
    keys: dict[str, list[Any]] = {}
    if none is not None:
        keys = {"micro_f1": [0] * len(classes), "macro_f1": list(classes)}
    if (relations := list(map(undirected, classes))) != list(classes):
        keys["official_f1"] = relations
    counted = np.array([[label != none] for label in classes])
    codes = {name: class_codes(own, list(dict.fromkeys(own))) for name, own in keys.items()}
    return {name: np.eye(own.max() + 1)[own] * counted for name, own in codes.items()}


def pooled_f1(name: str, sums: Floats) -> Floats:
    """The mean F1 of pools, from their right, gold and predicted examples along the last axis."""
    right, gold, predicted = np.split(sums, 3, axis=-1)
    # SemEval's scorer knows only the relations of its answer key.
    present = (gold if name == "official_f1" else gold + predicted) > 0
    each = 2 * right / np.maximum(gold + predicted, 1)
    return each.sum(axis=-1) / np.maximum(present.sum(axis=-1), 1)


def auc(relevant: ArrayLike, scores: ArrayLike) -> float:
    """The area under the ROC curve. ``relevant`` is true, or above 0, for a positive example."""
    hits, shares = placements(relevant, scores)
    return float(shares[hits].mean())


def placements(relevant: ArrayLike, scores: ArrayLike) -> tuple[Any, Floats]:
    """Which examples are positive, and the share of the other class that each is in order with."""
    hits, values = finite_numbers(relevant) > 0, finite_numbers(scores)
    check_lengths(hits, values)
    if hits.all() or not hits.any():
        raise InputError("the AUC needs a positive and a negative example")
    below = _ranks(values)
    for own in (hits, ~hits):
        below[own] = (below[own] - _ranks(values[own])) / np.count_nonzero(~own)
    return hits, np.where(hits, below, 1 - below)


def regression_metrics(gold: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """The mean squared error and, unless one side is constant, the two correlations."""
    truth, guess = finite_numbers(gold), finite_numbers(predicted)
    check_lengths(truth, guess)
    found = {"mse": float(np.mean((truth - guess) ** 2))}
    if np.ptp(truth) > 0 and np.ptp(guess) > 0:
        found["pearson"] = float(np.corrcoef(truth, guess)[0, 1])
        found["spearman"] = float(np.corrcoef(_ranks(truth), _ranks(guess))[0, 1])
    return found


def class_codes(labels: Sequence[Any], classes: Sequence[Any]) -> Indices:
    position = {label: at for at, label in enumerate(classes)}
    try:
        return np.array([position[label] for label in labels], dtype=np.int64)
    except KeyError as error:
        raise InputError(f"the label {error} is none of the classes {list(position)}") from None


def finite_numbers(values: ArrayLike) -> Floats:
    numbers = np.asarray(values, dtype=np.float64)
    if numbers.shape[1:] not in ((), (1,)) or not np.isfinite(numbers).all():
        raise InputError("there must be one finite number for each example")
    return numbers.ravel()


def check_lengths(*columns: Any) -> None:
    lengths = [len(column) for column in columns if column is not None]
    if len(set(lengths)) > 1:
        raise InputError(f"there must be one value for each example, but the lengths are {lengths}")
    if not lengths[0]:
        raise InputError("there are no examples to score")


def _ranks(values: Floats) -> Floats:
    """Equal values share the mean of their ranks."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[codes]
