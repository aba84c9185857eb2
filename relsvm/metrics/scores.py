"""Figures for classes and for scores.

They are plain numpy, since importing scikit-learn takes longer than most evaluations.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from relsvm._util.arrays import Floats, Indices
from relsvm.data.labels import positive_label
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
    gold: Sequence[Any], predicted: Sequence[Any], classes: Sequence[Any]
) -> dict[str, float]:
    """Accuracy, and the precision, recall and F1 of the positive one of two classes.

    For more classes those three are means over the classes that are gold or predicted somewhere.
    """
    by_class = metrics_by_class(gold, predicted, classes)
    met = {positive_label(classes)} if len(classes) == 2 else {*gold, *predicted}
    counted = [figures for label, figures in by_class.items() if label in met]
    return {
        "accuracy": float(np.trace(confusion_matrix(gold, predicted, classes)) / len(gold)),
        **{n: float(np.mean([c[n] for c in counted])) for n in ("precision", "recall", "f1")},
    }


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
