"""Rows of features, and the values of a function of their dot products, computed in tiles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from relsvm import _tiles
from relsvm._util.arrays import Floats, Indices, index_range, inverse_roots
from relsvm.data.vectors import ByteRows
from relsvm.errors import InputError
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import EncodedItems, Namer, without_zeros
from relsvm.solvers.features import FeatureMatrix, SetRows


class Curve(NamedTuple):
    """From a dot product to a kernel's value. ``DotKernel`` and ``VectorKernel`` name its parts."""

    kind: str = "linear"
    gamma: float = 1.0
    coef0: float = 0.0
    degree: int = 1
    damped: bool = False


class EncodedDots(EncodedItems):
    """``matrix`` has a row for each item, and a column for each of ``features``.

    It is an array, a CSR matrix, ``SetRows`` or ``ByteRows``. A dot product adds its terms in the
    row's own order, so neither the form nor the batch changes its bits.
    """

    def __init__(
        self, curve: Curve, matrix: Any, features: Any, name: Namer, normalize: bool = False
    ) -> None:
        self.size, self.matrix, self.features = matrix.shape[0], matrix, features
        self._kind, self._items = curve.kind, _items(matrix, matrix.shape[1])
        self._function = _tiles.Function(curve.kind, curve.gamma, curve.coef0, curve.degree)
        self._items.squares(own := np.empty(self.size))
        self._halves = own * (1 if curve.damped else 0.5)
        self._function.apply(own, self._halves)
        if (invalid := ~np.isfinite(own) | (normalize & (own < 0))).any():
            at = int(invalid.argmax())
            raise InputError(f"{name(at)}: its {curve.kind} kernel with itself is {own[at]}")
        self._scales = inverse_roots(own) if normalize else None
        self._diagonal = own if self._scales is None else own * (self._scales * self._scales)
        self._own = _Meeting(None, matrix, self._term(self._items, self, self._items))
        # Replaced whole, so threads that race at worst repeat work.
        self._met = self._own

    def diagonal(self, items: Indices, context: Context) -> Floats:
        return self._diagonal[items]

    def entries(self, left: Indices, right: Indices, context: Context) -> Floats:
        _tiles.entries(self._own.term, left, right, values := np.empty(len(left)), *_way(context))
        return values

    def tile_term(self, other: EncodedDots) -> _tiles.Term:
        return self._meeting(other).term

    def block(
        self,
        rows: Indices,
        other: EncodedDots,
        columns: Indices | None,
        upper: bool,
        context: Context,
    ) -> Floats:
        columns = index_range(0, other.size) if columns is None else columns
        return sum_of_tiles([self.tile_term(other)], [1.0], rows, columns, upper, context)

    def weighted_sums(
        self, rows: Indices, other: EncodedDots, coefficients: Floats, context: Context
    ) -> Floats:
        meeting = self._meeting(other)
        if self._kind == "linear" and self._scales is None and other._folding:
            weights = other._folding.weights(coefficients)
            unmet = meeting.matrix.shape[1] - weights.shape[1]
            return FeatureMatrix(meeting.matrix).dots(np.pad(weights, ((0, 0), (0, unmet))), rows)
        used, coefficients = without_zeros(coefficients)
        used = index_range(0, other.size) if used is None else used
        sums = np.zeros((len(rows), len(coefficients)))
        _tiles.add_weighted(meeting.term, rows, used, coefficients, sums, *_way(context))
        return sums

    def places_of(self, features: Any) -> Any:
        """Each one's column, or the width for one that has none."""
        places = np.searchsorted(self.features, features)
        is_known = places < len(self.features)
        is_known[is_known] = self.features[places[is_known]] == features[is_known]
        return np.where(is_known, places, len(self.features)).astype(np.int32)

    @cached_property
    def _folding(self) -> FeatureMatrix | None:
        """By which a linear kernel turns its coefficients into weights."""
        return None if isinstance(self.matrix, ByteRows) else FeatureMatrix(self.matrix)

    @cached_property
    def _reals(self) -> _tiles.Items:
        return _tiles.Items.reals(self.matrix.toarray())

    def _meeting(self, other: EncodedDots) -> _Meeting:
        known = self._own if other is self else self._met
        if other is not self and known.other is not other:
            matrix, theirs = self._in_columns_of(other), other._items
            if isinstance(other.matrix, ByteRows) and not isinstance(matrix, ByteRows):
                theirs = other._reals
            term = self._term(_items(matrix, len(other.features)), other, theirs)
            known = self._met = _Meeting(other, matrix, term)
        return known

    def _term(self, ours: _tiles.Items, other: EncodedDots, theirs: _tiles.Items) -> _tiles.Term:
        own = ours, self._halves, self._scales
        return _tiles.Term(*own, theirs, other._halves, other._scales, self._function)

    def _in_columns_of(self, other: EncodedDots) -> Any:
        """Dense if the other is. If not, with a last column for the features that it lacks."""
        matrix, width = self.matrix, len(other.features)
        is_dense = isinstance(other.matrix, np.ndarray | ByteRows)
        is_alike = is_dense and type(matrix) is type(other.matrix)
        if is_alike and np.array_equal(self.features, other.features):
            return matrix
        places = other.places_of(self.features)
        if isinstance(matrix, SetRows):
            return replace(matrix, columns=places[matrix.columns], width=width + 1)
        from scipy.sparse import csr_array  # late, since the presets' models do without

        own = csr_array(matrix.toarray() if isinstance(matrix, ByteRows) else matrix)
        placed = csr_array((own.data, places[own.indices], own.indptr), (self.size, width + 1))
        return placed[:, :width].toarray() if is_dense else placed


class _Meeting(NamedTuple):
    """These rows in the columns of ``other``."""

    other: EncodedDots | None
    matrix: Any
    term: _tiles.Term


def sum_of_tiles(
    terms: Sequence[_tiles.Term],
    weights: Sequence[float],
    rows: Indices,
    columns: Indices,
    upper: bool,
    context: Context,
    onto: Floats | None = None,
) -> Floats:
    """Each tile takes all the terms while it is in the processor's cache. ``onto`` is changed."""
    out = np.empty((len(rows), len(columns))) if onto is None else np.ascontiguousarray(onto)
    _tiles.block(terms, weights, rows, columns, upper, onto is not None, out, *_way(context))
    return out


def _way(context: Context) -> tuple[int, str]:
    return context.feature_threads, context.workspace.vector_path


def _items(matrix: Any, width: int) -> _tiles.Items:
    if isinstance(matrix, np.ndarray):
        return _tiles.Items.reals(matrix)
    if isinstance(matrix, ByteRows):
        return _tiles.Items.bytes(*matrix)
    if isinstance(matrix, SetRows):
        values, sets = matrix.values.ravel(), matrix.values.shape[1]
        return _tiles.Items.sparse(matrix.starts, matrix.columns, values, sets, width)
    return _tiles.Items.sparse(matrix.indptr, matrix.indices, matrix.data, 0, width)
