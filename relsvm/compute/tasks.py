"""What runs on a Dask worker."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from relsvm import __version__
from relsvm._util.arrays import Floats, Indices
from relsvm._util.scheduler import distributed
from relsvm.compute.engine import EngineSource
from relsvm.errors import InputError
from relsvm.kernels.context import Context, Cost
from relsvm.kernels.cutoffs import Cutoffs


class BlockQuery(NamedTuple):
    """A block or, with ``weights`` for its columns, their weighted sums."""

    rows: Indices
    columns: Indices | None
    weights: Floats | None = None


class Answer(NamedTuple):
    values: list[Floats]
    cost: Cost
    cutoffs: Cutoffs


class Shipment(distributed.WorkerPlugin):
    """Examples or a kernel. As a plugin they reach each worker once, even one that joins later."""

    def __init__(self, content: Any) -> None:
        self.content, self.version = content, __version__

    def setup(self, worker: Any) -> None:
        _check_version(self.version)
        self.encoding = threading.Lock()


def kernel_values(kernel: str, axes: str, requests: Sequence[BlockQuery]) -> Answer:
    """``kernel`` and ``axes`` name shipments."""
    shipped: Any = distributed.get_worker().plugins
    rows, columns = shipped[axes].content
    with shipped[axes].encoding:
        # In a context of its own, since the client counts the self-kernels.
        _ = EngineSource(shipped[kernel].content, rows, columns, Context()).encoded
    source = EngineSource(shipped[kernel].content, rows, columns, Context())
    values = [_values(source, request) for request in requests]
    return Answer(values, source.context.cost(), source.context.cutoffs)


def checked(version: str, work: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    _check_version(version)
    return work(*arguments)


def _check_version(clients: str) -> None:
    if clients != __version__:
        raise InputError(f"a worker has relsvm {__version__}, and the client {clients}")


def _values(source: EngineSource, request: BlockQuery) -> Floats:
    if request.weights is None:
        return source.block(request.rows, request.columns)
    weights = np.zeros((len(request.weights), source.shape[1]))
    weights[:, request.columns] = request.weights
    return source.weighted(request.rows, weights)
