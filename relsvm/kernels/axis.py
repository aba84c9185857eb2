"""The examples along the rows or the columns of a kernel matrix."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from relsvm._util.arrays import Floats, Indices
from relsvm.data.examples import AnyExample, Example, name_of
from relsvm.errors import InputError
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import Encoded

if TYPE_CHECKING:
    from relsvm.kernels.base import Kernel


class Axis:
    """Examples, encoded for each kernel when first needed.

    ``positions`` are the numbers by which messages name them, if not 0, 1, 2 and so on.
    """

    def __init__(
        self, examples: Sequence[AnyExample], positions: Sequence[int] | None = None, role: str = ""
    ) -> None:
        self._positions, self._role = positions or range(len(examples)), role
        self.examples = [example for example in examples if isinstance(example, Example)]
        if len(self.examples) < len(examples):
            at = next(at for at, item in enumerate(examples) if not isinstance(item, Example))
            name = f"{role} {name_of(examples[at], self._positions[at])}".lstrip()
            raise InputError(f"{name} holds sentences, not trees: run a Linker first")
        self._encoded: dict[str, Encoded] = {}

    def __len__(self) -> int:
        return len(self.examples)

    def name(self, at: int) -> str:
        return f"{self._role} {name_of(self.examples[at], self._positions[at])}".lstrip()

    def part(self, places: Indices) -> Axis:
        """Its messages keep the examples' numbers."""
        own = places.tolist()
        return Axis([self.examples[at] for at in own], [self._positions[at] for at in own])

    def encoded(self, kernel: Kernel, context: Context) -> Encoded:
        """For a kernel that is not made of others."""
        identity = kernel.identity()
        if (found := self._encoded.get(identity)) is None:
            found = self._encoded[identity] = kernel.encoding(self.examples, self.name, context)
        return found

    def forget_all_but(self, kernel: Kernel) -> None:
        """A user's kernel that counts its calls has a new identity after each."""
        known = self._encoded
        self._encoded = {i: known[i] for b in kernel.basics() if (i := b.identity()) in known}

    def finite(self, values: Floats, rows: Indices) -> Floats:
        """``values``, which belong to the examples ``rows``, unless one has overflowed."""
        # The sum is the quicker test, but can overflow on its own.
        if math.isfinite(np.einsum("i->", values.ravel())) or np.isfinite(values).all():
            return values
        culprit = int(rows[np.argwhere(~np.isfinite(values))[0][0]])
        raise InputError(
            f"{self.name(culprit)}: a kernel value overflows float64; normalise the kernel, or "
            "use a smaller decay or degree"
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_encoded": {}}
