"""The feature vector that an example may carry beside its trees."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from relsvm.errors import InputError

# Of a ByteVector, either way. Products of its values then neither overflow nor vanish.
MOST_EXPONENT = 40


class SparseVector:
    """Finite ``values`` at rising ``indices``, which count from 0.

    A corpus holds very many, and a scipy matrix each would cost more than the kernel does.

    Parameters
    ----------
    source : mapping of index to value, sequence of numbers, or one scipy sparse row

    Attributes
    ----------
    width : int or None
        Its length, if the source had one. It does not count for equality.
    dense : bool
        Whether the source listed its zeros.
    """

    __slots__ = ("dense", "indices", "values", "width")
    indices: NDArray[np.int64]
    values: NDArray[np.float64]
    width: int | None
    dense: bool

    def __init__(self, source: Any = ()) -> None:
        try:
            self._fill(*_entries(source))
        except InputError:
            raise
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"not a vector of numbers: {error}") from None

    @classmethod
    def from_entries(
        cls, indices: Any, values: Any, width: int | None = None, dense: bool = False
    ) -> SparseVector:
        """``indices`` must rise."""
        vector = cls.__new__(cls)
        vector._fill(indices, values, width, dense)
        return vector

    def _fill(self, indices: Any, values: Any, width: int | None, dense: bool) -> None:
        self.indices = np.asarray(indices, dtype=np.int64)
        self.values = np.asarray(values, dtype=np.float64)
        self.width, self.dense = width, dense
        if len(self.indices) and self.indices[0] < 0:
            raise InputError(f"a vector has the negative index {self.indices[0]}")
        if not np.isfinite(self.values).all():
            at = np.flatnonzero(~np.isfinite(self.values))[0]
            raise InputError(f"a vector holds {self.values[at]} at index {self.indices[at]}")

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        # A pickle of version 0.1 has only the indices and the values.
        for name, value in {"width": None, "dense": False, **state[1]}.items():
            setattr(self, name, value)

    def items(self) -> list[tuple[int, float]]:
        return list(zip(self.indices.tolist(), self.values.tolist(), strict=True))

    def tobytes(self) -> bytes:
        return self.indices.astype("<i8").tobytes() + self.values.astype("<f8").tobytes()

    def __repr__(self) -> str:
        return f"SparseVector({dict(self.items())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SparseVector) and self.tobytes() == other.tobytes()

    def __hash__(self) -> int:
        return hash(self.tobytes())


class ByteVector(SparseVector):
    """An encoder's vector at a byte a value: the signed ``codes`` times 2 ** ``exponent``.

    The dot product of two is a sum of whole numbers, so no order of adding changes its bits.
    """

    __slots__ = ("codes", "exponent")

    def __init__(self, codes: bytes, exponent: int) -> None:
        self.codes, self.exponent, self.width, self.dense = codes, exponent, len(codes), True

    @classmethod
    def of(cls, values: NDArray[Any]) -> ByteVector:
        exponent = max(math.frexp(float(np.abs(values).max(initial=0)) / 127)[1], -MOST_EXPONENT)
        return cls(np.rint(values * 2.0**-exponent).astype(np.int8).tobytes(), exponent)

    @property
    def indices(self) -> NDArray[np.int64]:  # type: ignore[override]
        return np.arange(len(self.codes), dtype=np.int64)

    @property
    def values(self) -> NDArray[np.float64]:  # type: ignore[override]
        return np.frombuffer(self.codes, np.int8).astype(np.float64) * 2.0**self.exponent

    def __reduce__(self) -> tuple[Any, ...]:
        return ByteVector, (self.codes, self.exponent)


class ByteRows(NamedTuple):
    """A matrix whose row i is ``codes[i] * units[i]``."""

    codes: NDArray[np.int8]
    units: NDArray[np.float64]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.codes.shape

    def toarray(self) -> NDArray[np.float64]:
        return self.codes * self.units[:, None]


def byte_rows(vectors: Sequence[SparseVector]) -> ByteRows | None:
    """If all are ``ByteVector``s of one width."""
    own = [vector for vector in vectors if isinstance(vector, ByteVector)]
    if len(own) < len(vectors) or len({vector.width for vector in own}) != 1:
        return None
    codes = np.frombuffer(b"".join(vector.codes for vector in own), np.int8).reshape(len(own), -1)
    return ByteRows(codes, np.array([2.0**vector.exponent for vector in own]))


def as_matrix(vectors: Sequence[SparseVector]) -> Any:
    """The numpy array or CSR matrix whose rows these were; None unless they have one width."""
    widths = {vector.width for vector in vectors}
    if len(widths) != 1 or None in widths:
        return None
    from scipy.sparse import csr_array  # late, since work on trees alone starts faster without

    starts = np.cumsum([0, *(len(vector.indices) for vector in vectors)])
    values = np.concatenate([vector.values for vector in vectors])
    columns = np.concatenate([vector.indices for vector in vectors])
    matrix = csr_array((values, columns, starts), shape=(len(vectors), *widths))
    return matrix.toarray() if vectors[0].dense else matrix


def _entries(source: Any) -> tuple[Any, Any, int | None, bool]:
    if isinstance(source, SparseVector):
        return source.indices, source.values, source.width, source.dense
    if isinstance(source, Mapping):
        indices = sorted(source)
        if any(index != int(index) for index in indices):
            raise ValueError("indices are whole numbers")
        return indices, [float(source[index]) for index in indices], None, False
    if hasattr(source, "tocsr"):
        if source.ndim == 2 and source.shape[0] != 1:
            raise ValueError(f"expected one row, got shape {source.shape}")
        row = source.reshape(1, -1).tocsr(copy=True)
        row.sum_duplicates()
        return row.indices, row.data, row.shape[1], False
    dense = np.asarray(source, dtype=np.float64)
    if dense.ndim != 1:
        raise ValueError(f"expected one dimension, got shape {dense.shape}")
    return np.flatnonzero(dense), dense[dense != 0], len(dense) or None, True
