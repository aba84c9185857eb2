"""Average precision and reciprocal rank within groups, as trec_eval defines them."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from relsvm._util.arrays import Floats
from relsvm._util.checks import check_choice
from relsvm.metrics.scores import check_lengths

Ranked = Literal["mixed", "answered", "all"]
RANKED = ("mixed", "answered", "all")


def ranking_by_group(
    relevant: ArrayLike, scores: ArrayLike, groups: Sequence[Any], *, ranked: Ranked = "mixed"
) -> dict[Any, tuple[float, float]]:
    """Each group's average precision and reciprocal rank.

    Ties are broken at random, and the result is the exact mean over all ways of breaking them. So
    it needs no seed, and a file that lists its right answers first gains nothing.

    Parameters
    ----------
    relevant : array of bool, or of numbers that are above 0 for a relevant example
    scores : array of float
        The highest comes first.
    groups : sequence
        Each example's group.
    ranked : {"mixed", "answered", "all"}
        The groups that count: those with both labels, those with a relevant example, or all of
        them, as in trec_eval. A group of only relevant examples scores 1, and one of none 0.
    """
    check_choice("ranked", ranked, RANKED)
    hits = np.asarray(relevant, dtype=np.float64) > 0
    values = np.asarray(scores, dtype=np.float64)
    if len(groups):
        check_lengths(hits, values, groups)
    members: dict[Any, list[int]] = {}
    for at, group in enumerate(groups):
        members.setdefault(group, []).append(at)
    figures = {}
    for group, own in members.items():
        found = np.count_nonzero(hits[own])
        if 0 < found < len(own):
            figures[group] = _expected_ranking(hits[own], values[own])
        elif ranked == "all" or (ranked == "answered" and found):
            figures[group] = (1.0, 1.0) if found else (0.0, 0.0)
    return figures


def ranking_metrics(
    relevant: ArrayLike, scores: ArrayLike, groups: Sequence[Any], *, ranked: Ranked = "mixed"
) -> dict[str, float]:
    """MAP and MRR over the groups that ``ranking_by_group`` counts, and their number."""
    figures = list(ranking_by_group(relevant, scores, groups, ranked=ranked).values())
    if not figures:
        return {"groups": 0}
    mean_precision, mean_rank = np.mean(figures, axis=0)
    return {"map": float(mean_precision), "mrr": float(mean_rank), "groups": len(figures)}


def _expected_ranking(hits: Any, scores: Floats) -> tuple[float, float]:
    ties = np.unique(-scores, return_inverse=True)[1]
    sizes, counts = np.bincount(ties), np.bincount(ties, hits)
    starts, hits_before = np.cumsum(sizes) - sizes, np.cumsum(counts) - counts
    # For each place in the ranking, the figures of its tie.
    size, found, above, hits_above = np.repeat([sizes, counts, starts, hits_before], sizes, axis=1)
    ranks = np.arange(1, len(scores) + 1)
    earlier = ranks - 1 - above
    # A place holds a hit with chance found / size; given that, so does each earlier place of its
    # tie with chance (found - 1) / (size - 1).
    hits_so_far = hits_above + 1 + earlier * (found - 1) / np.maximum(size - 1, 1)
    precision = (found / size * hits_so_far / ranks).sum() / counts.sum()
    # Given no hit before it. This reaches 1 within the first tie that holds a hit.
    hit_here = np.minimum(found / (size - earlier), 1)
    none_earlier = np.cumprod(np.append(1, 1 - hit_here[:-1]))
    return float(precision), float((none_earlier * hit_here / ranks).sum())
