"""Running a study, or the part of it that is still missing."""

import json
import os
import platform
import time
from collections.abc import Mapping
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

from relsvm import __version__
from relsvm._util import hdf5
from relsvm._util.atomic import PathLike, check_writable
from relsvm._util.progress import progress, show_progress
from relsvm.errors import InputError
from relsvm.study.cases import list_cases
from relsvm.study.corpora import Corpus
from relsvm.study.plan import Plan
from relsvm.study.results import MAX_NAME_BYTES, RESULTS_FILE, Results, read_results, write_results

_SAVE_SECONDS = 1.0


def run_study(
    folder: PathLike,
    data: Mapping[str, tuple[Any, Any]],
    test: Any = None,
    plan: Plan | None = None,
) -> Results:
    """Measure on one thread, into ``folder``. An interrupted study resumes where it stopped.

    ``data`` maps names to linked pairs and their labels. Training is timed on each, and all else
    on the first. ``test`` holds pairs to time prediction on; by default the first again.
    """
    plan = plan or Plan()
    if not data or any(len(name.encode()) > MAX_NAME_BYTES for name in data):
        raise InputError(f"a study needs data, under names of at most {MAX_NAME_BYTES} bytes")
    corpora = {name: Corpus.shuffled(name, X, y, plan.seed) for name, (X, y) in data.items()}
    first = next(iter(corpora.values()))
    test_corpus = first if test is None else Corpus.shuffled("the test set", test, None, plan.seed)
    description = {
        "plan": json.loads(json.dumps(asdict(plan))),
        "data": {name: _describe(name, corpus, plan.cap) for name, corpus in corpora.items()},
        "test": _describe("the test set", test_corpus, plan.cap),
        "machine": describe_machine(),
        "versions": describe_versions(),
    }
    results = _resumed(Path(folder), description)

    done = {
        tuple(run[key] for key in ("study", "data", "method", "x", "repeat"))
        for run in results.runs
    }
    cases = list_cases(plan, corpora, test_corpus)
    # Repeats lie far apart, so that their spread shows the machine's drift too.
    todo = [
        (case, repeat)
        for repeat in range(plan.repeats)
        for case in cases
        if (case.study, case.data, case.method, case.x, repeat) not in done
    ]
    saved = time.monotonic()
    try:
        with progress("measuring", len(todo), "runs") as advance, show_progress(False):
            for case, repeat in todo:
                where = {"study": case.study, "data": case.data, "method": case.method, "x": case.x}
                results.runs.append({**where, "repeat": repeat, **case.measure()})
                if time.monotonic() - saved > _SAVE_SECONDS:
                    write_results(folder, results)
                    saved = time.monotonic()
                advance(1)
    finally:
        write_results(folder, results)
    return results


def describe_machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return {
        "processor": names[0] if names else platform.processor() or platform.machine(),
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
    }


def describe_versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "scikit-learn", "h5py")}
    return {"relsvm": __version__, "python": platform.python_version(), **libraries}


def _describe(name: str, corpus: Corpus, cap: int) -> dict[str, Any]:
    kept = len(corpus.capped(cap).pairs)
    if kept < 2:
        raise InputError(f"{name} has {kept} pairs with at most {cap} placeholders; raise the cap")
    trees = (tree.brackets for pair in corpus.pairs for tree in pair.trees)
    return {
        "pairs": len(corpus.pairs),
        "above_cap": len(corpus.pairs) - kept,
        "digest": hdf5.digest(*trees, *map(str, corpus.labels)),
    }


def _resumed(folder: Path, description: dict[str, Any]) -> Results:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    check_writable(folder / RESULTS_FILE)
    if not (folder / RESULTS_FILE).exists():
        return Results(description, [])
    results = read_results(folder)
    changed = [part for part in description if results.description[part] != description[part]]
    if changed:
        raise InputError(
            f"{folder} holds a study that differs in its {' and '.join(changed)}; use a new folder"
        )
    return results
