"""The outer level of SMO (Joachims 1999), for all the problems that share a cache.

A round chooses a working set, has the cache hold its rows, runs plain SMO on it for each problem
to a loose tolerance, and then updates every gradient in one request.

A step of SMO reads two whole rows, and in a packed triangle half of each lies down a column. So
there a large set is first *swept*: SMO takes one small block after another, and the set's gradients
follow in one pass along the stored rows, for all problems at once.
"""

from collections.abc import Sequence

import numpy as np

from . import _smo
from .cache import CachedSource
from .iterate import Iterate, Violations
from .options import Options
from .problem import Floats, Problem, Solution, Status, summarize
from .source import Mask
from .threads import Lane, side_by_side
from .working_sets import WorkingSets

# Variables visited between two returns to Python, which is when Ctrl-C is seen: about 30 ms.
_VISITS_A_CALL = 4_000_000
# A round's tolerance, in typical violations: while newcomers are due, past the cache, and far past.
_GROWING_TOLERANCE, _REPLACING_TOLERANCE, _CROWDED_TOLERANCE = 0.5, 0.05, 0.5
# Variables that SMO sets aside return only between rounds, so a round cuts the gap at most so far.
_DEEPEST_CUT = 0.01
# While the set grows, an example that is content by this many typical violations sits a problem's
# round out. Later, rounds cost too many kernel values to leave anything for the next.
_IDLE = 1.0
# Examples are set aside in groups of at least this share, since each keeps a copy of the variables.
_SMALLEST_GROUP = 1 / 32
# A problem with more restless examples is swept, as long as a sweep divides its typical violation
# by so much. A block's tolerance is in typical violations.
_MOST_UNSWEPT, _SWEEP_GAIN, _BLOCK_TOLERANCE = 3000, 1.3, 0.5


class Rounds:
    """Gradients are current for the examples *in play*. Each group that is *set aside* has the
    coefficients at which its gradients were last current, and catches up before the end.
    """

    def __init__(
        self, cache: CachedSource, problems: Sequence[Problem], options: Options, limit: int
    ) -> None:
        self._cache, self._options, self._limit = cache, options, limit
        self._iterates = [Iterate(problem, cache.diagonal()) for problem in problems]
        self._movable: Mask = np.any([iterate.movable for iterate in self._iterates], axis=0)
        self._size = int(self._movable.sum())
        self._in_play = self._movable
        self._set_aside: list[tuple[Mask, Floats]] = []
        self._sets = WorkingSets(cache)
        self._gap = np.inf

    def solve(self) -> list[Solution]:
        if self._size > self._cache.widest_triangle:
            self._start_on_a_sample()
        while True:
            while self._round():
                pass
            if not self._set_aside:
                break
            self._bring_back()
        self._tell_gap()
        return [self._solution(iterate) for iterate in self._iterates]

    def _start_on_a_sample(self) -> None:
        """A sample gives a rough model cheaply, and shows if the support vectors' rows will fit."""
        sample = self._sets.sample(self._violations(), self._movable)
        self._put_aside(self._movable & ~sample)
        while self._round() and not self._sets.grown_up:
            pass
        self._bring_back()
        expected = min(2 * int(self._sets.examples.sum()), self._size)
        self._sets.growing = self._cache.fits(expected, self._size)

    def _round(self) -> bool:
        """Returns whether there was anything to do."""
        violations, sets = self._violations(), self._sets
        self._gap = max(v.gap for v in violations)
        unsolved = {
            iterate: v
            for iterate, v in zip(self._iterates, violations, strict=True)
            if v.gap > max(self._options.tol, 2 * v.noise) and iterate.iterations < self._limit
        }
        if not unsolved:
            return False
        self._tell_gap()
        before = self._coefficients()
        sets.choose(list(unsolved.values()), self._in_play, np.asarray(before.any(axis=0)))
        if not sets.growing:
            settled = sets.settled(violations, self._in_play)
            if settled.sum() > _SMALLEST_GROUP * self._size:
                self._put_aside(settled)
        self._cache.hold(sets.examples, self._in_play if sets.growing else sets.examples)
        tolerances = {iterate: self._tolerance(v) for iterate, v in unsolved.items()}
        unsolved = self._sweep(unsolved, tolerances)
        swept = self._coefficients()
        idle = _IDLE if sets.growing else None
        self._descend_all(
            {it: (self._awake(v, idle), tolerances[it]) for it, v in unsolved.items()}
        )
        if np.array_equal(before, swept):
            self._catch_up(self._in_play, before)
        else:
            self._catch_up(sets.examples, swept)
            self._catch_up(self._in_play & ~sets.examples, before)
        return True

    def _sweep(
        self, unsolved: dict[Iterate, Violations], tolerances: dict[Iterate, float]
    ) -> dict[Iterate, Violations]:
        """Returns the violations that are left within the set, whose gradients it keeps current."""
        members, left, gaining = self._sets.examples, dict(unsolved), list(unsolved)
        while self._cache.is_packed:
            awake = {it: self._awake(left[it], _IDLE) for it in gaining}
            awake = {it: own for it, own in awake.items() if own.sum() > _MOST_UNSWEPT}
            if not awake:
                break
            loose = {it: max(_BLOCK_TOLERANCE * left[it].typical, tolerances[it]) for it in awake}
            for block in self._sets.blocks(np.any(list(awake.values()), axis=0)):
                before = self._coefficients()
                self._descend_all({it: (block & awake[it], loose[it]) for it in awake})
                self._catch_up(members, before)
            gaining = []
            for it in awake:
                earlier, left[it] = left[it].typical, it.violations(members)
                if _SWEEP_GAIN * left[it].typical < earlier and left[it].gap > tolerances[it]:
                    gaining.append(it)
        return left

    def _descend_all(self, tasks: dict[Iterate, tuple[Mask, float]]) -> None:
        # The hardest so far start first, so that the threads end together.
        hardest = sorted(tasks, key=lambda iterate: -iterate.iterations)
        side_by_side(lambda it, lane: self._descend(it, *tasks[it], lane), hardest, self._options)

    def _descend(self, iterate: Iterate, awake: Mask, tolerance: float, lane: Lane) -> None:
        examples = np.flatnonzero(awake)
        if not len(examples):
            return
        arrays = iterate.variables, iterate.gradient, iterate.lower, iterate.upper
        start, gradient, lower, upper = (values.take(examples, axis=1).ravel() for values in arrays)
        diagonal = self._cache.diagonal()[examples]
        solver = _smo.Solver(diagonal, start, gradient, lower, upper, tolerance, True)
        rows = self._cache.rows_among(examples, lane)
        stride, left = 1 + _VISITS_A_CALL // len(start), self._limit - iterate.iterations
        converged = False
        while not converged and (done := solver.iterations) < left:
            converged = solver.descend(rows, min(stride, left - done))
            if lane.report(solver.iterations - done, self._gap):
                return
        iterate.iterations += solver.iterations
        iterate.variables[:, examples] = solver.coefficients.reshape(-1, len(examples))

    def _awake(self, violations: Violations, idle: float | None) -> Mask:
        least = -np.inf if idle is None else -idle * violations.typical
        return self._sets.examples & (violations.by_example > least)

    def _tolerance(self, violations: Violations) -> float:
        if self._sets.crowded:
            loose = _CROWDED_TOLERANCE * violations.typical
        elif not self._sets.growing:
            loose = _REPLACING_TOLERANCE * violations.typical
        elif (violations.by_example[~self._sets.examples] > 0).any():
            loose = _GROWING_TOLERANCE * violations.typical
        else:
            loose = _DEEPEST_CUT * violations.gap
        # Below tol, so that the next round's small changes do not undo this one's work.
        return max(loose, self._options.tol / 2, violations.noise)

    def _put_aside(self, examples: Mask) -> None:
        self._set_aside.append((examples, self._coefficients()))
        self._in_play = self._in_play & ~examples

    def _bring_back(self) -> None:
        while self._set_aside:
            self._catch_up(*self._set_aside.pop())
        self._in_play = self._movable

    def _catch_up(self, examples: Mask, before: Floats) -> None:
        changes = self._coefficients() - before
        moved, rows = np.flatnonzero(changes.any(axis=1)), np.flatnonzero(examples)
        if len(moved) and len(rows):
            sums = self._cache.weighted(rows, changes[moved])
            for at, column in zip(moved.tolist(), sums.T, strict=True):
                self._iterates[at].gradient[:, rows] -= column

    def _violations(self) -> list[Violations]:
        return [iterate.violations(self._in_play) for iterate in self._iterates]

    def _coefficients(self) -> Floats:
        return np.array([iterate.variables.sum(axis=0) for iterate in self._iterates])

    def _tell_gap(self) -> None:
        if self._options.on_progress:
            self._options.on_progress(0, self._gap)

    def _solution(self, iterate: Iterate) -> Solution:
        status: Status = "optimal"
        if iterate.violations(self._movable).gap > self._options.tol:
            status = "inaccurate" if iterate.iterations < self._limit else "iteration_limit"
        variables, gradient = iterate.variables.ravel(), iterate.gradient.ravel()
        return summarize(iterate.problem, variables, gradient, iterate.iterations, status)
