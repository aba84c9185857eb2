"""The two kinds of array that pass between the layers."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

# Kernel values that one step of a bulk job holds at once: 32 MB.
BATCH_VALUES = 2**22


def index_range(start: int, stop: int) -> Indices:
    return np.arange(start, stop, dtype=np.int64)


def index_runs(size: int, length: int) -> list[Indices]:
    """0 to ``size``, in consecutive runs of at most ``length``."""
    length = max(1, length)
    return [index_range(start, min(size, start + length)) for start in range(0, size, length)]


def inverse_roots(squares: Floats) -> Floats:
    """1 / √x, the factor that normalises; a norm of 0 counts as 1, so its values stay 0."""
    return 1 / np.sqrt(np.where(squares > 0, squares, 1.0))


def numbered(items: Iterable[Hashable]) -> Indices:
    """Equal items get one number, in the order of their first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items], np.int64)
