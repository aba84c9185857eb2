"""One problem on its way to a solution."""

from dataclasses import dataclass

import numpy as np

from .problem import Floats, Problem
from .source import Indices, Mask

# Gradients within this share of the gap are tied, so the kernel's last bits decide nothing.
_TIE = 1e-6
_ROUNDING = 16 * float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class Violations:
    """How far a problem is from its optimality conditions, over the examples in play.

    ``by_example`` is how far each gradient lies on the wrong side of the intercept: negative for
    an example that is content at a bound, and -inf for one that is out of play. ``typical`` is the
    root mean square of the positive ones. ``essential`` names the examples without which a working
    set may be stuck: the two that make the gap, then the free one with the widest bounds. A gap
    below ``noise`` is rounding.
    """

    gap: float
    by_example: Floats
    typical: float
    free: Mask
    essential: Indices
    noise: float


class Iterate:
    """The arrays have a row for each of an example's variables, and a column for each example."""

    def __init__(self, problem: Problem, diagonal: Floats) -> None:
        self.problem, self._diagonal = problem, diagonal
        self.gradient, self.lower, self.upper = (
            np.asarray(values, dtype=np.float64).reshape(-1, problem.size)
            for values in (problem.targets.copy(), problem.lower, problem.upper)
        )
        self.variables = np.zeros_like(self.gradient)
        self.movable: Mask = np.asarray((self.lower < self.upper).any(axis=0))
        self.iterations = 0

    def violations(self, in_play: Mask) -> Violations:
        can_rise = (self.variables < self.upper) & in_play
        can_fall = (self.variables > self.lower) & in_play
        rising = np.where(can_rise, self.gradient, -np.inf)
        falling = np.where(can_fall, self.gradient, np.inf)
        highest, lowest = float(rising.max()), float(falling.min())
        free, gap = can_rise & can_fall, highest - lowest
        has_free: Mask = np.asarray(free.any(axis=0))
        if not 0 < gap < np.inf:
            content = np.where(in_play & self.movable, 0.0, -np.inf)
            return Violations(0.0, content, 0.0, has_free, np.empty(0, np.int64), 0.0)

        tie, intercept = _TIE * gap, (highest + lowest) / 2
        essential = [(rising >= highest - tie).argmax(), (falling <= lowest + tie).argmax()]
        if free.any():
            intercept = float(self.gradient[free].mean())
            essential.append(np.where(free, self.upper - self.lower, 0).argmax())
        by_example = np.maximum(rising - intercept, intercept - falling).max(axis=0)
        by_example[np.abs(by_example) < tie] = 0
        largest_term = float(np.abs(self.variables * self._diagonal).max())
        return Violations(
            gap,
            by_example,
            typical=float(np.sqrt(np.square(by_example[by_example > 0]).mean())),
            free=has_free,
            essential=np.array(essential) % self.problem.size,
            noise=_ROUNDING * (largest_term + abs(intercept)),
        )
