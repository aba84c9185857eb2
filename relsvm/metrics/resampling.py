"""The paired randomisation test and the paired bootstrap, for figures made of sums.

A unit is an example, or a group of them. A system's ``terms`` have a row for each unit, and a
``Figure`` turns sums of such rows, along their last axis, into one number each. Units with equal
rows are drawn together, so the accuracy of half a million examples costs as much as that of four.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from relsvm._util.arrays import Floats, Indices

Figure = Callable[[Floats], Floats]

_MAX_EXACT_OUTCOMES = 2**16
_DRAWS_AT_ONCE = 2**20


def randomisation_p_value(
    first: Floats, second: Floats, figure: Figure, resamples: int, seed: int
) -> float:
    """Two-sided: the chance that swapping the systems, unit by unit, parts them at least as far.

    It is exact where the outcomes can be listed, and else (r + 1) / (resamples + 1).
    """
    halves = (first - second)[(first != second).any(axis=1)] / 2
    if not len(halves):
        return 1.0
    middle = (first.sum(axis=0) + second.sum(axis=0)) / 2

    def gap(shifts: Floats) -> Floats:
        return np.abs(figure(middle + shifts) - figure(middle - shifts))

    # Rounding must not part outcomes that are equal.
    observed = gap(halves.sum(axis=0)) * (1 - 1e-12) - 1e-12 * np.abs(figure(middle))
    # A swap only changes a row's sign, so rows that differ by their sign are of one kind.
    leading = halves[np.arange(len(halves)), (halves != 0).argmax(axis=1)]
    kinds, counts = np.unique(halves * np.sign(leading)[:, None], axis=0, return_counts=True)

    if len(kinds) == 1 or np.log2(counts + 1).sum() <= math.log2(_MAX_EXACT_OUTCOMES):
        kept = np.indices((counts + 1).tolist()).reshape(len(kinds), -1).T
        chances = np.prod([_binomial(n)[k] for n, k in zip(counts, kept.T, strict=True)], axis=0)
        as_far = gap((2 * kept - counts) @ kinds) >= observed
        return float(chances[as_far].sum() / chances.sum())
    rng, extreme = np.random.default_rng(seed), 0
    for size in _batches(resamples, len(kinds)):
        kept = rng.integers(2, size=(size, len(kinds)), dtype=np.int8).astype(np.float64)
        many = counts > 1
        kept[:, many] = rng.binomial(counts[many], 0.5, size=(size, np.count_nonzero(many)))
        extreme += int(np.count_nonzero(gap((2 * kept - counts) @ kinds) >= observed))
    return (extreme + 1) / (resamples + 1)


def bootstrap_interval(
    first: Floats, second: Floats, figure: Figure, confidence: float, resamples: int, seed: int
) -> tuple[float, float]:
    """The percentile interval of first minus second, with the same units drawn for both."""
    kinds, counts = np.unique(np.hstack([first, second]), axis=0, return_counts=True)
    sums = np.concatenate([drawn @ kinds for drawn in _draws(counts, resamples, seed)])
    ours, theirs = np.hsplit(sums, 2)
    tail = (1 - confidence) / 2
    low, high = np.quantile(figure(ours) - figure(theirs), [tail, 1 - tail])
    return float(low), float(high)


def _draws(counts: Indices, resamples: int, seed: int) -> Iterator[Indices]:
    """How often each kind of unit is drawn, with a row for each resample."""
    rng, units = np.random.default_rng(seed), int(counts.sum())
    # A multinomial draw costs about ten times a unit's, for each kind.
    if 10 * len(counts) < units:
        for size in _batches(resamples, len(counts)):
            yield rng.multinomial(units, counts / units, size)
        return
    kind_of = np.repeat(np.arange(len(counts)), counts)
    for size in _batches(resamples, units):
        drawn = kind_of[rng.integers(units, size=(size, units))]
        yield np.array([np.bincount(row, minlength=len(counts)) for row in drawn])


def _batches(resamples: int, width: int) -> Iterator[int]:
    size = max(1, _DRAWS_AT_ONCE // width)
    return (min(size, resamples - done) for done in range(0, resamples, size))


def _binomial(tosses: int) -> Floats:
    """The chance of each number of heads."""
    log_factorials = np.array([math.lgamma(n + 1) for n in range(tosses + 1)])
    ways = log_factorials[-1] - log_factorials - log_factorials[::-1]
    return np.exp(ways - tosses * math.log(2))
