"""The ``relsvm`` command."""

import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from relsvm._util.progress import show_progress
from relsvm.errors import MissingExtraError

_INTERRUPTED, _PIPE_CLOSED, _TERMINATED = 130, 141, 143


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. A user's mistake becomes one line on standard error, never a traceback."""
    # Python leaves None for a stream that was closed, and print() then takes standard output.
    sys.stdout, sys.stderr = sys.stdout or _ClosedOutput(), sys.stderr or io.StringIO()
    try:
        with warnings.catch_warnings(), _unwinding_when_terminated():
            warnings.showwarning = _show_warning
            status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except KeyboardInterrupt:
        _say("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader has had enough; Python must not try to flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (ValueError, OSError, MissingExtraError) as error:
        _say(f"error: {error}")
        return 1
    except MemoryError:
        _say("error: out of memory; lower --cache-mb or --jobs, or use less data")
        return 1
    return status or 0


class _ClosedOutput(io.StringIO):
    def write(self, text: str) -> int:
        raise OSError("standard output is closed, so the results have nowhere to go")


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """So that SIGTERM cancels a cluster's tasks and removes temporary files, as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, lambda *_: sys.exit(_TERMINATED))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _dispatch(argv: list[str]) -> int | None:
    """Commands are imported only when run, so that help and short runs start at once."""
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")
    if argv[:1] in (["learn"], ["classify"]):
        return getattr(import_module("relsvm.cli.svmlight"), argv[0])(argv[1:])

    from relsvm.cli.parser import build_parser

    args = build_parser().parse_args(argv)
    if sys.stdin is None and "-" in argv:
        raise OSError("standard input is closed, so there is nothing to read")
    module, function = args.handler.split(":")
    with show_progress(not args.quiet):
        return getattr(import_module(f"relsvm.cli.{module}"), function)(args)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _say(f"warning: {message}")


def _say(text: str) -> None:
    print("relsvm:", "".join(c if c.isprintable() else " " for c in text), file=sys.stderr)
