"""Kernels on feature vectors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from relsvm._util.arrays import Floats
from relsvm._util.checks import check_choice, check_flag
from relsvm.data.examples import Example
from relsvm.data.representations import named_vectors
from relsvm.data.vectors import SparseVector
from relsvm.errors import InputError
from relsvm.kernels.context import Context
from relsvm.kernels.dots import DotKernel, EncodedDots
from relsvm.kernels.encoded import Encoded, Namer
from relsvm.kernels.parameters import OPTIONAL
from relsvm.kernels.slots import SLOTS, EncodedSlots, Slots, check_representation, read_each

# From this share of non-zeros on, dense products are faster and take little more memory.
_DENSE_ENOUGH = 0.2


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

    def of_dots(self, dots: Floats, left_squares: Floats, right_squares: Floats) -> Floats:
        if self.damped:
            left_squares, right_squares = 2 * left_squares, 2 * right_squares
        return super().of_dots(dots, left_squares, right_squares)

    def vectors_of(self, example: Example) -> Sequence[SparseVector]:
        """The vectors that ``slots`` then combines."""
        absent = (SparseVector(),) if self.slots == "first" else ()
        return named_vectors(example, self.representation) or absent

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        vectors = read_each(self.vectors_of, examples, name)
        return EncodedSlots(vectors, self.slots, name, self._stack)

    def _stack(self, vectors: list[SparseVector], name: Namer) -> EncodedDots:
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
        return EncodedDots(self, matrix, features, bool(self.normalize), name)
