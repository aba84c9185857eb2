"""The figures that ``relsvm evaluate`` reports.

scikit-learn and scipy are imported late, since commands that score nothing start faster without.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from relsvm._util.arrays import Floats
from relsvm.data.labels import positive_label


def classification_metrics(
    gold: Sequence[Any], predicted: Sequence[Any], classes: Sequence[Any]
) -> dict[str, float]:
    """Accuracy; precision, recall and F1 of the positive class, or their mean over several."""
    from sklearn import metrics

    position = {label: at for at, label in enumerate(classes)}
    truth, guess = ([position[label] for label in labels] for labels in (gold, predicted))
    counted = [position[positive_label(classes)]] if len(classes) == 2 else None
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truth, guess, labels=counted, average="macro", zero_division=0
    )
    accuracy = metrics.accuracy_score(truth, guess)
    return {
        "accuracy": accuracy,
        "precision": float(precision),
        "recall": float(recall),
        "f1": float(f1),
    }


def regression_metrics(gold: Floats, predicted: Floats) -> dict[str, float]:
    """The mean squared error and, unless one side is constant, the two correlations."""
    from scipy import stats
    from sklearn import metrics

    found = {"mse": float(metrics.mean_squared_error(gold, predicted))}
    if np.ptp(gold) > 0 and np.ptp(predicted) > 0:
        found["pearson"] = float(stats.pearsonr(gold, predicted).statistic)
        found["spearman"] = float(stats.spearmanr(gold, predicted).statistic)
    return found


def ranking_by_group(
    relevant: ArrayLike, scores: ArrayLike, groups: Sequence[Any]
) -> dict[Any, tuple[float, float]]:
    """Average precision and reciprocal rank for each group that has both labels.

    Ties are broken at random, and the result is the exact mean over all ways of breaking them. So
    it needs no seed, and a file that lists its right answers first gains nothing.
    """
    members: dict[Any, list[int]] = {}
    for at, group in enumerate(groups):
        members.setdefault(group, []).append(at)
    hits, values = np.asarray(relevant, dtype=bool), np.asarray(scores, dtype=np.float64)
    return {
        group: _expected_ranking(hits[own], values[own])
        for group, own in members.items()
        if hits[own].any() and not hits[own].all()
    }


def ranking_metrics(
    relevant: ArrayLike, scores: ArrayLike, groups: Sequence[Any]
) -> dict[str, float]:
    """MAP and MRR over the groups that have both labels, and their number."""
    ranked = list(ranking_by_group(relevant, scores, groups).values())
    if not ranked:
        return {"groups": 0}
    mean_precision, mean_rank = np.mean(ranked, axis=0)
    return {"map": float(mean_precision), "mrr": float(mean_rank), "groups": len(ranked)}


def _expected_ranking(hits: Any, scores: Floats) -> tuple[float, float]:
    ties = np.unique(-scores, return_inverse=True)[1]
    above = hits_above = 0
    precision = reciprocal = 0.0
    for size, found in zip(np.bincount(ties), np.bincount(ties, hits), strict=True):
        # Place k of a tie holds a hit with chance found / size; given that, so does each earlier
        # place with chance (found - 1) / (size - 1).
        earlier = np.arange(size)
        ranks = above + earlier + 1
        hits_so_far = hits_above + 1 + earlier * (found - 1) / max(size - 1, 1)
        precision += found / size * float((hits_so_far / ranks).sum())
        if found and not hits_above:
            hit_here = np.minimum(found / (size - earlier), 1)
            none_earlier = np.cumprod([1, *(1 - hit_here[:-1])])
            reciprocal = float((none_earlier * hit_here / ranks).sum())
        above += size
        hits_above += found
    return float(precision / hits_above), reciprocal
