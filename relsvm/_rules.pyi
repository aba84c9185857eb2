from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

KEY_VERSION: int
MAX_FRAGMENT_PRODUCTIONS: int

class Selection:
    def __init__(
        self,
        fragments: int,
        rules: bool,
        edits: bool,
        words: bool,
        paths: bool,
        swaps: bool,
        excluded: Vocabulary,
        patterns: Sequence[Sequence[str]],
    ) -> None: ...

# The keys, each example's six group sizes, and the spellings of the keys in `spelled`. An
# example past a limit raises OverflowError(cause, position).
def extract(
    selection: Selection,
    trees: Sequence[str],
    starts: NDArray[np.int64],
    is_pair: NDArray[np.bool_],
    spelled: Vocabulary | None,
    threads: int,
) -> tuple[NDArray[np.uint64], NDArray[np.int64], list[str]]: ...

class Vocabulary:
    def __len__(self) -> int: ...
    def keys(self) -> NDArray[np.uint64]: ...
    def add(self, keys: NDArray[np.uint64]) -> NDArray[np.int32]: ...
    def find(self, keys: NDArray[np.uint64]) -> NDArray[np.int32]: ...
