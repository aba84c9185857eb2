"""Kernel values computed on a Dask cluster. No shared file system is assumed."""

from __future__ import annotations

import math
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np

from relsvm import __version__
from relsvm._util.arrays import BATCH_VALUES, Floats, Indices, index_range
from relsvm._util.scheduler import connected, is_alive, results, worker_threads
from relsvm.compute.engine import EngineSource
from relsvm.compute.tasks import BlockQuery, Shipment, checked, kernel_values
from relsvm.kernels.context import Cost

# Blocks to announce for each of the workers' threads, so that none waits for the next.
_AHEAD_A_THREAD = 4
# A request that takes less is answered here, about as soon as a task could return.
_ROUND_TRIP_SECONDS = 0.02
_RECOUNT_SECONDS = 2.0


@contextmanager
def open_cluster(client: Any) -> Iterator[Cluster]:
    """For one computation. Leaving it cancels its tasks and takes its examples off the workers."""
    with connected(client) as connection:
        cluster = Cluster(connection)
        try:
            yield cluster
        finally:
            cluster.release()


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._threads, self._counted_at = 1, -math.inf
        self.blocks_ahead = _AHEAD_A_THREAD * max(2, self.threads)
        self._shipped: dict[object, str] = {}
        self._running: set[Any] = set()

    @property
    def threads(self) -> int:
        """Counted again now and then, since workers come and go."""
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            self._threads = max(1, worker_threads(self._client))
            self._counted_at = time.monotonic()
        return self._threads

    def wrap(self, engine: EngineSource) -> ClusterSource:
        return ClusterSource(self, engine)

    def start(self, engine: EngineSource, requests: Sequence[BlockQuery]) -> Any:
        """One task, for ``finish``."""
        axes = engine.rows, engine.columns
        names = self._ship(engine.kernel.identity(), engine.kernel), self._ship(axes, axes)
        task = self._client.submit(kernel_values, *names, _Opaque(requests), pure=False)
        self._running.add(task)
        return task

    def each(self, work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """The result of a task for each item. Only so many are sent as keep the workers busy."""
        waiting: deque[Any] = deque()
        for item in items:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph|Large object")
                waiting.append(
                    self._client.submit(checked, __version__, work, _Opaque([item]), pure=False)
                )
            self._running.add(waiting[-1])
            if len(waiting) > self.threads:
                yield from self.finish([waiting.popleft()])
        while waiting:
            yield from self.finish([waiting.popleft()])

    def finish(self, tasks: list[Any]) -> list[Any]:
        """A lost worker's task runs again, and only the answer that arrives is counted."""
        answers = results(self._client, tasks)
        self._running.difference_update(tasks)
        return answers

    def release(self) -> None:
        if is_alive(self._client):
            if self._running:
                self._client.cancel(list(self._running))
            for name in self._shipped.values():
                self._client.unregister_worker_plugin(name)

    def _ship(self, key: object, content: object) -> str:
        if key not in self._shipped:
            name = self._shipped[key] = f"relsvm-{uuid.uuid4().hex}"
            self._client.register_plugin(Shipment(content), name=name)
        return self._shipped[key]


class _Opaque(tuple[Any, ...]):
    """Dask would search a plain sequence for futures, and rebuild it."""


class ClusterSource:
    """Divides each request among the workers, in ways that change no value and no counter."""

    def __init__(self, cluster: Cluster, engine: EngineSource) -> None:
        self._cluster, self._engine = cluster, engine
        self.shape = engine.shape
        self._expected: dict[tuple[bytes, bytes], Any] = {}
        self._spent = Cost()

    def diagonal(self, rows: Indices | None = None) -> Floats:
        return self._engine.diagonal(rows)

    def expect(self, rows: Indices, columns: Indices) -> None:
        """Start on a block that will be asked for."""
        task = self._cluster.start(self._engine, [BlockQuery(rows, columns)])
        self._expected[rows.tobytes(), columns.tobytes()] = task

    def block(self, rows: Indices, columns: Indices | None = None) -> Floats:
        wanted = index_range(0, self.shape[1]) if columns is None else columns
        if (task := self._expected.pop((rows.tobytes(), wanted.tobytes()), None)) is not None:
            return np.require(self._finish([task])[0], requirements="W")
        if self._is_slight(len(rows) * len(wanted)):
            return self._engine.block(rows, columns)
        if self._engine.rows is self._engine.columns and np.array_equal(rows, wanted):
            return self._triangle(rows)
        return self._by_rows(BlockQuery(rows, columns), len(wanted))

    def weighted(self, rows: Indices, weights: Floats) -> Floats:
        used = np.flatnonzero(weights.any(axis=0))
        if self._is_slight(len(rows) * len(used)):
            return self._engine.weighted(rows, weights)
        return self._by_rows(BlockQuery(rows, used, weights[:, used]), len(used))

    def _is_slight(self, values: int) -> bool:
        """By the pace of the tasks so far."""
        spent = self._spent
        return not values or values * spent.seconds < _ROUND_TRIP_SECONDS * spent.kernel_evaluations

    def _by_rows(self, request: BlockQuery, width: int) -> Floats:
        rows, threads = request.rows, self._cluster.threads
        count = min(len(rows), threads * (1 + len(rows) * width // (threads * BATCH_VALUES)))
        # Dealt out like cards, since neighbours tend to be of one size.
        hands = [[request._replace(rows=rows[first::count])] for first in range(count)]
        parts = self._finish([self._cluster.start(self._engine, hand) for hand in hands])
        values = np.empty((len(rows), parts[0].shape[1]))
        for first, part in enumerate(parts):
            values[first::count] = part
        return values

    def _triangle(self, items: Indices) -> Floats:
        """In bands of columns, each a small triangle and the rectangle above it."""
        bands = list(pairwise(self._engine.encoded[1].column_cuts(items)))
        hands: list[list[tuple[slice, slice]]] = [[] for _ in bands[: self._cluster.threads]]
        for turn, (start, stop) in enumerate(reversed(bands)):
            # To and fro, which evens out the bands' heights.
            lap, seat = divmod(turn, len(hands))
            hand, band = hands[~seat if lap % 2 else seat], slice(start, stop)
            hand += [(band, band), (slice(start), band)] if start else [(band, band)]
        tasks = [
            self._cluster.start(self._engine, [BlockQuery(items[r], items[c]) for r, c in hand])
            for hand in hands
        ]
        values = np.empty((len(items), len(items)))
        places = (place for hand in hands for place in hand)
        for (down, across), part in zip(places, self._finish(tasks), strict=True):
            values[across, down], values[down, across] = part.T, part
        return values

    def _finish(self, tasks: list[Any]) -> list[Floats]:
        # Here too, so that bad input fails as it does locally, and self-kernels are counted once.
        _ = self._engine.encoded
        context, answers = self._engine.context, self._cluster.finish(tasks)
        for answer in answers:
            context.charge(answer.cost)
            context.cutoffs = context.cutoffs.plus(answer.cutoffs)
            self._spent = self._spent.plus(answer.cost)
        return [values for answer in answers for values in answer.values]
