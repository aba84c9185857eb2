"""One block file: kernel values, the keys of their examples, their cost, and digests."""

import mmap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xxhash
from numpy.typing import NDArray

from relsvm._util import hdf5
from relsvm._util.arrays import Indices
from relsvm._util.atomic import replacing
from relsvm.errors import InputError
from relsvm.kernels.context import COST_FIELDS, Cost
from relsvm.store.keys import KEY_BYTES, Keys, as_keys
from relsvm.store.parts import Draft, Layout

Bytes = NDArray[np.uint8]

# By format version.
_HEADERS: dict[int, hdf5.Datasets] = {
    1: {
        "family": ("u1", 1),
        "row_keys": ("u1", 2),
        "column_keys": ("u1", 2),
        "row_digests": ("<u8", 1),
        "cost": (COST_FIELDS, 1),
    },
    2: {
        "family": ("u1", 1),
        "keys": ("u1", 2),
        "parts": ("<i8", 2),
        "members": ("<i4", 1),
        "row_digests": ("<u8", 1),
        "cost": (COST_FIELDS, 1),
        "known": ("<i8", 1),
        "replaces": ("u1", 1),
    },
}


class VanishedError(InputError):
    """The block was removed after it was listed: merged into another, or cleaned away."""


@dataclass(frozen=True, eq=False)
class Block:
    """All of a file but its values. Each row has a digest, so it can be trusted alone.

    ``known`` counts the values that are not NaN. ``replaces`` names the files merged into it.
    """

    path: Path
    file_bytes: int
    family: str
    keys: Keys
    layout: Layout
    row_digests: NDArray[np.uint64]
    cost: Cost
    known: int
    replaces: Sequence[str]
    offset: int

    def check_present(self) -> None:
        """Mapped values must not be touched once their file is shorter, or gone from a server."""
        with _explained(self.path):
            if self.path.stat().st_size < self.file_bytes:
                raise InputError(f"{self.path} is truncated")

    def map_values(self) -> Bytes:
        """Unchecked, and read from disk only where they are touched."""
        with _explained(self.path), self.path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), self.file_bytes, access=mmap.ACCESS_READ)
        return np.frombuffer(mapped, np.uint8, 8 * self.layout.row_bounds[-1], self.offset)

    def check_rows(self, values: Bytes, rows: Indices) -> None:
        wrong = rows[_row_digests(self.layout, values, rows) != self.row_digests[rows]]
        if len(wrong):
            raise InputError(f"{self.path} is damaged: row {wrong[0]} does not match its digest")

    def verify(self) -> None:
        self.check_present()
        self.check_rows(self.map_values(), np.arange(len(self.row_digests)))


def write_block(
    path: Path, family: str, keys: Keys, draft: Draft, replaces: Sequence[str] = ()
) -> Block:
    """``keys`` are those that the draft's members number. Only the used ones are written."""
    parts, members, values = draft.layout.parts.copy(), draft.layout.members, draft.values
    used = np.bincount(members) > 0
    keys = keys[np.flatnonzero(used)]
    layout = Layout(parts, (np.cumsum(used, dtype=np.int32) - 1)[members])
    digests = _row_digests(layout, values.view(np.uint8), np.arange(parts[:, 0].sum()))
    known = int(np.count_nonzero(values == values))
    fields = {
        "family": np.frombuffer(family.encode(), np.uint8),
        "keys": keys.view(np.uint8),
        "parts": parts,
        "members": layout.members,
        "row_digests": digests,
        "cost": [tuple(draft.cost)],
        "known": [known],
        "replaces": np.frombuffer(" ".join(replaces).encode(), np.uint8),
    }
    header = {name: np.asarray(fields[name], dtype) for name, (dtype, _) in _HEADERS[2].items()}
    digest = np.frombuffer(hdf5.digest(*header.values()).encode(), np.uint8)
    with replacing(path) as temporary:
        with hdf5.create_large_file(temporary, "block") as (file, _):
            file.update(header, digest=digest)
            offset = file.create_dataset("values", data=values).id.get_offset()
        size = temporary.stat().st_size
    block = Block(path, size, family, keys, layout, digests, draft.cost, known, replaces, offset)
    with suppress(VanishedError):
        _memory_of(path)[:] = [block]
    return block


def open_block(path: Path) -> Block:
    """Like ``read_block``, but remembered: a grid search opens the same files many times."""
    memory = _memory_of(path)
    if not memory:
        memory.append(read_block(path))
    return memory[0]


def _memory_of(path: Path) -> list[Block]:
    with _explained(path):
        status = path.stat()
    return _memory(path, status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=256)
def _memory(path: Path, size: int, changed: int) -> list[Block]:
    """A place for the block of this state of a file, for its writer or first reader to fill."""
    return []


def read_block(path: Path) -> Block:
    try:
        with hdf5.open_file(path, "block") as file:
            return _read_header(path, file)
    except InputError:
        with _explained(path):
            path.stat()
        raise


def _read_header(path: Path, file: h5py.File) -> Block:
    version = hdf5.attribute(file, "format_version")
    header = {name: hdf5.read_array(file, name, *form) for name, form in _HEADERS[version].items()}
    if hdf5.read_array(file, "digest", "u1", 1).tobytes().decode() != hdf5.digest(*header.values()):
        raise InputError("it is damaged: its keys or counters do not match its digest")
    if version == 1:
        header.update(_as_one_part(header["row_keys"], header["column_keys"]))
    values = hdf5.dataset(file, "values", "<f8", 2 if version == 1 else 1)
    layout = Layout(header["parts"], header["members"])
    size, offset = file.id.get_filesize(), values.id.get_offset()
    if not (
        header["keys"].shape[1] == KEY_BYTES
        and layout.is_sound(len(header["keys"]))
        and len(layout.row_members) == len(header["row_digests"])
        and layout.row_bounds[-1] == values.size
        and offset is not None
        and offset + 8 * values.size <= size
    ):
        raise InputError("it is damaged: its values do not fit its keys")
    return Block(
        path,
        size,
        header["family"].tobytes().decode(),
        as_keys(header["keys"].tobytes()),
        layout,
        header["row_digests"],
        Cost(*header["cost"].item()),
        header["known"].item(),
        header["replaces"].tobytes().decode().split(),
        offset,
    )


def _as_one_part(row_keys: Bytes, column_keys: Bytes) -> dict[str, NDArray[Any]]:
    """Format 1 has one rectangle a file."""
    rows, columns = len(row_keys), len(column_keys)
    return {
        "keys": np.concatenate([row_keys, column_keys]),
        "parts": np.array([[rows, columns, 0]], np.int64),
        "members": np.arange(rows + columns, dtype=np.int32),
        "known": np.array([rows * columns]),
        "replaces": np.empty(0, np.uint8),
    }


def _row_digests(layout: Layout, values: Bytes, rows: Indices) -> NDArray[np.uint64]:
    starts, ends = ((8 * layout.row_bounds[at]).tolist() for at in (rows, rows + 1))
    spans = map(values.data.__getitem__, map(slice, starts, ends))
    return np.fromiter(map(xxhash.xxh3_64_intdigest, spans), "<u8", len(rows))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise VanishedError(f"{path} is gone") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
