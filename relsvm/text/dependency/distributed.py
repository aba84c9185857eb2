"""Linking on a Dask cluster, with only a few parts of the data under way at a time."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from relsvm.data.examples import Example
from relsvm.text.dependency.linking import Linking, Numbered

_EXAMPLES_PER_TASK = 512
_TASKS_PER_THREAD = 2


def link_on_cluster(
    client: Any, linking: Linking, examples: Sequence[Numbered]
) -> Iterator[Example]:
    """In the order of the input. Each worker loads its own parser and encoder, once."""
    from relsvm._util.scheduler import is_alive, worker_threads  # late, since it loads Dask

    single = replace(linking, n_threads=1)
    running: deque[Any] = deque()
    try:
        for start in range(0, len(examples), _EXAMPLES_PER_TASK):
            part = _Part(examples[start : start + _EXAMPLES_PER_TASK])
            running.append(client.submit(part.link, single, pure=False))
            if len(running) >= _TASKS_PER_THREAD * max(1, worker_threads(client)):
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        if is_alive(client):
            client.cancel(list(running))


class _Part:
    """Dask would search a plain list for keys of its own."""

    def __init__(self, examples: Sequence[Numbered]) -> None:
        self._examples = examples

    def link(self, linking: Linking) -> list[Example]:
        return list(linking.link(self._examples))
