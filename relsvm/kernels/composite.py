"""Sums and products of kernels."""

import copy
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, ClassVar

import numpy as np

from relsvm._util.arrays import Floats
from relsvm.errors import InputError
from relsvm.kernels.base import Kernel
from relsvm.kernels.parameters import Parameters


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
        if self._computes_in_python() or self._has_own_features():
            raise InputError(f"a {self.name} cannot define compute or features: subclass Kernel")
        if not self.parts or "type" in self.parts:
            raise InputError(f"a {self.name} of kernels needs parts, and none may be named 'type'")
        for name, part in self.parts.items():
            if not isinstance(part, Kernel):
                raise InputError(f"the part {name!r} of a {self.name} is not a kernel: {part!r}")
            part.check()

    def to_dict(self) -> dict[str, Any]:
        return Parameters.to_dict(self)

    def basics(self) -> Iterator[Kernel]:
        for part in self.parts.values():
            yield from part.basics()

    def _unweighted(self, value_of: Callable[[Kernel], Floats]) -> Floats:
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
    """``Sum(words=LexicalKernel(), syntax=PairKernel())``; ``+`` chooses the names itself.

    Parameters
    ----------
    **parts : Kernel
    weight : float
        A factor on the whole.
    """

    name = "sum"
    _operation = np.add

    def terms(self) -> dict[str, Kernel]:
        return {
            f"{name}__{inner}" if isinstance(part, Sum) else name: _weighted(term, self.weight)
            for name, part in self.parts.items()
            for inner, term in part.terms().items()
        }


class Product(_Composite):
    """The product of its named parts, value by value.

    Parameters
    ----------
    **parts : Kernel
    weight : float
        A factor on the whole.
    """

    name = "product"
    _operation = np.multiply


def _weighted(term: Kernel, factor: float) -> Kernel:
    # Shallow, since each prediction asks for the terms, and a deep copy has another identity.
    own = copy.copy(term)
    own.weight = term.weight * factor
    return own
