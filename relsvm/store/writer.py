"""Gathering computed rows into blocks, and writing those behind the solver's back."""

from __future__ import annotations

import time
import warnings
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from relsvm.arrays import Floats
from relsvm.errors import DataWarning, InputError
from relsvm.store.blocks import KEY, Block, Keys, write_block
from relsvm.store.folder import Store
from relsvm.work import Cost

# A kill loses at most about this much work.
_BLOCK_BYTES = 2**22
_BLOCK_SECONDS = 1.0
_BLOCKS_IN_FLIGHT = 4


class Draft:
    """A block that is still growing. Its rows can be read from memory until they are on disk."""

    def __init__(self, family: str, column_keys: Keys) -> None:
        self.family, self.column_keys = family, column_keys
        self.row_keys: list[bytes] = []
        self.rows: list[Floats] = []
        self.cost = Cost()
        self.sealed = False
        self.block: Block | None = None

    def read_rows(self, rows: Sequence[int]) -> Floats:
        if self.block:
            return self.block.read_rows(rows)
        if not self.rows:  # it could not be written, which was reported then
            return np.full((len(rows), len(self.column_keys)), np.nan)
        return np.array([self.rows[row] for row in rows])


class Writer:
    """After a failed write it writes no more: with ``strict`` an error, and else one warning."""

    def __init__(self, store: Store, strict: bool) -> None:
        self._store, self._strict = store, strict
        self.failed = False
        self._drafts: list[Draft] = []
        self._bytes, self._oldest = 0, 0.0
        self._thread = ThreadPoolExecutor(1, "relsvm-store")
        self._writing: deque[tuple[Draft, Future[Block]]] = deque()

    def new_draft(self, family: str, column_keys: Keys) -> Draft:
        if not self._drafts:
            self._oldest = time.monotonic()
        self._drafts.append(Draft(family, column_keys))
        return self._drafts[-1]

    def append(self, draft: Draft, row_keys: Keys, values: Floats, cost: Cost) -> None:
        draft.row_keys += row_keys.tolist()
        draft.rows += list(values)
        draft.cost = draft.cost.plus(cost)
        self._bytes += values.nbytes
        waited = time.monotonic() - self._oldest + cost.seconds
        if self._bytes >= _BLOCK_BYTES or waited >= _BLOCK_SECONDS:
            self.flush()

    def flush(self) -> None:
        drafts, self._drafts, self._bytes = self._drafts, [], 0
        for draft in drafts:
            draft.sealed = True
            if draft.rows:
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
        row_keys = np.array(draft.row_keys, dtype=KEY)
        return write_block(
            path, draft.family, row_keys, draft.column_keys, np.array(draft.rows), draft.cost
        )

    def _collect(self, left_in_flight: int) -> None:
        while self._writing and (len(self._writing) > left_in_flight or self._writing[0][1].done()):
            draft, written = self._writing.popleft()
            try:
                draft.block = written.result()
            except InputError as error:
                self._fail(error)
            draft.rows, draft.row_keys = [], []

    def _fail(self, error: InputError) -> None:
        if self.failed:
            return
        self.failed = True
        if self._strict:
            raise error
        warnings.warn(f"{error}; going on without adding to the store", DataWarning, stacklevel=2)
