"""From a path to bytes: files and pipes, packed or not, within the limits on size."""

import io
import os
import re
import sys
import weakref
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from relsvm._util.atomic import PathLike
from relsvm.errors import InputError, LimitError, placed
from relsvm.formats.limits import MAX_LINE_BYTES, MAX_LINES, MIB, check_size, too_long

_FOREIGN = {
    b"PK\x03\x04": "a zip archive; unpack it",
    b"\xd0\xcf\x11\xe0": "an old Office document; save it as .xlsx or CSV",
    b"\x89HDF": "an HDF5 file, such as a model of relsvm's own, where text is expected",
}
_ARRAY = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[\s*\{")
_CHUNK_BYTES = 2**16
_MAY_BE_PACKED = b"\x1fB\xfd("  # the first bytes of gzip, bzip2, xz and zstd


class Content:
    """The bytes at a path, to be read any number of times. A pipe's are kept in a spool."""

    def __init__(self, path: PathLike) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"expected the path of a file, got {type(path).__name__}")
        self.name = "standard input" if path == "-" else os.fspath(path)
        self._pipe: IO[bytes] | None = None
        self.is_array = False  # of JSON records, which TACRED has all on one line
        try:
            self._file: IO[bytes] = sys.stdin.buffer if path == "-" else open(path, "rb")  # noqa: SIM115
            if path != "-":
                weakref.finalize(self, self._file.close)
            if path == "-" or not os.path.isfile(path):
                from tempfile import SpooledTemporaryFile

                self._pipe, self._file = self._file, SpooledTemporaryFile(16 * MIB)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            check_size(self.name, self._file.seek(0, os.SEEK_END), 0)
            self._start = self.read_at(0, 8)
        except OSError as error:
            raise InputError(f"cannot read {self.name}: {error.strerror or error}") from None

    def starts_with(self, magic: bytes) -> bool:
        return self._start.startswith(magic)

    def read_at(self, position: int, size: int) -> bytes:
        """Bytes as they are stored."""
        if self._pipe and (lacking := position + size - self._file.seek(0, os.SEEK_END)) > 0:
            self._file.write(self._pipe.read(lacking))
        self._file.seek(position)
        return self._file.read(size)

    def whole(self) -> IO[bytes]:
        """The stored bytes, as a file that can seek."""
        while self._pipe and self.read_at(size := self._file.seek(0, os.SEEK_END), MIB):
            check_size(self.name, size, 0)
        return self._file

    def chunks(self) -> Iterator[bytes]:
        """The bytes, unpacked."""
        cursor, size = _Cursor(self), 0
        stream: IO[bytes] = io.BufferedReader(cursor)
        if self.read_at(0, 1) in _MAY_BE_PACKED:
            from xopen import xopen  # late, since it would add a tenth to a short command

            stream = xopen(stream, "rb", threads=0)
        with stream:
            while chunk := self._read(stream):
                size += len(chunk)
                check_size(self.name, cursor.position, size)
                yield chunk

    def checked_head(self, size: int) -> bytes:
        """The first bytes, once all have passed the limits, so that a refusal comes at once."""
        for magic, what in _FOREIGN.items():
            if self.starts_with(magic):
                raise InputError(f"{self.name}: this is {what}")
        head = io.BytesIO()
        lines = length = 0  # of the line that is not finished
        for at, chunk in enumerate(self.chunks()):
            self.is_array |= not at and bool(_ARRAY.match(chunk))
            end = b"\n" if b"\n" in chunk else b"\r"
            first = chunk.find(end)
            length += len(chunk) if first < 0 else first
            if length > MAX_LINE_BYTES and not self.is_array:
                raise placed(f"{self.name}, line {lines + 1}", too_long("the line"))
            if first >= 0:
                length = len(chunk) - chunk.rfind(end) - 1
                lines += max(_count(chunk, b"\n"), _count(chunk, b"\r") if b"\r" in chunk else 0)
            if lines > MAX_LINES:
                raise LimitError(f"{self.name}: more lines than the limit of {MAX_LINES:,}")
            head.write(chunk[: size - head.tell()])
        kept = head.getvalue()
        if len(kept) < size:
            return kept
        # Cut between two characters, whatever their encoding.
        ends = range(size // 4 * 4 - 4, max(size - MIB, 0), -4)
        return kept[: next((end for end in ends if kept[end : end + 2].isascii()), None)]

    def _read(self, stream: IO[bytes]) -> bytes:
        try:
            return stream.read(_CHUNK_BYTES)
        except Exception as error:  # each unpacker has errors of its own
            if isinstance(error, OSError) and error.strerror:
                raise InputError(f"cannot read {self.name}: {error.strerror}") from None
            raise InputError(
                f"{self.name} is a truncated or damaged gzip, bzip2, xz or zstd file: {error}"
            ) from None


def _count(chunk: bytes, byte: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == byte[0]))  # bytes.count is slower


class _Cursor(io.RawIOBase):
    """One reader's place in the content."""

    def __init__(self, content: Content) -> None:
        self._content, self.position = content, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._content.read_at(self.position, len(buffer))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)
