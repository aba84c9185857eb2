"""Parses kept on disk. SQLite's transactions see to killed and to concurrent runs."""

import os
import sqlite3
import warnings
from pathlib import Path
from typing import Any

import xxhash

from relsvm.errors import DataWarning
from relsvm.text.constituency.charniak import Parse

FORMAT_VERSION = 1
_LOCK_WAIT_SECONDS = 0.25  # SQLite's wait is deaf to Ctrl-C, so it is short and repeated
_LOCK_ATTEMPTS = 120


def cache_path() -> Path:
    """The cache's file: in RELSVM_CACHE if that is set, else in the user's cache folder."""
    shared = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.environ.get("RELSVM_CACHE") or Path(shared, "relsvm")
    return Path(folder, f"parses-v{FORMAT_VERSION}.sqlite")


class ParseCache:
    """One parser's trees by sentence. A cache that cannot be used is reported once and left out."""

    def __init__(self, parser_identity: str) -> None:
        self._identity = parser_identity
        self._path = cache_path()
        self._database: sqlite3.Connection | None = None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._database = sqlite3.connect(
                self._path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None
            )
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
        self._run("CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, tree, digest)")

    def get(self, sentence: str) -> Parse | None:
        row = self._run("SELECT tree, digest FROM parses WHERE key = ?", self._digest(sentence))
        if row is None:
            return None
        if row[1] != self._digest(f"{sentence}\n{row[0]}"):
            message = f"{self._path}: a stored parse is damaged; the sentence is parsed again"
            warnings.warn(message, DataWarning, stacklevel=2)
            return None
        outcome = row[0]
        return Parse(sentence, outcome) if outcome[0] == "(" else Parse(sentence, failure=outcome)

    def put(self, parse: Parse) -> None:
        """Keep a tree, or a failure, which takes the parser longer than any tree."""
        outcome = parse.tree or parse.failure
        key, digest = self._digest(parse.sentence), self._digest(f"{parse.sentence}\n{outcome}")
        self._run("INSERT OR REPLACE INTO parses VALUES (?, ?, ?)", key, outcome, digest)

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _digest(self, text: str) -> bytes:
        return xxhash.xxh3_128_digest(f"{self._identity}\n{text}".encode())

    def _run(self, statement: str, *values: object) -> Any:
        attempts = 0
        while self._database:
            try:
                return self._database.execute(statement, values).fetchone()
            except sqlite3.Error as error:
                attempts += 1
                if "locked" not in str(error) or attempts == _LOCK_ATTEMPTS:
                    self._give_up(error)
        return None

    def _give_up(self, error: Exception) -> None:
        self.close()
        warnings.warn(
            f"cannot use the parse cache {self._path} ({error}), so parses are not kept: "
            "delete it, or set RELSVM_CACHE to another folder",
            DataWarning,
            stacklevel=2,
        )
