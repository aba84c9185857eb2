"""Linking on a Dask cluster, with only a few parts of the data under way at a time."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from relsvm.data.examples import Example
from relsvm.text.settings import Link, Numbered, Settings

_EXAMPLES_PER_TASK = 512
_TASKS_PER_THREAD = 2


def link_on_cluster(
    link: Link, examples: Sequence[Numbered], settings: Settings, client: Any
) -> Iterator[Example]:
    """In the order of the input. Each worker loads its own parser and encoder, once."""
    from relsvm._util.scheduler import is_alive, worker_threads  # late, since it loads Dask

    running: deque[Any] = deque()
    try:
        for start in range(0, len(examples), _EXAMPLES_PER_TASK):
            # Within a function, since Dask would search plain arguments for keys of its own.
            task = partial(_link_part, link, examples[start : start + _EXAMPLES_PER_TASK], settings)
            running.append(client.submit(task, pure=False))
            if len(running) >= _TASKS_PER_THREAD * max(1, worker_threads(client)):
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        if is_alive(client):
            client.cancel(list(running))


def _link_part(link: Link, examples: Sequence[Numbered], settings: Settings) -> list[Example]:
    return list(link(examples, settings, 1))
