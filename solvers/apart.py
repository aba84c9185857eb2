"""Running a function in a process of its own, which Ctrl-C ends at once.

Python sees a signal only between calls into LAPACK, and one such call can take minutes.
"""

import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from .problem import SolverError

T = TypeVar("T")

# Ctrl-C at a terminal reaches both processes, and is for the parent to answer.
_CHILD = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    f"from {__name__} import _answer; _answer()"
)


def call_apart(function: Callable[..., T], *args: Any) -> T:
    """``function(*args)``, or the error that it raises. All of them must pickle."""
    with subprocess.Popen(
        [sys.executable, "-c", _CHILD],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as child:
        assert child.stdin and child.stdout
        try:
            pickle.dump((function, args), child.stdin, protocol=5)
            child.stdin.close()
            result, error = pickle.load(child.stdout)
        except (BrokenPipeError, EOFError):
            raise SolverError(
                f"the solver's process ended with status {child.wait()}, perhaps for lack of "
                'memory: use solver="smo"'
            ) from None
        finally:
            child.kill()
            with contextlib.suppress(BrokenPipeError):
                child.stdin.close()
    if error is not None:
        raise error
    return result


def _answer() -> None:
    function, args = pickle.load(sys.stdin.buffer)
    answer: tuple[Any, Exception | None]
    try:
        answer = function(*args), None
    except Exception as error:
        answer = None, error
    pickle.dump(answer, sys.stdout.buffer)
    sys.stdout.buffer.flush()
