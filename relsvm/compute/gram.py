"""Whole Gram matrices, block by block in bounded memory: into one file, or into a store."""

import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

import h5py
import numpy as np

from relsvm._util import hdf5
from relsvm._util.arrays import Floats, Indices, index_runs
from relsvm._util.atomic import PathLike, replacing
from relsvm._util.checks import check_count
from relsvm._util.progress import progress
from relsvm._util.replaceable import check_may_hold_a_matrix
from relsvm.compute.backend import Backend, open_backend
from relsvm.compute.combined import CombinedSource
from relsvm.data.schema import aligned
from relsvm.errors import InputError
from relsvm.formats.tables.frames import examples_from
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.base import adapted
from relsvm.kernels.context import COST_FIELDS, Cost, Stats

_BLOCK_RECORD = [(name, "<i8") for name in ("row", "column", "rows", "columns")] + COST_FIELDS


def write_gram(
    path: PathLike,
    kernel: Kernel,
    X: Any,
    Y: Any = None,
    *,
    row_labels: Any = None,
    column_labels: Any = None,
    store: PathLike | None = None,
    client: Any = None,
    n_jobs: int | None = None,
    block_size: int | None = None,
) -> Stats:
    """Write X against Y, or against itself, to one HDF5 file with ids, labels and counters.

    ``client`` is a Dask client or a scheduler's address. docs/reference/files.md gives the layout.
    """
    check_may_hold_a_matrix(path)
    rows, columns = _axes(X, Y)
    kernel = adapted(kernel, columns.examples)
    size = _block_size(block_size, rows, columns)
    shape = len(rows), len(columns)
    names = {
        **_describe("row", rows, row_labels),
        **_describe("column", columns, row_labels if Y is None else column_labels),
    }
    with replacing(path) as temporary, open_backend(n_jobs, store, client) as backend:
        needed, free = 8 * shape[0] * shape[1], shutil.disk_usage(temporary.parent).free
        if needed > free:
            raise OSError(
                f"the matrix takes {needed >> 20} MB, and the disk has {free >> 20} MB free"
            )
        matrix = backend.source(kernel, rows, columns)
        with hdf5.create_large_file(temporary, "gram") as (file, check_writes):
            file.attrs["kernel"] = json.dumps(kernel.to_dict())
            file.update(names)
            chunks = min(size, shape[0]), min(size, shape[1])
            gram = file.create_dataset("gram", shape, "<f8", chunks=chunks)
            blocks = []
            for down, across, values, cost in _blocks(matrix, size, backend):
                gram[down, across] = values
                if rows is columns and down != across:
                    gram[across, down] = values.T
                check_writes()
                blocks.append((down.start, across.start, *values.shape, *cost))
            file["blocks"] = np.array(blocks, dtype=_BLOCK_RECORD)
            stats = backend.context.stats()
            file.attrs.update({k: v for k, v in asdict(stats).items() if not k.startswith("cache")})
    return stats


def fill_store(
    store: PathLike,
    kernel: Kernel,
    X: Any,
    Y: Any = None,
    *,
    client: Any = None,
    n_jobs: int | None = None,
    block_size: int | None = None,
) -> Stats:
    """Compute what the store lacks for training on X or, given Y, for predicting X from Y."""
    rows, columns = _axes(X, Y)
    kernel = adapted(kernel, columns.examples)
    with open_backend(n_jobs, store, client, must_store=True) as backend:
        matrix = backend.source(kernel, rows, columns)
        if Y is None:
            matrix.diagonal()
        for _ in _blocks(matrix, _block_size(block_size, rows, columns), backend):
            pass
    return backend.context.stats()


def _axes(X: Any, Y: Any) -> tuple[Axis, Axis]:
    if Y is None:
        rows = columns = Axis(examples_from(X))
    else:
        columns = Axis(examples_from(Y), role="column")
        rows = Axis(aligned(examples_from(X), columns.examples))
    if not len(rows) or not len(columns):
        raise InputError("a Gram matrix needs at least one example on each side")
    return rows, columns


def _block_size(asked: int | None, rows: Axis, columns: Axis) -> int:
    if asked is None:
        # Small matrices get small blocks, so that a cluster has enough to share out.
        return 256 if len(rows) * len(columns) <= 4096**2 else 1024
    check_count("block_size", asked)
    return asked


def _blocks(
    matrix: CombinedSource, size: int, backend: Backend
) -> Iterator[tuple[slice, slice, Floats, Cost]]:
    """Each block's rows, columns, values and cost. One half, if symmetric."""
    symmetric = matrix.rows is matrix.columns
    row_runs = index_runs(len(matrix.rows), size)
    tiles: list[tuple[Indices, Indices]] = [
        (rows, columns)
        for columns in index_runs(len(matrix.columns), size)
        for rows in row_runs
        if not symmetric or rows[0] <= columns[0]
    ]
    before, ahead = Cost(), iter(tiles)
    for tile in islice(ahead, backend.cluster.blocks_ahead if backend.cluster else 0):
        backend.expect(*tile)
    with progress("kernel matrix", len(tiles), "blocks") as advance:
        for rows, columns in tiles:
            for tile in islice(ahead, 1):
                backend.expect(*tile)
            values = matrix.block(rows, columns)
            after = backend.context.cost()
            down, across = (slice(int(run[0]), int(run[-1]) + 1) for run in (rows, columns))
            yield down, across, values, after.since(before)
            before = after
            advance(1)


def _describe(axis: str, side: Axis, labels: Sequence[Any] | None) -> dict[str, Any]:
    ids = [
        str(at) if example.id is None else example.id for at, example in enumerate(side.examples)
    ]
    described = {f"{axis}_ids": _strings(ids)}
    if any(example.group is not None for example in side.examples):
        described[f"{axis}_groups"] = _strings([example.group for example in side.examples])
    if labels is not None:
        if len(labels) != len(side):
            raise InputError(f"there are {len(labels)} {axis} labels for {len(side)} examples")
        array = np.asarray(labels)
        described[f"{axis}_labels"] = array if array.dtype.kind in "biuf" else _strings(labels)
    return described


def _strings(values: Sequence[Any]) -> Any:
    encoded = [b"" if value is None else str(value).encode() for value in values]
    return np.array(encoded, dtype=h5py.string_dtype(length=max(1, *map(len, encoded))))
