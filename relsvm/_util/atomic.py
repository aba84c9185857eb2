"""Writing a file so that its path holds the old content or the new, never a part of either."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from relsvm.errors import InputError

PathLike = str | os.PathLike[str]
TEMPORARY_SUFFIX = ".relsvm-tmp"


def check_writable(path: PathLike) -> None:
    """Fail now, not after the work, if ``path`` could not be written."""
    target = Path(os.path.realpath(path))
    with _explained(path):
        if not _is_stream(Path(path)):
            _create_beside(target).unlink()


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path that becomes ``path``, flushed to disk, if the block succeeds."""
    with _explained(path):
        if _is_stream(Path(path)):
            yield Path(path)
            return
        target = Path(os.path.realpath(path))
        temporary = _create_beside(target)
        try:
            yield temporary
            _copy_mode(target, temporary)
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    # Renaming over a device or a pipe, such as /dev/null, would destroy it.
    return path.is_char_device() or path.is_fifo()


def _create_beside(target: Path) -> Path:
    if target.is_dir():
        raise IsADirectoryError("it is a folder")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError("it is read-only")
    temporary = target.with_name(f".{target.name[:60]}.{os.urandom(8).hex()}{TEMPORARY_SUFFIX}")
    # What replaces a private file is private from its first byte.
    temporary.touch(0o600 if target.exists() else 0o666, exist_ok=False)
    return temporary


def _copy_mode(old: Path, new: Path) -> None:
    # There may be no old file, and only a member of its group may give a file that group.
    with suppress(FileNotFoundError, PermissionError):
        status = old.stat()
        new.chmod(status.st_mode & 0o777)
        if hasattr(os, "chown"):
            os.chown(new, -1, status.st_gid)


@contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(f"cannot write {os.fspath(path)}: {cause}") from error
