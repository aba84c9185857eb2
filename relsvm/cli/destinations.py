"""The files that a command writes."""

import os

from relsvm._util.atomic import check_writable
from relsvm.errors import InputError


def check_output(output: str, *inputs: str | None) -> None:
    files = [path for path in inputs if path and os.path.isfile(path)]
    if os.path.isfile(output) and any(os.path.samefile(path, output) for path in files):
        raise InputError(f"{output} is also an input, and would be overwritten")
    check_writable(output)
