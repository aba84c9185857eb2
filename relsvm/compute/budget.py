"""The memory for kernel values, where the user names none."""

import math
import multiprocessing
import sys
import threading
import weakref
from contextlib import suppress
from typing import ClassVar, Literal

from relsvm.kernels.context import product_threads, thread_count
from relsvm.solvers.memory import free_memory

CacheSize = float | Literal["auto"]

_MOST_MB = 4096
# The solver's path depends on its budget, which so does not follow each small change in memory.
_STEP_MB = 64


class Budget:
    """While it lives, the ``needed`` bytes that it may take are not offered to another thread."""

    _living: ClassVar["weakref.WeakSet[Budget]"] = weakref.WeakSet()
    _lock: ClassVar[threading.Lock] = threading.Lock()

    def __init__(self, cache_mb: CacheSize, needed: float = 0) -> None:
        with self._lock:
            self.megabytes, self.reason = (
                self._automatic() if cache_mb == "auto" else (cache_mb, "as given")
            )
            self.bytes = int(self.megabytes * 2**20)
            self._promised = min(needed, self.bytes)
            self._living.add(self)

    def _automatic(self) -> tuple[float, str]:
        half = max(0, free_memory() - sum(other._promised for other in self._living)) / 2 / 2**20
        reason = "half of the free memory"
        # joblib and Dask give each of their workers its share of the cores.
        if multiprocessing.parent_process() and (share := product_threads() / thread_count(-1)) < 1:
            half, reason = half * share, f"this worker's share of {reason}"
        if (allowed := _allowed_by_dask() / 2 / 2**20) < half:
            half, reason = allowed, "half of what Dask allows a task"
        if half >= _MOST_MB:
            return _MOST_MB, "the default"
        return int(half // _STEP_MB * _STEP_MB or half), reason


def _allowed_by_dask() -> float:
    """On one of its workers, each thread's share of the limit past which it is killed."""
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):  # this is no worker
            worker = distributed.get_worker()
            return float(worker.memory_manager.memory_limit or math.inf) / worker.state.nthreads
    return math.inf
