"""Kernels on feature vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from relsvm._tiles import WIDEST_BYTES
from relsvm._util.arrays import Floats, inverse_roots
from relsvm._util.checks import check_choice, check_flag
from relsvm.data.examples import Example
from relsvm.data.representations import named_vectors
from relsvm.data.schema import Reads
from relsvm.data.vectors import SparseVector, byte_rows
from relsvm.errors import InputError
from relsvm.kernels.context import Context
from relsvm.kernels.dots import DotKernel
from relsvm.kernels.encoded import Encoded, Namer
from relsvm.kernels.explicit import Keys, Listing, Numbering, names_from, widened
from relsvm.kernels.parameters import OPTIONAL
from relsvm.kernels.slots import (
    SLOTS,
    EncodedSlots,
    Slots,
    by_channel,
    check_representation,
    read_each,
    selected,
)
from relsvm.kernels.tiles import Curve, EncodedDots

# From this share of non-zeros on, dense products are faster and take little more memory.
_DENSE_ENOUGH = 0.2
# The same for the linear solver, whose matrix is much the largest thing that it holds.
_DENSE_ENOUGH_ROWS = 0.6
# Odd, and so large that two channels share a key only by the chance that two hashes do.
_CHANNEL_STRIDE = 0x9E3779B97F4A7C15
_BATCH_EXAMPLES = 4096


@dataclass(eq=False, repr=False)
class VectorKernel(DotKernel):
    """A kernel on the examples' vectors, or on the rows of a dense or scipy sparse matrix.

    Parameters
    ----------
    kind : {"linear", "poly", "rbf", "sigmoid"}
    degree, gamma, coef0
        As in scikit-learn's SVC.
    normalize : bool
        Divide by the two vectors' norms under this kernel, before slots are combined.
    slots : {"matching", "all", "preference", "first"}
        As for ``TreeKernel``. With ``"first"``, an example without vectors has the zero vector.
    damped : bool
        Multiply the RBF by exp(-gamma (|x|² + |y|²)), as SVM-light-TK does to normalise it.
    representation : str or None
        Read only the vectors of this name, such as KeLP's ``"bow"``.
    """

    name = "vector"

    normalize: bool = False
    slots: Slots = "matching"
    damped: bool = False
    representation: str | None = field(default=None, kw_only=True, metadata=OPTIONAL)

    def check(self) -> None:
        super().check()
        check_flag("normalize", self.normalize)
        check_choice("slots", self.slots, SLOTS)
        check_flag("damped", self.damped)
        check_representation(self.representation)
        if self.damped and self.kind != "rbf":
            raise InputError(f"damped applies to the rbf kernel, not to {self.kind}")

    def reads(self) -> Reads:
        return Reads(vectors=selected(self.representation))

    def _listing(self) -> Listing | None:
        return _Coordinates(self) if self.kind == "linear" else None

    def curve(self) -> Curve:
        return super().curve()._replace(damped=bool(self.damped))

    def vectors_of(self, example: Example) -> Sequence[SparseVector]:
        """The vectors that ``slots`` then combines."""
        absent = (SparseVector(),) if self.slots == "first" else ()
        return named_vectors(example, self.representation) or absent

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        vectors = read_each(self.vectors_of, examples, name)
        return EncodedSlots(vectors, self.slots, name, self._stack)

    def _stack(self, vectors: list[SparseVector], name: Namer) -> EncodedDots:
        curve, normalize = self.curve(), bool(self.normalize)
        if (dense := byte_rows(vectors)) and dense.shape[1] <= WIDEST_BYTES:
            return EncodedDots(curve, dense, np.arange(dense.shape[1]), name, normalize)
        from scipy.sparse import csr_array  # late, since work on trees alone starts faster without

        # Only the features in use get a column, so indices may be hashes.
        features, columns = np.unique(
            np.concatenate([v.indices for v in vectors]), return_inverse=True
        )
        starts = np.cumsum([0, *(len(vector.indices) for vector in vectors)])
        values = np.concatenate([vector.values for vector in vectors])
        matrix = csr_array((values, columns, starts), shape=(len(vectors), len(features)))
        if len(values) >= _DENSE_ENOUGH * len(vectors) * len(features):
            matrix = matrix.toarray()
        return EncodedDots(curve, matrix, features, name, normalize)


class _Coordinates(Listing):
    groups = ()

    def of(self, example: Example) -> tuple[list[str], Keys, Floats]:
        kernel = self.kernel
        values: dict[tuple[int, int], float] = {}
        for vector, channel, sign in by_channel(kernel.vectors_of(example), kernel.slots):
            scale = sign / (float(np.linalg.norm(vector.values)) or 1) if kernel.normalize else sign
            for index, value in vector.items():
                values[channel, index] = values.get((channel, index), 0.0) + scale * value
        names = [f"vector {channel}, index {index}" for channel, index in values]
        keys = _vector_keys(*np.array(list(values), np.int64).reshape(-1, 2).T)
        return names, keys, np.array(list(values.values()))

    def rows(
        self, examples: Sequence[Example], name: Namer, context: Context, number: Numbering
    ) -> Any:
        batches = []
        for start in range(0, len(examples), _BATCH_EXAMPLES):
            batch = examples[start : start + _BATCH_EXAMPLES]
            batches.append(_vector_rows(self.kernel, batch, names_from(name, start), number))
        return _stacked(batches)


def _vector_keys(channels: Any, indices: Any) -> Keys:
    return indices.astype(np.uint64) + channels.astype(np.uint64) * np.uint64(_CHANNEL_STRIDE)


def _vector_rows(
    kernel: VectorKernel, examples: Sequence[Example], name: Namer, number: Numbering
) -> Any:
    from scipy.sparse import csr_array  # late, since work on trees alone starts faster without

    vectors = read_each(kernel.vectors_of, examples, name)
    layouts = {count: by_channel(range(count), kernel.slots) for count in set(map(len, vectors))}
    items = [
        (own[slot], row, channel, sign)
        for row, own in enumerate(vectors)
        for slot, channel, sign in layouts[len(own)]
    ]
    if not items:
        return csr_array((len(examples), 0))
    chosen, rows, channels, signs = zip(*items, strict=True)
    owners = np.repeat(np.arange(len(items)), [len(vector.values) for vector in chosen])
    values = np.concatenate([vector.values for vector in chosen])
    with np.errstate(over="ignore"):
        squares = np.bincount(owners, values * values, len(items)).astype(np.float64)
    if not np.isfinite(squares).all():
        raise InputError(f"{name(rows[squares.argmax()])}: its linear kernel with itself is inf")
    values *= (np.array(signs) * (inverse_roots(squares) if kernel.normalize else 1))[owners]
    indices = np.concatenate([vector.indices for vector in chosen])
    columns = number(_vector_keys(np.array(channels)[owners], indices))
    shape = len(examples), int(columns.max(initial=-1)) + 1
    return csr_array((values, (np.array(rows, np.int32)[owners], columns)), shape=shape)


def _stacked(batches: list[Any]) -> Any:
    """It empties the list as it goes, so that a dense matrix is not held twice."""
    from scipy.sparse import vstack

    height = sum(batch.shape[0] for batch in batches)
    width = max((batch.shape[1] for batch in batches), default=0)
    if sum(batch.nnz for batch in batches) < _DENSE_ENOUGH_ROWS * height * width:
        return vstack([widened(batch, width) for batch in batches], format="csr")
    matrix = np.zeros((height, width))
    while batches:
        batch = batches.pop()
        height -= batch.shape[0]
        matrix[height : height + batch.shape[0], : batch.shape[1]] = batch.toarray()
    return matrix
