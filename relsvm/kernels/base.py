"""Kernel objects: parameters only, composed with ``+``, ``*`` and weights."""

from __future__ import annotations

import copy
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from relsvm.arrays import Floats, index_range
from relsvm.checks import check_number
from relsvm.errors import InputError
from relsvm.examples import Example, as_examples
from relsvm.kernels.encoded import Encoded, Namer
from relsvm.kernels.matrix import KernelMatrix, Side, finite
from relsvm.kernels.parameters import Parameters
from relsvm.work import Work


class Kernel(Parameters, ABC):
    """Every kernel has a ``weight`` that multiplies it; ``0.5 * kernel`` is a copy with half."""

    weight: float
    # Keeps numpy from treating `numpy.float64(2) * kernel` as an array operation.
    __array_ufunc__ = None

    def __call__(self, X: Any, Y: Any = None, *, n_jobs: int | None = None) -> Floats:
        """The matrix of X against Y, or against itself."""
        rows = Side(as_examples(X))
        columns = rows if Y is None else Side(as_examples(Y), role="column")
        matrix = KernelMatrix(self, rows, columns, Work(n_jobs))
        return matrix.block(index_range(0, len(rows)), symmetric=Y is None)()

    def diag(self, X: Any, *, n_jobs: int | None = None) -> Floats:
        """Each example's kernel with itself."""
        self.check()
        side, work = Side(as_examples(X)), Work(n_jobs)
        items = index_range(0, len(side))
        values = self.evaluate(lambda basic: side.encoded(basic, work).diagonal(items, work))
        return finite(values, side, items)

    def check(self) -> None:
        """Raise an ``InputError`` if a parameter is out of range."""
        check_number("a kernel's weight", self.weight, at_least=0)

    @abstractmethod
    def basics(self) -> Iterator[BasicKernel]:
        """The kernels at the leaves of the expression."""

    def terms(self) -> dict[str, Kernel]:
        """Named kernels, none of them a sum, that add up to this one."""
        return {self.name: self}

    def evaluate(self, value_of: Callable[[BasicKernel], Floats]) -> Floats:
        """Combine the unweighted values of the basic kernels."""
        values = self._unweighted(value_of)
        return values if self.weight == 1 else self.weight * values

    @abstractmethod
    def _unweighted(self, value_of: Callable[[BasicKernel], Floats]) -> Floats: ...

    def __add__(self, other: Kernel) -> Kernel:
        return Sum.of(self, other) if isinstance(other, Kernel) else NotImplemented

    def __radd__(self, other: int) -> Kernel:
        # The 0 that sum() starts from.
        return copy.deepcopy(self) if other == 0 else NotImplemented

    def __mul__(self, other: Kernel | float) -> Kernel:
        if isinstance(other, Kernel):
            return Product.of(self, other)
        if not isinstance(other, Real):
            return NotImplemented
        return copy.deepcopy(self).set_params(weight=self.weight * other)

    __rmul__ = __mul__


@dataclass(eq=False, repr=False)
class BasicKernel(Kernel):
    """A kernel that is not made of others. Subclasses are dataclasses of their parameters."""

    weight: float = field(default=1.0, kw_only=True)
    # Computed faster than it could be read from a store or fetched from a cluster.
    cheap: ClassVar[bool] = False

    @abstractmethod
    def encode(self, examples: Sequence[Example], name: Namer, work: Work) -> Encoded:
        """Prepare the examples, or say which of them this kernel cannot take."""

    def family(self) -> str:
        """Equal for two kernels exactly if their values are, weight aside."""
        params = {
            name: float(value) if type(value) is int else value
            for name, value in self.to_dict().items()
            if name != "weight"
        }
        return json.dumps(params, sort_keys=True)

    def basics(self) -> Iterator[BasicKernel]:
        yield self

    def _unweighted(self, value_of: Callable[[BasicKernel], Floats]) -> Floats:
        return value_of(self)


class _Composite(Kernel):
    """Named parts, so that nested parameters read ``pair__decay``, not ``k1__k2__decay``."""

    _operation: ClassVar[np.ufunc]

    def __init__(self, *, weight: float = 1.0, **parts: Kernel) -> None:
        self.weight = weight
        self.parts = parts

    @classmethod
    def of(cls, *kernels: Kernel) -> Kernel:
        """Parts are copied and named after their types; a repeated name gets ``_2``, ``_3``..."""
        parts: dict[str, Kernel] = {}
        for kernel in kernels:
            named = {kernel.name: kernel}
            if isinstance(kernel, cls) and kernel.weight == 1:
                named = kernel.parts
            for name, part in named.items():
                names = [name, *(f"{name}_{n}" for n in range(2, len(parts) + 2))]
                parts[next(n for n in names if n not in parts)] = copy.deepcopy(part)
        return cls(weight=1.0, **parts)

    def _parameters(self) -> dict[str, Any]:
        return {**self.parts, "weight": self.weight}

    def _assign(self, name: str, value: Any) -> None:
        if name == "weight":
            self.weight = value
        else:
            self.parts[name] = value

    def check(self) -> None:
        super().check()
        if not self.parts or "type" in self.parts:
            raise InputError(f"a {self.name} of kernels needs parts, and none may be named 'type'")
        for name, part in self.parts.items():
            if not isinstance(part, Kernel):
                raise InputError(f"the part {name!r} of a {self.name} is not a kernel: {part!r}")
            part.check()

    def basics(self) -> Iterator[BasicKernel]:
        for part in self.parts.values():
            yield from part.basics()

    def _unweighted(self, value_of: Callable[[BasicKernel], Floats]) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):  # reported later, with the example
            return reduce(
                self._operation, (part.evaluate(value_of) for part in self.parts.values())
            )

    def __repr__(self) -> str:
        sign = " + " if isinstance(self, Sum) else " * "
        inner = sign.join(
            f"({p!r})" if isinstance(p, Sum) else repr(p) for p in self.parts.values()
        )
        return inner if self.weight == 1 else f"{self.weight!r} * ({inner})"


class Sum(_Composite):
    """``Sum(words=LexicalKernel(), syntax=PairKernel())``; ``+`` chooses the names itself."""

    name = "sum"
    _operation = np.add

    def terms(self) -> dict[str, Kernel]:
        return {
            f"{name}__{inner}" if isinstance(part, Sum) else name: self.weight * term
            for name, part in self.parts.items()
            for inner, term in part.terms().items()
        }


class Product(_Composite):
    """The product of its named parts, value by value."""

    name = "product"
    _operation = np.multiply
