"""The study file: one record for each timed run, and a description of where they come from."""

import csv
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from relsvm._util import hdf5
from relsvm._util.arrays import Floats
from relsvm._util.atomic import PathLike, replacing
from relsvm.formats import csv_safe

RESULTS_FILE = "study.h5"
MAX_NAME_BYTES = 64
_NAMED = ("study", "data", "method")
_COUNTS = ("repeat", "examples", "delta_iterations", "kernel_evaluations")
_MEASURES = ("x", "seconds", "hit_rate", "mean_error", "max_error", "wrong_share")
_COLUMNS = (*_NAMED, "x", *_COUNTS, *_MEASURES[1:])
_TYPES = dict.fromkeys(_NAMED, f"S{MAX_NAME_BYTES}") | dict.fromkeys(_COUNTS, "<i8")
_LAYOUT = {"description": ("u1", 1)} | {f"runs/{n}": (_TYPES.get(n, "<f8"), 1) for n in _COLUMNS}


@dataclass(frozen=True)
class Series:
    """One figure against x: the median of the repeats, and their range."""

    x: Floats
    median: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Results:
    """``description`` holds the plan, the data, the machine and the versions."""

    description: dict[str, Any]
    runs: list[dict[str, Any]]

    def select(self, **wanted: Any) -> "Results":
        runs = [run for run in self.runs if all(run[key] == value for key, value in wanted.items())]
        return Results(self.description, runs)

    def distinct(self, column: str) -> list[Any]:
        return list(dict.fromkeys(run[column] for run in self.runs))

    def series(self, column: str) -> Series:
        xs = sorted(self.distinct("x"))
        repeats = [[run[column] for run in self.runs if run["x"] == x] for x in xs]
        median, low, high = (np.array([of(r) for r in repeats]) for of in (np.median, min, max))
        return Series(np.array(xs), median, low, high)


def write_results(folder: PathLike, results: Results) -> None:
    arrays: dict[str, Any] = {"description": hdf5.json_array(results.description)}
    for name in _COLUMNS:
        values = [run.get(name, math.nan) for run in results.runs]
        arrays[f"runs/{name}"] = [value.encode() for value in values] if name in _NAMED else values
    hdf5.write_file(Path(folder, RESULTS_FILE), "study", _LAYOUT, arrays)


def read_results(folder: PathLike) -> Results:
    """Read a study from its folder, or from the path of its ``study.h5``."""
    with hdf5.open_file(results_path(folder), "study") as file:
        description, *arrays = hdf5.read_datasets(file, _LAYOUT).values()
        columns = dict(zip(_COLUMNS, arrays, strict=True))
        lists = [[v.decode() for v in c] if n in _NAMED else c.tolist() for n, c in columns.items()]
        runs = [
            {name: value for name, value in zip(_COLUMNS, row, strict=True) if not _is_nan(value)}
            for row in zip(*lists, strict=True)
        ]
        return Results(hdf5.parse_json(description), runs)


def results_path(folder: PathLike) -> Path:
    return Path(folder) if Path(folder).is_file() else Path(folder, RESULTS_FILE)


def write_csv(path: PathLike, results: Results) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, _COLUMNS)
        writer.writeheader()
        writer.writerows({**run, "data": csv_safe(run["data"])} for run in results.runs)


def _is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)
