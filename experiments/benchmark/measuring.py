"""Timing, and the record of one comparison."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Job = Callable[[], object]


@dataclass(frozen=True)
class Setup:
    """``tk12`` and ``tk15`` are folders that hold ``svm_learn`` and ``svm_classify``.

    ``release`` is the Python of a venv that holds another version of relsvm.
    """

    data: Path
    scratch: Path
    tk12: Path | None
    tk15: Path | None
    repeats: int
    release: Path | None = None


@dataclass(frozen=True)
class Result:
    """``figure`` is None where the peer that it needs was not given."""

    work: str
    measured: str
    baseline: str
    figure: float | None
    at_least: float = -math.inf
    at_most: float = math.inf
    unit: str = "×"

    def row(self) -> list[str]:
        bounds = {"≥": self.at_least, "≤": self.at_most}
        target = "".join(f"{s} {at:g}{self.unit}" for s, at in bounds.items() if math.isfinite(at))
        if self.figure is None:
            return [self.work, self.measured, "not given", "", target, ""]
        met = "met" if self.at_least <= self.figure <= self.at_most else "MISSED"
        figure = f"{self.figure:.{0 if self.figure >= 20 else 2}f}{self.unit}"
        return [self.work, self.measured, self.baseline, figure, target, met if target else ""]


def seconds(job: Job) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def medians(repeats: int, *jobs: Job) -> list[float]:
    """Each job's median time. They take turns, so a drift in the machine's speed hits all alike."""
    rounds = [[seconds(job) for job in jobs] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def spell(time: float) -> str:
    if time >= 100:
        return f"{time:,.0f} s"
    return f"{time * 1000:.3g} ms" if time < 0.9995 else f"{time:.3g} s"


def speed_up(work: str, ours: float, theirs: float | None, baseline: str, target: float) -> Result:
    if theirs is None:
        return Result(work, spell(ours), "", None, at_least=target)
    return Result(work, spell(ours), f"{baseline}: {spell(theirs)}", theirs / ours, at_least=target)


def slow_down(work: str, ours: float, theirs: float, baseline: str, target: float) -> Result:
    return Result(work, spell(ours), f"{baseline}: {spell(theirs)}", ours / theirs, at_most=target)
