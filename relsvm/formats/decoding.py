"""From a path to text: pipes, gzip, encodings, line ends and the limits on size."""

from __future__ import annotations

import codecs
import io
import os
import re
import sys
import warnings
import zlib
from typing import IO

from relsvm.atomic import PathLike
from relsvm.errors import DataWarning, InputError, LimitError
from relsvm.formats.limits import MAX_FILE_BYTES, MAX_LINE_BYTES, MAX_LINES, MIB
from relsvm.formats.source import Source

_GZIP = b"\x1f\x8b"
# UTF-32's marks come first, since its little-endian one starts with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_FOREIGN = {
    b"PK\x03\x04": "a zip archive or a spreadsheet; unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document; save it as CSV",
    b"\x89HDF": "an HDF5 file, such as a model, where data is expected",
    b"PAR1": "a Parquet file; save it as JSON Lines or CSV",
    b"BZh91AY": "packed with bzip2; unpack it, or use gzip",
    b"\xfd7zXZ": "packed with xz; unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd; unpack it, or use gzip",
}
_XML_ENCODING = re.compile(rb"\s*<\?xml[^>]{0,100}encoding=[\"']([\w.-]+)")


def read_source(path: PathLike, encoding: str | None = None) -> Source:
    """Read a file, a pipe or standard input (``"-"``), once and to its end."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, got {type(path).__name__}")
    name = "standard input" if path == "-" else os.fspath(path)
    data = _read_bytes(path, name)
    for magic, what in _FOREIGN.items():
        if data.startswith(magic):
            raise InputError(f"{name} is {what}")
    data = _as_utf8(data, name, encoding)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # Files that were joined with cat keep a mark each, and DOS ends a file with Ctrl-Z.
    data = data.replace(b"\n" + codecs.BOM_UTF8, b"\n").removeprefix(codecs.BOM_UTF8)
    source = Source(name, data.removesuffix(b"\x1a"))
    _check_lines(source)
    return source


def _read_bytes(path: PathLike, name: str) -> bytes:
    try:
        if path == "-":
            data = _read_bounded(sys.stdin.buffer, name)
        else:
            with open(path, "rb") as file:
                if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                    raise _too_large(name)
                data = _read_bounded(file, name)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None
    return _unpack(data, name) if data.startswith(_GZIP) else data


def _unpack(data: bytes, name: str) -> bytes:
    import gzip

    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            return _read_bounded(file, name)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a truncated or damaged gzip file: {error}") from None


def _read_bounded(file: IO[bytes] | io.BufferedIOBase, name: str) -> bytes:
    content = io.BytesIO()
    while chunk := file.read(MIB):
        content.write(chunk)
        if content.tell() > MAX_FILE_BYTES:
            raise _too_large(name)
    return content.getvalue()


def _too_large(name: str) -> LimitError:
    return LimitError(f"{name} holds more than the limit of {MAX_FILE_BYTES // MIB} MiB")


def _as_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    encoding = encoding or _evident_encoding(data)
    if encoding:
        return _transcode(data, name, encoding)
    if data.isascii():
        return data
    try:
        return _transcode(data, name, "utf-8")
    except InputError:
        # Decoding a damaged UTF-8 file as anything else would garble its other accents.
        if b"\0" in data or _is_mostly_utf8(data):
            raise
    declared = _XML_ENCODING.match(data)
    if declared and not declared[1].lower().startswith((b"utf", b"us-ascii")):
        return _transcode(data, name, declared[1].decode())
    data = _transcode(data, name, "windows-1252")
    message = f"{name} is not UTF-8, and is read as Windows-1252; name its encoding if it is not"
    warnings.warn(message, DataWarning, stacklevel=2)
    return data


def _evident_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    # Every format opens with mostly ASCII, which in UTF-16 leaves every other byte zero.
    even, odd = data[0:64:2], data[1:64:2]
    for zeros, letters, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > len(zeros) / 2 > letters.count(0):
            return encoding
    return None


def _is_mostly_utf8(data: bytes) -> bool:
    """Whether more of the bytes above 127 are valid UTF-8 than are not."""
    valid = invalid = 0
    for start in range(0, len(data), MIB):
        chunk = data[start : start + MIB]
        text = chunk.decode(errors="ignore")
        kept = len(text.encode())
        valid += kept - len(text.encode("ascii", errors="ignore"))
        invalid += len(chunk) - kept
    return valid > invalid


def _transcode(data: bytes, name: str, encoding: str) -> bytes:
    try:
        "a".encode(encoding)  # refuses codecs, such as hex, that are not for text
        decoder = codecs.getincrementaldecoder(encoding)()
    except (LookupError, ValueError):
        raise InputError(f"{name}: {encoding!r} is not a known text encoding") from None
    result = io.BytesIO()
    try:
        for start in range(0, len(data), MIB):
            text = decoder.decode(data[start : start + MIB], start + MIB >= len(data))
            result.write(text.encode())
            if result.tell() > MAX_FILE_BYTES:
                raise _too_large(name)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, errors="ignore")
        line = result.getvalue().count(b"\n") + before.count("\n") + 1
        raise InputError(
            f"{name}, line {line}: the byte 0x{error.object[error.start]:02x} is not {encoding} "
            "text; mend the file, or name its encoding"
        ) from None
    except UnicodeError as error:
        raise InputError(f"{name} is not {encoding} text: {error}") from None
    return result.getvalue()


def _check_lines(source: Source) -> None:
    data, start = source.data, 0
    while len(data) - start > MAX_LINE_BYTES:
        end = data.rfind(b"\n", start, start + MAX_LINE_BYTES + 1)
        if end < 0:
            cause = LimitError(f"the line is longer than the limit of {MAX_LINE_BYTES // MIB} MiB")
            raise source.error(data.count(b"\n", 0, start) + 1, cause)
        start = end + 1
    if len(data) > MAX_LINES and data.count(b"\n") > MAX_LINES:
        raise LimitError(f"{source.name} has more lines than the limit of {MAX_LINES:,}")
    if (zero := data.find(b"\0")) >= 0:
        raise source.error(data.count(b"\n", 0, zero) + 1, "a zero byte; this is not a text file")
