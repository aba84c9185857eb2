"""Work side by side, each piece on one thread, so that their number changes no result."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from typing import NamedTuple, TypeVar

from .options import Options

Item = TypeVar("Item")
Result = TypeVar("Result")
# It yields its iterations and its gap whenever it can pause.
Job = Generator[tuple[int, float], None, Result]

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


def in_turns(jobs: Sequence[Job[Result]], options: Options) -> list[Result]:
    """One more job is under way than there are threads, so that three on two end together."""
    results: dict[int, Result] = {}
    waiting, lock = enumerate(jobs), threading.Lock()
    turns = deque(islice(waiting, options.threads + (options.threads > 1)))

    def take_turns(_: int, lane: Lane) -> None:
        unfinished: list[tuple[int, Job[Result]]] = []
        while True:
            with lock:
                turns.extend(unfinished)
                if not turns:
                    return
                at, job = turns.popleft()
            try:
                if lane.report(*next(job)):
                    return
                unfinished = [(at, job)]
            except StopIteration as end:
                results[at] = end.value
                with lock:
                    unfinished = list(islice(waiting, 1))

    side_by_side(take_turns, range(min(options.threads, len(jobs))), options)
    return [results[at] for at in range(len(jobs))]


def in_parts(work: Callable[[slice], None], size: int, values_each: int, threads: int) -> None:
    """Have ``work`` cover ``range(size)``, whose items each cost so many values."""
    parts = max(1, min(threads, size * values_each // _VALUES_A_THREAD))
    slices = [slice(size * at // parts, size * (at + 1) // parts) for at in range(parts)]
    side_by_side(lambda part, _: work(part), slices, Options(threads=parts))
