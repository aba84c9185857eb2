"""Kernels that are a function of dot products, on the rows of a dense or sparse matrix."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from relsvm._util.arrays import Floats, Indices, inverse_roots
from relsvm._util.checks import check_choice, check_count, check_number
from relsvm.errors import InputError
from relsvm.kernels.base import BasicKernel
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import EncodedItems, Namer, weigh

KINDS = ("linear", "poly", "rbf", "sigmoid")
_WIDE = 256


@dataclass(eq=False, repr=False)
class DotKernel(BasicKernel):
    """x·y, (gamma x·y + coef0)^degree, exp(-gamma |x - y|²), or tanh(gamma x·y + coef0)."""

    kind: Literal["linear", "poly", "rbf", "sigmoid"] = "linear"
    degree: int = 3
    gamma: float = 1.0
    coef0: float = 1.0

    def check(self) -> None:
        super().check()
        check_choice("kind", self.kind, KINDS)
        check_count("degree", self.degree, at_least=0)
        check_number("gamma", self.gamma)
        check_number("coef0", self.coef0)

    def idle_parameters(self) -> set[str]:
        used = {
            "poly": {"degree", "gamma", "coef0"},
            "sigmoid": {"gamma", "coef0"},
            "rbf": {"gamma"},
        }
        return {"degree", "gamma", "coef0"} - used.get(self.kind, set())

    def _is_valid(self) -> bool:
        if self.kind == "poly":
            return min(self.gamma, self.coef0) >= 0
        return self.kind == "linear" or (self.kind == "rbf" and self.gamma >= 0)

    def of_dots(self, dots: Floats, left_squares: Floats, right_squares: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):  # reported later, with the example
            if self.kind == "rbf":
                # In place, and by halves, which changes no bit.
                values = left_squares / 2 + right_squares / 2
                values -= dots
                np.maximum(values, 0, out=values)
                values *= -2 * self.gamma
                return np.exp(values, out=values)
            dots = np.asarray(dots, np.float64)
            if self.kind == "poly":
                return (self.gamma * dots + self.coef0) ** self.degree
            return np.tanh(self.gamma * dots + self.coef0) if self.kind == "sigmoid" else dots


class EncodedDots(EncodedItems):
    """``matrix`` has a row for each item, and a column for each of the sorted ``features``."""

    def __init__(
        self, kernel: DotKernel, matrix: Any, features: Any, normalize: bool, name: Namer
    ) -> None:
        self.size = matrix.shape[0]
        self._kernel, self.matrix, self.features = kernel, matrix, features
        if isinstance(matrix, np.ndarray) and matrix.shape[1] > _WIDE:
            self.weighed_values *= 4  # BLAS packs the columns anew for each block of rows
        self._by_feature = matrix.T if isinstance(matrix, np.ndarray) else matrix.T.tocsr()
        with np.errstate(over="ignore"):
            self._squares: Floats = np.asarray((matrix * matrix).sum(axis=1), np.float64)
        own = kernel.of_dots(self._squares, self._squares, self._squares)
        invalid = ~np.isfinite(own) | (normalize & (own < 0))
        if invalid.any():
            at = int(invalid.argmax())
            raise InputError(f"{name(at)}: its {kernel.kind} kernel with itself is {own[at]}")
        self.scales = inverse_roots(own) if normalize else None

    def diagonal(self, items: Indices, context: Context) -> Floats:
        return self.entries(items, items, context)

    def entries(self, left: Indices, right: Indices, context: Context) -> Floats:
        dots = np.asarray((self.matrix[left] * self.matrix[right]).sum(axis=1), np.float64)
        values = self._kernel.of_dots(dots, self._squares[left], self._squares[right])
        return values if self.scales is None else values * self.scales[left] * self.scales[right]

    def block(
        self,
        rows: Indices,
        other: EncodedDots,
        columns: Indices | None,
        upper: bool,
        context: Context,
    ) -> Floats:
        wanted = slice(None) if columns is None else columns
        dots = self._dots(rows, other, columns)
        if upper:
            dots = np.triu(dots) + np.triu(dots, 1).T
        values = self._kernel.of_dots(dots, self._squares[rows, None], other._squares[wanted])
        if self.scales is not None and other.scales is not None:
            values *= np.outer(self.scales[rows], other.scales[wanted])
        return values

    def weighted_sums(
        self, rows: Indices, other: EncodedDots, coefficients: Floats, context: Context
    ) -> Floats:
        """A linear kernel on a few dense columns folds its coefficients into weights."""
        is_narrow = all(
            isinstance(own.matrix, np.ndarray) and own.matrix.shape[1] <= _WIDE
            for own in (self, other)
        )
        is_plain = self._kernel.kind == "linear" and self.scales is None
        if not (is_narrow and is_plain and np.array_equal(self.features, other.features)):
            return super().weighted_sums(rows, other, coefficients, context)
        weights = weigh(*(np.ascontiguousarray(a, float) for a in (coefficients, other.matrix.T)))
        return weigh(np.ascontiguousarray(self.matrix[rows], np.float64), weights)

    def _dots(self, rows: Indices, other: EncodedDots, columns: Indices | None) -> Floats:
        left = self.matrix[rows]
        right = other._by_feature if columns is None else other.matrix[columns].T
        if other is not self and not np.array_equal(self.features, other.features):
            _, ours, theirs = np.intersect1d(self.features, other.features, True, True)
            left, right = left[:, ours], right[theirs]
        dots = left @ right
        return np.ascontiguousarray(dots if isinstance(dots, np.ndarray) else dots.toarray())
