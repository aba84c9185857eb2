from collections.abc import Sequence
from enum import Enum

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Indices = NDArray[np.int64]

class BracketError(ValueError):
    """``args`` are the cause, its offset in UTF-8 bytes, and whether it is a limit."""

class LimitError(ValueError):
    """``args`` are the cause, the row's example and the column's, or -1 for none."""

class Dialect(Enum):
    standard = 0
    svmlight = 1

class Marks(Enum):
    keep = 0
    drop = 1
    literal = 2

class Kind(Enum):
    st = 0
    st_v12 = 1
    sst = 2
    sst_bow = 3
    ptk = 4
    st_bow = 5

class Aggregate(Enum):
    max = 0
    sum = 1
    mean = 2

class Method(Enum):
    exact = 0
    naive = 1
    fast = 2
    beam = 3

def canonical(text: str, dialect: Dialect, marks: Marks) -> str: ...
def preorder(text: str) -> list[tuple[str, str, int]]: ...
def escape(token: str, is_label: bool) -> str: ...
def vector_paths() -> list[str]: ...
def add_weighted(values: _Floats, coefficients: _Floats, sums: _Floats) -> None: ...

class Spec:
    @staticmethod
    def for_trees(
        kind: Kind,
        decay: float,
        mu: float,
        max_subsequence: int | None,
        normalize: bool,
        terminal_factor: float = 1.0,
    ) -> Spec: ...
    @staticmethod
    def for_pairs(
        decay: float,
        normalize: bool,
        placeholders: bool,
        aggregate: Aggregate,
        product: bool,
        method: Method,
        beam_width: int,
        beam_from_assignment: bool,
        best_on_limit: bool,
    ) -> Spec: ...
    @property
    def slots(self) -> int: ...
    @property
    def aggregate(self) -> Aggregate: ...
    @property
    def normalize(self) -> bool: ...
    @property
    def folds(self) -> bool: ...

class Workspace:
    def __init__(self, threads: int) -> None: ...
    @property
    def delta_iterations(self) -> int: ...
    @property
    def vector_path(self) -> str: ...
    def take_cutoffs(self) -> list[tuple[int, int, float]]: ...

class Forest:
    def __init__(self, spec: Spec, trees: Sequence[str], workspace: Workspace) -> None: ...
    def placeholder_counts(self) -> list[int]: ...
    def shard_cuts(self, examples: _Indices, shard_width: int) -> list[int]: ...
    def plain_kernels(
        self, left: _Indices, right: _Indices, out: _Floats, workspace: Workspace
    ) -> None: ...

class ScaledForest:
    def __init__(self, forest: Forest, self_kernels: _Floats) -> None: ...

class ColumnIndex:
    def __init__(
        self, forest: ScaledForest, examples: _Indices, shard_width: int, workspace: Workspace
    ) -> None: ...

class FoldedWeights:
    def __init__(
        self, forest: ScaledForest, examples: _Indices, coefficients: _Floats, workspace: Workspace
    ) -> None: ...

class Matrix:
    def __init__(self, rows: ScaledForest, columns: ScaledForest) -> None: ...
    def block(
        self, rows: _Indices, columns: ColumnIndex, upper: bool, out: _Floats, workspace: Workspace
    ) -> None: ...
    def weighted_sums(
        self, rows: _Indices, folded: FoldedWeights, out: _Floats, workspace: Workspace
    ) -> None: ...
    def weighted_values(
        self,
        rows: _Indices,
        columns: ColumnIndex,
        coefficients: _Floats,
        out: _Floats,
        workspace: Workspace,
    ) -> None: ...
    def diagonal(self, examples: _Indices, out: _Floats, workspace: Workspace) -> None: ...
    def correspondence(
        self, row: int, column: int, workspace: Workspace
    ) -> list[tuple[int, int]]: ...
