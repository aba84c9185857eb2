"""An encoder's vectors of single words, kept on disk: a word takes it about a millisecond."""

import sqlite3
import warnings
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

import numpy as np
import xxhash

from relsvm.errors import DataWarning
from relsvm.text.dependency.encoder import Encoder, Vectors
from relsvm.text.parse_cache import cache_path

FORMAT_VERSION = 1


def cached_word_vectors(encoder: Encoder, words: Sequence[str], n_threads: int = 1) -> Vectors:
    """Each word's vector as a text of its own, which is what the encoder was trained to compare.

    A damaged entry is computed again.
    """
    keys = {word: xxhash.xxh3_128_digest(f"{word}\n{encoder.version}".encode()) for word in words}
    rows = _run("SELECT key, vector, digest FROM words WHERE key = ?", zip(keys.values()))
    known = {
        key: vector
        for key, vector, digest in rows
        if isinstance(vector, bytes) and digest == xxhash.xxh3_64_digest(key + vector)
    }
    if missing := [word for word, key in keys.items() if key not in known]:
        texts = encoder.embed_texts([[word] for word in missing], n_threads)
        vectors = [own.text.astype("<f4") for own in texts]
        fresh = {keys[word]: row.tobytes() for word, row in zip(missing, vectors, strict=True)}
        _run(
            "INSERT OR REPLACE INTO words VALUES (?, ?, ?)",
            [(key, vector, xxhash.xxh3_64_digest(key + vector)) for key, vector in fresh.items()],
        )
        known |= fresh
    joined = b"".join(known[keys[word]] for word in words)
    return np.frombuffer(joined, "<f4").reshape(len(words), encoder.width)


def _run(statement: str, values: Iterable[tuple[bytes, ...]]) -> list[Any]:
    """The rows that it gives for each of the values, in one transaction; none if it fails."""
    path = cache_path().with_name(f"words-v{FORMAT_VERSION}.sqlite")
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with closing(sqlite3.connect(path, timeout=2)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS words (key BLOB UNIQUE, vector, digest)")
            database.execute("BEGIN")
            return [row for own in values for row in database.execute(statement, own)]
    except (OSError, sqlite3.Error) as error:
        if "locked" not in str(error):  # by another run, which is writing
            warnings.warn(
                f"cannot use the cache of word vectors {path} ({error}): delete it, or set "
                "RELSVM_CACHE to another folder",
                DataWarning,
                stacklevel=2,
            )
        return []
