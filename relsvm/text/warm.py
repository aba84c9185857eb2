"""Parsers and encoders belong to the process, so that a linker is plain settings."""

import threading
from collections.abc import Callable
from functools import cache
from typing import TypeVar

Loaded = TypeVar("Loaded")


def kept_warm(load: Callable[[str], Loaded]) -> Callable[[str], Loaded]:
    """Load each name once, however many threads ask for it at the same time."""
    lock, cached = threading.Lock(), cache(load)

    def locked(name: str) -> Loaded:
        with lock:
            return cached(name)

    return locked
