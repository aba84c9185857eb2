"""Progress bars on a terminal, silent unless asked for."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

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
def progress(task: str, total: int | None, unit: str) -> Iterator[Callable[..., None]]:
    """Yield a function to call with each amount of work done.

    Its keyword arguments, as in ``advance(1, gap=0.02)``, are shown after the count.
    """
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    if not (_shown.get() and sys.stderr and (sys.stderr.isatty() or is_notebook)):
        yield lambda amount, **figures: None
        return
    from tqdm import tqdm

    with tqdm(
        desc=task, total=total, unit=f" {unit}", leave=False, delay=_DELAY_SECONDS, miniters=0
    ) as bar:

        def advance(amount: int, **figures: float) -> None:
            if figures:
                bar.set_postfix(figures, refresh=False)
            bar.update(amount)

        yield advance
