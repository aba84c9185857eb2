"""Examples in the hands of a kernel written in Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from relsvm._util.arrays import Floats, Indices, index_range, index_runs
from relsvm.data.examples import Example
from relsvm.data.vectors import as_matrix
from relsvm.errors import InputError
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import Encoded, Namer

# A call has a cost of its own, so the diagonal comes from small squares.
_DIAGONAL_RUN = 8
_ROWS_A_CALL = 64


class EncodedCalls(Encoded):
    """``compute`` gets lists of examples or, if those were a matrix's rows, matrices."""

    def __init__(
        self,
        compute: Callable[[Any, Any], Any],
        title: str,
        examples: Sequence[Example],
        name: Namer,
    ) -> None:
        self.size = len(examples)
        self._compute, self._title, self._examples, self._name = compute, title, examples, name
        bare = all(len(e.vectors) == 1 and not e.trees and not e.features for e in examples)
        self._matrix: Any = as_matrix([e.vectors[0] for e in examples]) if bare else None

    def diagonal(self, items: Indices, context: Context) -> Floats:
        runs = index_runs(len(items), min(_DIAGONAL_RUN, self.size // 4))
        squares = (self._call(items[run], self, items[run]) for run in runs)
        return np.concatenate([np.empty(0), *map(np.diagonal, squares)])

    def block(
        self,
        rows: Indices,
        other: EncodedCalls,
        columns: Indices | None,
        upper: bool,
        context: Context,
    ) -> Floats:
        columns = index_range(0, other.size) if columns is None else columns
        values = np.zeros((len(rows), len(columns)))
        runs = index_runs(len(rows), min(_ROWS_A_CALL, self.size // 4)) if len(columns) else []
        for run in runs:
            first = run[0] if upper else 0
            values[run, first:] = self._call(rows[run], other, columns[first:])
        return np.triu(values) + np.triu(values, 1).T if upper else values

    def _call(self, rows: Indices, other: EncodedCalls, columns: Indices) -> Floats:
        numeric = self._matrix is not None and other._matrix is not None
        result = self._compute(self._take(rows, numeric), other._take(columns, numeric))
        try:
            values = np.asarray(result.toarray() if hasattr(result, "tocsr") else result, float)
        except (TypeError, ValueError) as error:
            raise InputError(f"the kernel {self._title} did not return numbers: {error}") from None
        if values.shape != (len(rows), len(columns)):
            raise InputError(
                f"the kernel {self._title} returned shape {values.shape} for {len(rows)} and "
                f"{len(columns)} examples; it must return a value for each two of them"
            )
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values))[0]
            raise InputError(
                f"the kernel {self._title} returned {values[row, column]} for "
                f"{self._name(int(rows[row]))} and {other._name(int(columns[column]))}"
            )
        return values

    def _take(self, items: Indices, numeric: bool) -> Any:
        return self._matrix[items] if numeric else [self._examples[at] for at in items.tolist()]
