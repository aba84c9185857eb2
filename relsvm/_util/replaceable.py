"""An output takes the place only of an earlier one of its kind, so that no slip loses data."""

import os
from collections.abc import Callable

from relsvm._util.atomic import PathLike
from relsvm.errors import InputError

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


def check_replaceable(path: PathLike, what: str, is_one: Callable[[PathLike], bool]) -> None:
    """``is_one`` tells whether a file holds ``what``. An empty file may be replaced too."""
    try:
        is_foreign = os.path.isfile(path) and os.path.getsize(path) > 0 and not is_one(path)
    except OSError as error:
        raise InputError(f"cannot read {os.fspath(path)} to replace it: {error.strerror}") from None
    if is_foreign:
        raise InputError(
            f"{os.fspath(path)} exists and is not {what}, so it is not replaced: choose another "
            "name, or remove it first"
        )


def check_may_hold_a_model(path: PathLike) -> None:
    """Of relsvm or of SVM-light-TK."""
    check_replaceable(
        path, "a model", lambda own: b"SVM-light Version" in start_of(own, 20) or _is(own, "model")
    )


def check_may_hold_a_matrix(path: PathLike) -> None:
    check_replaceable(path, "a Gram file", lambda own: _is(own, "gram"))


def start_of(path: PathLike, size: int) -> bytes:
    with open(path, "rb") as file:
        return file.read(size)


def _is(path: PathLike, kind: str) -> bool:
    # The stamp stands at the start, so that even a truncated file shows its kind.
    start = start_of(path, 4096)
    return start.startswith(HDF5_SIGNATURE) and f"relsvm-{kind}".encode() in start
