"""Progress bars on standard error, silent unless asked for."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_DELAY_SECONDS = 1.0
_shown = ContextVar("relsvm_progress", default=False)


@contextmanager
def show_progress(shown: bool = True) -> Iterator[None]:
    """Within this block, work that lasts over a second draws a progress bar."""
    token = _shown.set(shown)
    try:
        yield
    finally:
        _shown.reset(token)


@contextmanager
def progress(task: str, total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each amount of work done."""
    shown_from = time.monotonic() + _DELAY_SECONDS if _shown.get() else float("inf")
    bar: Any = None
    done = 0

    def advance(amount: int) -> None:
        nonlocal bar, done
        done += amount
        if bar is not None:
            bar.update(amount)
        elif time.monotonic() > shown_from:
            from tqdm import tqdm  # late, since short commands would spend a tenth of their time

            bar = tqdm(desc=task, total=total, initial=done, unit=f" {unit}", leave=False)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
