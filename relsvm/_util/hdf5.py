"""The one way in which relsvm's HDF5 files are stamped, written and safely opened."""

import io
import json
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import h5py
import numpy as np
import xxhash
from numpy.typing import DTypeLike, NDArray

from relsvm._util.atomic import PathLike, replacing
from relsvm._util.replaceable import HDF5_SIGNATURE, start_of
from relsvm.errors import InputError, placed

FORMAT_VERSIONS = {"model": 4, "block": 2, "gram": 1, "study": 1}
# From 1.10 on, all of a file's metadata carries checksums.
_LIBVER = ("v110", "v110")

# Each dataset's type and number of dimensions, in the order of the digest.
Datasets = Mapping[str, tuple[DTypeLike, int]]


class NewerFormatError(InputError):
    """The file is sound, but a later relsvm wrote it."""


def _stamp(file: h5py.File, kind: str) -> None:
    # Fixed-length strings: variable ones live in a heap that has no checksum.
    file.attrs["format"] = np.bytes_(f"relsvm-{kind}")
    file.attrs["format_version"] = FORMAT_VERSIONS[kind]


def write_file(path: PathLike, kind: str, layout: Datasets, arrays: Mapping[str, Any]) -> None:
    """Write atomically. The file is made in memory, so ``path`` may be a pipe too."""
    datasets = {name: np.asarray(arrays[name], dtype) for name, (dtype, _) in layout.items()}
    content = io.BytesIO()
    with h5py.File(content, "w", libver=_LIBVER) as file:
        _stamp(file, kind)
        file.attrs["digest"] = np.bytes_(digest(*datasets.values()))
        file.update(datasets)
    with replacing(path) as temporary:
        temporary.write_bytes(content.getbuffer())


class _ForgivingFile(io.FileIO):
    """Keeps a failed write from HDF5, which can crash on one, until ``check`` is called."""

    error: OSError | None = None

    def write(self, content: Any) -> int:
        left = memoryview(content).cast("B")
        try:
            while left and not self.error:
                left = left[super().write(left) :]
        except OSError as error:
            self.error = error
        return memoryview(content).nbytes

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.error = self.error or error
            return size or 0

    def check(self) -> None:
        if self.error:
            raise self.error


@contextmanager
def create_large_file(path: PathLike, kind: str) -> Iterator[tuple[h5py.File, Callable[[], None]]]:
    """For a file written piece by piece. Yields it with a function that raises any failed write."""
    with _ForgivingFile(path, "r+") as raw:
        with h5py.File(raw, "w", libver=_LIBVER, rdcc_nbytes=0) as file:
            _stamp(file, kind)
            yield file, raw.check
        raw.check()


@contextmanager
def open_file(path: PathLike, kind: str) -> Iterator[h5py.File]:
    """Open a file that may come from anywhere. Any fault within the block names the file."""
    name = os.fspath(path)
    try:
        start = start_of(path, len(HDF5_SIGNATURE))
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    if not HDF5_SIGNATURE.startswith(start):
        raise InputError(f"{name} is not a relsvm {kind} file: it is not HDF5")
    try:
        # As a Python file, which HDF5 neither locks nor shares with the caller's own h5py.File.
        with open(path, "rb") as raw, h5py.File(raw, "r") as file:
            _check_stamp(file, kind)
            _refuse_links(file)
            yield file
    except NewerFormatError as error:
        raise NewerFormatError(f"{name}: {error}") from None
    except InputError as error:
        raise placed(name, error) from None
    except (OSError, LookupError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise InputError(f"{name} is truncated or damaged: {error}") from None


def dataset(file: h5py.File, name: str, dtype: DTypeLike, ndim: int) -> h5py.Dataset:
    """A dataset that lies whole and uncompressed in this file, so reading it is safe."""
    found = file[name]
    if not isinstance(found, h5py.Dataset):
        raise InputError(f"{name!r} is not a dataset")
    if found.is_virtual or found.external:
        raise InputError(f"{name!r} is stored in an external file, which is refused")
    if found.dtype != np.dtype(dtype) or found.ndim != ndim or found.chunks:
        raise InputError(f"{name!r} has the wrong type, shape or layout")
    if found.size * found.dtype.itemsize > file.id.get_filesize():
        raise InputError(f"{name!r} claims more data than the file holds")
    return found


def read_array(file: h5py.File, name: str, dtype: DTypeLike, ndim: int) -> NDArray[Any]:
    return dataset(file, name, dtype, ndim)[()]


def read_datasets(file: h5py.File, layout: Datasets) -> dict[str, NDArray[Any]]:
    """Those that ``write_file`` wrote, checked against their digest."""
    arrays = {name: read_array(file, name, *form) for name, form in layout.items()}
    if attribute(file, "digest") != digest(*arrays.values()):
        raise InputError("it is damaged or was altered: its content does not match its digest")
    return arrays


def attribute(file: h5py.File, name: str) -> Any:
    """One number or fixed-length string; None if there is no such attribute."""
    if name not in file.attrs:
        return None
    described = file.attrs.get_id(name)
    if described.shape != () or described.dtype.kind not in "iufS":
        return None
    value = file.attrs[name]
    return value.decode() if isinstance(value, bytes) else value.item()


def json_array(value: Any) -> NDArray[np.uint8]:
    """JSON as bytes, which have no limit on their length, unlike an attribute."""
    return np.frombuffer(
        json.dumps(value, allow_nan=False, separators=(",", ":")).encode(), np.uint8
    )


def json_list(items: Iterable[Any]) -> NDArray[np.uint8]:
    """Item by item, since all of them at once would take several times the memory of their text."""
    text = bytearray(b"[")
    for item in items:
        if len(text) > 1:
            text += b","
        text += json_array(item).tobytes()
    text += b"]"
    return np.frombuffer(text, np.uint8)


def parse_json(array: NDArray[np.uint8]) -> Any:
    """The reverse of ``json_array``, which writes only finite numbers."""
    return json.loads(array.tobytes(), parse_float=_finite, parse_constant=_finite)


def _finite(spelled: str) -> float:
    if not math.isfinite(number := float(spelled)):
        raise InputError(f"it holds the number {spelled[:30]}, which is not finite")
    return number


def digest(*parts: Any) -> str:
    """Of arrays and strings. HDF5's own checksum lets a zeroed chunk pass."""
    state = xxhash.xxh3_128()
    for part in parts:
        content = part.encode() if isinstance(part, str) else np.ascontiguousarray(part).tobytes()
        state.update(len(content).to_bytes(8, "little"))
        state.update(content)
    return state.hexdigest()


def _check_stamp(file: h5py.File, kind: str) -> None:
    found, version = attribute(file, "format"), attribute(file, "format_version")
    if found != f"relsvm-{kind}":
        other = f"its format is {found!r}" if found else "it is an HDF5 file of another program"
        raise InputError(f"not a relsvm {kind} file: {other}")
    if not isinstance(version, int) or version < 1:
        raise InputError("it has no valid format version")
    if version > FORMAT_VERSIONS[kind]:
        raise NewerFormatError(
            f"its format version {version} is newer than this relsvm reads "
            f"({FORMAT_VERSIONS[kind]}); upgrade relsvm"
        )


def _refuse_links(file: h5py.File) -> None:
    found = file.id.links.visit(
        lambda name, link: name if link.type != h5py.h5l.TYPE_HARD else None, info=True
    )
    if found:
        raise InputError(
            f"{found.decode(errors='replace')!r} is an external or soft link, which is refused"
        )
