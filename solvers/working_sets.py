"""Which examples SMO works on next.

The choices depend on the problems and on the cache's budget, never on what the cache holds.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from .cache import CachedSource
from .iterate import Violations
from .problem import Floats
from .source import Mask

# A set grows boldly while this share of its newcomers become support vectors.
_BOLD_YIELD = 0.9
# The most newcomers, as a share of the set and as a share of the violators outside it.
_BOLD, _WARY = (3.0, 1.0), (0.5, 0.4)
# So few are always welcome, since a request has a cost of its own.
_FEW_VIOLATORS = 48
# The last few violators bring the next in line along, up to this share of the set.
_SMALLEST_GROWTH = 1 / 64
# The worst violators resemble each other, and a few rows would satisfy them all. Worse, what
# satisfies them upsets the rest. So they are drawn by lot, with odds that rise with the violation.
_LUCK = 0.7
# What being free counts for, in typical violations: if a set serves whole problems, and if not.
_FREE_BONUS, _CROWDED_FREE_BONUS = 2.0, 0.2
# An example is settled when it is content by this many typical violations, in every problem.
_SETTLED = 3.0
# A block's values stay in the processor's cache, and a run's are read in one stretch.
_BLOCK, _RUN = 1024, 128


class WorkingSets:
    """A set *grows* while its rows fit the cache across all examples in play. After that it is
    *replaced* in each round, by as many examples as fit the cache in a triangle.
    """

    def __init__(self, cache: CachedSource) -> None:
        self.examples: Mask = np.zeros(cache.shape[0], dtype=bool)
        self.growing = True
        # Whether the last round left few violators outside.
        self.grown_up = False
        # Whether the set is too small to serve even one whole problem.
        self.crowded = False
        self._cache = cache
        self._newcomers = self.examples
        # numpy promises that RandomState's stream never changes.
        self._random = np.random.RandomState(0)
        self._shuffled = self._random.permutation(cache.shape[0])

    def sample(self, violations: Sequence[Violations], movable: Mask) -> Mask:
        """Examples drawn at random, as many as fit in a triangle."""
        scores = np.where(movable, 0.0, -np.inf)
        for problem in violations:
            scores[problem.essential] = 1
        return self._best(scores, self._cache.widest_triangle)

    def choose(self, unsolved: Sequence[Violations], in_play: Mask, support: Mask) -> None:
        if self.growing:
            grown = self._grown(unsolved, support)
            self.growing = self._cache.fits(int(grown.sum()), int(in_play.sum()))
            if self.growing:
                self._newcomers, self.examples = grown & ~self.examples, grown
                return
        self.examples = self._replaced(unsolved)

    def settled(self, violations: Sequence[Violations], in_play: Mask) -> Mask:
        """The examples outside the set that are unlikely to move again."""
        margins = np.max([v.by_example + _SETTLED * v.typical for v in violations], axis=0)
        return in_play & ~self.examples & (margins < 0)

    def blocks(self, examples: Mask) -> Iterator[Mask]:
        """The examples, dealt by lot in runs of neighbours, whose values lie side by side."""
        members = np.flatnonzero(examples)
        runs = np.arange(len(members)) // _RUN
        hands = self._random.permutation(runs[-1] + 1)[runs] % math.ceil(len(members) / _BLOCK)
        for hand in range(hands.max() + 1):
            block = np.zeros_like(examples)
            block[members[hands == hand]] = True
            yield block

    def _grown(self, unsolved: Sequence[Violations], support: Mask) -> Mask:
        grown = self.examples.copy()
        for problem in unsolved:
            grown[problem.essential] = True
        worst = np.max([v.by_example for v in unsolved], axis=0)
        worst[grown] = -np.inf
        size, violators = int(self.examples.sum()), int((worst > 0).sum())
        bold = (self._newcomers & support).sum() >= _BOLD_YIELD * self._newcomers.sum()
        of_set, of_violators = _BOLD if bold else _WARY
        wanted = max(
            violators * of_violators, min(violators, _FEW_VIOLATORS), size * _SMALLEST_GROWTH
        )
        count = int(min(wanted, max(size * of_set, _FEW_VIOLATORS))) if violators else 0
        self.grown_up = violators - count <= size / 10
        return grown | self._best(self._by_lot(worst), count)

    def _replaced(self, unsolved: Sequence[Violations]) -> Mask:
        """A problem whose free variables and violators all fit is nearly solved in one round. So
        the set serves as many whole problems as it can, the worst first, or else all in part.
        """
        size = self._cache.widest_triangle
        unsolved = sorted(unsolved, key=lambda v: -np.float32(v.typical))
        needs = np.logical_or.accumulate([v.free | (v.by_example > 0) for v in unsolved])
        served = unsolved[: int((needs.sum(axis=1) <= size).sum())]
        bonus = _FREE_BONUS if served else _CROWDED_FREE_BONUS
        claims = np.array([v.by_example + bonus * v.typical * v.free for v in served or unsolved])
        scores = np.linalg.norm(claims.clip(min=0), axis=0) + claims.max(axis=0).clip(max=0)
        self.crowded = not served
        scores = self._by_lot(scores) if self.crowded else scores
        scores[unsolved[0].essential] = np.finfo(np.float32).max
        scores[unsolved[0].essential[:2]] = np.inf
        return self._best(scores, size)

    def _by_lot(self, scores: Floats) -> Floats:
        luck = self._random.standard_exponential(len(scores)) ** -_LUCK
        return np.where(scores > 0, scores * luck, scores)

    def _best(self, scores: Floats, count: int) -> Mask:
        """Scores are rounded and ties drawn by lot, so last bits and sorted files do no harm."""
        rounded = scores.astype(np.float32)[self._shuffled]
        best = np.argsort(-rounded, kind="stable")[:count]
        chosen = np.zeros(len(scores), dtype=bool)
        chosen[self._shuffled[best[rounded[best] > -np.inf]]] = True
        return chosen
