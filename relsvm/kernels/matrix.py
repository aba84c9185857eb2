"""A kernel between two lists of examples, as a matrix whose values are computed on request."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import Any, Protocol

import numpy as np

from relsvm.arrays import Floats, Indices, index_range
from relsvm.errors import InputError
from relsvm.examples import AnyExample, Example, name_of
from relsvm.kernels.encoded import Encoded, Namer, weigh
from relsvm.work import Work

# Values that were asked for; calling it waits for them. A cluster works on many at once.
Pending = Callable[[], Floats]


class Basic(Protocol):
    """A kernel that is not made of others."""

    @property
    def cheap(self) -> bool: ...

    def family(self) -> str: ...

    def encode(self, examples: Sequence[Example], name: Namer, work: Work) -> Encoded: ...


class Expression(Protocol):
    def check(self) -> None: ...

    def basics(self) -> Iterator[Basic]: ...

    def terms(self) -> Mapping[str, Expression]: ...

    def evaluate(self, value_of: Callable[[Any], Floats]) -> Floats: ...


class Side:
    """The examples of the rows or of the columns, encoded for each kernel when first needed.

    ``positions`` are the numbers by which messages name them, if not 0, 1, 2 and so on.
    """

    def __init__(
        self, examples: Sequence[AnyExample], positions: Sequence[int] | None = None, role: str = ""
    ) -> None:
        self.name = partial(_name, examples, positions or range(len(examples)), role)
        self.examples = [example for example in examples if isinstance(example, Example)]
        if len(self.examples) < len(examples):
            raw = next(at for at, item in enumerate(examples) if not isinstance(item, Example))
            raise InputError(f"{self.name(raw)} holds sentences, not trees: run a Linker first")
        self._encoded: dict[str, Encoded] = {}

    def __len__(self) -> int:
        return len(self.examples)

    def encoded(self, kernel: Basic, work: Work) -> Encoded:
        family = kernel.family()
        if family not in self._encoded:
            self._encoded[family] = kernel.encode(self.examples, self.name, work)
        return self._encoded[family]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_encoded": {}}


def _name(examples: Sequence[AnyExample], positions: Sequence[int], role: str, at: int) -> str:
    return f"{role} {name_of(examples[at], positions[at])}".lstrip()


class Source:
    """The values of one basic kernel, computed in this process.

    ``symmetric`` says that both sides are the same examples and that the caller will mirror the
    block instead of asking for its transpose.
    """

    def __init__(self, kernel: Basic, rows: Side, columns: Side, work: Work) -> None:
        self.kernel, self.rows, self.columns, self.work = kernel, rows, columns, work
        self._sides: tuple[Encoded, Encoded] | None = None

    def encoded(self) -> tuple[Encoded, Encoded]:
        if self._sides is None:
            rows, columns = (s.encoded(self.kernel, self.work) for s in (self.rows, self.columns))
            rows.check_job(columns)
            self._sides = rows, columns
        return self._sides

    def diagonal(self, rows: Indices) -> Floats:
        ours = self.encoded()[0]
        return self._charged(len(rows), ours.diagonal, rows)

    def block(self, rows: Indices, columns: Indices | None, symmetric: bool) -> Pending:
        ours, theirs = self.encoded()
        width = theirs.size if columns is None else len(columns)
        upper = symmetric and (
            len(rows) == width if columns is None else np.array_equal(rows, columns)
        )
        evaluations = width * (width + 1) // 2 if upper else len(rows) * width
        return partial(self._charged, evaluations, ours.block, rows, theirs, columns, upper)

    def weighted_sums(self, rows: Indices, coefficients: Floats) -> Pending:
        ours, theirs = self.encoded()
        return partial(
            self._charged, len(rows) * theirs.size, ours.weighted_sums, rows, theirs, coefficients
        )

    def _charged(self, evaluations: int, compute: Callable[..., Floats], *args: Any) -> Floats:
        started = time.perf_counter()
        values = compute(*args, self.work)
        self.work.kernel_evaluations += evaluations
        self.work.kernel_seconds += time.perf_counter() - started
        return values


OpenSource = Callable[[Basic, Side, Side, Work], Source]


class KernelMatrix:
    """``open_source`` can put a store in front of each basic kernel, or a cluster behind it."""

    def __init__(
        self,
        kernel: Expression,
        rows: Side,
        columns: Side,
        work: Work,
        open_source: OpenSource = Source,
    ) -> None:
        kernel.check()
        self.rows, self.columns = rows, columns
        self._terms = list(kernel.terms().values())
        basics = [basic for term in self._terms for basic in term.basics()]
        families = {basic.family(): basic for basic in basics}
        opened = {
            family: open_source(basic, rows, columns, work) for family, basic in families.items()
        }
        self._sources = {id(basic): opened[basic.family()] for basic in basics}

    def diagonal(self) -> Floats:
        rows = index_range(0, len(self.rows))
        return self._combined(self._terms, rows, lambda source: partial(source.diagonal, rows))()

    def row(self, number: int) -> Floats:
        return self.block(np.array([number], dtype=np.int64))()[0]

    def block(
        self, rows: Indices, columns: Indices | None = None, symmetric: bool = False
    ) -> Pending:
        return self._combined(
            self._terms, rows, lambda source: source.block(rows, columns, symmetric)
        )

    def weighted_sums(self, rows: Indices, coefficients: Floats) -> Pending:
        """``block(rows) @ coefficients.T`` for each additive term: shape (terms, rows, outputs)."""
        started = [self._sums_of(term, rows, coefficients) for term in self._terms]
        return lambda: np.stack([sums() for sums in started])

    def _sums_of(self, term: Expression, rows: Indices, coefficients: Floats) -> Pending:
        if id(term) in self._sources:
            return self._combined(
                [term], rows, lambda source: source.weighted_sums(rows, coefficients)
            )
        block = self._combined([term], rows, lambda source: source.block(rows, None, False))
        return lambda: weigh(block(), coefficients)

    def _combined(
        self, terms: list[Expression], rows: Indices, start: Callable[[Source], Pending]
    ) -> Pending:
        sources = self._sources
        needed = {sources[id(basic)]: None for term in terms for basic in term.basics()}
        started = {source: start(source) for source in needed}

        def finish() -> Floats:
            values = {source: pending() for source, pending in started.items()}
            parts = (term.evaluate(lambda basic: values[sources[id(basic)]]) for term in terms)
            return finite(reduce(np.add, parts), self.rows, rows)

        return finish


def finite(values: Floats, side: Side, rows: Indices) -> Floats:
    """``values``, unless one has overflowed."""
    # The sum is the quicker test, but can overflow on its own.
    if math.isfinite(np.einsum("i->", values.ravel())) or np.isfinite(values).all():
        return values
    culprit = int(rows[np.argwhere(~np.isfinite(values))[0][0]])
    raise InputError(
        f"{side.name(culprit)}: a kernel value overflows float64; normalise the kernel, or use a "
        "smaller decay or degree"
    )
