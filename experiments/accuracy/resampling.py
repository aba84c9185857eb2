"""Intervals and a paired test, for figures that are ratios of sums over independent units.

A unit is a pair, or a question with all its answers. ``terms`` has a row for each unit: what it
adds to the figure's numerator, and to its denominator.
"""

import numpy as np
from scipy import stats

from relsvm._util.arrays import Floats

RESAMPLES = 10_000
SEED = 0


def bootstrap_interval(terms: Floats) -> tuple[float, float]:
    """The 95% percentile interval."""
    units = len(terms)
    draws = np.random.default_rng(SEED).multinomial(units, np.full(units, 1 / units), RESAMPLES)
    low, high = np.percentile(_ratio(draws @ terms), [2.5, 97.5])
    return float(low), float(high)


def paired_p_value(terms: Floats, baseline: Floats) -> float:
    """Two-sided: how often swapping two systems' outputs at random parts them as far."""
    swaps = np.random.default_rng(SEED).integers(2, size=(RESAMPLES, len(terms)))
    moved = swaps @ (baseline - terms)
    ours, theirs = terms.sum(axis=0), baseline.sum(axis=0)
    gaps = np.abs(_ratio(ours + moved) - _ratio(theirs - moved))
    as_far = np.count_nonzero(gaps >= np.abs(_ratio(ours) - _ratio(theirs)) - 1e-12)
    return (int(as_far) + 1) / (RESAMPLES + 1)


def confidence_limit(scores: list[float]) -> float:
    """Half the width of Student's 90% interval for the mean."""
    return float(stats.t.ppf(0.95, len(scores) - 1) * stats.sem(scores))


def _ratio(sums: Floats) -> Floats:
    return sums[..., 0] / np.maximum(sums[..., 1], 1e-300)
