"""From bytes to text: encodings, byte-order marks and line ends."""

from __future__ import annotations

import codecs
import io
import os
import re
import warnings

from relsvm._util.atomic import PathLike
from relsvm.errors import DataWarning, InputError
from relsvm.formats.limits import MIB
from relsvm.formats.opening import read_bytes
from relsvm.formats.source import Source

# UTF-32's marks come first, since its little-endian one starts with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_XML_ENCODING = re.compile(rb"\s*<\?xml[^>]{0,100}encoding=[\"']([\w.-]+)")


def read_source(path: PathLike, encoding: str | None = None) -> Source:
    """Read a file, a pipe or standard input (``"-"``), once and to its end."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, got {type(path).__name__}")
    name = "standard input" if path == "-" else os.fspath(path)
    data = _as_utf8(read_bytes(path, name), name, encoding)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # Files that were joined with cat keep a mark each, and DOS ends a file with Ctrl-Z.
    data = data.replace(b"\n" + codecs.BOM_UTF8, b"\n").removeprefix(codecs.BOM_UTF8)
    source = Source(name, data.removesuffix(b"\x1a"))
    if (zero := data.find(b"\0")) >= 0:
        raise source.error(data.count(b"\n", 0, zero) + 1, "a zero byte; this is not a text file")
    return source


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
