"""Gathering computed rows into blocks, and writing those behind the solver's back."""

from __future__ import annotations

import time
import warnings
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from relsvm._util.arrays import Floats
from relsvm.errors import DataWarning, InputError
from relsvm.kernels.context import Cost
from relsvm.store.blocks import KEY, KEY_BYTES, Block, Keys, write_block
from relsvm.store.folder import Store

# Blocks grow with the job: a run has to wait for its last one, and a long run wants few files.
_SMALLEST_BLOCK_BYTES, _LARGEST_BLOCK_BYTES = 3 * 2**20, 2**24
_BLOCK_SHARE_OF_JOB = 1 / 16
# A kill loses about this much work.
_BLOCK_SECONDS = 1.0
_BLOCKS_IN_FLIGHT = 4


class Draft:
    """A block that is still growing. Its rows can be read from memory until they are on disk."""

    def __init__(self, family: str, column_keys: Keys, capacity: int) -> None:
        self.family, self.column_keys = family, column_keys
        self.row_keys = np.empty(capacity, KEY)
        self.values: Floats | None = np.empty((capacity, len(column_keys)))
        self.size = 0
        self.cost = Cost()
        self.block: Block | None = None

    @property
    def room(self) -> int:
        return len(self.row_keys) - self.size

    def read_rows(self, rows: Sequence[int]) -> Floats:
        if self.block:
            return self.block.read_rows(rows)
        if self.values is None:  # it could not be written, which was reported then
            return np.full((len(rows), len(self.column_keys)), np.nan)
        return self.values[rows]


class Writer:
    """After a failed write it writes no more: with ``strict`` an error, and else one warning."""

    def __init__(self, store: Store, strict: bool) -> None:
        self._store, self._strict = store, strict
        self.failed = False
        self._drafts: list[Draft] = []
        self._bytes, self._oldest = 0, 0.0
        self._flushed_bytes, self._block_bytes = 0, _SMALLEST_BLOCK_BYTES
        self._thread = ThreadPoolExecutor(1, "relsvm-store")
        self._writing: deque[tuple[Draft, Future[Block]]] = deque()

    def new_draft(self, family: str, column_keys: Keys, rows: int) -> Draft:
        if not self._drafts:
            self._oldest = time.monotonic()
        capacity = max(rows, self._block_bytes // (8 * len(column_keys) + KEY_BYTES))
        self._drafts.append(Draft(family, column_keys, capacity))
        return self._drafts[-1]

    def append(self, draft: Draft, row_keys: Keys, values: Floats, cost: Cost) -> None:
        assert draft.values is not None
        start, draft.size = draft.size, draft.size + len(values)
        draft.row_keys[start : draft.size] = row_keys
        draft.values[start : draft.size] = values
        draft.cost = draft.cost.plus(cost)
        self._bytes += values.nbytes
        waited = time.monotonic() - self._oldest + cost.seconds
        if not draft.room or self._bytes >= self._block_bytes or waited >= _BLOCK_SECONDS:
            self.flush()

    def flush(self) -> None:
        self._flushed_bytes += self._bytes
        # By doubling, so that most blocks have the shape of the one before.
        if 2 * self._block_bytes <= _BLOCK_SHARE_OF_JOB * self._flushed_bytes:
            self._block_bytes = min(2 * self._block_bytes, _LARGEST_BLOCK_BYTES)
        drafts, self._drafts, self._bytes = self._drafts, [], 0
        for draft in drafts:
            draft.row_keys = draft.row_keys[: draft.size]  # leaves it no room
            self._writing.append((draft, self._thread.submit(self._write, draft)))
        self._collect(_BLOCKS_IN_FLIGHT)

    def close(self) -> None:
        try:
            self.flush()
            self._collect(0)
        finally:
            self._thread.shutdown()

    def _write(self, draft: Draft) -> Block:
        path = self._store.new_block_path(draft.family, time.time_ns())
        assert draft.values is not None
        values = draft.values[: draft.size]
        return write_block(
            path, draft.family, draft.row_keys, draft.column_keys, values, draft.cost
        )

    def _collect(self, left_in_flight: int) -> None:
        while self._writing and (len(self._writing) > left_in_flight or self._writing[0][1].done()):
            draft, written = self._writing.popleft()
            try:
                draft.block = written.result()
            except InputError as error:
                self._fail(error)
            draft.values = None

    def _fail(self, error: InputError) -> None:
        if self.failed:
            return
        self.failed = True
        if self._strict:
            raise error
        warnings.warn(f"{error}; going on without adding to the store", DataWarning, stacklevel=2)
