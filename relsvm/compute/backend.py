"""Stacking the sources of one computation: a store, over a cluster, over the engine."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from relsvm._util.arrays import Indices
from relsvm._util.atomic import PathLike
from relsvm.compute.combined import CombinedSource
from relsvm.compute.engine import EngineSource
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context
from relsvm.solvers import BlockSource

if TYPE_CHECKING:
    from relsvm.compute.cluster import Cluster
    from relsvm.store.sources import StoredContext


@dataclass(frozen=True)
class Backend:
    context: Context
    store: StoredContext | None = None
    cluster: Cluster | None = None
    _remote: list[Any] = field(default_factory=list)

    def source(self, kernel: Kernel, rows: Axis, columns: Axis) -> CombinedSource:
        def open_basic(basic: Kernel) -> BlockSource:
            engine = EngineSource(basic, rows, columns, self.context)
            if basic.cheap:
                return engine
            computing = self.cluster.wrap(engine) if self.cluster else engine
            source = self.store.wrap(computing, basic, rows, columns) if self.store else computing
            if self.cluster:
                self._remote.append(source)
            return source

        self._remote.clear()
        return CombinedSource(kernel, rows, columns, open_basic)

    def expect(self, rows: Indices, columns: Indices) -> None:
        """Announce a block of the latest source, so that a cluster can start on it."""
        for source in self._remote:
            source.expect(rows, columns)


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
        cluster = stored = None
        if client is not None:
            from relsvm.compute.cluster import open_cluster

            cluster = stack.enter_context(open_cluster(client))
        if store is not None:
            from relsvm.store.sources import StoredContext

            stored = stack.enter_context(StoredContext(n_jobs, store, must_store))
        context = stored or Context(n_jobs)
        yield Backend(context, stored, cluster)
    context.cutoffs.warn()
