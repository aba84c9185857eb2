"""Probabilities from decision values: a softmax with one slope, and an offset for each class.

For two classes this is Platt's sigmoid (Platt 1999).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from relsvm._util.arrays import Floats, Indices
from relsvm.svm.tasks import NEVER


@dataclass(frozen=True)
class Calibration:
    slope: float
    offsets: list[float]

    @classmethod
    def fitted(cls, held_out: Floats, codes: Indices, weights: Floats) -> Calibration:
        """``codes`` are the positions of the examples' classes. One that weighs 0 gets 0."""
        from scipy.optimize import minimize  # slow to import, and prediction does without

        # The fold that holds out all of a class knows nothing of it, which proves nothing.
        scores = by_class(np.where(held_out == NEVER, -1, held_out))
        present = np.bincount(codes, weights, scores.shape[1]) > 0
        kept, classes = present[codes], int(present.sum())
        scores, weights = scores[np.ix_(kept, present)], weights[kept]
        codes = present.cumsum()[codes[kept]] - 1
        # Platt's smoothed targets keep the slope finite when the classes are separable.
        doubt = (1 / (np.bincount(codes, minlength=classes) + 2))[codes, None]
        targets = np.where(codes[:, None] == np.arange(classes), 1 - doubt, doubt / (classes - 1))
        shares = (weights / weights.sum())[:, None]

        def loss(parameters: Floats) -> tuple[float, Floats]:
            logs = _log_softmax(parameters[0] * scores + parameters[1:])
            errors = shares * (np.exp(logs) - targets)
            gradient = np.r_[(errors * scores).sum(), errors.sum(axis=0)]
            return -float((shares * targets * logs).sum()), gradient

        bounds = [(0, None), *[(None, None)] * classes]
        found = minimize(loss, np.r_[1.0, np.zeros(classes)], jac=True, bounds=bounds, tol=1e-12).x
        offsets = np.full(len(present), NEVER)
        offsets[present] = found[1:]
        return cls(float(found[0]), offsets.tolist())

    def probabilities(self, values: Floats) -> Floats:
        return np.exp(_log_softmax(self.slope * by_class(values) + self.offsets))


def by_class(values: Floats) -> Floats:
    """With a column for each class, also where two have one output."""
    return np.hstack([np.zeros_like(values), values]) if values.shape[1] == 1 else values


def _log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
