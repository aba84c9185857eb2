import numpy as np
from numpy.typing import NDArray

_Numbers = NDArray[np.int32]

def overlap(
    parts: NDArray[np.int64], members: _Numbers, row_places: _Numbers, column_places: _Numbers
) -> int:
    """At least as many cells as ``gather`` would fill, found without the values."""

def gather(
    parts: NDArray[np.int64],
    members: _Numbers,
    row_places: _Numbers,
    column_places: _Numbers,
    values: NDArray[np.uint8],
    out: NDArray[np.float64],
) -> int:
    """Fill the NaNs of ``out`` that the block has values for, and return how many."""
