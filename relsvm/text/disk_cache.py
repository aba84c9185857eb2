"""What is made of texts, kept on disk. SQLite's transactions see to killed and concurrent runs."""

import os
import sqlite3
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, AnyStr, Generic

import xxhash

from relsvm.errors import DataWarning, InputError
from relsvm.text.warm import fork_waits

_LOCK_WAIT_SECONDS = 0.25  # SQLite's wait is deaf to Ctrl-C, so it is short and repeated
_LOCK_ATTEMPTS = 120
_DEFAULT_MB = 2000
# Of the size limit, so that a flood of what is cheap to make drives out nothing dear.
_SHARES = {"linked": 0.7, "parses": 0.15, "words": 0.14, "dependencies": 0.01}

_keeping = ContextVar("relsvm_keeping", default=False)


@contextmanager
def keeping(is_on: bool = True) -> Iterator[None]:
    """For training and ``prepare``. Outside this block the cache is only read.

    Another thread or process must be told ``is_keeping()``, and enter a block of its own.
    """
    token = _keeping.set(is_on)
    try:
        yield
    finally:
        _keeping.reset(token)


def is_keeping() -> bool:
    return _keeping.get()


class DiskCache(Generic[AnyStr]):
    """What one maker has made of each text. If unusable, it is reported once and left out."""

    def __init__(self, name: str, maker: str) -> None:
        shared = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        folder = os.environ.get("RELSVM_CACHE") or Path(shared, "relsvm")
        self.path = Path(folder, f"{name}-v1.sqlite")
        self._most_bytes = _SHARES[name] * _size_limit()
        self._name, self._is_usable = name, self._most_bytes > 0
        self._prefix = xxhash.xxh3_128(f"{maker}\n".encode())
        if self._is_usable:
            # Earlier versions left them readable by all. Another user's file cannot be changed.
            for kind in _SHARES:
                for ending in ("sqlite", "sqlite-journal"):
                    with suppress(OSError):
                        _make_private(Path(folder, f"{kind}-v1.{ending}"))

    def __bool__(self) -> bool:
        """Whether it may have or keep anything."""
        return self._is_usable and (is_keeping() or os.path.exists(self.path))

    def get(self, texts: Iterable[str]) -> dict[str, AnyStr]:
        """The values that it has. A damaged one is reported and left out."""
        keys = {self._digest(text): text for text in texts}
        rows = self._run(f"SELECT * FROM {self._name} WHERE key = ?", [(key,) for key in keys])
        found = {
            keys[key]: value
            for key, value, digest in rows
            if digest == self._digest(f"{keys[key]}\n", value)
        }
        if len(found) < len(rows):
            message = f"{self.path}: what is damaged in it is computed again"
            warnings.warn(message, DataWarning, stacklevel=2)
        return found

    def put(self, values: Mapping[str, AnyStr]) -> None:
        """Keep them, if within ``keeping``."""
        if not is_keeping():
            return
        rows = [(self._digest(t), v, self._digest(f"{t}\n", v)) for t, v in values.items()]
        self._run(f"INSERT OR REPLACE INTO {self._name} VALUES (?, ?, ?)", rows, grows=True)

    def _digest(self, text: str, value: object = b"") -> bytes:
        content = value if isinstance(value, bytes) else str(value).encode()
        digest = self._prefix.copy()
        digest.update(text.encode() + content)
        return digest.digest()

    @fork_waits()  # a child would take an open transaction's lock for its own, and for ever
    def _run(
        self, statement: str, rows: Sequence[tuple[Any, ...]], grows: bool = False
    ) -> list[Any]:
        """What the statement gives for all the rows, in one transaction."""
        attempts = 0
        while self._is_usable:
            try:
                if grows:
                    self._create_file()
                elif not os.path.exists(self.path):
                    return []
                # This mode creates no file, and can undo what a killed run left unfinished.
                address = f"{self.path.absolute().as_uri()}?mode=rw"
                database = sqlite3.connect(address, timeout=_LOCK_WAIT_SECONDS, uri=True)
                with closing(database), database:
                    if grows:
                        self._create_table(database)
                    elif not database.execute("SELECT name FROM sqlite_master").fetchall():
                        return []
                    database.execute("BEGIN")
                    found = [own for row in rows for own in database.execute(statement, row)]
                    if grows:
                        self._drop_the_oldest(database)
                    return found
            except (OSError, sqlite3.Error) as error:
                attempts += 1
                if "locked" not in str(error) or attempts == _LOCK_ATTEMPTS:
                    self._is_usable = False
                    warnings.warn(
                        f"cannot use the cache {self.path} ({error}), so nothing is kept in it: "
                        "delete it, or set RELSVM_CACHE to another folder",
                        DataWarning,
                        stacklevel=2,
                    )
        return []

    def _create_file(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        # Only a new one is opened: closing a file drops all of this process's locks on it.
        with suppress(FileExistsError):
            self.path.touch(0o600, exist_ok=False)
        _make_private(self.path)

    def _create_table(self, database: sqlite3.Connection) -> None:
        columns = "key BLOB PRIMARY KEY, value, digest"
        if not _pragma(database, "page_count"):
            database.execute("PRAGMA auto_vacuum = FULL")
        database.execute(f"CREATE TABLE IF NOT EXISTS {self._name} ({columns})")

    def _drop_the_oldest(self, database: sqlite3.Connection) -> None:
        most_pages = self._most_bytes / _pragma(database, "page_size")
        oldest = f"SELECT rowid FROM {self._name} ORDER BY rowid LIMIT 64"
        while _pragma(database, "page_count") - _pragma(database, "freelist_count") > most_pages:
            if not database.execute(f"DELETE FROM {self._name} WHERE rowid IN ({oldest})").rowcount:
                return


def _make_private(path: Path) -> None:
    """SQLite gives a new journal the mode of its database."""
    mode = path.stat().st_mode
    if mode & 0o077 and path.is_file():
        path.chmod(mode & 0o600)


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])


def _size_limit() -> int:
    given = os.environ.get("RELSVM_CACHE_MB") or str(_DEFAULT_MB)
    if not given.strip().isdecimal():
        raise InputError(f"RELSVM_CACHE_MB is {given!r}, not a whole number; 0 keeps nothing")
    return int(given) * 2**20
