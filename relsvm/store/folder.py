"""The store's folder: where blocks live, and their upkeep."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from relsvm._util import hdf5
from relsvm._util.arrays import BATCH_VALUES, index_runs
from relsvm._util.atomic import TEMPORARY_SUFFIX, PathLike
from relsvm._util.progress import progress
from relsvm.errors import InputError
from relsvm.kernels.context import Cost
from relsvm.store.blocks import read_block

_FAMILY = re.compile(r"[0-9a-f]{32}")
_BLOCK = re.compile(r"[0-9a-f]{32}\.block\.h5")
_LEFTOVER = re.compile(rf"\.{_BLOCK.pattern}\.[0-9a-f]+{re.escape(TEMPORARY_SUFFIX)}")


@dataclass(frozen=True)
class StoreInfo:
    """``families`` counts the values of each kernel; ``leftovers`` are unfinished files."""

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
    """Each kernel has a subfolder. Files that relsvm did not write are never touched."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        if os.path.lexists(self.path) and not self.path.is_dir():
            raise InputError(f"the store {self.path} is not a folder")

    def block_paths(self, family: str) -> list[Path]:
        """Newest first, so that a recomputed block is found before a damaged one."""
        return _own_files(self._folder(family), _BLOCK)[::-1]

    def new_block_path(self, family: str, nanoseconds: int) -> Path:
        folder = self._folder(family)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write to the store {self.path}: {error.strerror}") from None
        return folder / f"{nanoseconds:016x}{os.urandom(8).hex()}.block.h5"

    def info(self) -> StoreInfo:
        """Totals from the blocks' headers; ``verify`` reads the values too."""
        paths, families, cost, size, unreadable = self._all(_BLOCK), dict[str, int](), Cost(), 0, 0
        for path in paths:
            try:
                block = read_block(path)
                size += path.stat().st_size
            except (InputError, FileNotFoundError):
                unreadable += 1
                continue
            cost = cost.plus(block.cost)
            values = len(block.row_keys) * len(block.column_keys)
            families[block.family] = families.get(block.family, 0) + values
        return StoreInfo(
            blocks=len(paths) - unreadable,
            values=sum(families.values()),
            bytes=size,
            families=families,
            unreadable=unreadable,
            leftovers=len(self._all(_LEFTOVER)),
            **cost._asdict(),
        )

    def verify(self) -> dict[Path, InputError]:
        """Check every value against its digest, and return the faults."""
        paths, faults = self._all(_BLOCK), {}
        with progress("verifying", len(paths), "blocks") as advance:
            for path in paths:
                try:
                    block = read_block(path)
                    for rows in index_runs(
                        len(block.row_keys), BATCH_VALUES // max(1, len(block.column_keys))
                    ):
                        block.read_rows(rows.tolist())
                except InputError as error:
                    faults[path] = error
                advance(1)
        return faults

    def clean(self, *, damaged_only: bool = False) -> int:
        """Remove all blocks, or only damaged ones, and any leftovers. Returns how many files."""
        doomed = self._all(_BLOCK)
        if damaged_only:
            faults = self.verify()
            doomed = [
                path for path in faults if not isinstance(faults[path], hdf5.NewerFormatError)
            ]
        doomed += self._all(_LEFTOVER)
        for path in doomed:
            path.unlink(missing_ok=True)
        for folder in {path.parent for path in doomed}:
            with suppress(OSError):  # it still holds something
                folder.rmdir()
        return len(doomed)

    def _folder(self, family: str) -> Path:
        return self.path / hdf5.digest(family, str(hdf5.FORMAT_VERSIONS["block"]))

    def _all(self, pattern: re.Pattern[str]) -> list[Path]:
        if not self.path.is_dir():
            raise InputError(f"there is no store at {self.path}")
        folders = (
            f
            for f in sorted(self.path.iterdir())
            if _FAMILY.fullmatch(f.name) and not f.is_symlink()
        )
        return [path for folder in folders for path in _own_files(folder, pattern)]


def _own_files(folder: Path, pattern: re.Pattern[str]) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = [
                e.name
                for e in entries
                if pattern.fullmatch(e.name) and e.is_file(follow_symlinks=False)
            ]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    return [folder / name for name in sorted(names)]
