"""Running the same job in this relsvm and in another version, each in a process of its own."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from experiments.benchmark.measuring import Result, Setup, speed_up

Figures = dict[str, float]

# It prints the figures last. Not ru_maxrss, which a process inherits from its parent.
_SCRIPT = """\
import json, pathlib, sys, time
data, scratch, figures = pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]), {{}}
{prepare}
started = time.perf_counter()
{timed}
figures.setdefault("seconds", time.perf_counter() - started)
status = dict(line.split(":", 1) for line in open("/proc/self/status"))
print(json.dumps({{**figures, "peak_mb": int(status["VmHWM"].split()[0]) * 1024 / 1e6}}))
"""
# A virtual machine takes pages from its host at their first use, which can cost more than the job.
TOUCH_MEMORY = "import numpy\nnumpy.ones((len(X), len(X)))\n"
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def run_job(
    setup: Setup, prepare: str, timed: str, python: Path | None = None, *, cores: bool = False
) -> Figures:
    """Both are Python source, which sees the paths ``data`` and ``scratch``.

    The result has ``seconds``, ``peak_mb``, and whatever the job put in its dict ``figures``.
    With ``cores``, products of matrices may take all of them, as they do by default.
    """
    script = _SCRIPT.format(prepare=prepare, timed=timed)
    folders = setup.data.resolve(), setup.scratch.resolve()
    command = [str(python or sys.executable), "-c", script, *map(str, folders)]
    variables = {name: own for name, own in os.environ.items() if name not in ONE_THREAD}
    variables.update({} if cores else ONE_THREAD)
    printed = subprocess.check_output(command, cwd=setup.scratch, env=variables)
    return json.loads(printed.splitlines()[-1])


def beside_release(
    setup: Setup,
    prepare: str,
    timed: str,
    *,
    theirs: str | None = None,
    repeats: int | None = None,
    cores: bool = False,
) -> tuple[Figures, Figures | None]:
    """Median figures of this relsvm, and of the release if it was given, taking turns.

    ``theirs`` is what the release times, if it cannot run ``timed``.
    """
    ours, others = [], []
    for _ in range(repeats or setup.repeats):
        ours.append(run_job(setup, prepare, timed, cores=cores))
        if setup.release:
            others.append(run_job(setup, prepare, theirs or timed, setup.release, cores=cores))
    return _medians(ours), _medians(others) if others else None


def faster(work: str, ours: Figures, theirs: Figures | None, target: float) -> Result:
    before = theirs["seconds"] if theirs else None
    return speed_up(work, ours["seconds"], before, "the release", target)


def command(*arguments: object) -> str:
    """Source that runs a relsvm command, start-up included, for ``timed``."""
    line = ["-m", "relsvm", *map(str, arguments)]
    return (
        "import subprocess\n"
        f"subprocess.run([sys.executable, *{line!r}], check=True, stdout=subprocess.DEVNULL)"
    )


def in_process(*arguments: object) -> str:
    """The same in the job's own process, so that ``peak_mb`` is the command's."""
    return f"from relsvm.cli import main\nassert not main({[*map(str, arguments)]!r})"


def _medians(runs: list[Figures]) -> Figures:
    first: Mapping[str, float] = runs[0]
    return {name: statistics.median(run[name] for run in runs) for name in first}
