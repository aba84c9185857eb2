from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Numbers = NDArray[np.int64]

WIDEST_BYTES: int

class Items:
    @staticmethod
    def reals(values: _Floats, /) -> Items: ...
    @staticmethod
    def bytes(codes: NDArray[np.int8], units: _Floats, /) -> Items: ...
    @staticmethod
    def sparse(
        starts: _Numbers, columns: NDArray[np.int32], values: _Floats, sets: int, width: int, /
    ) -> Items:
        """As in CSR, or with ``sets`` as in ``SetRows``. The column ``width`` meets nothing."""
    def squares(self, out: _Floats) -> None: ...

class Function:
    def __init__(self, kind: str, gamma: float, coef0: float, degree: int, /) -> None: ...
    def apply(self, dots: _Floats, halves: _Floats) -> None:
        """In place, to items' products with themselves."""

class Term:
    """An RBF takes ``halves`` for half of each item's square."""

    def __init__(
        self,
        rows: Items,
        row_halves: _Floats,
        row_scales: _Floats | None,
        columns: Items,
        column_halves: _Floats,
        column_scales: _Floats | None,
        function: Function,
    ) -> None: ...

def block(
    terms: Sequence[Term],
    weights: Sequence[float],
    rows: _Numbers,
    columns: _Numbers,
    upper: bool,
    adds: bool,
    out: _Floats,
    threads: int,
    path: str,
) -> None: ...
def add_weighted(
    term: Term,
    rows: _Numbers,
    columns: _Numbers,
    coefficients: _Floats,
    sums: _Floats,
    threads: int,
    path: str,
) -> None: ...
def entries(
    term: Term, rows: _Numbers, columns: _Numbers, out: _Floats, threads: int, path: str
) -> None: ...
