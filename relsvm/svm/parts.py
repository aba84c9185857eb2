"""Dealing examples into parts of one size that are each like the whole."""

import math

import numpy as np

from relsvm._util.arrays import Indices


def deal(strata: Indices, units: Indices, size: int) -> list[Indices]:
    """As few parts of ``size`` examples as cover them all. They overlap where that is too many.

    Examples with the same number in ``units`` stay together, so a part may be larger by the rest
    of one unit. Each part has its share of each of the ``strata``.
    """
    if len(strata) <= size:
        return [np.arange(len(strata))]
    units = np.unique(units, return_inverse=True)[1]
    order = _evenly_mixed(strata, units)
    lengths = np.bincount(units)[order]
    starts = lengths.cumsum() - lengths
    count, parts = math.ceil(len(strata) / size), {}
    for number in range(count):
        # Around a circle, so that each example is in as many parts as any other, or one fewer.
        is_taken = np.zeros(len(order), bool)
        is_taken[order] = (starts - number * len(strata) // count) % len(strata) < size
        if is_taken.any():
            parts[is_taken.tobytes()] = np.flatnonzero(is_taken[units])
    return list(parts.values())


def _evenly_mixed(strata: Indices, units: Indices) -> Indices:
    """The units, so that any stretch has its share of each kind. A unit's is its rarest stratum."""
    rarities = np.bincount(strata).argsort(kind="stable").argsort()
    kinds = np.full(units.max() + 1, len(rarities))
    np.minimum.at(kinds, units, rarities[strata])
    # RandomState's stream is frozen, so numpy's version does not change a model.
    random, places = np.random.RandomState(0), np.empty(len(kinds))
    for kind in np.unique(kinds):
        members = np.flatnonzero(kinds == kind)
        places[members] = (random.permutation(len(members)) + random.rand()) / len(members)
    return places.argsort(kind="stable")
