"""loky's pool, made to end its processes on a system with neither pgrep nor psutil."""

import os
import threading
import time
import warnings
from typing import Any

from joblib.externals import loky
from joblib.externals.loky.backend.context import LokyContext
from joblib.externals.loky.backend.process import LokyProcess

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class _Process(LokyProcess):
    def kill(self) -> None:
        """loky calls it where it cannot list a process's children, but does not implement it."""
        self.terminate()


class _Context(LokyContext):
    Process = _Process


def process_pool(count: int) -> Any:
    # That warning is about the workers' own children, and these have none.
    warnings.filterwarnings("ignore", "Failed to kill subprocesses", module="joblib")
    return loky.ProcessPoolExecutor(
        count,
        context=_Context(),
        initializer=_follow_parent,
        initargs=(os.getpid(),),
        env=_ONE_THREAD,
    )


def _follow_parent(parent: int) -> None:
    """If that is killed, a worker would wait for ever to hand in its results."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
