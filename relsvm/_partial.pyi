from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Indices = NDArray[np.int64]

class Shards: ...

class Subtrees:
    def __init__(self, trees: Sequence[str], roots_only: bool) -> None: ...
    def symbols(self) -> list[tuple[str, str | None]]: ...
    def mark_symbols(self, trees: _Indices, used: NDArray[np.bool_]) -> None: ...
    def shards(
        self, columns: _Indices, groups: _Indices, places: _Indices, threads: int
    ) -> Shards: ...

class Rows:
    def __init__(
        self, forest: Subtrees, groups: _Indices, starts: _Indices, similarities: _Floats
    ) -> None: ...

class Weights:
    def __init__(
        self, decay: float, mu: float, leaf: float, bare: float, max_subsequence: int | None
    ) -> None: ...
    def block(
        self, side: Rows, rows: _Indices, shards: Shards, upper: bool, out: _Floats, threads: int
    ) -> int: ...
    def entries(
        self,
        side: Rows,
        left: _Indices,
        right: _Indices,
        places: _Indices,
        out: _Floats,
        threads: int,
    ) -> int: ...

class PairForest:
    def __init__(
        self,
        trees: Sequence[str],
        decay: float,
        mu: float,
        terminal_factor: float,
        max_subsequence: int | None,
        normalize: bool,
        aggregate: str,
        product: bool,
        best_on_limit: bool,
    ) -> None: ...
    @property
    def self_kernels(self) -> list[list[float]]: ...

class PairMatrix:
    def __init__(self, rows: PairForest, columns: PairForest) -> None: ...
    def block(
        self, rows: _Indices, columns: _Indices, upper: bool, out: _Floats, threads: int
    ) -> int: ...
    def diagonal(self, rows: _Indices, out: _Floats, threads: int) -> int: ...
    def correspondence(self, row: int, column: int) -> list[tuple[int, int]]: ...
    def take_cutoffs(self) -> list[tuple[int, int, float]]: ...
