"""Kernel values computed on a Dask cluster. No shared file system is assumed."""

from __future__ import annotations

import threading
import uuid
import warnings
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from relsvm import __version__
from relsvm.arrays import Floats, Indices
from relsvm.errors import InputError, import_extra
from relsvm.kernels.matrix import Basic, Pending, Side, Source
from relsvm.work import Cost, Work

if TYPE_CHECKING:
    import distributed
else:
    distributed = import_extra("distributed", "dask", "computing on a cluster")

_TASKS_A_THREAD = 4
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
        self.window = _TASKS_A_THREAD * max(2, threads)
        self._shipped: dict[tuple[Side, Side], str] = {}
        self._running: set[distributed.Future[Any]] = set()

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            if self._running:
                self._client.cancel(list(self._running))

    def open_source(self, kernel: Basic, rows: Side, columns: Side, work: Work) -> Source:
        if kernel.cheap:
            return Source(kernel, rows, columns, work)
        return _RemoteSource(self, kernel, rows, columns, work)

    def submit(self, source: Source, method: str, *args: Any) -> Pending:
        # Here too, so that bad input fails at once and self-kernels are counted exactly once.
        source.encoded()
        corpus = self._ship(source.rows, source.columns)
        future = self._client.submit(_compute, corpus, source.kernel, method, args, pure=False)
        self._running.add(future)

        def finish() -> Floats:
            # A task may run twice, but only the result that arrives is counted.
            try:
                values, cost = future.result()
            except (distributed.KilledWorker, distributed.CancelledError) as error:
                raise InputError(f"the Dask cluster gave up on a block: {error}") from None
            self._running.remove(future)
            source.work.charge(cost)
            return values

        return finish

    def _ship(self, rows: Side, columns: Side) -> str:
        if (rows, columns) not in self._shipped:
            name = self._shipped[rows, columns] = f"relsvm-{uuid.uuid4().hex}"
            self._client.register_plugin(_Corpus(rows, columns), name=name)
            self._cleanup.callback(self._client.unregister_worker_plugin, name)
        return self._shipped[rows, columns]


class _RemoteSource(Source):
    def __init__(
        self, cluster: Cluster, kernel: Basic, rows: Side, columns: Side, work: Work
    ) -> None:
        super().__init__(kernel, rows, columns, work)
        self._cluster = cluster

    def block(self, rows: Indices, columns: Indices | None, symmetric: bool) -> Pending:
        return self._cluster.submit(self, "block", rows, columns, symmetric)

    def weighted_sums(self, rows: Indices, coefficients: Floats) -> Pending:
        return self._cluster.submit(self, "weighted_sums", rows, coefficients)


class _Corpus(distributed.WorkerPlugin):
    """The examples. As a plugin they reach each worker once, even one that joins later."""

    def __init__(self, rows: Side, columns: Side) -> None:
        self.rows, self.columns, self.version = rows, columns, __version__

    def setup(self, worker: distributed.Worker) -> None:
        if self.version != __version__:
            raise InputError(f"a worker has relsvm {__version__}, and the client {self.version}")
        self.encoding = threading.Lock()


def _compute(name: str, kernel: Basic, method: str, args: tuple[Any, ...]) -> tuple[Floats, Cost]:
    corpus: Any = distributed.get_worker().plugins[name]
    source = Source(kernel, corpus.rows, corpus.columns, Work())
    with corpus.encoding:
        source.encoded()
    before = source.work.cost()
    return getattr(source, method)(*args)(), source.work.cost().since(before)
