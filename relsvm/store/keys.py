"""Keys: the 128-bit digests by which a store knows examples."""

from collections.abc import Iterable

import numpy as np
import xxhash
from numpy.typing import NDArray

from relsvm._util.arrays import Indices

KEY_BYTES = 16
# Of shape (keys, 2): the two halves of each.
Keys = NDArray[np.uint64]


def keys_of(contents: Iterable[bytes]) -> Keys:
    return as_keys(b"".join(map(xxhash.xxh3_128_digest, contents)))


def numbered_keys(count: int) -> Keys:
    """For columns that are no examples."""
    return as_keys(b"".join(str(n).encode().ljust(KEY_BYTES, b"\0") for n in range(count)))


def as_keys(spelled: bytes) -> Keys:
    return np.frombuffer(spelled, "<u8").reshape(-1, 2)


class KeyIndex:
    """Numbers keys by the position where each first appears, so equal examples are one."""

    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        self._order = np.argsort(keys[:, 0], kind="stable")
        self._sorted = keys[self._order, 0]
        found = self.find(keys)
        # Of two keys that share their first half, only one can be found.
        self.numbers: Indices = np.where(found < 0, np.arange(len(keys)), found)

    def find(self, keys: Keys) -> Indices:
        """Their numbers, with -1 for those that are not here."""
        ranks = np.minimum(np.searchsorted(self._sorted, keys[:, 0]), len(self._sorted) - 1)
        nearest = self._order[ranks]
        same = (self._sorted[ranks] == keys[:, 0]) & (self.keys[nearest, 1] == keys[:, 1])
        return np.where(same, nearest, -1)
