"""The files that a command writes, checked before its work starts."""

import json
import os
import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress

from relsvm._util.atomic import PathLike, check_writable
from relsvm._util.replaceable import check_may_hold_a_model, check_replaceable, start_of
from relsvm.errors import InputError
from relsvm.formats.folders import files_read_for
from relsvm.formats.limits import MAX_LINE_BYTES
from relsvm.formats.records import is_prepared

# The arguments that may name a file or a folder to read.
_SOURCES = ("data", "against", "embeddings", "pipeline")
_SCORE = re.compile(rb"[-+]?[0-9.]+(?:e[-+]?[0-9]+)?(?::[-+]1 \S+)?\r?\n")


def sources_of(args: Namespace) -> list[str]:
    return [path for name in _SOURCES if (path := vars(args).get(name))]


def check_output(output: str, *sources: str) -> None:
    """It can be written, and is none of the files that are read for the ``sources``."""
    if os.path.isfile(output):
        written = os.stat(output)
        if any(os.path.samestat(read, written) for path in sources for read in _statuses(path)):
            raise InputError(f"{output} is also an input, and would be overwritten")
    check_writable(output)


def check_model_output(output: str, *sources: str) -> None:
    check_output(output, *sources)
    check_may_hold_a_model(output)


def check_prepared_output(output: str, *sources: str) -> None:
    check_output(output, *sources)
    check_replaceable(output, "a prepared file", _is_prepared)


def check_scores_output(output: str, *sources: str) -> None:
    """For SVM-light's predictions and alphas."""
    check_output(output, *sources)
    check_replaceable(
        output, "a file of scores", lambda path: bool(_SCORE.match(start_of(path, 99)))
    )


def _statuses(source: str) -> Iterator[os.stat_result]:
    for path in ["/dev/stdin"] if source == "-" else files_read_for(source):
        with suppress(OSError):  # which reading it will report
            yield os.stat(path)


def _is_prepared(path: PathLike) -> bool:
    try:
        record = json.loads(start_of(path, MAX_LINE_BYTES).partition(b"\n")[0])
    except (ValueError, RecursionError):
        return False
    return isinstance(record, dict) and is_prepared(record)
