"""Linking in other processes, with only a few parts of the data under way at a time."""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from multiprocessing import resource_tracker
from typing import Any

from relsvm.data.examples import Example
from relsvm.text.disk_cache import is_keeping, keeping
from relsvm.text.encoder_files import STATIC
from relsvm.text.settings import Link, Linked, Numbered, Settings

_EXAMPLES_PER_TASK = 512
_TASKS_PER_WORKER = 2
# Enough to pay for loading spaCy.
_EXAMPLES_PER_PROCESS = 2000


def link_on_cores(
    link: Link, examples: Sequence[Numbered], settings: Settings, cores: int
) -> Linked:
    """Parsing and linking hold Python's lock, so threads can run only the encoder beside them."""
    has_encoder = settings["encoder_version"] and settings["embeddings"] != STATIC
    processes = min(cores // (2 if has_encoder else 1), len(examples) // _EXAMPLES_PER_PROCESS)
    # A pipeline of the user's may need code that only this process has registered.
    if processes < 2 or settings["model"] or multiprocessing.current_process().daemon:
        yield from link(examples, settings, cores)
        return
    from joblib.externals import loky  # slow to import

    from relsvm.text.dependency.workers import process_pool

    pool = process_pool(processes)

    def submit(task: Callable[[], list[Example]]) -> Any:
        with _deaf_children():
            return pool.submit(task)

    tasks = _tasks(link, examples, settings, cores // processes)
    try:
        yield from _in_order(map(submit, tasks), deque(), lambda: processes)
    except loky.BrokenProcessPool:
        raise OSError(
            "a process that links examples has died, perhaps for lack of memory: lower n_jobs "
            "(--jobs)"
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


def link_on_cluster(
    link: Link, examples: Sequence[Numbered], settings: Settings, client: Any
) -> Linked:
    """Each worker loads its own parser and encoder, once."""
    from relsvm._util.scheduler import is_alive, worker_threads  # late, since it loads Dask

    futures = (client.submit(task, pure=False) for task in _tasks(link, examples, settings, 1))
    running: deque[Any] = deque()
    try:
        yield from _in_order(futures, running, lambda: max(1, worker_threads(client)))
    finally:
        if is_alive(client):
            client.cancel(list(running))


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Ctrl-C reaches every process of a terminal's job, and only the parent should answer it."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # which would clear the mask as it starts
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _in_order(
    futures: Iterator[Any], running: deque[Any], workers: Callable[[], int]
) -> Iterator[Example]:
    for future in futures:
        running.append(future)
        if len(running) >= _TASKS_PER_WORKER * workers():
            yield from running.popleft().result()
    while running:
        yield from running.popleft().result()


def _tasks(
    link: Link, examples: Sequence[Numbered], settings: Settings, threads: int
) -> Iterator[Callable[[], list[Example]]]:
    """Functions, since Dask would search plain arguments for keys of its own."""
    for start in range(0, len(examples), _EXAMPLES_PER_TASK):
        part = examples[start : start + _EXAMPLES_PER_TASK]
        yield partial(_link_part, link, is_keeping(), part, settings, threads)


def _link_part(link: Link, keeps: bool, *arguments: Any) -> list[Example]:
    with keeping(keeps):
        return list(link(*arguments))
