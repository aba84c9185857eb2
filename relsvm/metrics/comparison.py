"""Whether one system beats another on the same examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from relsvm._util.arrays import Floats
from relsvm._util.checks import check_count, check_number
from relsvm.data.labels import none_class
from relsvm.errors import InputError
from relsvm.metrics.ranking import Ranked, ranking_by_group
from relsvm.metrics.resampling import Figure, bootstrap_interval, randomisation_p_value
from relsvm.metrics.scores import (
    check_lengths,
    class_codes,
    finite_numbers,
    placements,
    pooled_f1,
    positive_class,
    relation_pools,
)


@dataclass(frozen=True)
class Comparison:
    """One figure of two systems.

    Attributes
    ----------
    first, second, difference : float
        Each system's figure, and the first minus the second.
    low, high : float
        The paired bootstrap's percentile interval for the difference.
    p_value : float
        Of the two-sided paired randomisation test. For accuracy without groups that is McNemar's
        exact test.
    units : int
        The examples, or the groups, that were swapped and resampled.
    """

    first: float
    second: float
    difference: float
    low: float
    high: float
    p_value: float
    units: int


@dataclass(frozen=True)
class Resampling:
    """How a comparison is drawn.

    Parameters
    ----------
    confidence : float in (0, 1)
        Of the interval.
    resamples : int
        For the interval, and for a test with too many outcomes to list.
    seed : int
    """

    confidence: float = 0.95
    resamples: int = 10_000
    seed: int = 0

    def __post_init__(self) -> None:
        check_number("confidence", self.confidence, above=0)
        if self.confidence >= 1:
            raise InputError(f"confidence must be below 1, such as 0.95, got {self.confidence}")
        check_count("resamples", self.resamples)
        check_number("seed", self.seed, at_least=0)


def compare_means(
    first: ArrayLike,
    second: ArrayLike,
    groups: Sequence[Any] | None = None,
    *,
    resampling: Resampling = Resampling(),
) -> Comparison:
    """Compare the means of any figure that each example has, such as 1 for a right answer.

    Here and in the other comparisons, the examples of a group are swapped and resampled together.
    """
    ours, theirs = finite_numbers(first), finite_numbers(second)
    check_lengths(ours, theirs, groups)
    terms = [np.column_stack([values, np.ones(len(values))]) for values in (ours, theirs)]
    return _compare(terms, _mean_ratio, groups, resampling)


def compare_classification(
    gold: Sequence[Any],
    first: Sequence[Any],
    second: Sequence[Any],
    classes: Sequence[Any] | None = None,
    groups: Sequence[Any] | None = None,
    *,
    none_label: Any = None,
    positive_label: Any = None,
    resampling: Resampling = Resampling(),
) -> dict[str, Comparison]:
    """Compare two systems' labels by the accuracy and each F1 of ``classification_metrics``."""
    check_lengths(gold, first, second, groups)
    classes = list(dict.fromkeys([*gold, *first, *second]) if classes is None else classes)
    truth, *guesses = (class_codes(labels, classes)[:, None] for labels in (gold, first, second))
    none = none_class(classes, none_label)
    positive = positive_class(classes, positive_label, none)
    counted = class_codes(classes if positive is None else [positive], classes)
    right = [guess == truth for guess in guesses]
    # A class's F1 is twice its right answers over its gold and its predicted examples.
    f1_terms = [
        np.hstack([2.0 * (hit & (truth == counted)), 1.0 * (truth == counted) + (guess == counted)])
        for hit, guess in zip(right, guesses, strict=True)
    ]
    found = {
        "accuracy": compare_means(right[0], right[1], groups, resampling=resampling),
        "f1": _compare(f1_terms, _mean_ratio, groups, resampling),
    }
    for name, pools in relation_pools(classes, none).items():
        members = pools[truth[:, 0]]
        terms = [
            np.hstack([members * hit, members, pools[guess[:, 0]]])
            for hit, guess in zip(right, guesses, strict=True)
        ]
        found[name] = _compare(terms, partial(pooled_f1, name), groups, resampling)
    return found


def compare_auc(
    relevant: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    groups: Sequence[Any] | None = None,
    *,
    resampling: Resampling = Resampling(),
) -> Comparison:
    """Compare two systems' scores by ``auc``. Their scales need not be alike."""
    check_lengths(relevant, groups)
    terms = []
    for scores in (first, second):
        # DeLong's placements make it a figure of sums: to first order, a resample's AUC moves by
        # as much as their mean among the positives does, plus their mean among the negatives.
        hits, shares = placements(relevant, scores)
        sides = np.column_stack([hits, ~hits])
        terms.append(np.hstack([sides * (2 * shares - shares[hits].mean())[:, None], sides]))
    return _compare(terms, _mean_ratio, groups, resampling)


def compare_ranking(
    relevant: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    groups: Sequence[Any],
    *,
    ranked: Ranked = "mixed",
    resampling: Resampling = Resampling(),
) -> dict[str, Comparison]:
    """Compare two systems' scores by ``map`` and ``mrr``; empty if no group is ranked."""
    ours, theirs = (
        np.array(list(ranking_by_group(relevant, scores, groups, ranked=ranked).values()))
        for scores in (first, second)
    )
    return {
        name: compare_means(ours[:, at], theirs[:, at], resampling=resampling)
        for at, name in enumerate(("map", "mrr") if len(ours) else ())
    }


def compare_regression(
    gold: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    groups: Sequence[Any] | None = None,
    *,
    resampling: Resampling = Resampling(),
) -> dict[str, Comparison]:
    """Compare two systems' scores by ``mse`` and, unless one side is constant, ``pearson``."""
    truth, ours, theirs = map(finite_numbers, (gold, first, second))
    check_lengths(truth, ours, theirs, groups)
    errors = (ours - truth) ** 2, (theirs - truth) ** 2
    found = {"mse": compare_means(*errors, groups, resampling=resampling)}
    if all(np.ptp(values) > 0 for values in (truth, ours, theirs)):
        # A correlation ignores a system's scale, and so must the test that mixes two systems.
        x, *ys = ((values - values.mean()) / values.std() for values in (truth, ours, theirs))
        terms = [np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y]) for y in ys]
        found["pearson"] = _compare(terms, _correlation, groups, resampling)
    return found


def _compare(
    terms: list[Floats], figure: Figure, groups: Sequence[Any] | None, resampling: Resampling
) -> Comparison:
    if groups is not None:
        codes = class_codes(groups, list(dict.fromkeys(groups)))
        terms = [np.column_stack([np.bincount(codes, c) for c in own.T]) for own in terms]
    first, second = terms
    ours, theirs = (float(figure(own.sum(axis=0))) for own in terms)
    draws = resampling.resamples, resampling.seed
    low, high = bootstrap_interval(first, second, figure, resampling.confidence, *draws)
    p_value = randomisation_p_value(first, second, figure, *draws)
    return Comparison(ours, theirs, ours - theirs, low, high, p_value, len(first))


def _mean_ratio(sums: Floats) -> Floats:
    """Of the first half of the columns to the second, over those whose divisor is not 0."""
    above, below = np.split(sums, 2, axis=-1)
    present = below > 0
    return (above / np.where(present, below, 1)).sum(axis=-1) / np.maximum(present.sum(axis=-1), 1)


def _correlation(sums: Floats) -> Floats:
    """0 for a resample in which one side is constant."""
    _, x, y, xx, yy, xy = np.moveaxis(sums / sums[..., :1], -1, 0)
    variances = (xx - x * x) * (yy - y * y)
    return (xy - x * y) / np.sqrt(np.where(variances > 1e-12, variances, np.inf))


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values of a family of tests, corrected for their number by Holm's step-down method."""
    order = np.argsort(p_values)
    steps = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(steps, 1)[np.argsort(order)].tolist()
