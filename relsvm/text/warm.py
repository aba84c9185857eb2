"""Parsers and encoders belong to the process, so that a linker is plain settings.

A child of a fork inherits them, but none of the threads that would release their locks, finish
an import or leave spaCy in order. So a fork waits until no other thread loads or uses one.
"""

# Hooks for a fork run last to first. These two take locks in theirs, which the awaited work needs.
import concurrent.futures.thread  # noqa: F401
import logging  # noqa: F401
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

Loaded = TypeVar("Loaded")

_gate = threading.Lock()  # a fork holds it, so that no further work starts
_working: dict[int, threading.Event] = {}  # by thread


@contextmanager
def fork_waits() -> Iterator[None]:
    """For short work that calls no code of the user's. Any number of threads may be inside."""
    thread = threading.get_ident()
    if thread in _working:
        yield
        return
    with _gate:
        _working[thread] = threading.Event()
    try:
        yield
    finally:
        _working.pop(thread).set()


def kept_warm(load: Callable[..., Loaded]) -> Callable[..., Loaded]:
    """Load once for the same arguments, however many threads ask at the same time."""
    lock, cached = threading.Lock(), cache(load)

    def locked(*arguments: Any) -> Loaded:
        with fork_waits(), lock:
            return cached(*arguments)

    return cache(locked)


def _wait_for_other_threads() -> None:
    _gate.acquire()
    for thread, finished in _working.copy().items():
        if thread != threading.get_ident():
            finished.wait()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_wait_for_other_threads, after_in_parent=_gate.release, after_in_child=_gate.release
    )
