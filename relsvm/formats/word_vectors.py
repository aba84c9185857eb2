"""Word vectors as text: word2vec's, fastText's, GloVe's and KeLP's files, packed or not.

Such a file may hold gigabytes, of which a corpus needs a few thousand lines. So one pass notes
where each word's line starts, and only the lines that are asked for are parsed.
"""

import codecs
import os
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import IO

import numpy as np
import xxhash

from relsvm._util.arrays import Floats
from relsvm.errors import DataWarning, InputError, LimitError

MAX_LINE_BYTES = 2**20
_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,6})(?:\t\d+\t\d+)?\s*")
# A word ends where the numbers start. GloVe has a few with spaces in them.
_WORD = re.compile(rb"\s*(\S+(?:[ \t]+\S+){0,9}?)[ \t]+(?=[-+]?(?:\.?\d|(?i:nan|inf)\s))")
# Some files have a vector for the space, or for the empty word.
_MAY_BE_BLANK = re.compile(rb"[ \t]+[-+]?\.?\d")
# KeLP's lines are: word, two counts, numbers with commas.
_KELP_COUNTS = re.compile(rb"\S+\t\S+\t(?=\S+,)")


class WordVectorFile:
    """``digest`` is that of its words and numbers, whatever the spaces at the ends of lines."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._places: dict[str, tuple[int, int]] = {}
        self._width = 0
        digest, declared, count = xxhash.xxh3_128(), None, 0
        with self._opened() as file:
            for number, offset, line in self._lines(file):
                if not count and not declared and (header := _HEADER.fullmatch(line)):
                    declared, self._width = int(header[1]), int(header[2])
                    continue
                if not count:
                    self._width = self._width if declared else self._first_width(number, line)
                    self._vector(number, line)
                word = self._split(number, line)[0]
                self._places.setdefault(word.decode(errors="replace"), (offset, number))
                digest.update(line.strip() + b"\n")
                count, last = count + 1, (number, line)
        if not count:
            raise InputError(f"{path} holds no word vectors")
        self._vector(*last)  # a file that was cut short shows it here
        if declared and count != declared:
            raise InputError(
                f"{path} declares {declared:,} words and holds {count:,}: if it was cut or "
                "extended on purpose, correct or delete its first line"
            )
        if unreadable := [n for word, (_, n) in self._places.items() if "\ufffd" in word]:
            warnings.warn(
                f"{path}, line {unreadable[0]}: a word is not UTF-8, so it is never found "
                f"({len(unreadable):,} in all)",
                DataWarning,
                stacklevel=2,
            )
        self.digest = digest.hexdigest()

    def __contains__(self, word: str) -> bool:
        return word in self._places

    def read(self, words: Collection[str]) -> dict[str, Floats]:
        """The vectors of words that it holds. Of a word that it repeats, the first."""
        vectors = {}
        with self._opened() as file:
            for (offset, number), word in sorted((self._places[w], w) for w in words):
                file.seek(offset)
                vectors[word] = self._vector(number, file.readline(MAX_LINE_BYTES))
        return vectors

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        from xopen import xopen

        try:
            with xopen(self._path, "rb", threads=0) as file:
                yield file
        except InputError:
            raise
        except Exception as error:  # each unpacker has errors of its own
            raise InputError(f"cannot read {self._path}: {error}") from None

    def _lines(self, file: IO[bytes]) -> Iterator[tuple[int, int, bytes]]:
        """The number, offset and bytes of each line that is not blank."""
        end = 0
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES), b""), 1):
            if len(line) == MAX_LINE_BYTES:
                raise LimitError(f"{self._path}, line {number}: longer than the limit of 1 MiB")
            end += len(line)
            line = line.removeprefix(codecs.BOM_UTF8)
            if line and not line.isspace():
                yield number, end - len(line), line

    def _first_width(self, number: int, line: bytes) -> int:
        """That of the first line which surely has a word."""
        if _MAY_BE_BLANK.match(line):
            with self._opened() as file:
                sure = ((n, own) for n, _, own in self._lines(file) if not _MAY_BE_BLANK.match(own))
                number, line = next(sure, (number, line))
        return len(self._split(number, line)[1].split())

    def _split(self, number: int, line: bytes) -> tuple[bytes, bytes]:
        if _MAY_BE_BLANK.match(line) and len(line.split()) == self._width:
            return b"", line
        found = _WORD.match(line)
        if found is None:
            raise self._error(number, "it is not a word followed by numbers")
        if counts := _KELP_COUNTS.match(line, found.end()):
            return found[1], line[counts.end() :].replace(b",", b" ")
        return found[1], line[found.end() :]

    def _vector(self, number: int, line: bytes) -> Floats:
        values = self._split(number, line)[1].split()
        try:
            vector = np.array(values, dtype=np.float64)
        except ValueError:
            raise self._error(number, "its word is followed by more than numbers") from None
        if len(vector) != self._width:
            raise self._error(number, f"it has {len(vector)} numbers, not {self._width}")
        if not np.isfinite(vector).all():
            raise self._error(number, "it holds a number that is not finite")
        return vector

    def _error(self, number: int, cause: str) -> InputError:
        return InputError(
            f"{self._path}, line {number}: {cause}; word vectors are read from UTF-8 text, "
            "not from word2vec's binary format"
        )


def open_word_vectors(path: str) -> WordVectorFile:
    """The file, which a process scans only once unless it changes."""
    status = os.stat(path)
    return _scanned(os.path.abspath(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(2)
def _scanned(path: str, *_state: int) -> WordVectorFile:
    return WordVectorFile(path)
