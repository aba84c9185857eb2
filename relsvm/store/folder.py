"""The store's folder, and its upkeep."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from relsvm._util import hdf5
from relsvm._util.atomic import PathLike
from relsvm._util.progress import progress
from relsvm.errors import InputError
from relsvm.kernels.context import Cost
from relsvm.store import merging
from relsvm.store.blocks import Block, VanishedError, open_block, read_block
from relsvm.store.family import BLOCK, FOLDER, UNFINISHED, Family, fcntl, locked, own_files


@dataclass(frozen=True)
class StoreInfo:
    """``families`` counts the values of each kernel; ``leftovers`` are files that a kill left."""

    blocks: int
    values: int
    bytes: int
    delta_iterations: int
    kernel_evaluations: int
    seconds: float
    families: dict[str, int]
    unreadable: int
    leftovers: int


class Store:
    """A folder of kernel values. Files that relsvm did not write are never touched.

    Parameters
    ----------
    path : path
        The folder, as given to an estimator's ``store``.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        if os.path.lexists(self.path) and not self.path.is_dir():
            raise InputError(f"the store {self.path} is not a folder")

    def info(self) -> StoreInfo:
        """Totals from the blocks' headers; ``verify`` reads the values too."""
        blocks, unreadable = self._blocks()
        replaced = merging.replaced(blocks)
        blocks = [block for block in blocks if block not in replaced]
        families: dict[str, int] = {}
        for block in blocks:
            families[block.family] = families.get(block.family, 0) + block.known
        return StoreInfo(
            blocks=len(blocks),
            values=sum(families.values()),
            bytes=sum(block.file_bytes for block in blocks),
            families=families,
            unreadable=unreadable,
            leftovers=len(self._all(UNFINISHED)) + len(replaced),
            **reduce(Cost.plus, (block.cost for block in blocks), Cost())._asdict(),
        )

    def verify(self) -> dict[Path, InputError]:
        """Check every value against its digest, and return the faults."""
        paths, faults = self._all(BLOCK), {}
        with progress("verifying", len(paths), "blocks") as advance:
            for path in paths:
                try:
                    with suppress(VanishedError):
                        read_block(path).verify()
                except InputError as error:
                    faults[path] = error
                advance(1)
        return faults

    def compact(self) -> StoreInfo:
        """Rewrite the store as few blocks, with each value once, and return ``info()``.

        Other processes may use the store meanwhile. Damaged blocks are reported, and stay.
        """
        self._remove_unfinished()
        try:
            for name in sorted({block.family for block in self._blocks()[0]}):
                merging.compact(Family(self.path, name))
        except OSError as error:
            raise InputError(f"cannot compact the store {self.path}: {error.strerror}") from None
        return self.info()

    def clean(self, *, damaged_only: bool = False) -> int:
        """Remove all blocks, or only damaged ones, and any leftovers. Returns how many files."""
        doomed = self._all(BLOCK)
        if damaged_only:
            faults = self.verify()
            sound = [block for block in self._blocks()[0] if block.path not in faults]
            doomed = [
                path for path in faults if not isinstance(faults[path], hdf5.NewerFormatError)
            ]
            doomed += [block.path for block in merging.replaced(sound)]
        for path in doomed:
            path.unlink(missing_ok=True)
        doomed += self._remove_unfinished()
        for folder in {path.parent for path in doomed}:
            with suppress(OSError):  # it still holds something
                folder.rmdir()
        return len(doomed)

    def _remove_unfinished(self) -> list[Path]:
        if not self._all(UNFINISHED):
            return []
        # Once no writer holds the lock, all that is unfinished is abandoned.
        with locked(self.path, fcntl.LOCK_EX):
            abandoned = self._all(UNFINISHED)
            for path in abandoned:
                path.unlink(missing_ok=True)
        return abandoned

    def _blocks(self) -> tuple[list[Block], int]:
        """Those that can be read, and how many cannot."""
        blocks, unreadable = [], 0
        for path in self._all(BLOCK):
            try:
                with suppress(VanishedError):
                    blocks.append(open_block(path))
            except InputError:
                unreadable += 1
        return blocks, unreadable

    def _all(self, pattern: re.Pattern[str]) -> list[Path]:
        if not self.path.is_dir():
            raise InputError(f"there is no store at {self.path}")
        folders = (
            f
            for f in sorted(self.path.iterdir())
            if FOLDER.fullmatch(f.name) and not f.is_symlink()
        )
        return [path for folder in folders for path in own_files(folder, pattern)]
