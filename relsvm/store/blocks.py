"""One block file: kernel values, the keys of their examples, their cost, and digests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import DTypeLike, NDArray

from relsvm._util import hdf5
from relsvm._util.arrays import Floats
from relsvm.errors import InputError
from relsvm.kernels.context import COST_FIELDS, Cost

# A key is the 128-bit digest of an example's content.
KEY_BYTES = 16
KEY = f"S{KEY_BYTES}"
Keys = NDArray[np.bytes_]

# Each dataset's type and number of dimensions, in the order of the digest.
_HEADER: dict[str, tuple[DTypeLike, int]] = {
    "family": ("u1", 1),
    "row_keys": ("u1", 2),
    "column_keys": ("u1", 2),
    "row_digests": ("<u8", 1),
    "cost": (COST_FIELDS, 1),
}


@dataclass(frozen=True, eq=False)
class Block:
    """All of a file but its values. Each row has a digest, so it can be read and trusted alone."""

    path: Path
    family: str
    row_keys: Keys
    column_keys: Keys
    row_digests: NDArray[np.uint64]
    cost: Cost
    offset: int

    def read_rows(self, rows: Sequence[int]) -> Floats:
        values = np.empty((len(rows), len(self.column_keys)), dtype="<f8")
        try:
            with self.path.open("rb", buffering=0) as file:
                for row, out in zip(rows, values, strict=True):
                    file.seek(self.offset + row * out.nbytes)
                    complete = file.readinto(out.data.cast("B")) == out.nbytes
                    if not complete or xxhash.xxh3_64_intdigest(out.data) != self.row_digests[row]:
                        raise InputError(
                            f"{self.path} is damaged: row {row} does not match its digest"
                        )
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from None
        return values


def write_block(
    path: Path, family: str, row_keys: Keys, column_keys: Keys, values: Floats, cost: Cost
) -> Block:
    values = np.ascontiguousarray(values, dtype="<f8")
    parts = {
        "family": np.frombuffer(family.encode(), np.uint8),
        "row_keys": row_keys.view(np.uint8).reshape(-1, KEY_BYTES),
        "column_keys": column_keys.view(np.uint8).reshape(-1, KEY_BYTES),
        "row_digests": np.fromiter(map(xxhash.xxh3_64_intdigest, values), "<u8", len(values)),
        "cost": [tuple(cost)],
    }
    header = {name: np.asarray(parts[name], dtype) for name, (dtype, _) in _HEADER.items()}
    digest = np.frombuffer(hdf5.digest(*header.values()).encode(), np.uint8)
    # No attributes, so that blocks of one shape can share a layout.
    offsets = hdf5.write_file(path, "block", {**header, "digest": digest, "values": values}, {})
    return Block(
        path, family, row_keys, column_keys, header["row_digests"], cost, offsets["values"]
    )


def open_block(path: Path) -> Block:
    """Like ``read_block``, but remembered: a grid search opens the same files many times."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return _remembered_block(path, status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=512)
def _remembered_block(path: Path, size: int, changed: int) -> Block:
    return read_block(path)


def read_block(path: Path) -> Block:
    with hdf5.open_file(path, "block") as file:
        header = [hdf5.read_array(file, name, *layout) for name, layout in _HEADER.items()]
        family, row_keys, column_keys, row_digests, counters = header
        if hdf5.read_array(file, "digest", "u1", 1).tobytes() != hdf5.digest(*header).encode():
            raise InputError("it is damaged: its keys or counters do not match its digest")
        values = hdf5.dataset(file, "values", "<f8", 2)
        offset = values.id.get_offset()
        if (
            offset is None
            or values.shape != (len(row_digests), len(column_keys))
            or len(row_keys) != len(values)
        ):
            raise InputError("it is damaged: its values do not fit its keys")
        rows, columns = (keys.view(KEY).reshape(len(keys)) for keys in (row_keys, column_keys))
        cost = Cost(*counters.item())
        return Block(path, family.tobytes().decode(), rows, columns, row_digests, cost, offset)
