from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]

class Solver:
    def __init__(
        self,
        diagonal: _Floats,
        targets: _Floats,
        lower: _Floats,
        upper: _Floats,
        tolerance: float,
        shrinking: bool,
    ) -> None: ...
    def advance(self, rows: _Floats | Callable[[int], _Floats], steps: int) -> bool: ...
    def unshrink(self, rows: _Floats | Callable[[int], _Floats]) -> None: ...
    @property
    def coefficients(self) -> _Floats: ...
    @property
    def gradient(self) -> _Floats: ...
    @property
    def iterations(self) -> int: ...
