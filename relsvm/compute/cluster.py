"""Kernel values computed on a Dask cluster. No shared file system is assumed."""

from __future__ import annotations

import threading
import uuid
import warnings
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy as np

from relsvm import __version__
from relsvm._util.arrays import Floats, Indices
from relsvm.compute.engine import EngineSource
from relsvm.errors import InputError, import_extra
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context, Cost

if TYPE_CHECKING:
    import distributed
else:
    distributed = import_extra("distributed", "dask", "computing on a cluster")

_CONNECT_SECONDS = 10


class Cluster:
    """A connection for one computation. Leaving it takes the examples off the workers."""

    def __init__(self, client: Any) -> None:
        self._cleanup = ExitStack()
        if isinstance(client, str):
            try:
                client = distributed.Client(client, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise InputError(f"cannot reach the Dask scheduler at {client}: {error}") from None
            self._cleanup.callback(client.close)
        elif not isinstance(client, distributed.Client):
            raise InputError(
                f"client must be a Dask Client or a scheduler's address, got {client!r}"
            )
        self._client = client
        threads = sum(client.nthreads().values())
        if not threads:
            warnings.warn("the Dask cluster has no workers yet; waiting for one", stacklevel=2)
        self._tasks = max(2, threads)
        self._shipped: dict[tuple[Axis, Axis], str] = {}
        self._running: set[distributed.Future[Any]] = set()

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            if self._running:
                self._client.cancel(list(self._running))

    def wrap(self, engine: EngineSource) -> ClusterSource:
        return ClusterSource(self, engine)

    def compute(self, engine: EngineSource, method: str, rows: Indices, *args: Any) -> Floats:
        """One request, divided among the workers by its rows."""
        # Here too, so that bad input fails at once and self-kernels are counted exactly once.
        _ = engine.encoded
        shipped = self._ship(engine.rows, engine.columns)
        is_triangle = method == "block" and np.array_equal(rows, args[0])
        runs = [rows] if is_triangle else np.array_split(rows, min(len(rows), self._tasks))
        futures = [
            self._client.submit(_compute, shipped, engine.kernel, method, (run, *args), pure=False)
            for run in runs
        ]
        self._running.update(futures)
        # A task may run twice, but only the result that arrives is counted.
        try:
            results = self._client.gather(futures)
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise InputError(f"the Dask cluster gave up on a block: {error}") from None
        self._running.difference_update(futures)
        for _, cost in results:
            engine.context.charge(cost)
        return np.concatenate([values for values, _ in results])

    def _ship(self, rows: Axis, columns: Axis) -> str:
        if (rows, columns) not in self._shipped:
            name = self._shipped[rows, columns] = f"relsvm-{uuid.uuid4().hex}"
            self._client.register_plugin(_Examples(rows, columns), name=name)
            self._cleanup.callback(self._client.unregister_worker_plugin, name)
        return self._shipped[rows, columns]


class ClusterSource:
    def __init__(self, cluster: Cluster, engine: EngineSource) -> None:
        self._cluster, self._engine = cluster, engine
        self.shape, self.diagonal = engine.shape, engine.diagonal

    def block(self, rows: Indices, columns: Indices | None = None) -> Floats:
        return self._cluster.compute(self._engine, "block", rows, columns)

    def weighted(self, rows: Indices, weights: Floats) -> Floats:
        return self._cluster.compute(self._engine, "weighted", rows, weights)


class _Examples(distributed.WorkerPlugin):
    """The examples. As a plugin they reach each worker once, even one that joins later."""

    def __init__(self, rows: Axis, columns: Axis) -> None:
        self.rows, self.columns, self.version = rows, columns, __version__

    def setup(self, worker: distributed.Worker) -> None:
        if self.version != __version__:
            raise InputError(f"a worker has relsvm {__version__}, and the client {self.version}")
        self.encoding = threading.Lock()


def _compute(name: str, kernel: Kernel, method: str, args: tuple[Any, ...]) -> tuple[Floats, Cost]:
    shipped: Any = distributed.get_worker().plugins[name]
    source = EngineSource(kernel, shipped.rows, shipped.columns, Context())
    with shipped.encoding:
        _ = source.encoded
    before = source.context.cost()
    return getattr(source, method)(*args), source.context.cost().since(before)
