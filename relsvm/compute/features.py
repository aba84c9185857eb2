"""A kernel as features, for the linear solver: listed where it has them, else by landmarks."""

from __future__ import annotations

import copy
import math
import time
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from relsvm._util.arrays import BATCH_VALUES, Floats, Indices, index_range, index_runs
from relsvm._util.checks import check_count
from relsvm._util.progress import progress
from relsvm.compute.backend import Backend
from relsvm.compute.differences import fold_preferences
from relsvm.compute.linear_machine import LinearMachine, split_terms, sum_of
from relsvm.compute.weights import Weights, listed_rows
from relsvm.errors import InputError
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.explicit import Keys
from relsvm.solvers.features import FeatureMatrix

# Examples that are encoded at once for the terms without features, in this process.
_BATCH_EXAMPLES = 8192
# More of Nyström's features are rounded to float32, which is far finer than they approximate.
_MOST_DOUBLES = 2**26


class FeatureSource(FeatureMatrix):
    """The examples of ``axis`` as a matrix X with X Xᵀ = K.

    The terms without features are approximated together, by Nyström's method (Williams & Seeger
    2001) on that many ``landmarks``, which are drawn from the examples with a fixed seed.

    Attributes
    ----------
    landmarks : array of int
        Their positions among the examples; none if every term has features.
    """

    def __init__(
        self, kernel: Kernel, axis: Axis, backend: Backend, landmarks: int | None = None
    ) -> None:
        check_landmarks(kernel, landmarks)
        self._kernel, self._axis = kernel, axis
        self._listed, others = split_terms(kernel)
        self._differences: tuple[Indices, Indices] | None = None
        started = time.perf_counter()
        parts, self._keys = [], []
        for term in self._listed.values():
            rows, keys = listed_rows(term, axis, backend.context)
            parts.append(rows)
            self._keys.append(keys)
        backend.context.kernel_seconds += time.perf_counter() - started
        scales = [term.weight**0.5 for term in self._listed.values()]

        self.landmarks, self._projection = index_range(0, 0), np.empty((0, 0))
        if others and landmarks:
            # RandomState's stream is frozen, so numpy's version does not change a model.
            self.landmarks = np.sort(np.random.RandomState(0).permutation(len(axis))[:landmarks])
            features, self._projection = _nystrom(sum_of(others), axis, self.landmarks, backend)
            parts.append(features)
            scales.append(1.0)
        super().__init__(*parts, scales=scales)

    def listed(self, name: str) -> tuple[Any, Keys]:
        """A term's unweighted features, and the key of each column."""
        at = list(self._listed).index(name)
        return self.parts[at], self._keys[at]

    def differences(self, first: ArrayLike, second: ArrayLike) -> FeatureSource:
        """The source whose row k is example ``first[k]`` minus ``second[k]``. It has no bias."""
        source = copy.copy(self)
        source._differences = rows = np.array(first, np.int64), np.array(second, np.int64)
        FeatureMatrix.__init__(source, *self.parts, scales=self.scales, bias=0, differences=rows)
        return source

    def machine(self, coefficients: Floats, intercepts: Floats) -> LinearMachine:
        """From the solutions' coefficients, a row for each output."""
        ends = np.cumsum([part.shape[1] for part in self.parts])
        *shares, rest = np.split(self.weights(coefficients), ends[: len(self._listed)], axis=1)
        by_example = np.asarray(coefficients)
        if self._differences is not None:
            by_example = fold_preferences(coefficients, *self._differences, len(self._axis))
        weights = {
            name: Weights.of(term, keys, scale * share, part, self._axis.examples, by_example)
            for (name, term), keys, share, scale, part in zip(
                self._listed.items(), self._keys, shares, self.scales, self.parts, strict=False
            )
        }
        return LinearMachine(
            self._kernel,
            [self._axis.examples[at] for at in self.landmarks],
            rest @ self._projection.T,
            np.array(intercepts, np.float64),
            weights,
        )


def check_landmarks(kernel: Kernel, landmarks: int | None) -> None:
    """Refuse, before any work, a kernel that needs landmarks and is given none."""
    kernel.check()
    if landmarks is not None:
        check_count("landmarks", landmarks)
    elif others := split_terms(kernel)[1]:
        named = " + ".join(map(repr, others.values()))
        raise InputError(
            f"the linear solver needs a list of features, which {named} lacks: set landmarks "
            "(--landmarks), such as 500, to approximate it, or use the solver smo"
        )


def _nystrom(
    kernel: Kernel, axis: Axis, landmarks: Indices, backend: Backend
) -> tuple[Floats, Floats]:
    """The features K(examples, landmarks) P, and P."""
    columns = axis.part(landmarks)
    projection = _inverse_root(
        backend.source(kernel, columns, columns).block(index_range(0, len(columns)))
    )
    shape = len(axis), projection.shape[1]
    features: Any = np.empty(shape, np.float32 if math.prod(shape) > _MOST_DOUBLES else np.float64)
    # A cluster is sent all the examples once.
    with progress("comparing with landmarks", len(axis), "examples") as advance:
        for batch in index_runs(len(axis), len(axis) if backend.cluster else _BATCH_EXAMPLES):
            source = backend.source(kernel, axis.part(batch), columns)
            for rows in index_runs(len(batch), BATCH_VALUES // 4 // len(columns)):
                features[batch[rows]] = source.block(rows) @ projection
                advance(len(rows))
    return features, projection


def _inverse_root(gram: Floats) -> Floats:
    """U Λ^(-1/2) over the positive eigenvalues, which makes an indefinite kernel valid."""
    values, vectors = np.linalg.eigh((gram + gram.T) / 2)
    kept = values > len(gram) * np.finfo(float).eps * np.abs(values).max()
    return vectors[:, kept] / np.sqrt(values[kept])
