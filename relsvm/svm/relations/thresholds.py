"""What held-out values teach a classifier of relations: where "none" begins, and its precision."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relsvm._util.arrays import Floats, Indices
from relsvm.data.examples import AnyExample, Example
from relsvm.data.labels import ends_and_relation
from relsvm.errors import InputError
from relsvm.svm.calibration import by_class

Types = tuple[str | None, str | None]

_SHIFTS = np.linspace(0, 2, 41)
_SMOOTHED_OVER = 9
# The precision of fewer relations says too little.
_FEWEST_FOR_A_PRECISION = 10


def types_of(example: AnyExample) -> Types:
    found = (example.columns or {}).get("types") if isinstance(example, Example) else None
    first, second = found or getattr(example, "types", None) or (None, None)
    return first, second


@dataclass(frozen=True)
class Signatures:
    """For the types of X and Y, the classes that they can have. ``none`` is that class's number.

    Types that training lacked can have any.
    """

    classes: int
    none: int | None
    known: frozenset[str | None]
    allowed: dict[Types, list[int]]

    @classmethod
    def of(
        cls, types: Sequence[Types], codes: Indices, classes: Sequence[Any], none: int | None
    ) -> Signatures:
        def fact(pair: Types, code: int) -> Any:
            return ends_and_relation(pair, classes[code])

        facts = {fact(*own) for own in set(zip(types, codes.tolist(), strict=True))}
        allowed = {
            pair: [code for code in range(len(classes)) if fact(pair, code) in facts]
            for pair in sorted({way for own in set(types) for way in (own, own[::-1])}, key=str)
        }
        known = frozenset(kind for pair in allowed for kind in pair)
        return cls(len(classes), none, known, allowed)

    def relations_of(self, types: Types) -> list[int]:
        own = self.allowed.get(types, []) if self.known >= {*types} else range(self.classes)
        return [code for code in own if code != self.none]

    def applied(self, values: Floats, types: Sequence[Types]) -> Floats:
        """Where a class would win that the types cannot have, it is put 1 below the best other."""
        scores = by_class(values).copy()
        masks = {own: np.isin(np.arange(self.classes), self._with_none(own)) for own in set(types)}
        is_allowed = np.array([masks[own] for own in types]).reshape(scores.shape)
        best = np.where(is_allowed, scores, -np.inf).max(axis=1, keepdims=True)
        scores = np.where(~is_allowed & (scores >= best) & np.isfinite(best), best - 1, scores)
        return scores[:, 1:] - scores[:, :1] if values.shape[1] == 1 else scores

    def _with_none(self, types: Types) -> list[int]:
        return self.relations_of(types) + ([] if self.none is None else [self.none])

    def to_saved(self) -> dict[str, Any]:
        return {"none": self.none, "allowed": [[*pair, own] for pair, own in self.allowed.items()]}

    @classmethod
    def from_saved(cls, saved: Any, classes: int) -> Signatures:
        def checked(code: Any) -> int:
            return range(classes).index(code)

        allowed = {(x, y): list(map(checked, codes)) for x, y, codes in saved["allowed"]}
        none = None if saved["none"] is None else checked(saved["none"])
        return cls(classes, none, frozenset(kind for pair in allowed for kind in pair), allowed)


def best_shift(values: Floats, codes: Indices, weights: Floats, none: int) -> Floats:
    """What to add to each output, so that "none" begins where micro F1 is highest."""
    scores = by_class(values).copy()
    of_none, scores[:, none] = scores[:, none].copy(), -np.inf
    gaps, is_right = of_none - scores.max(axis=1), scores.argmax(axis=1) == codes
    said = gaps < _SHIFTS[:, None]
    totals = said @ weights + weights[codes != none].sum()
    f1 = 2 * (said @ (weights * is_right)) / np.maximum(totals, 1e-9)
    padded = np.pad(f1, _SMOOTHED_OVER // 2, mode="edge")
    smooth = np.convolve(padded, np.ones(_SMOOTHED_OVER) / _SMOOTHED_OVER, mode="valid")
    # Of equally good ones, the least.
    shift = float(_SHIFTS[np.argmax(smooth - 1e-6 * _SHIFTS)])
    if values.shape[1] == 1:
        return np.array([shift if none == 0 else -shift])
    return np.where(np.arange(values.shape[1]) == none, -shift, 0.0)


@dataclass(frozen=True)
class Precisions:
    """Each step is a least probability, and the precision of the relations that have it.

    Both rise from step to step.
    """

    steps: list[tuple[float, float]] = field(default_factory=list)

    @classmethod
    def of(cls, probabilities: Floats, is_right: NDArray[np.bool_]) -> Precisions:
        order = np.argsort(-probabilities, kind="stable")
        falling, counts = probabilities[order], np.arange(1, len(order) + 1)
        precisions = np.cumsum(is_right[order]) / counts
        is_a_step = (counts >= _FEWEST_FOR_A_PRECISION) & (np.diff(falling, append=-1) < 0)
        steps: list[tuple[float, float]] = []
        for at in np.flatnonzero(is_a_step)[::-1]:
            if not steps or precisions[at] > steps[-1][1]:
                steps.append((float(falling[at]) if steps else 0.0, float(precisions[at])))
        return cls(steps)

    def least_probability(self, precision: float, of_what: str) -> float:
        for probability, reached in self.steps:
            if reached >= precision:
                return probability
        best = f"the most is {self.steps[-1][1]:.3f}" if self.steps else "they have too few"
        raise InputError(
            f"no threshold reached a precision of {precision:g} on the folds, {of_what}: {best}"
        )
