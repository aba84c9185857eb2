"""A kernel from a plain function."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from relsvm.errors import InputError
from relsvm.kernels.base import Kernel


@dataclass(eq=False, repr=False)
class FunctionKernel(Kernel):
    """A function as a kernel, so that it can be a part of sums and products.

    Parameters
    ----------
    function : callable
        ``function(X, Y)`` returns the matrix of X against Y, as ``Kernel.compute`` does.
    name : str, optional
        Its name in a sum, and for ``load(path, kernels={name: function})``. By default the
        function's own, or ``"function"``.
    weight : float
        A factor on its values.
    """

    function: Callable[[Any, Any], Any]
    name: str = ""
    weight: float = field(default=1.0, kw_only=True)

    def __post_init__(self) -> None:
        own = getattr(self.function, "__name__", "")
        self.name = self.name or (own if _is_a_name(own) else "function")

    @property
    def reads_columns(self) -> Sequence[str]:  # type: ignore[override]
        """The function's own attribute of this name."""
        return getattr(self.function, "reads_columns", ())

    def check(self) -> None:
        super().check()
        if not callable(self.function):
            raise InputError(f"a FunctionKernel needs a function of X and Y, got {self.function!r}")
        if not _is_a_name(self.name):
            raise InputError(
                "a FunctionKernel's name must be text without '__', other than 'type' and "
                f"'weight', got {self.name!r}"
            )

    def compute(self, X: Any, Y: Any) -> Any:
        return self.function(X, Y)

    def saved_name(self) -> str:
        return self.name

    def __deepcopy__(self, memo: dict[int, Any]) -> FunctionKernel:
        # The function may be an object that holds gigabytes.
        return copy.copy(self)

    def __repr__(self) -> str:
        weight = "" if self.weight == 1 else f", weight={self.weight!r}"
        return f"FunctionKernel(name={self.name!r}{weight})"


def _is_a_name(name: Any) -> bool:
    return (
        isinstance(name, str)
        and "__" not in name
        and name not in ("", "<lambda>", "type", "weight")
    )
