"""Rewriting many blocks as few, in which each value lies once.

The new files are complete and on disk before an old one goes, so a kill loses nothing. The last of
them names the old ones, so that those that a kill leaves behind are not counted twice.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce

import numpy as np

from relsvm._util.arrays import Floats, Indices, index_runs
from relsvm._util.progress import progress
from relsvm.errors import InputError
from relsvm.kernels.context import Cost
from relsvm.store.blocks import Block, VanishedError
from relsvm.store.family import Family, fcntl, locked
from relsvm.store.gaps import alike_rows
from relsvm.store.holdings import Holdings
from relsvm.store.keys import KeyIndex, Keys
from relsvm.store.parts import Draft

_STRIP_ROWS, _STRIP_COLUMNS = 512, 2**13
_MERGED_BLOCK_VALUES = 2**23
_TINY_BYTES, _SMALL_BYTES = 2**22, 2**24
# Small blocks that may gather from earlier runs, and from one slow run.
_MOST_EARLIER, _MOST_OWN = 3, 32

_Part = tuple[Indices, Indices, Floats, bool]


def compact(family: Family) -> None:
    """Merge all of a family's blocks, of any format."""
    family.folder.mkdir(exist_ok=True)
    with locked(family.folder, fcntl.LOCK_EX):
        blocks = _without_replaced(family.blocks())
        if len(blocks) != 1 or not blocks[0].replaces:
            _merge(family, blocks)
    for folder in family.folders[:-1]:
        with suppress(OSError):  # it is not there, or still holds something
            folder.rmdir()


def tidy(family: Family, written: int) -> None:
    """After a run that wrote some blocks, merge what has piled up, unless another run is at it.

    Blocks of an older format stay, since an older relsvm may share the store.
    """
    with locked(family.folder, fcntl.LOCK_EX | fcntl.LOCK_NB) as is_free:
        if is_free:
            blocks = [block for block in family.blocks() if block.path.parent == family.folder]
            _merge(family, _piled_up(_without_replaced(blocks), written))


def replaced(blocks: Sequence[Block]) -> list[Block]:
    """Those that a merge was killed before it could remove."""
    names = {name for block in blocks for name in block.replaces}
    return [block for block in blocks if block.path.name in names]


def _without_replaced(blocks: list[Block]) -> list[Block]:
    left_behind = replaced(blocks)
    _remove(left_behind)
    return [block for block in blocks if block not in left_behind]


def _piled_up(blocks: list[Block], written: int) -> list[Block]:
    held = sum(int(block.layout.row_bounds[-1]) for block in blocks)
    widest = max((len(block.keys) for block in blocks), default=0)
    # More values than the whole matrix has, where a half would do.
    if held > widest**2 and held > len(_distinct_keys(blocks)) ** 2:
        return blocks
    sizes = sorted(block.file_bytes for block in blocks if block.file_bytes < _SMALL_BYTES)
    if len(sizes) - written < _MOST_EARLIER and len(sizes) < _MOST_OWN:
        return []
    # A block is not rewritten for the sake of much smaller ones, which bounds the work.
    while sizes[-1] > max(_TINY_BYTES, 4 * sum(sizes[:-1])) and len(sizes) > 2:
        sizes.pop()
    return [block for block in blocks if block.file_bytes <= sizes[-1]]


def _merge(family: Family, blocks: list[Block]) -> None:
    blocks = [block for block in blocks if _is_sound(family, block)]
    if not blocks:
        return
    keys = _distinct_keys(blocks)
    holdings = Holdings(family, KeyIndex(keys), [])
    for block in blocks:
        holdings.learn(block, is_checked=True)
    draft, written = Draft(_MERGED_BLOCK_VALUES), []
    try:
        for rows, columns, values, triangular in _parts(holdings):
            if not draft.has_room(values.size):
                written.append(family.write(keys, draft))
                draft = Draft(_MERGED_BLOCK_VALUES)
            draft.add(rows, columns, values, triangular)
        draft.cost = reduce(Cost.plus, (block.cost for block in blocks))
        if draft.size:
            family.write(keys, draft, [block.path.name for block in blocks])
    except InputError:
        _remove(written)  # on a full disk they would only be in the way
        raise
    descriptor = os.open(family.folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
    _remove(blocks)


def _parts(holdings: Holdings) -> Iterator[_Part]:
    """The lower half of the matrix, strip by strip."""
    size = len(holdings.index.keys)
    with progress("compacting the store", size, "examples") as advance:
        for rows in index_runs(size, _STRIP_ROWS):
            partners = holdings.partners(rows)
            earlier = partners[partners < rows[0]]
            runs = [earlier[run] for run in index_runs(len(earlier), _STRIP_COLUMNS)]
            for columns in [*runs, rows]:
                values, _ = holdings.read(rows, columns)
                if values is not None:
                    yield from _packed(rows, columns, values)
            advance(len(rows))


def _packed(rows: Indices, columns: Indices, values: Floats) -> Iterator[_Part]:
    """One part, with its holes, if at least half of it is known. Else parts without holes."""
    known = values == values
    used_rows, used_columns = known.any(axis=1), known.any(axis=0)
    if 2 * np.count_nonzero(known) >= used_rows.sum() * used_columns.sum():
        if not (used_rows.all() and used_columns.all()):
            values = values[used_rows][:, used_columns]
        yield rows[used_rows], columns[used_columns], values, rows is columns
        return
    if rows is columns:
        known = np.tril(known)
    for group in alike_rows(known):
        held = known[group[0]]
        yield rows[group], columns[held], values[group][:, held], False


def _distinct_keys(blocks: list[Block]) -> Keys:
    """By first appearance, which keeps the examples of one data set together."""
    index = KeyIndex(np.concatenate([block.keys for block in blocks]))
    return index.keys[np.unique(index.numbers)]


def _is_sound(family: Family, block: Block) -> bool:
    try:
        block.verify()
    except VanishedError:
        return False
    except InputError as error:
        family.report(block.path, error)
        return False
    return True


def _remove(blocks: Sequence[Block]) -> None:
    for block in blocks:
        block.path.unlink(missing_ok=True)
