"""Work side by side, each piece on one thread, so that their number changes no result."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import NamedTuple, TypeVar

from .options import Options

Item = TypeVar("Item")
Result = TypeVar("Result")

# Fewer values are not worth starting a thread for.
_VALUES_A_THREAD = 2**18


class Lane(NamedTuple):
    """One of ``lanes`` threads. ``report`` takes iterations and a gap, and says whether to stop."""

    number: int
    lanes: int
    report: Callable[[int, float], bool]


def side_by_side(
    work: Callable[[Item, Lane], Result], items: Sequence[Item], options: Options
) -> list[Result]:
    stop, lock, own = threading.Event(), threading.Lock(), threading.local()
    lanes, numbers = min(options.threads, len(items)), count()

    def report(iterations: int, gap: float) -> bool:
        if options.on_progress and iterations:
            with lock:
                options.on_progress(iterations, gap)
        return stop.is_set()

    def start() -> None:
        with lock:
            own.lane = Lane(next(numbers), lanes, report)

    if lanes <= 1:
        return [work(item, Lane(0, 1, report)) for item in items]
    with ThreadPoolExecutor(lanes, initializer=start) as pool:
        try:
            return list(pool.map(lambda item: work(item, own.lane), items))
        finally:
            stop.set()


def in_parts(work: Callable[[slice], None], size: int, values_each: int, threads: int) -> None:
    """Have ``work`` cover ``range(size)``, whose items each cost so many values."""
    parts = max(1, min(threads, size * values_each // _VALUES_A_THREAD))
    slices = [slice(size * at // parts, size * (at + 1) // parts) for at in range(parts)]
    side_by_side(lambda part, _: work(part), slices, Options(threads=parts))
