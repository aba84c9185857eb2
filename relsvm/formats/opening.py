"""From a path to bytes: files, pipes and gzip, within the limits on size."""

from __future__ import annotations

import io
import os
import sys
from typing import IO

from relsvm._util.atomic import PathLike
from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_FILE_BYTES, MAX_LINE_BYTES, MAX_LINES, MAX_UNPACKED_BYTES, MIB

_GZIP = b"\x1f\x8b"
_FOREIGN = {
    b"PK\x03\x04": "a zip archive or a spreadsheet; unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document; save it as CSV",
    b"\x89HDF": "an HDF5 file, such as a model of relsvm's own, where text is expected",
    b"PAR1": "a Parquet file; save it as JSON Lines or CSV",
    b"BZh91AY": "packed with bzip2; unpack it, or use gzip",
    b"\xfd7zXZ": "packed with xz; unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd; unpack it, or use gzip",
}


def read_bytes(path: PathLike, name: str) -> bytes:
    try:
        if path == "-":
            data = _read_bounded(sys.stdin.buffer, name, MAX_FILE_BYTES)
        else:
            with open(path, "rb") as file:
                _check_size(os.fstat(file.fileno()).st_size, name, MAX_FILE_BYTES)
                data = _read_bounded(file, name, MAX_FILE_BYTES)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None
    return _unpack(data, name) if data.startswith(_GZIP) else data


def _unpack(data: bytes, name: str) -> bytes:
    from zlib_ng import gzip_ng, zlib_ng  # unpacks three times as fast as the standard gzip

    try:
        with gzip_ng.GzipFile(fileobj=io.BytesIO(data)) as file:
            return _read_bounded(file, f"{name}, unpacked", MAX_UNPACKED_BYTES)
    except (OSError, EOFError, zlib_ng.error) as error:  # type: ignore[misc]  # its stub is wrong
        raise InputError(f"{name} is a truncated or damaged gzip file: {error}") from None


def _read_bounded(file: IO[bytes] | io.BufferedIOBase, name: str, limit: int) -> bytes:
    """Check each chunk as it comes, so that the work stops where a limit is passed."""
    chunk = file.read(MIB)
    for magic, what in _FOREIGN.items():
        if chunk.startswith(magic):
            raise InputError(f"{name}: this is {what}")
    lines = None if chunk.startswith(_GZIP) else _LineMeter(name)
    content = io.BytesIO()
    while chunk:
        content.write(chunk)
        _check_size(content.tell(), name, limit)
        if lines:
            lines.add(chunk)
        chunk = file.read(MIB)
    return content.getvalue()


def _check_size(size: int, name: str, limit: int) -> None:
    if size > limit:
        raise LimitError(f"{name}: larger than the limit of {limit // MIB} MiB")


class _LineMeter:
    def __init__(self, name: str) -> None:
        self._name = name
        self._count = 0
        self._length = 0  # of the line that is not finished

    def add(self, chunk: bytes) -> None:
        end = b"\n" if b"\n" in chunk else b"\r"
        first = chunk.find(end)
        self._length += len(chunk) if first < 0 else first
        if self._length > MAX_LINE_BYTES:
            raise LimitError(
                f"{self._name}, line {self._count + 1}: "
                f"the line is longer than the limit of {MAX_LINE_BYTES // MIB} MiB"
            )
        if first >= 0:
            self._length = len(chunk) - chunk.rfind(end) - 1
            self._count += max(chunk.count(b"\n"), chunk.count(b"\r") if b"\r" in chunk else 0)
        if self._count > MAX_LINES:
            raise LimitError(f"{self._name}: more lines than the limit of {MAX_LINES:,}")
