"""Where the blocks of one family live, and the locks that keep upkeep out of each other's way."""

import os
import re
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from relsvm._util import hdf5
from relsvm._util.atomic import TEMPORARY_SUFFIX
from relsvm.errors import DataWarning, InputError, MissingExtraError
from relsvm.store.blocks import Block, VanishedError, open_block, write_block
from relsvm.store.keys import Keys
from relsvm.store.parts import Draft

try:
    import fcntl as fcntl
except ImportError:
    raise MissingExtraError("a store needs POSIX file locks, which this system lacks") from None

FOLDER = re.compile(r"[0-9a-f]{32}")
BLOCK = re.compile(r"[0-9a-f]{32}\.block\.h5")
UNFINISHED = re.compile(rf"\.{BLOCK.pattern}\.[0-9a-f]+{re.escape(TEMPORARY_SUFFIX)}")


class Family:
    """The values of one kernel. Each format version has a subfolder; the last is written to."""

    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name = root, name
        versions = range(1, hdf5.FORMAT_VERSIONS["block"] + 1)
        self.folders = [root / hdf5.digest(name, str(version)) for version in versions]
        self.folder = self.folders[-1]
        self._reported: set[Path] = set()

    def blocks(self) -> list[Block]:
        """Oldest first. Those that cannot be read are reported, and left out."""
        while True:
            paths = [path for folder in self.folders for path in own_files(folder, BLOCK)]
            # Otherwise one was merged meanwhile, into a file that the next listing has.
            with suppress(VanishedError):
                return [block for block in map(self._opened, paths) if block]

    def write(self, keys: Keys, draft: Draft, replaces: Sequence[str] = ()) -> Block:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write to the store {self.root}: {error.strerror}") from None
        path = self.folder / f"{time.time_ns():016x}{os.urandom(8).hex()}.block.h5"
        # Tells whoever removes unfinished files that this one's writer is alive.
        with locked(self.root, fcntl.LOCK_SH):
            return write_block(path, self.name, keys, draft, replaces)

    def report(self, path: Path, error: InputError) -> None:
        """From now on the block is left out."""
        self._reported.add(path)
        remedy = "its values are computed again, and `relsvm store clean --damaged` removes it"
        warnings.warn(f"{error}; {remedy}", DataWarning, stacklevel=2)

    def _opened(self, path: Path) -> Block | None:
        if path in self._reported:
            return None
        try:
            block = open_block(path)
            if block.family != self.name:
                raise InputError(f"{path} belongs to another kernel")
        except VanishedError:
            raise
        except InputError as error:
            self.report(path, error)
            return None
        return block


@contextmanager
def locked(folder: Path, how: int) -> Iterator[bool]:
    """Yields False if ``how`` has ``LOCK_NB`` and another process holds the lock.

    A lock ends with its process. It only spares work: no value depends on it, so a file system
    without locks does no harm.
    """
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    try:
        is_free = True
        try:
            fcntl.flock(descriptor, how)
        except OSError as error:
            is_free = not isinstance(error, BlockingIOError)
        yield is_free
    finally:
        os.close(descriptor)


def own_files(folder: Path, pattern: re.Pattern[str]) -> list[Path]:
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
