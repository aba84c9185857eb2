"""Gathering computed values into blocks, and writing those behind the solver's back."""

import time
import warnings
from collections import Counter, deque
from concurrent.futures import Future, ThreadPoolExecutor

from relsvm._util.arrays import Floats, Indices
from relsvm.errors import DataWarning, InputError
from relsvm.kernels.context import Cost
from relsvm.store.blocks import Block
from relsvm.store.family import Family
from relsvm.store.holdings import Holdings
from relsvm.store.merging import tidy
from relsvm.store.parts import Draft

# Blocks grow with the job: a run has to wait for its last one, and a long run wants few files.
_SMALLEST_BLOCK_BYTES, _LARGEST_BLOCK_BYTES = 2**22, 2**26
_BLOCK_SHARE_OF_JOB = 1 / 4
# A kill loses about this much work.
_BLOCK_SECONDS = 1.0
# The solver waits while more than this is still to be written.
_BYTES_IN_FLIGHT = 2**27


class Writer:
    """After a failed write it writes no more: with ``strict`` an error, and else one warning."""

    def __init__(self, strict: bool) -> None:
        self._strict, self._failed = strict, False
        self._growing: dict[Holdings, Draft] = {}
        self._bytes, self._flushed_bytes, self._flushed_at = 0, 0, time.monotonic()
        self._thread = ThreadPoolExecutor(1, "relsvm-store")
        self._writing: deque[tuple[Holdings, Draft, Future[Block]]] = deque()
        self._written: Counter[Family] = Counter()

    def add(
        self,
        holdings: Holdings,
        rows: Indices,
        columns: Indices,
        values: Floats,
        cost: Cost,
        triangular: bool = False,
    ) -> None:
        """The holdings can read them at once."""
        if self._failed or not values.size:
            return
        share = int(_BLOCK_SHARE_OF_JOB * self._flushed_bytes)
        block_bytes = min(max(_SMALLEST_BLOCK_BYTES, share), _LARGEST_BLOCK_BYTES)
        if holdings in self._growing and not self._growing[holdings].has_room(values.size):
            self.flush()
        if holdings not in self._growing:
            self._growing[holdings] = Draft(values.size + block_bytes // 4)
            holdings.drafts.append(self._growing[holdings])
        draft = self._growing[holdings]
        self._bytes -= draft.values.nbytes
        draft.add(rows, columns, values, triangular)
        draft.cost = draft.cost.plus(cost)
        self._bytes += draft.values.nbytes
        if self._bytes >= block_bytes or time.monotonic() - self._flushed_at >= _BLOCK_SECONDS:
            self.flush()

    def flush(self) -> None:
        growing, self._growing = self._growing, {}
        self._flushed_bytes += self._bytes
        self._bytes, self._flushed_at = 0, time.monotonic()
        for holdings, draft in growing.items():
            written = self._thread.submit(holdings.family.write, holdings.index.keys, draft)
            self._writing.append((holdings, draft, written))
        self._collect(_BYTES_IN_FLIGHT)

    def close(self) -> None:
        try:
            self.flush()
            self._collect(0)
        finally:
            self._thread.shutdown()

    def tidy(self) -> None:
        """Merge what has piled up in the families that were written to."""
        if self._failed:
            return
        try:
            for family, blocks in self._written.items():
                tidy(family, blocks)
        except (InputError, OSError) as error:
            warnings.warn(f"{error}; the store is left uncompacted", DataWarning, stacklevel=2)

    def _collect(self, bytes_in_flight: int) -> None:
        while self._writing and (
            self._writing[0][2].done()
            or sum(draft.values.nbytes for _, draft, _ in self._writing) > bytes_in_flight
        ):
            holdings, draft, written = self._writing.popleft()
            holdings.drafts.remove(draft)
            try:
                holdings.learn(written.result(), is_checked=True)
                self._written[holdings.family] += 1
            except InputError as error:
                self._fail(error)

    def _fail(self, error: InputError) -> None:
        if self._failed:
            return
        self._failed = True
        if self._strict:
            raise error
        warnings.warn(f"{error}; going on without adding to the store", DataWarning, stacklevel=2)
