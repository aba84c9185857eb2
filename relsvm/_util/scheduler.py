"""Reaching a Dask cluster, and turning its failures into one clear line."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from relsvm.errors import InputError, import_extra

if TYPE_CHECKING:
    import distributed as distributed
else:
    distributed = import_extra("distributed", "dask", "computing on a cluster")

# For the first connection, and for finding a lost scheduler again.
_CONNECT_SECONDS = 5


@contextmanager
def connected(client: Any) -> Iterator[distributed.Client]:
    """``client`` is a Dask client, which stays open, or a scheduler's address.

    Within the block, a lost scheduler or a task that Dask gives up on is an ``InputError``.
    """
    with ExitStack() as cleanup:
        if isinstance(client, str):
            client = cleanup.enter_context(_own_client(client))
        elif not isinstance(client, distributed.Client):
            raise InputError(
                f"client must be a Dask Client or a scheduler's address, got {client!r}"
            )
        if not is_alive(client):
            raise InputError("the Dask client is closed, or has lost its scheduler")
        address = client.scheduler.address
        try:
            if not worker_threads(client):
                warnings.warn("the Dask cluster has no workers yet; waiting for one", stacklevel=3)
            yield client
        except InputError:
            raise
        except Exception as error:
            # Dask reports a lost scheduler by many types, depending on what it was doing.
            if not is_alive(client) or isinstance(error, distributed.comm.core.CommClosedError):
                raise InputError(f"lost the Dask scheduler at {address}") from None
            if isinstance(error, distributed.KilledWorker | distributed.CancelledError):
                raise InputError(f"the Dask cluster gave up on a task: {error}") from None
            raise


def results(client: distributed.Client, tasks: list[Any]) -> list[Any]:
    # Dask logs a traceback if Ctrl-C comes while it waits within gather.
    for task in tasks:
        if task.exception():
            task.result()
    return client.gather(tasks)


def is_alive(client: distributed.Client) -> bool:
    return bool(client.status == "running")


def worker_threads(client: distributed.Client) -> int:
    return sum(client.nthreads().values())


@contextmanager
def _own_client(address: str) -> Iterator[distributed.Client]:
    # Dask logs tracebacks about a lost scheduler, which ``connected`` reports in one line.
    with ExitStack() as cleanup:
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            cleanup.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        try:
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach the Dask scheduler at {address}: {error}") from None
        cleanup.callback(client.close)
        yield client
