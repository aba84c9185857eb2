"""Where kernel values come from: this process's threads, a store, a Dask cluster."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from relsvm.arrays import Floats
from relsvm.atomic import PathLike
from relsvm.kernels import Kernel
from relsvm.kernels.matrix import KernelMatrix, OpenSource, Pending, Side, Source
from relsvm.work import Work


@dataclass(frozen=True)
class Backend:
    work: Work
    open_source: OpenSource = Source
    # Requests to have under way at once. Above 1, the examples are on a cluster.
    window: int = 1

    def matrix(self, kernel: Kernel, rows: Side, columns: Side) -> KernelMatrix:
        return KernelMatrix(kernel, rows, columns, self.work, self.open_source)

    def results(self, requests: Iterable[Pending]) -> Iterator[Floats]:
        """Each request's values, in order, with later ones already started."""
        started: deque[Pending] = deque()
        for request in requests:
            started.append(request)
            if len(started) == self.window:
                yield started.popleft()()
        while started:
            yield started.popleft()()


@contextmanager
def open_backend(
    n_jobs: int | None = None,
    store: PathLike | None = None,
    client: Any = None,
    *,
    must_store: bool = False,
) -> Iterator[Backend]:
    """``client`` is a ``distributed.Client`` or a scheduler's address.

    A store that cannot be written to gives a warning, or with ``must_store`` an error.
    """
    # Both imports are late, since h5py and Dask are slow to load and often not needed.
    with ExitStack() as stack:
        open_source: OpenSource = Source
        window = 1
        if client is not None:
            from relsvm.cluster import Cluster

            cluster = stack.enter_context(Cluster(client))
            open_source, window = cluster.open_source, cluster.window
        if store is None:
            yield Backend(Work(n_jobs), open_source, window)
            return
        from relsvm.store.sources import StoredWork

        work = stack.enter_context(StoredWork(n_jobs, store, open_source, must_store))
        yield Backend(work, work.open_source, window)
